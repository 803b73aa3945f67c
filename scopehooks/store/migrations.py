"""One step for each format version. A released step never changes."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from scopehooks.model import patterns

Data = dict[str, Any]


def _first(connection: sqlite3.Connection) -> None:
    for table in ("tasks", "stale", "sessions", "edits"):
        connection.execute(f"CREATE TABLE {table} (name TEXT PRIMARY KEY, data TEXT NOT NULL)")
    connection.execute("CREATE TABLE scratch (name TEXT PRIMARY KEY, data TEXT NOT NULL, time REAL NOT NULL)")
    columns = (
        "id INTEGER PRIMARY KEY, time REAL NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL, data TEXT NOT NULL"
    )
    connection.execute(f"CREATE TABLE events ({columns})")
    connection.execute("CREATE INDEX events_by_subject ON events (subject)")


_LAYERS_SCHEMA = (
    "ALTER TABLE tasks RENAME TO claims",
    "CREATE TABLE bindings (name TEXT PRIMARY KEY, data TEXT NOT NULL)",
    "CREATE TABLE waiters (name TEXT PRIMARY KEY, data TEXT NOT NULL)",
    "INSERT INTO bindings SELECT * FROM claims",  # each reads its own fields, and drops the rest when it is next saved
    "CREATE TABLE files (id INTEGER PRIMARY KEY, checkout TEXT, path BLOB, fate TEXT, time REAL, data TEXT NOT NULL)",
    "CREATE UNIQUE INDEX dirty ON files (checkout, path) WHERE fate IS NULL",
    "CREATE INDEX shelf ON files (path) WHERE fate IS NOT NULL",
    "CREATE TABLE contents (blob TEXT PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE uses (file INTEGER, blob TEXT, PRIMARY KEY (file, blob)) WITHOUT ROWID",
    "CREATE INDEX uses_by_blob ON uses (blob)",
    "CREATE TRIGGER file_gone AFTER DELETE ON files BEGIN DELETE FROM uses WHERE file = old.id; END",
    """CREATE TRIGGER unused AFTER DELETE ON uses WHEN NOT EXISTS (SELECT 1 FROM uses WHERE blob = old.blob)
       BEGIN DELETE FROM contents WHERE blob = old.blob; END""",
    "DROP TABLE edits",
    "DELETE FROM scratch WHERE name LIKE '''seen:%'",
)


def _layers(connection: sqlite3.Connection) -> None:
    """Each task's marks and each session's edits become layers. Their content is read at the first look."""
    tasks, edits = ({n: json.loads(d) for n, d in connection.execute(f"SELECT * FROM {t}")} for t in ("tasks", "edits"))
    files: dict[tuple[str, str], list[Data]] = defaultdict(list)
    for task in tasks.values():
        for checkout, path, layer in _marked(task):
            files[checkout, path] = [layer]
    for checkout, made in edits.items():
        for path, rows in made.items():
            files[checkout, path] = _edited(tasks, checkout, path, rows, files[checkout, path])
    for statement in _LAYERS_SCHEMA:
        connection.execute(statement)
    for name, text in connection.execute("SELECT name, data FROM scratch").fetchall():
        reads = {path: [stamp, blob, blob, True] for path, (stamp, blob) in json.loads(text).items()}
        connection.execute("UPDATE scratch SET data = ? WHERE name = ?", (json.dumps(reads), name))
    for (checkout, path), layers in files.items():
        data = json.dumps({"layers": layers, "base": None, "seen": [0, ""], "stamp": None, "lines": []})
        connection.execute("INSERT INTO files VALUES (NULL, ?, ?, NULL, 0, ?)", (checkout, os.fsencode(path), data))


def _layer(task: str | None = None, session: str | None = None, subagent: str | None = None, **more: object) -> Data:
    return {
        "writer": [task, session, subagent],
        "unsure_for": [],
        "origin": "written",
        "call": None,
        "adopted_from": [],
    } | more


def _marked(task: Data) -> Iterator[tuple[str, str, Data]]:
    name = task["name"]
    marks = {
        "pre_existing": _layer(),
        "kept": _layer(name),
        "in_doubt": _layer(name, unsure_for=[[name, None, None]]),
        "adopted": _layer(name, adopted_from=["person"]),
        "mingled": _layer(name, adopted_from=["a session"]),
    }
    yield from ((task["worktree"] or task["home"], path, _layer(name)) for path in task["offered"])
    for mark, layer in marks.items():
        yield from ((checkout, path, layer) for checkout, paths in task[mark].items() for path in paths)


def _edited(tasks: Data, checkout: str, path: str, rows: list[list[Any]], marked: list[Data]) -> list[Data]:
    def holds(task: Data) -> bool:
        write = task["plan"]["writeSet"] + task["claimed"]["writeSet"]
        is_here = checkout in task["checkouts"] and path not in task["pre_existing"].get(checkout, ())
        return is_here and not task["lapsed"] and patterns.covers(write, path)

    holder = next(filter(holds, tasks.values()), None)
    layers = [layer for layer in marked if layer["writer"][0]]
    for session, subagent, task, _, _, is_adopted, is_mingled, _ in rows:
        task = holder["name"] if holder and holder["session"] == session else task if task in tasks else None
        if any(layer["writer"][0] == task for layer in layers if task and not layer["writer"][1]):
            continue
        is_intruder = holder and holder["name"] != task and not (task and path in tasks[task]["offered"])
        earlier = ["a session" if is_mingled else "person"] * is_adopted
        layers.append(
            _layer(task, session, subagent, adopted_from=earlier, origin="intruded" if is_intruder else "written")
        )
    return layers


def _team(connection: sqlite3.Connection) -> None:
    connection.execute("CREATE TABLE team (name TEXT PRIMARY KEY, data TEXT NOT NULL)")


STEPS: tuple[Callable[[sqlite3.Connection], None], ...] = (_first, _layers, _team)
