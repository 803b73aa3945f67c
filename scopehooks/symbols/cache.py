"""Each file's facts by blob id, and which files define or call each name. It can be deleted at any time."""

import contextlib
import json
import sqlite3
from collections.abc import Collection, Iterable
from pathlib import Path

from scopehooks.store import database
from scopehooks.store.files import cannot_write
from scopehooks.symbols.facts import Facts

VERSION = 7  # raise it when a query or the facts change
MAX_UNUSED = 20_000
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
DROP TABLE IF EXISTS facts;
DROP TABLE IF EXISTS names;
CREATE TABLE facts (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, data TEXT);
CREATE TABLE names (name TEXT, file INTEGER, PRIMARY KEY (name, file)) WITHOUT ROWID;
PRAGMA user_version = {VERSION};
COMMIT;
"""
DEFINES, MENTIONS, RENAMES, EXTENDS, IMPORTS = "+", "-", "=", "^", "<"


def key_of(path: str, blob: str) -> str:
    return f"{blob}.{path.rpartition('.')[2]}"


def module_stem(module: str) -> str:
    return module.rpartition("/")[2].partition(".")[0]


class Cache:
    def __init__(self, common_dir: Path) -> None:
        file = database.directory(common_dir) / "symbols.db"
        file.parent.mkdir(exist_ok=True)
        try:
            self._open(file)
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError):
                raise cannot_write(file.parent, error) from None
            for suffix in ("", "-wal", "-shm"):
                Path(f"{file}{suffix}").unlink(missing_ok=True)
            self._open(file)
        self._loaded: dict[str, Facts] = {}

    def _open(self, file: Path) -> None:
        self._connection = sqlite3.connect(file, timeout=database.PATIENCE)
        self._connection.execute("PRAGMA synchronous = NORMAL")
        if self._connection.execute("PRAGMA user_version").fetchone()[0] != VERSION:
            self._connection.executescript(_SCHEMA)
        self.keys: dict[int, str] = dict(self._connection.execute("SELECT id, key FROM facts"))

    def add(self, found: Iterable[tuple[str, Facts]]) -> None:
        with self._connection:
            names = []
            for key, facts in found:
                self._connection.execute(
                    "INSERT OR IGNORE INTO facts VALUES (NULL, ?, ?)", (key, json.dumps(facts.to_json()))
                )
                [(row,)] = self._connection.execute("SELECT id FROM facts WHERE key = ?", (key,))
                self.keys[row] = key
                names += [(name, row) for name in _names(facts)]
            self._connection.executemany("INSERT OR IGNORE INTO names VALUES (?, ?)", sorted(names))

    def drop_unused(self, in_use: Collection[str]) -> None:
        if len(self.keys) > len(in_use) + MAX_UNUSED:
            with contextlib.suppress(sqlite3.OperationalError), self._connection:
                unused = [(row,) for row, key in self.keys.items() if key not in in_use][: MAX_UNUSED // 2]
                self._connection.executemany("DELETE FROM facts WHERE id = ?", unused)
                self._connection.execute("DELETE FROM names WHERE file NOT IN (SELECT id FROM facts)")

    def facts(self, key: str) -> Facts:
        if key not in self._loaded:
            row = self._connection.execute("SELECT data FROM facts WHERE key = ?", (key,)).fetchone()
            self._loaded[key] = Facts.from_json(json.loads(row[0])) if row else Facts({}, [], {})
        return self._loaded[key]

    def with_name(self, role: str, name: str) -> list[str]:
        rows = self._connection.execute("SELECT file FROM names WHERE name = ?", (role + name,))
        return [self.keys[row] for (row,) in rows if row in self.keys]


def _names(facts: Facts) -> set[str]:
    definitions = facts.definitions.values()
    renamed = [found.name.rpartition(".")[2] for found in facts.imports if found.name and found.name != found.local]
    return {
        *(DEFINES + name.rpartition(".")[2] for name in facts.definitions),
        *(MENTIONS + text.rpartition(" ")[2] for found in definitions for text in found.calls),
        *(EXTENDS + text.rpartition(" ")[2] for found in definitions for text in found.bases),
        *(IMPORTS + module_stem(found.module) for found in facts.imports if found.name is None and "/" in found.module),
        *(role + name for name in renamed for role in (MENTIONS, RENAMES, EXTENDS)),
    }
