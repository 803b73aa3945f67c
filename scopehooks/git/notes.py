"""Notes, read and written as objects, so that the cost does not grow with their number."""

import contextlib
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

import pygit2
from pygit2.enums import FileMode

from scopehooks.git import refs
from scopehooks.git.checkout import Checkout, GitFailed
from scopehooks.git.objects import EMPTY_TREE, Objects
from scopehooks.model.change import Entry

REF = "refs/notes/scopehooks"
AUTHOR_EMAIL = "scopehooks@localhost"
_FULL = 256  # entries in a tree, past which new notes go one level down
_PATIENCE = 5.0
_STALE_LOCK = 2.0

type Edits = Mapping[str, bytes | None]  # by commit. None removes a note.
type Preference = Callable[[bytes, bytes], bool]  # whether our note is better than theirs


def read(objects: Objects, tip: str | None, commit: str) -> bytes | None:
    """Git spreads notes over directories named by two digits of the id, to a depth that varies."""
    tree, rest = objects.tree(tip), commit
    while rest not in tree:
        child = tree[rest[:2]] if rest[:2] in tree else None  # noqa: SIM401 (a Tree has no get)
        if not isinstance(child, pygit2.Tree):
            return None
        tree, rest = child, rest[2:]
    return tree[rest].read_raw()


def write(checkout: Checkout, objects: Objects, notes: Edits, parents: Sequence[str] | None = None) -> None:
    """With `parents`, the new commit takes the place of the present one."""
    update(checkout, lambda tip: commit_with(objects, tip, notes, [tip] if parents is None else parents))


def commit_with(objects: Objects, start: str | None, notes: Edits, parents: Sequence[str | None]) -> str:
    """The notes of `start`, with these edits. That is its only parent itself, if nothing differs from it."""
    repository = objects.repository
    blobs = {commit: None if note is None else repository.create_blob(note) for commit, note in notes.items()}
    tree = _insert(repository, objects.tree(start), blobs, top=True)
    known = [parent for parent in parents if parent]
    if len(known) == 1 and objects.tree(known[0]).id == tree:
        return known[0]
    signer = pygit2.Signature("scopehooks", AUTHOR_EMAIL)
    ids = [pygit2.Oid(hex=parent) for parent in known]
    return str(repository.create_commit(None, signer, signer, "Record manifests\n", tree, ids))


def to_keep(objects: Objects, theirs: str | None, ours: str | None, prefer: Preference) -> dict[str, bytes]:
    """What makes `theirs` the union of both. Where each has a note for a commit, theirs stays unless we prefer ours."""
    differing = {commit: objects.content(blob) for commit, blob in added(objects, theirs, ours).items()}
    return {
        commit: note
        for commit, note in differing.items()
        if (other := read(objects, theirs, commit)) is None or prefer(note, other)
    }


def added(objects: Objects, old: str | None, new: str | None) -> dict[str, Entry]:
    """The notes that `new` has and `old` lacks or has otherwise, however each spreads them over directories."""
    changes = objects.changes(old, new)
    before = {change.path.replace("/", ""): change.old for change in changes if change.old}
    after = {change.path.replace("/", ""): change.new for change in changes if change.new}
    return {commit: entry for commit, entry in after.items() if len(commit) == 40 and before.get(commit) != entry}


def matches(checkout: Checkout, pattern: str) -> Iterator[tuple[str, str]]:
    """Each match, after the commit whose note has it. It reads every note."""
    options = ("--no-color", "--full-name", "--no-line-number", "--no-column", "-I", "-o", "-E")
    launch = checkout.launch(("grep", *options, "-e", pattern, REF, "--"))
    with subprocess.Popen(**launch, stdout=subprocess.PIPE) as grep:
        for _, name, text in (os.fsdecode(line).rstrip().split(":", 2) for line in grep.stdout or ()):
            yield name.replace("/", ""), text


def update(checkout: Checkout, build_on: Callable[[str | None], str]) -> None:
    """One compare-and-swap of the ref, again if another writer got there first."""
    deadline = time.monotonic() + _PATIENCE
    lock = checkout.common_dir / f"{REF}.lock"
    while True:
        tip = checkout.resolve(REF)
        new = build_on(tip)
        if (
            tip
            and refs.read(checkout.git_dir, checkout.common_dir, REF)
            and refs.swap(checkout.common_dir, REF, tip, new)
        ):
            return
        done = checkout.attempt("update-ref", REF, new, tip or "")
        if not done.returncode:
            return
        if time.monotonic() > deadline:
            raise GitFailed(f"could not update {REF}", *os.fsdecode(done.stderr).splitlines()[:1])
        # Callers take turns, so a lock that lasts was left by one that was killed.
        with contextlib.suppress(FileNotFoundError):
            if time.time() - lock.stat().st_mtime > _STALE_LOCK:
                lock.unlink()
        time.sleep(0.005)


def _insert(
    repository: pygit2.Repository, tree: pygit2.Tree | None, blobs: Mapping[str, pygit2.Oid | None], top: bool
) -> pygit2.Oid:
    builder = repository.TreeBuilder() if tree is None else repository.TreeBuilder(tree)
    deeper: dict[str, dict[str, pygit2.Oid | None]] = {}
    for name, blob in blobs.items():
        if builder.get(name) is None and (top or len(builder) >= _FULL or builder.get(name[:2]) is not None):
            deeper.setdefault(name[:2], {})[name[2:]] = blob
        elif blob is not None:
            builder.insert(name, blob, FileMode.BLOB)
        elif builder.get(name) is not None:
            builder.remove(name)
    for name, group in deeper.items():
        child = builder.get(name)
        subtree = _insert(repository, child if isinstance(child, pygit2.Tree) else None, group, top=False)
        if str(subtree) != EMPTY_TREE:
            builder.insert(name, subtree, FileMode.TREE)
        elif child is not None:
            builder.remove(name)
    return builder.write()
