"""Tasks, stale files and the record of events."""

import contextlib
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scopehooks.model.stale import StaleFile
from scopehooks.model.task import Task
from scopehooks.store import database

# The sh hooks start Python after a checkout or reset only while this file exists.
WATCHING = "watching"


class Event(NamedTuple):
    time: float
    kind: str
    subject: str  # a task's name or a commit's id
    data: dict[str, Any]


class Claims(NamedTuple):
    tasks: dict[str, Task]
    stale: dict[str, dict[str, StaleFile]]  # checkout id -> path


def is_watching(common_dir: Path) -> bool:
    return (database.directory(common_dir) / WATCHING).exists()


class Store:
    def __init__(self, common_dir: Path) -> None:
        self._file = database.file_in(common_dir)
        self._connection = database.connect(common_dir)

    def close(self) -> None:
        self._connection.close()

    @contextlib.contextmanager
    def editing(self) -> Iterator[Claims]:
        """All claims, under the write lock. Changes to them are saved together, or on an error not at all."""
        with database.explained(self._file), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            task_rows, stale_rows = self._rows("tasks"), self._rows("stale")
            claims = self._decode(task_rows, stale_rows)
            yield claims
            self._save("tasks", "name", task_rows, {name: task.to_json() for name, task in claims.tasks.items()})
            self._save("stale", "checkout", stale_rows, {key: files for key, files in claims.stale.items() if files})
            self._watch(any(claims.stale.values()) or any(any(task.marks) for task in claims.tasks.values()))

    def read(self) -> Claims:
        with database.explained(self._file):
            return self._decode(self._rows("tasks"), self._rows("stale"))

    def record(self, kind: str, subject: str, **data: object) -> None:
        with database.explained(self._file):
            row = (time.time(), kind, subject, json.dumps(data))
            self._connection.execute("INSERT INTO events (time, kind, subject, data) VALUES (?, ?, ?, ?)", row)

    def events_about(self, commit_prefix: str) -> list[Event]:
        return self._events(
            "kind IN ('rewrite', 'drop') AND subject BETWEEN ? AND ?", commit_prefix, commit_prefix + "g"
        )

    def scope_events(self) -> list[Event]:
        return self._events("kind IN ('claim', 'widen', 'resume', 'plan', 'release')")

    def verify(self) -> None:
        with database.explained(self._file):
            verdict = self._connection.execute("PRAGMA quick_check").fetchone()[0]
        if verdict != "ok":
            raise database.DamagedStore(self._file, verdict.splitlines()[-1])

    def _events(self, condition: str, *values: str) -> list[Event]:
        query = f"SELECT time, kind, subject, data FROM events WHERE {condition} ORDER BY id"
        with database.explained(self._file):
            rows = self._connection.execute(query, values)
            return [Event(when, kind, subject, json.loads(data)) for when, kind, subject, data in rows]

    def _rows(self, table: str) -> dict[str, str]:
        return dict(self._connection.execute(f"SELECT * FROM {table}"))

    def _decode(self, tasks: dict[str, str], stale: dict[str, str]) -> Claims:
        try:
            return Claims(
                {name: Task.from_json(json.loads(text)) for name, text in tasks.items()},
                {key: {path: StaleFile(*row) for path, row in json.loads(text).items()} for key, text in stale.items()},
            )
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise database.DamagedStore(self._file, f"a record is garbled ({error})") from None

    def _save(self, table: str, key: str, before: dict[str, str], after: dict[str, Any]) -> None:
        texts = {name: json.dumps(data) for name, data in after.items()}
        self._connection.executemany(f"DELETE FROM {table} WHERE {key} = ?", [(k,) for k in before.keys() - texts])
        self._connection.executemany(f"REPLACE INTO {table} VALUES (?, ?)", texts.items() - before.items())

    def _watch(self, wanted: bool) -> None:
        marker = self._file.with_name(WATCHING)
        if wanted:
            marker.touch()
        else:
            marker.unlink(missing_ok=True)
