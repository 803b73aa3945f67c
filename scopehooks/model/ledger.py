"""All that the store knows of who holds what."""

from collections.abc import Callable
from typing import Any, NamedTuple

from scopehooks.model.session import Edit, SessionRecord
from scopehooks.model.stale import StaleFile
from scopehooks.model.task import Task

Table = dict[str, Any]


class Ledger(NamedTuple):
    tasks: dict[str, Task]
    stale: dict[str, dict[str, StaleFile]]  # checkout id -> path
    sessions: dict[str, SessionRecord]  # by id
    edits: dict[str, dict[str, list[Edit]]]  # checkout id -> path

    @property
    def has_marks(self) -> bool:
        return any(self.stale.values()) or any(self.edits.values()) or any(any(t.marks) for t in self.tasks.values())

    def forget_edits(self, is_gone: Callable[[Edit], bool]) -> None:
        for key, files in self.edits.items():
            left = {path: [edit for edit in made if not is_gone(edit)] for path, made in files.items()}
            self.edits[key] = {path: made for path, made in left.items() if made}

    def to_json(self) -> tuple[Table, ...]:
        tasks = {name: task.to_json() for name, task in self.tasks.items()}
        return tasks, self.stale, {key: vars(record) for key, record in self.sessions.items()}, self.edits

    @classmethod
    def from_json(cls, tasks: Table, stale: Table, sessions: Table, edits: Table) -> "Ledger":
        return cls(
            {name: Task.from_json(data) for name, data in tasks.items()},
            {key: {path: StaleFile(*row) for path, row in files.items()} for key, files in stale.items()},
            {key: SessionRecord.from_json(data) for key, data in sessions.items()},
            {key: {path: [Edit(*row) for row in rows] for path, rows in files.items()} for key, files in edits.items()},
        )
