"""Notes, read and written as objects, so that the cost does not grow with their number."""

import os
import time
from collections.abc import Mapping

import pygit2
from pygit2.enums import FileMode

from scopehooks.git.checkout import Checkout, GitFailed
from scopehooks.git.objects import Objects

REF = "refs/notes/scopehooks"
_FULL = 256  # entries in a tree, past which new notes go one level down
_PATIENCE = 5.0


def read(objects: Objects, tip: str | None, commit: str) -> bytes | None:
    """Git spreads notes over directories named by two digits of the id, to a depth that varies."""
    tree, rest = objects.tree(tip), commit
    while rest not in tree:
        child = tree[rest[:2]] if rest[:2] in tree else None  # noqa: SIM401 (a Tree has no get)
        if not isinstance(child, pygit2.Tree):
            return None
        tree, rest = child, rest[2:]
    return tree[rest].read_raw()


def write(checkout: Checkout, objects: Objects, notes: Mapping[str, bytes]) -> None:
    """Add notes in one compare-and-swap of the ref, again if another writer got there first."""
    repository = objects.repository
    blobs = {commit: repository.create_blob(content) for commit, content in notes.items()}
    deadline = time.monotonic() + _PATIENCE
    while True:
        tip = checkout.resolve(REF)
        tree = _insert(repository, objects.tree(tip), blobs, top=True)
        signer = pygit2.Signature("scopehooks", "scopehooks@localhost")
        new = repository.create_commit(None, signer, signer, "Record manifests\n", tree, [tip] if tip else [])
        done = checkout.attempt("update-ref", REF, str(new), tip or "")
        if not done.returncode:
            return
        if time.monotonic() > deadline:
            raise GitFailed(f"could not update {REF}", *os.fsdecode(done.stderr).splitlines()[:1])
        time.sleep(0.005)


def _insert(
    repository: pygit2.Repository, tree: pygit2.Tree | None, blobs: Mapping[str, pygit2.Oid], top: bool
) -> pygit2.Oid:
    builder = repository.TreeBuilder() if tree is None else repository.TreeBuilder(tree)
    deeper: dict[str, dict[str, pygit2.Oid]] = {}
    for name, blob in blobs.items():
        if builder.get(name) is None and (top or len(builder) >= _FULL or builder.get(name[:2]) is not None):
            deeper.setdefault(name[:2], {})[name[2:]] = blob
        else:
            builder.insert(name, blob, FileMode.BLOB)
    for name, group in deeper.items():
        child = builder.get(name)
        subtree = _insert(repository, child if isinstance(child, pygit2.Tree) else None, group, top=False)
        builder.insert(name, subtree, FileMode.TREE)
    return builder.write()
