"""Merging away from every checkout, and then moving a branch."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pygit2 import Oid, Signature

from scopehooks.git.checkout import Checkout, GitFailed, require_recent_git
from scopehooks.git.filters import smudged
from scopehooks.git.objects import Objects

MERGE_TREE_GIT = (2, 38)


def merged_tree(checkout: Checkout, ours: str, theirs: str) -> tuple[str | None, tuple[str, ...]]:
    """The tree, or else the paths that conflict. Git merges, since libgit2 lacks its drivers and directory renames."""
    done = checkout.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
    tree, *conflicts = os.fsdecode(done.stdout).rstrip("\0").split("\0")
    if not tree:
        require_recent_git(checkout, MERGE_TREE_GIT, "this command")
        raise GitFailed("git merge-tree failed", *os.fsdecode(done.stderr).splitlines())
    return (None, tuple(conflicts)) if done.returncode else (tree, ())


def scratch_commit(objects: Objects, tree: str, parents: Sequence[str]) -> str:
    """For trying out a later merge. No ref ever names it."""
    nobody = Signature("scopehooks", "scopehooks@localhost", 0, 0)
    return str(objects.repository.create_commit(None, nobody, nobody, "", Oid(hex=tree), [Oid(hex=p) for p in parents]))


def advance(checkout: Checkout, ref: str, old: str, new: str) -> str | None:
    """What git said, if it would not. A checkout on that branch follows, unless that would overwrite a dirty file."""
    holders = checkout.siblings(on_branch=ref)
    place = holders[0] if holders else checkout
    update = (
        ["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", new]
        if holders
        else ["update-ref", ref, new, old]
    )
    env = {**place.env, "GIT_REFLOG_ACTION": "land"}
    # In a session of its own and with no pipe to us, git finishes even if we are interrupted.
    with tempfile.TemporaryFile() as said:
        process = subprocess.Popen(
            ["git", *update],
            cwd=place.root,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=said,
            stderr=said,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same, on Windows
        )
        failed = process.wait()
        said.seek(0)
        return os.fsdecode(said.read()).strip() if failed else None


def with_commit(checkout: Checkout, path: str, old: str, new: str, content: bytes) -> tuple[bytes, bool]:
    """A file's bytes with the change from one blob to another, and whether that conflicts. A binary stays as it is."""
    texts = {"HEAD": smudged(checkout, path, new), "base": smudged(checkout, path, old), "copy": content}
    with tempfile.TemporaryDirectory() as folder:
        files = {Path(folder, name): text for name, text in texts.items()}
        for file, text in files.items():
            file.write_bytes(text)
        done = checkout.attempt("merge-file", "-p", *(f"-L{file.name}" for file in files), *map(str, files))
    return done.stdout if done.returncode < 128 else content, bool(done.returncode)
