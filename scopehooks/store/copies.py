"""Copies of uncommitted work. They are kept outside git's objects, so no gc or push can reach them."""

import contextlib
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from scopehooks.git.sharing import shared_bits
from scopehooks.model.copy import Copy
from scopehooks.model.errors import CannotCheck
from scopehooks.store import database
from scopehooks.store.files import turn_taken

KEPT_FOR = 14 * 86400
MAX_VERSIONS = 20  # of one file, for each owner
MAX_BYTES = 256 << 20  # compressed, in all

_LATEST = "SELECT blob FROM copies WHERE path = ? AND checkout = ? ORDER BY id DESC LIMIT 1"
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS contents (blob TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS copies (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, checkout TEXT, path BLOB,
                                   owner TEXT, reason TEXT, mode INTEGER, blob TEXT, size INTEGER);
CREATE INDEX IF NOT EXISTS copies_by_path ON copies (path, checkout);
CREATE INDEX IF NOT EXISTS copies_by_time ON copies (time);
CREATE INDEX IF NOT EXISTS copies_by_blob ON copies (blob);
CREATE TRIGGER IF NOT EXISTS unused AFTER DELETE ON copies WHEN NOT EXISTS (SELECT 1 FROM copies WHERE blob = old.blob)
    BEGIN DELETE FROM contents WHERE blob = old.blob; END;
PRAGMA user_version = 1;
"""
_STEPS = (_SCHEMA, "BEGIN IMMEDIATE; ALTER TABLE copies ADD COLUMN base TEXT; PRAGMA user_version = 2; COMMIT;")


def file_in(common_dir: Path) -> Path:
    return database.directory(common_dir) / "copies.db"


@contextlib.contextmanager
def opened(common_dir: Path) -> Iterator[Copies]:
    file = file_in(common_dir)
    try:
        if not file.exists():  # closing a second handle on an open database would drop SQLite's locks
            file.touch(mode=0o600 | shared_bits(common_dir) & 0o060)
        with contextlib.closing(sqlite3.connect(file, timeout=database.PATIENCE, isolation_level=None)) as connection:
            if _version(connection) < len(_STEPS):
                with turn_taken(file.with_name("create.turn"), database.PATIENCE):
                    for step in _STEPS[_version(connection) :]:  # another caller may have had its turn first
                        connection.executescript(step)
            database.tune(connection)
            yield Copies(connection)
    except (sqlite3.Error, zlib.error) as error:
        raise CannotCheck(
            f"cannot use {file}: {error}",
            "If it is damaged, move it away with its -wal and -shm files, and a new one is started.",
        ) from None


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


class Copies:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, copies: Iterable[tuple[Copy, bytes]]) -> None:
        run = self._connection.execute
        with self._connection:
            run("BEGIN IMMEDIATE")
            for copy, content in copies:
                same_file = (os.fsencode(copy.path), copy.checkout, copy.owner)
                if copy.reason == "save" and run(_LATEST, same_file[:2]).fetchone() == (copy.blob,):
                    continue  # a hook has copied it, and knew better whose it is
                versions = run(
                    "SELECT id, blob FROM copies WHERE path = ? AND checkout = ? AND owner IS ? ORDER BY id DESC",
                    same_file,
                ).fetchall()
                if not run("SELECT 1 FROM contents WHERE blob = ?", (copy.blob,)).fetchone():
                    run("INSERT INTO contents VALUES (?, ?)", (copy.blob, zlib.compress(content, 1)))
                run(
                    "INSERT INTO copies VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (copy.time, copy.checkout, same_file[0], *copy[4:]),
                )
                others = [row for row in versions if row[1] != copy.blob]
                for outdated, _ in set(versions) - set(others[: MAX_VERSIONS - 1]):
                    run("DELETE FROM copies WHERE id = ?", (outdated,))
            self._prune()

    def all(self) -> list[Copy]:
        """Newest first."""
        rows = self._connection.execute(
            "SELECT * FROM copies WHERE time > ? ORDER BY id DESC", (time.time() - KEPT_FOR,)
        )
        return [Copy._make((*row[:3], os.fsdecode(row[3]), *row[4:])) for row in rows]

    def content(self, copy: Copy) -> bytes:
        return zlib.decompress(
            self._connection.execute("SELECT data FROM contents WHERE blob = ?", (copy.blob,)).fetchone()[0]
        )

    def _prune(self) -> None:
        run = self._connection.execute
        run("DELETE FROM copies WHERE time < ?", (time.time() - KEPT_FOR,))
        pages = "pragma_page_count, pragma_freelist_count, pragma_page_size"
        used = f"SELECT (page_count - freelist_count) * page_size FROM {pages}"
        # Older versions go before any file's latest.
        latest = "SELECT max(id) FROM copies GROUP BY path, checkout, owner"
        oldest = f"DELETE FROM copies WHERE id IN (SELECT id FROM copies ORDER BY id IN ({latest}), id LIMIT 4)"
        while run(used).fetchone()[0] > MAX_BYTES and run(oldest).rowcount:
            pass
