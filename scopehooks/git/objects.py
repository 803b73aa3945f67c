"""Commits, trees and blobs. Only the object database is opened, since libgit2 cannot read reftable."""

import contextlib
import os
import posixpath
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from scopehooks.git.checkout import Checkout, GitFailed
from scopehooks.git.library import FileMode, pygit2
from scopehooks.model.change import GITLINK, Change, Commit, Entry
from scopehooks.model.operation import Source

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


def blob_id(content: bytes) -> str:
    return str(pygit2.hash(content))


def file_id(file: Path) -> str | None:
    """The id of a file's bytes as they are, with none of git's filters."""
    return str(pygit2.hashfile(os.fsencode(file))) if os.path.isfile(file) else None  # type: ignore[arg-type]


def trust_ids() -> None:
    """For the whole process: like git, do not hash each object that is read to see whether it fits its id."""
    pygit2.option(pygit2.enums.Option.ENABLE_STRICT_HASH_VERIFICATION, False)


class Conflict(Exception):
    pass


class Objects:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._trees: dict[str | None, pygit2.Tree] = {}
        self.repository = pygit2.Repository()
        self.repository.set_odb(pygit2.Odb(str(checkout.common_dir / "objects")))

    def has(self, object_id: str) -> bool:
        return bool(self.repository.odb.exists(object_id))

    def write(self, content: bytes) -> str:
        return str(self.repository.create_blob(content))

    def kind_and_size(self, object_id: str) -> tuple[str, int]:
        """Without reading it. The kind is empty if there is no such object."""
        kind, size = self.repository.odb.read_header(pygit2.Oid(hex=object_id)) if self.has(object_id) else (None, 0)
        return kind.name.lower() if kind else "", size

    def anonymous_commit(self, file: str, content: bytes, message: str, parent: str | None) -> str:
        """Of one file. It names no user and no time zone."""
        builder = self.repository.TreeBuilder()
        builder.insert(file, self.write(content), FileMode.BLOB)
        nobody = pygit2.Signature("scopehooks", "scopehooks@invalid", int(time.time()), 0)
        parents = [parent] if parent else []
        return str(self.repository.create_commit(None, nobody, nobody, message, builder.write(), parents))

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
        found = self._read(revision or EMPTY_TREE)
        return (self._read(str(found.tree_id)) if isinstance(found, pygit2.Commit) else found).peel(pygit2.Tree)

    def content(self, entry: Entry | None) -> bytes:
        """Empty for a deletion or a submodule."""
        if not entry or entry.mode == GITLINK:
            return b""
        return self._read(entry.blob).read_raw()

    def find_commit(self, abbreviated: str) -> str | None:
        with contextlib.suppress(ValueError):  # ambiguous, or too short
            found = self.repository.get(abbreviated)
            return str(found.id) if isinstance(found, pygit2.Commit) else None
        return None

    def entry(self, revision: str | None, path: str) -> Entry | None:
        found = self._at(revision, path)
        return None if found is None else _file(found)

    def is_directory(self, revision: str | None, path: str) -> bool:
        return self.directory_id(revision, path) is not None

    def directory_id(self, revision: str | None, path: str) -> str | None:
        found = self._at(revision, path)
        return str(found.id) if isinstance(found, pygit2.Tree) else None

    def names_in(self, revision: str | None, directory: str) -> Mapping[str, pygit2.Object]:
        return _children(self._at(revision, directory) if directory else self.tree(revision))

    def files_in(self, revision: str | None, directory: str) -> dict[str, Entry]:
        children = self.names_in(revision, directory).items()
        return {posixpath.join(directory, name): entry for name, child in children if (entry := _file(child))}

    def changes(self, old: str | None, new: str | None) -> list[Change]:
        """Skips equal subtrees, so the cost follows the change. libgit2's own diff visits every file."""
        return sorted(self._walk("", self.tree(old), self.tree(new)), key=lambda change: change.path)

    def brought_by(self, source: Source, base: str | None) -> Sequence[Change]:
        return source.changes[base] if base in source.changes else self.changes(base, source.commit)

    def renames(self, old: str | None, new: str | None) -> dict[str, str]:
        """As git's merge finds them. It also fetches the blobs that a partial clone lacks."""
        query = (
            "diff-tree",
            "-r",
            "-z",
            "-M",
            "--diff-filter=R",
            "--name-status",
            old or EMPTY_TREE,
            new or EMPTY_TREE,
        )
        fields = self._checkout.git(*query).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def merged(
        self, base: Entry | None, ours: Entry | None, theirs: Entry | None, likely: Entry | None = None
    ) -> Entry | None:
        """If the result is `likely`, that is found in half the time, and with nothing written."""
        if ours in (base, theirs) or theirs == base:
            return ours if theirs == base else theirs
        if not (base and ours and theirs) or not all(self.has(entry.blob) for entry in (base, ours, theirs)):
            raise Conflict
        if likely and self._merges_as_text_into(likely, base, ours, theirs):
            return likely
        index = self.repository.merge_trees(self._lone_file(base), self._lone_file(ours), self._lone_file(theirs))
        if index.conflicts:
            raise Conflict
        return Entry(int(index["f"].mode), str(index["f"].id))

    def merged_our_way(self, base: Entry, ours: Entry, theirs: Entry) -> str | None:
        """The blob with our side of each conflict, and their other changes."""
        ancestor, one, other = map(self._lone_file, (base, ours, theirs))
        index = self.repository.merge_trees(ancestor, one, other, favor=pygit2.enums.MergeFavor.OURS)
        return None if index.conflicts else str(index["f"].id)

    def holds_change(self, before: Entry | None, after: Entry | None, now: Entry | None) -> bool | None:
        """Whether `now` includes the edit from `before` to `after`. None when the two conflict."""
        try:
            return self.merged(before, now, after) == now
        except Conflict:
            return None

    def first_parents(self, tip: str, limit: int) -> Iterator[str]:
        parent: str | None = tip
        for _ in range(limit):
            if not parent or not self.has(parent):
                return
            yield parent
            parent = self.commit(parent).parent

    def _merges_as_text_into(self, result: Entry, *sides: Entry) -> bool:
        """pygit2 gives the merged file as a string, so this can confirm a result but cannot safely make one."""
        base, ours, theirs = (pygit2.IndexEntry("f", pygit2.Oid(hex=side.blob), FileMode(side.mode)) for side in sides)
        try:
            text = self.repository.merge_file_from_index(base, ours, theirs)
        except UnicodeDecodeError, RuntimeError:  # not UTF-8, or binary
            return False
        if not text.automergeable:
            raise Conflict
        return result == Entry(text.mode, blob_id(text.contents.encode()))

    def _lone_file(self, entry: Entry) -> pygit2.Oid:
        builder = self.repository.TreeBuilder()
        builder.insert("f", entry.blob, entry.mode)
        return builder.write()

    def _walk(self, prefix: str, old: pygit2.Object | None, new: pygit2.Object | None) -> Iterator[Change]:
        before, after = (self._listing(tree) for tree in (old, new))
        differing = {key[0] for key in before.keys() ^ after.keys()}
        ours, theirs = (
            {key[0]: child for key, child in side.items() if key[0] in differing} for side in (before, after)
        )
        for raw_name in differing:
            name, a, b = os.fsdecode(raw_name), ours.get(raw_name), theirs.get(raw_name)
            if isinstance(a, pygit2.Tree) or isinstance(b, pygit2.Tree):
                yield from self._walk(f"{prefix}{name}/", a, b)
            change = Change(prefix + name, None if a is None else _file(a), None if b is None else _file(b))
            if change.old or change.new:
                yield change

    def _listing(self, tree: pygit2.Object | None) -> dict[tuple[bytes, bytes, int], pygit2.Object]:
        children = self._read(str(tree.id)).peel(pygit2.Tree) if isinstance(tree, pygit2.Tree) else ()
        return {(child.raw_name or b"", child.id.raw, child.filemode): child for child in children}

    def _at(self, revision: str | None, path: str) -> pygit2.Object | None:
        try:
            if revision not in self._trees:
                self._trees = {revision: self.tree(revision)}  # one commit is asked about many paths
            return self._trees[revision][path]
        except KeyError:
            return None

    def _read(self, object_id: str) -> pygit2.Object:
        found = self.repository.get(object_id)
        if found is None:
            self._checkout.attempt("cat-file", "-t", object_id)  # only git can fetch what a partial clone lacks
            found = self.repository.get(object_id)
        if found is None:
            raise GitFailed(f"object {object_id} is missing from this repository")
        return found


def _children(tree: pygit2.Object | None) -> Mapping[str, pygit2.Object]:
    return {os.fsdecode(child.raw_name or b""): child for child in tree} if isinstance(tree, pygit2.Tree) else {}


def _file(found: pygit2.Object) -> Entry | None:
    return None if found.filemode == FileMode.TREE else Entry(int(found.filemode), str(found.id))
