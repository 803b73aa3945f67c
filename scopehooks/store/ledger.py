"""The ledger of tasks, sessions and dirty files, and the record of events."""

import contextlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from scopehooks.model.ledger import Ledger
from scopehooks.store import database, limits, snapshot
from scopehooks.store.dirty_files import DirtyFiles

# The sh hooks start Python after a checkout or reset only while this file exists.
WATCHING = "watching"
_TIDIED = "tidied"


class Event(NamedTuple):
    time: float
    kind: str
    subject: str  # a task's name or a commit's id
    data: dict[str, Any]


class _Rehearsed(Exception):
    pass


def is_watching(common_dir: Path) -> bool:
    return (database.directory(common_dir) / WATCHING).exists()


class Store:
    _latest: ClassVar[snapshot.Snapshot] = {}  # that any call in this process has seen, to save decoding it again

    def __init__(self, common_dir: Path) -> None:
        self._common_dir, self._file = common_dir, database.file_in(common_dir)
        self._connection = database.connect(common_dir)
        self._open: Ledger | None = None
        self._seen: tuple[int, snapshot.Snapshot] | None = None  # with the store's version then
        self._is_closed = False
        self.files = DirtyFiles(self._file, self._connection)

    def close(self) -> None:
        self._is_closed = True
        self._connection.close()

    @contextlib.contextmanager
    def editing(self) -> Iterator[Ledger]:
        """Under the write lock, which may be taken again inside. Changes are saved together or not at all."""
        if self._open:
            yield self._open
            return
        with database.explained(self._file), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            version, draft = self._draft()
            self._open = ledger = draft.ledger
            try:
                yield ledger
            finally:
                self._open = None
            saved = draft.save(self._connection)
            self._watch(any(ledger.stale.values()) or bool(self.files.checkouts()))
        self._seen, Store._latest = (version, saved), saved

    @contextlib.contextmanager
    def rehearsing(self) -> Iterator[Ledger]:
        """As `editing`, but nothing is saved."""
        assert not self._open
        with contextlib.suppress(_Rehearsed), self.editing() as ledger:
            yield ledger
            raise _Rehearsed

    def read(self) -> Ledger:
        if self._open:
            return self._open
        with database.explained(self._file), self._connection:
            self._connection.execute("BEGIN")  # so that a claim and its binding are from one moment
            return self._draft()[1].ledger

    def tidy(self) -> None:
        """Applies the limits, if that is due. A failure can wait for the next time."""
        if self._open or abs(time.time() - (self.scratch(_TIDIED) or 0)) < limits.INTERVAL:
            return
        self._seen = None
        with contextlib.suppress(sqlite3.Error):
            self.keep_scratch(_TIDIED, time.time())
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                for statement in snapshot.INDEXES:
                    self._connection.execute(statement)
                limits.enforce(self._connection, self.files, time.time())
            limits.shrink(self._connection)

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

    def record(self, kind: str, subject: str, **data: object) -> None:
        with database.explained(self._file):
            row = (time.time(), kind, subject, json.dumps(data))
            self._connection.execute("INSERT INTO events (time, kind, subject, data) VALUES (?, ?, ?, ?)", row)

    def events_about(self, commit_prefix: str) -> list[Event]:
        return self._events(
            f"kind IN {limits.COMMIT_EVENTS} AND subject BETWEEN ? AND ?", commit_prefix, commit_prefix + "g"
        )

    def events_of(self, kind: str, subject: str) -> list[Event]:
        return self._events("kind = ? AND subject = ?", kind, subject)

    def scope_events(self) -> list[Event]:
        return self._events(f"kind IN {limits.SCOPE_EVENTS}")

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

    def _draft(self) -> tuple[int, snapshot.Draft]:
        """Inside a transaction."""
        with database.decoding(self._file):
            version = self.version()
            if not self._seen or self._seen[0] != version:
                Store._latest = loaded = snapshot.load(self._connection, Store._latest)
                self._seen = version, loaded
            return version, snapshot.Draft(self._seen[1], self._select)

    def _select(self, query: str, values: tuple[object, ...], decode: Callable[[Any], Any]) -> list[Any]:
        """For the part of a ledger that is read late, which may be after its store is closed."""
        with database.decoding(self._file), contextlib.ExitStack() as stack:
            connection = self._connection
            if self._is_closed:
                connection = stack.enter_context(contextlib.closing(database.connect(self._common_dir)))
            try:
                return list(map(decode, connection.execute(query, values)))
            except UnicodeEncodeError:  # no row can have such a name
                return []

    def _watch(self, wanted: bool) -> None:
        marker = self._file.with_name(WATCHING)
        if wanted:
            marker.touch()
        else:
            marker.unlink(missing_ok=True)
