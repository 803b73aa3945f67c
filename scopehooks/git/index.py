"""Writing to an index, and to the files that match it."""

import contextlib
import os
import shutil
import time
from collections.abc import Collection, Iterator, Mapping

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout, GitFailed, nul_joined
from scopehooks.git.objects import Objects
from scopehooks.model.change import GITLINK, Entry

LOCK_PATIENCE = 60.0


@contextlib.contextmanager
def private_index(checkout: Checkout, name: str) -> Iterator[Checkout]:
    """The same checkout, on a copy of its index. The caller must be the only user of `name`."""
    copy = checkout.git_dir / name
    leftovers = (copy, copy.with_name(name + ".lock"))
    try:
        for file in leftovers:
            file.unlink(missing_ok=True)
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(checkout.git_dir / "index", copy)  # git needs the old mtime to notice same-second edits
        yield checkout.using(copy)
    finally:
        for file in leftovers:
            file.unlink(missing_ok=True)


def set_entries(checkout: Checkout, entries: Mapping[str, Entry | None]) -> None:
    # Removals go first, so that a directory can take a file's place.
    removals = [f"0 {'0' * 40}\t{path}" for path, entry in entries.items() if not entry]
    updates = [f"{entry.mode:o} {entry.blob}\t{path}" for path, entry in entries.items() if entry]
    _write(checkout, ["update-index", "-z", "--index-info"], removals + updates)


def stage(checkout: Checkout, paths: Collection[str]) -> None:
    _write(checkout, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], paths)


def write_files(checkout: Checkout, entries: Mapping[str, Entry]) -> None:
    """On the disk alone, through git's filters."""
    with private_index(checkout, f"scopehooks-write.{os.urandom(4).hex()}") as private:
        set_entries(private, entries)
        _write(private, ["checkout-index", "--force", "-z", "--stdin"], entries)


def refresh(checkout: Checkout) -> None:
    """Entries set by id have no file times, and look changed to plumbing until this. A held lock is no matter."""
    checkout.attempt("update-index", "-q", "--refresh")


def move(checkout: Checkout, old: str, new: str) -> None:
    """The index and the clean files, from one commit to another."""
    refresh(checkout)
    _write(checkout, ["read-tree", "-m", "-u", old, new], [""])


def put_back(checkout: Checkout, objects: Objects, head: str | None, target: str, files_too: bool = True) -> bool:
    """Undo git's move of the index and files from `head` to `target`. Returns whether any file had moved.

    A path is restored only where it holds exactly the target's content, so nothing uncommitted is overwritten.
    """
    moved = {change.path: change for change in objects.changes(head, target)}
    for change in worktree.staged_changes(checkout, target, moved) if moved else ():
        moved.pop(change.path, None)
    on_disk = worktree.disk_blobs(checkout, moved if files_too else ())
    files = [
        c for c in moved.values() if on_disk.get(c.path, "") == c.blob and GITLINK not in (e and e.mode for e in c[1:])
    ]
    set_entries(checkout, {path: change.old for path, change in moved.items()})
    for change in files:
        if change.new:
            (checkout.root / change.path).unlink()
            with contextlib.suppress(OSError):
                os.removedirs((checkout.root / change.path).parent)
    _write(checkout, ["checkout-index", "-q", "-u", "-z", "--stdin"], [c.path for c in files if c.old])
    return bool(files)


def _write(checkout: Checkout, command: list[str], records: Collection[str]) -> None:
    deadline = time.monotonic() + LOCK_PATIENCE
    while records:
        done = checkout.attempt(*command, stdin=nul_joined(records), env={"LC_ALL": "C"})
        if not done.returncode:
            return
        # Another agent's `git add` or `git commit` holds the lock for a moment.
        if b".lock': File exists" not in done.stderr or time.monotonic() > deadline:
            raise GitFailed("could not write the index", *os.fsdecode(done.stderr).splitlines())
        time.sleep(0.02)
