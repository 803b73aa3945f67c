"""Commits, trees and blobs. Only the object database is opened, since libgit2 cannot read reftable."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import pygit2
from pygit2.enums import DeltaStatus, FileMode

from scopehooks.git.checkout import Checkout, GitFailed
from scopehooks.model.change import GITLINK, Change, Commit, Entry

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


def blob_id(content: bytes) -> str:
    return str(pygit2.hash(content))


def file_id(file: Path) -> str | None:
    """The id of a file's bytes as they are, with none of git's filters."""
    return str(pygit2.hashfile(os.fsencode(file))) if os.path.isfile(file) else None  # type: ignore[arg-type]


class Objects:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self.repository = pygit2.Repository()
        self.repository.set_odb(pygit2.Odb(str(checkout.common_dir / "objects")))

    def has(self, object_id: str) -> bool:
        return bool(self.repository.odb.exists(object_id))

    def commit(self, commit_id: str) -> Commit:
        found = self._read(commit_id).peel(pygit2.Commit)
        author = found.author
        return Commit(
            str(found.id),
            str(found.tree_id),
            tuple(map(str, found.parent_ids)),
            found.raw_message.decode(errors="replace"),
            author.raw_name.decode(errors="replace"),
            author.raw_email.decode(errors="replace"),
            author.time,
            author.offset,
        )

    def tree(self, revision: str | None) -> pygit2.Tree:
        return self._read(revision or EMPTY_TREE).peel(pygit2.Tree)

    def content(self, entry: Entry | None) -> bytes:
        """Empty for a deletion or a submodule."""
        if not entry or entry.mode == GITLINK:
            return b""
        found = self.repository.get(entry.blob)
        # Only git can fetch a blob that a partial clone lacks.
        return os.fsencode(self._checkout.git("cat-file", "blob", entry.blob)) if found is None else found.read_raw()

    def find_commit(self, abbreviated: str) -> str | None:
        with contextlib.suppress(ValueError):  # ambiguous, or too short
            found = self.repository.get(abbreviated)
            return str(found.id) if isinstance(found, pygit2.Commit) else None
        return None

    def merge_base(self, one: str, other: str) -> str | None:
        """One base, with no process started. None also where a shallow clone's history ends first."""
        with contextlib.suppress(KeyError, pygit2.GitError):
            base = self.repository.merge_base(one, other)
            return str(base) if base else None
        return None

    def entry(self, revision: str | None, path: str) -> Entry | None:
        found = self._at(revision, path)
        return None if found is None else _file(found)

    def is_directory(self, revision: str | None, path: str) -> bool:
        return self.directory_id(revision, path) is not None

    def directory_id(self, revision: str | None, path: str) -> str | None:
        found = self._at(revision, path)
        return str(found.id) if isinstance(found, pygit2.Tree) else None

    def files_in(self, revision: str | None, directory: str) -> dict[str, Entry]:
        tree = self._at(revision, directory)
        children = _children(tree) if isinstance(tree, pygit2.Tree) else {}
        return {f"{directory}/{name}": entry for name, child in children.items() if (entry := _file(child))}

    def changes(self, old: str | None, new: str | None) -> list[Change]:
        """Skips equal subtrees, so the cost follows the change. libgit2's own diff visits every file."""
        return sorted(self._walk("", self.tree(old), self.tree(new)), key=lambda change: change.path)

    def renames(self, old: str | None, new: str | None) -> dict[str, str]:
        diff = self.tree(old).diff_to_tree(self.tree(new))
        diff.find_similar()
        moved = (delta for delta in diff.deltas if delta.status == DeltaStatus.RENAMED)
        return {os.fsdecode(delta.old_file.raw_path): os.fsdecode(delta.new_file.raw_path) for delta in moved}

    def holds_change(self, before: Entry | None, after: Entry | None, now: Entry | None) -> bool | None:
        """Whether `now` includes the edit from `before` to `after`. None when the two conflict."""
        if now in (after, before):
            return now == after
        if not (before and after and now) or not all(self.has(entry.blob) for entry in (before, after, now)):
            return None
        merged = self.repository.merge_trees(self._lone_file(before), self._lone_file(now), self._lone_file(after))
        return None if merged.conflicts else Entry(merged["f"].mode, str(merged["f"].id)) == now

    def _lone_file(self, entry: Entry) -> pygit2.Oid:
        builder = self.repository.TreeBuilder()
        builder.insert("f", entry.blob, entry.mode)
        return builder.write()

    def _walk(self, prefix: str, old: pygit2.Object | None, new: pygit2.Object | None) -> Iterator[Change]:
        before, after = _children(old), _children(new)
        for name in before.keys() | after.keys():
            a, b = before.get(name), after.get(name)
            if a is not None and b is not None and a.id == b.id and a.filemode == b.filemode:
                continue
            if isinstance(a, pygit2.Tree) or isinstance(b, pygit2.Tree):
                yield from self._walk(f"{prefix}{name}/", a, b)
            change = Change(prefix + name, None if a is None else _file(a), None if b is None else _file(b))
            if change.old or change.new:
                yield change

    def _at(self, revision: str | None, path: str) -> pygit2.Object | None:
        try:
            return self.tree(revision)[path]
        except KeyError:
            return None

    def _read(self, object_id: str) -> pygit2.Object:
        found = self.repository.get(object_id)
        if found is None:
            raise GitFailed(f"object {object_id} is missing from this repository")
        return found


def _children(tree: pygit2.Object | None) -> Mapping[str, pygit2.Object]:
    return {os.fsdecode(child.raw_name or b""): child for child in tree} if isinstance(tree, pygit2.Tree) else {}


def _file(found: pygit2.Object) -> Entry | None:
    return None if found.filemode == FileMode.TREE else Entry(int(found.filemode), str(found.id))
