"""What the store forgets, so that it stops growing. docs/recover.md states each limit."""

import sqlite3

from scopehooks.model.task import DEFAULT_TTL
from scopehooks.store.copies import KEPT_FOR
from scopehooks.store.dirty_files import DirtyFiles

INTERVAL = 3600.0
SCOPE_EVENTS = ("claim", "widen", "resume", "plan", "release")
COMMIT_EVENTS = ("rewrite", "drop")
# Each family has its own room, so that one long rebase cannot push out the record of a claim.
MAX_EVENTS = {SCOPE_EVENTS: 50_000, COMMIT_EVENTS: 100_000, ("stash",): 10_000, ("evidence",): 5000}
MAX_OTHER_EVENTS = 1000
MAX_SCRATCH = 2000
MAX_PAST_SESSIONS = 5000
MAX_FREE_BYTES = 8 << 20


def enforce(connection: sqlite3.Connection, files: DirtyFiles, now: float) -> None:
    """Under the store's lock."""
    _forget_events(connection)
    _forget_sessions(connection, files, now)
    spare = "SELECT rowid FROM scratch ORDER BY rowid DESC LIMIT -1 OFFSET ?"
    connection.execute(f"DELETE FROM scratch WHERE rowid IN ({spare}) OR time < ?", (MAX_SCRATCH, now - KEPT_FOR))
    files.clear_shelf()
    files.fit_contents()


def shrink(connection: sqlite3.Connection) -> None:
    """SQLite uses free pages again, but gives none back unasked."""
    free = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
    if connection.execute(free).fetchone()[0] > MAX_FREE_BYTES:
        connection.execute("VACUUM")
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)")


def _forget_events(connection: sqlite3.Connection) -> None:
    def keep_latest(test: str, kinds: tuple[str, ...], count: int) -> None:
        family = f"kind {test} ({','.join('?' * len(kinds))})"
        spare = f"SELECT id FROM events WHERE {family} ORDER BY id DESC LIMIT -1 OFFSET {count}"
        connection.execute(f"DELETE FROM events WHERE id IN ({spare}) AND id NOT IN ({in_force})", kinds)

    scopes = f"kind IN {SCOPE_EVENTS} AND subject IN (SELECT name FROM claims)"
    in_force = f"SELECT max(id) FROM events WHERE {scopes} GROUP BY subject"
    for kinds, count in MAX_EVENTS.items():
        keep_latest("IN", kinds, count)
    keep_latest("NOT IN", tuple(kind for kinds in MAX_EVENTS for kind in kinds), MAX_OTHER_EVENTS)


def _forget_sessions(connection: sqlite3.Connection, files: DirtyFiles, now: float) -> None:
    """Never one that has uncommitted work, since time passing changes no owner."""
    query = """SELECT name, json_extract(data, '$.active_at') AS active_at FROM sessions
               WHERE json_extract(data, '$.ended') IS NOT NULL OR active_at < ? ORDER BY active_at DESC"""
    past = connection.execute(query, (now - DEFAULT_TTL,)).fetchall()
    if spare := {
        key for n, (key, active_at) in enumerate(past) if n >= MAX_PAST_SESSIONS or active_at < now - KEPT_FOR
    }:
        gone = spare - files.sessions_in(files.checkouts())
        connection.executemany("DELETE FROM sessions WHERE name = ?", [(key,) for key in gone])
