"""The SQLite file that all checkouts of a repository share."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from scopehooks.git.sharing import shared_bits
from scopehooks.model.errors import SELF, CannotCheck, Problem
from scopehooks.store.files import cannot_write, turn_taken
from scopehooks.store.migrations import STEPS

PATIENCE = 60.0
MAX_LOG_BYTES = 4 << 20  # to which the write-ahead log is cut back, after a large change
REPAIR = (SELF, "doctor", "--repair")


class DamagedStore(CannotCheck):
    def __init__(self, file: Path, cause: object) -> None:
        super().__init__(
            f"the store of claims is unusable: {file}: {cause}",
            "The repair keeps that file and starts a new store. Every task must then claim again.",
            next_command=REPAIR,
        )


def directory(common_dir: Path) -> Path:
    return common_dir / "scopehooks"


def file_in(common_dir: Path) -> Path:
    return directory(common_dir) / "store.db"


def create(common_dir: Path) -> None:
    """Built aside and moved into place, so that an empty file can only mean damage."""
    file = file_in(common_dir)
    if file.exists():
        return
    with explained(file):
        file.parent.mkdir(exist_ok=True)
        with turn_taken(file.with_name("create.turn"), PATIENCE):
            draft = file.with_name("store.draft")
            if not file.exists():
                draft.unlink(missing_ok=True)
                with contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                    _migrate(connection)
                    connection.execute("PRAGMA journal_mode = WAL")
                draft.chmod(draft.stat().st_mode | shared_bits(common_dir) & 0o066)
                draft.replace(file)


def set_aside(common_dir: Path) -> Path:
    file = file_in(common_dir)
    kept = file.with_name(f"damaged-{time.strftime('%Y%m%d-%H%M%S')}.db")
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(FileNotFoundError):
            os.rename(f"{file}{suffix}", f"{kept}{suffix}")
    return kept


def connect(common_dir: Path) -> sqlite3.Connection:
    file = file_in(common_dir)
    if not file.exists():
        raise DamagedStore(file, "it is missing")
    with explained(file):
        connection = sqlite3.connect(file, timeout=PATIENCE, isolation_level=None)
        version = _version(connection)
        if version == 0:
            raise DamagedStore(file, "it has been emptied")
        if version > len(STEPS):
            raise CannotCheck(f"{file} was written by a newer scopehooks", "Upgrade scopehooks.")
        tune(connection)
    if version < len(STEPS):
        with decoding(file):
            _migrate(connection)
    return connection


def tune(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute(f"PRAGMA journal_size_limit = {MAX_LOG_BYTES}")


@contextlib.contextmanager
def explained(file: Path) -> Iterator[None]:
    """Turns a failure to use the store into its cause and repair."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise _explain(file, error) from error


@contextlib.contextmanager
def decoding(file: Path) -> Iterator[None]:
    try:
        with explained(file):
            yield
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise DamagedStore(file, f"a record is garbled ({error})") from None


def _explain(file: Path, error: sqlite3.Error | OSError) -> Problem:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return CannotCheck(f"another process has held {file} for {PATIENCE:.0f} s", "Run the command again.")
    if isinstance(error, OSError) or name.startswith(
        ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IO", "SQLITE_FULL")
    ):
        return cannot_write(file.parent, error)
    return DamagedStore(file, error)


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for step in STEPS[_version(connection) :]:
            step(connection)
        connection.execute(f"PRAGMA user_version = {len(STEPS)}")
