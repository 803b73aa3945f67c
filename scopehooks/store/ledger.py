"""Claims, and the record of events."""

import contextlib
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scopehooks.model.ledger import Ledger
from scopehooks.store import database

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

    def close(self) -> None:
        self._connection.close()

    @contextlib.contextmanager
    def editing(self) -> Iterator[Ledger]:
        """All claims, under the write lock. Changes to them are saved together, or on an error not at all."""
        with database.explained(self._file), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            before = self._rows()
            claims = self._decode(before)
            yield claims
            for table, rows, after in zip(Ledger._fields, before, claims.to_json(), strict=True):
                self._save(table, rows, after)
            self._watch(claims.has_marks)

    def read(self) -> Ledger:
        with database.explained(self._file):
            return self._decode(self._rows())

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
        return [dict(self._connection.execute(f"SELECT name, data FROM {table}")) for table in Ledger._fields]

    def _decode(self, tables: list[dict[str, str]]) -> Ledger:
        try:
            return Ledger.from_json(*({name: json.loads(text) for name, text in rows.items()} for rows in tables))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise database.DamagedStore(self._file, f"a record is garbled ({error})") from None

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
