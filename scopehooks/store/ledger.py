"""The ledger of tasks, sessions and dirty files, and the record of events."""

import contextlib
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scopehooks.model.ledger import Ledger
from scopehooks.store import database, records
from scopehooks.store.dirty_files import DirtyFiles

# The sh hooks start Python after a checkout or reset only while this file exists.
WATCHING = "watching"


class Event(NamedTuple):
    time: float
    kind: str
    subject: str  # a task's name or a commit's id
    data: dict[str, Any]


def is_watching(common_dir: Path) -> bool:
    return (database.directory(common_dir) / WATCHING).exists()


class Store:
    def __init__(self, common_dir: Path) -> None:
        self._file = database.file_in(common_dir)
        self._connection = database.connect(common_dir)
        self._open: Ledger | None = None
        self.files = DirtyFiles(self._file, self._connection)

    def close(self) -> None:
        self._connection.close()

    @contextlib.contextmanager
    def editing(self) -> Iterator[Ledger]:
        """Under the write lock, which may be taken again inside. Changes are saved together or not at all."""
        if self._open:
            yield self._open
            return
        with database.explained(self._file), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            before = self._rows()
            self._open = ledger = self._decode(before)
            try:
                yield ledger
            finally:
                self._open = None
            for table, rows, after in zip(records.TABLES, before, records.from_ledger(ledger), strict=True):
                self._save(table, rows, after)
            self._watch(any(ledger.stale.values()) or bool(self.files.checkouts()))

    def read(self) -> Ledger:
        if self._open:
            return self._open
        with database.explained(self._file), self._connection:
            self._connection.execute("BEGIN")  # so that a claim and its binding are from one moment
            return self._decode(self._rows())

    def version(self) -> int:
        """Differs once another connection has changed the store."""
        return int(self._connection.execute("PRAGMA data_version").fetchone()[0])

    def scratch(self, name: str) -> Any:
        """What is kept for a while only to notice changes, and is too bulky to load with the claims."""
        with database.explained(self._file):
            row = self._connection.execute("SELECT data FROM scratch WHERE name = ?", (ascii(name),)).fetchone()
            return json.loads(row[0]) if row else None

    def keep_scratch(self, name: str, data: object) -> None:
        with database.explained(self._file):
            self._connection.execute(
                "REPLACE INTO scratch VALUES (?, ?, ?)", (ascii(name), json.dumps(data), time.time())
            )

    def drop_scratch(self, before: float) -> None:
        with database.explained(self._file):
            self._connection.execute("DELETE FROM scratch WHERE time < ?", (before,))

    def record(self, kind: str, subject: str, **data: object) -> None:
        with database.explained(self._file):
            row = (time.time(), kind, subject, json.dumps(data))
            self._connection.execute("INSERT INTO events (time, kind, subject, data) VALUES (?, ?, ?, ?)", row)

    def events_about(self, commit_prefix: str) -> list[Event]:
        return self._events(
            "kind IN ('rewrite', 'drop') AND subject BETWEEN ? AND ?", commit_prefix, commit_prefix + "g"
        )

    def events_of(self, kind: str, subject: str) -> list[Event]:
        return self._events("kind = ? AND subject = ?", kind, subject)

    def scope_events(self) -> list[Event]:
        return self._events("kind IN ('claim', 'widen', 'resume', 'plan', 'release')")

    def verify(self) -> None:
        with self.editing():  # which also shows that it can be written
            verdict = self._connection.execute("PRAGMA quick_check").fetchone()[0]
        if verdict != "ok":
            raise database.DamagedStore(self._file, verdict.splitlines()[-1])

    def _events(self, condition: str, *values: str) -> list[Event]:
        query = f"SELECT time, kind, subject, data FROM events WHERE {condition} ORDER BY id"
        with database.explained(self._file):
            rows = self._connection.execute(query, values)
            return [Event(when, kind, subject, json.loads(data)) for when, kind, subject, data in rows]

    def _rows(self) -> list[dict[str, str]]:
        return [dict(self._connection.execute(f"SELECT name, data FROM {table}")) for table in records.TABLES]

    def _decode(self, tables: list[dict[str, str]]) -> Ledger:
        with database.decoding(self._file):
            return records.to_ledger(*({name: json.loads(text) for name, text in rows.items()} for rows in tables))

    def _save(self, table: str, before: dict[str, str], after: dict[str, Any]) -> None:
        texts = {name: json.dumps(data) for name, data in after.items() if data}
        self._connection.executemany(f"DELETE FROM {table} WHERE name = ?", [(k,) for k in before.keys() - texts])
        self._connection.executemany(f"REPLACE INTO {table} VALUES (?, ?)", texts.items() - before.items())

    def _watch(self, wanted: bool) -> None:
        marker = self._file.with_name(WATCHING)
        if wanted:
            marker.touch()
        else:
            marker.unlink(missing_ok=True)
