"""The ledger's rows at one moment. Only a row that has changed is decoded, or encoded.

The records here are shared between threads and never change. Each caller works on copies.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from scopehooks.model.ledger import Ledger
from scopehooks.model.session import SessionRecord
from scopehooks.model.sessions import Sessions
from scopehooks.store import records
from scopehooks.store.limits import MAX_PAST_SESSIONS
from scopehooks.store.records import Kind

_IS_OPEN = "json_extract(data, '$.ended') IS NULL OR json_extract(data, '$.calls') != '[]'"
# They only save time. A store is the same with or without them, so they are no part of its format.
INDEXES = (
    f"CREATE INDEX IF NOT EXISTS open_sessions ON sessions (name) WHERE {_IS_OPEN}",
    "CREATE INDEX IF NOT EXISTS sessions_by_name ON sessions (json_extract(data, '$.name'))",
)
_QUERIES = {
    records.TASKS: "SELECT name, claims.data, bindings.data FROM claims LEFT JOIN bindings USING (name)",
    records.SESSIONS: f"SELECT name, data FROM sessions WHERE {_IS_OPEN}",
    records.STALE: "SELECT name, data FROM stale",
    records.WAITERS: "SELECT name, data FROM waiters",
    records.TEAM: "SELECT name, data FROM team",
}

type Stored = tuple[str, ...]  # a name, and its text in each table of its kind
type Select = Callable[[str, tuple[object, ...], Callable[[Any], Any]], list[Any]]


class Row(NamedTuple):
    stored: Stored
    record: Any


type Snapshot = Mapping[Kind, Mapping[str, Row]]


def load(connection: sqlite3.Connection, earlier: Snapshot) -> Snapshot:
    """`earlier` may be of any moment, and any store."""
    return {kind: _rows(kind, connection.execute(query), earlier.get(kind, {})) for kind, query in _QUERIES.items()}


def _rows(kind: Kind, found: Iterable[Stored], known: Mapping[str, Row]) -> dict[str, Row]:
    return {one[0]: row if (row := known.get(one[0])) and row.stored == one else _row(kind, one) for one in found}


def _row(kind: Kind, stored: Stored) -> Row:
    return Row(stored, kind.decode(*map(json.loads, stored[1:])))


class Draft:
    """A ledger that its caller may change, and the rows that it came from."""

    def __init__(self, snapshot: Snapshot, select: Select) -> None:
        self._snapshot = snapshot
        self._sessions = dict(snapshot[records.SESSIONS])  # and those that are read later
        tasks, sessions, stale, waiters, team = (
            {name: kind.copy(row.record) for name, row in snapshot[kind].items()} for kind in _QUERIES
        )
        self.ledger = Ledger(
            {task.name: task for task in sorted(tasks.values(), key=lambda task: task.claimed_at)},
            Sessions(sessions, _Archive(select, self._sessions)),
            stale,
            sorted(waiters.values(), key=lambda waiter: waiter.since),
            *team.values(),
        )

    def save(self, connection: sqlite3.Connection) -> Snapshot:
        """Returns what the store holds once this is committed."""
        ledger, before = self.ledger, {**self._snapshot, records.SESSIONS: self._sessions}
        now: dict[Kind, Mapping[str, Any]] = {
            records.TASKS: ledger.tasks,
            records.SESSIONS: ledger.sessions.at_hand,
            records.STALE: {checkout: files for checkout, files in ledger.stale.items() if files},
            records.WAITERS: {str(place): waiter for place, waiter in enumerate(ledger.waiters)},
            records.TEAM: {"known": ledger.team} if ledger.team.clone else {},
        }
        return {kind: _save(connection, kind, before[kind], now[kind]) for kind in now}


def _save(
    connection: sqlite3.Connection, kind: Kind, before: Mapping[str, Row], now: Mapping[str, Any]
) -> dict[str, Row]:
    after = dict(before)
    for name in before.keys() - now.keys():
        del after[name]
        for table in kind.tables:
            connection.execute(f"DELETE FROM {table} WHERE name = ?", (name,))
    for name, record in now.items():
        if not (row := before.get(name)) or kind.fields(record) != kind.fields(row.record):
            after[name] = _row(kind, stored := (name, *map(json.dumps, kind.encode(record))))
            for place, table in enumerate(kind.tables, 1):
                if not row or row.stored[place] != stored[place]:
                    connection.execute(f"REPLACE INTO {table} VALUES (?, ?)", (name, stored[place]))
    return after


class _Archive:
    def __init__(self, select: Select, read: dict[str, Row]) -> None:
        self._select, self._read = select, read

    def records(self, key: str | None, limit: int, fields: Mapping[str, str]) -> dict[str, SessionRecord]:
        wanted = {f"json_extract(data, '$.{field}')": value for field, value in fields.items()}
        wanted |= {} if key is None else {"name": key}
        condition = " AND ".join(f"{column} = ?" for column in wanted) or "TRUE"
        query = f"SELECT name, data FROM sessions WHERE {condition} ORDER BY rowid DESC LIMIT {limit}"
        rows = self._select(query, tuple(wanted.values()), _session_row)
        unread = {row.stored[0]: row for row in rows if row.stored[0] not in self._read}
        self._read |= unread
        return {found: records.copy_of(row.record) for found, row in unread.items()}


@lru_cache(maxsize=MAX_PAST_SESSIONS)
def _session_row(stored: Stored) -> Row:
    return _row(records.SESSIONS, stored)
