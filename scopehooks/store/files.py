"""Small files that other processes read while we write them, and taking turns."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from scopehooks.model.errors import CannotCheck


def write_whole(file: Path, content: bytes, executable: bool = False, like: Path | None = None) -> None:
    """A reader, or a crash, sees the old content or the new. It is no more readable than `like`."""
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(mode=like.stat().st_mode & 0o777 if like and like.exists() else 0o666)
        draft.write_bytes(content)
        if executable:
            draft.chmod(0o755)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def cannot_write(directory: Path, error: Exception) -> CannotCheck:
    return CannotCheck(
        f"cannot write in {directory}: {error}",
        "Check that the disk has room, and that this directory is not read-only.",
        "In a sandbox, ask the user to allow writes to git's directories. That may be --add-dir with each of",
        "the paths that this prints:",
        next_command=("git", "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir"),
    )


@contextlib.contextmanager
def turn_taken(lock: Path, patience: float) -> Iterator[None]:
    """SQLite's file lock works on every platform, and dies with its process, so it cannot be left stuck."""
    with contextlib.ExitStack() as held:
        try:
            connection = sqlite3.connect(lock, timeout=patience, isolation_level=None)
            held.callback(connection.close)
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise CannotCheck(f"another process has held {lock} for {patience:.0f} s") from None
            raise cannot_write(lock.parent, error) from None
        yield
