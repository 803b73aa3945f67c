"""Each dirty file's record, and the contents that its layers need.

A record is shelved when its file turns clean, so that the same change has the same writers if it comes back.
"""

import json
import os
import sqlite3
import time
import zlib
from collections import deque
from collections.abc import Collection, Mapping
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scopehooks.model.layer import Work
from scopehooks.store import database, records
from scopehooks.store.copies import KEPT_FOR

MAX_SHELVED = 2000
MAX_CONTENT_BYTES = 256 << 20  # compressed. Past it, shelved records go. Those of dirty files never do.
_SHORT = 512  # characters in a record that is cheap to keep in memory
_ONE_BY_ONE = 200  # paths, past which it is quicker to read every record


class Fate(StrEnum):
    COMMITTED = "committed"
    STASHED = "stashed"
    LOST = "lost"


_SHELF = "files INDEXED BY shelf WHERE fate IS NOT NULL"
_BEST_FIRST = f"SELECT id FROM {_SHELF} ORDER BY fate = '{Fate.STASHED}' DESC, time DESC"


class Shelved(NamedTuple):
    path: str
    work: Work
    fate: str
    checkout: str
    time: float


def _work(text: str) -> Work:
    return records.to_work(json.loads(text))


# One call reads the same records several times, and so does the worker's next.
_remembered = lru_cache(maxsize=16384)(_work)
_latest_long: deque[tuple[str, Work]] = deque(maxlen=2)  # whether read or written


def _decoded(text: str) -> Work:
    if len(text) < _SHORT:
        return _remembered(text)
    return next((work for known, work in tuple(_latest_long) if known == text), None) or _noted(text, _work(text))


def _noted(text: str, work: Work) -> Work:
    if len(text) >= _SHORT:
        _latest_long.append((text, work))
    return work


class DirtyFiles:
    def __init__(self, file: Path, connection: sqlite3.Connection) -> None:
        self._file, self._run = file, connection.execute

    def of(self, checkout: str, paths: Collection[str] | None = None) -> dict[str, Work]:
        rows = self._select("fate IS NULL AND checkout = ?", [checkout], paths)
        return {found.path: found.work for found in rows}

    def shelved(self, paths: Collection[str] | None = None, since: float = 0) -> list[Shelved]:
        """From every checkout, since all share the stash. Newest first."""
        return self._select("fate IS NOT NULL AND time >= ?", [since], paths)[::-1]

    def checkouts(self) -> list[str]:
        """Those that have a dirty file on record."""
        step = "SELECT min(checkout) FROM files INDEXED BY dirty WHERE fate IS NULL AND checkout > ?"
        found = [""]
        with database.explained(self._file):
            while following := self._run(step, (found[-1],)).fetchone()[0]:
                found.append(following)
        return found[1:]

    def sessions_in(self, checkouts: Collection[str]) -> set[str | None]:
        """Those that have uncommitted work there, or may have."""
        layers = (layer for key in checkouts for work in self.of(key).values() for layer in work.layers)
        return {writer.session for layer in layers for writer in (layer.writer, *layer.unsure_for)}

    def content(self, blob: str) -> bytes | None:
        with database.explained(self._file):
            row = self._run("SELECT data FROM contents WHERE blob = ?", (blob,)).fetchone()
        return zlib.decompress(row[0]) if row else None

    def keep(self, checkout: str, path: str, work: Work, needed: Collection[str], fresh: Mapping[str, bytes]) -> None:
        """Under the store's lock, as are all changes."""
        key, data = (checkout, os.fsencode(path)), json.dumps(records.from_work(work))
        _noted(data, work)
        if row := self._run("SELECT id FROM files WHERE fate IS NULL AND checkout = ? AND path = ?", key).fetchone():
            self._run("UPDATE files SET data = ? WHERE id = ?", (data, file := row[0]))
        else:
            file = self._run("INSERT INTO files VALUES (NULL, ?, ?, NULL, 0, ?)", (*key, data)).lastrowid
        had = {blob for (blob,) in self._run("SELECT blob FROM uses WHERE file = ?", (file,))} if row else set()
        for blob in had.difference(needed):
            self._run("DELETE FROM uses WHERE file = ? AND blob = ?", (file, blob))
        for blob in set(needed) - had:
            if blob in fresh:
                self._run("INSERT OR IGNORE INTO contents VALUES (?, ?)", (blob, zlib.compress(fresh[blob], 1)))
            self._run("INSERT INTO uses SELECT ?, blob FROM contents WHERE blob = ?", (file, blob))

    def shelve(self, checkout: str, fates: Mapping[str, Fate]) -> None:
        for path, fate in fates.items():
            values = (fate, time.time(), checkout, os.fsencode(path))
            self._run("UPDATE files SET fate = ?, time = ? WHERE fate IS NULL AND checkout = ? AND path = ?", values)
        if fates:
            self.clear_shelf()

    def clear_shelf(self) -> None:
        now = time.time()
        expired = "time < ? OR fate = ? AND time < ?"
        self._run(f"DELETE FROM {_SHELF} AND ({expired})", (now - KEPT_FOR, Fate.COMMITTED, now - 3600))
        if self._run(f"SELECT count(*) FROM {_SHELF}").fetchone()[0] > MAX_SHELVED:
            self._run(f"DELETE FROM files WHERE id IN ({_BEST_FIRST} LIMIT -1 OFFSET ?)", (MAX_SHELVED,))

    def fit_contents(self) -> None:
        shelved = self._run(_BEST_FIRST).fetchall()
        while shelved and self._run("SELECT total(length(data)) FROM contents").fetchone()[0] > MAX_CONTENT_BYTES:
            for _ in range(len(shelved) // 20 + 1):
                self._run("DELETE FROM files WHERE id = ?", shelved.pop())

    def _select(self, condition: str, values: list[object], paths: Collection[str] | None) -> list[Shelved]:
        if paths is not None and len(paths) <= _ONE_BY_ONE:
            condition, values = (
                f"{condition} AND path IN ({','.join('?' * len(paths))})",
                [*values, *map(os.fsencode, paths)],
            )
        wanted = None if paths is None else set(paths)
        with database.decoding(self._file):
            rows = self._run(
                f"SELECT path, data, fate, checkout, time FROM files WHERE {condition} ORDER BY time", values
            )
            named = ((os.fsdecode(path), data, rest) for path, data, *rest in rows)
            return [Shelved(p, _decoded(d), *rest) for p, d, rest in named if wanted is None or p in wanted]
