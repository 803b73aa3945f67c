"""What `status` shows."""

from typing import NamedTuple

from scopehooks.model.actor import Actor
from scopehooks.model.task import Task


class FileView(NamedTuple):
    path: str
    code: str  # as in `git status --short`
    owner: str | None
    predates: str | None  # the task whose claim found it dirty
    shared_with: list[str]
    also_edited_by: list[str]
    subagent: str | None


class SessionView(NamedTuple):
    name: str
    harness: str
    active_at: float
    is_present: bool
    files: int
    tasks: list[str]


class CheckoutView(NamedTuple):
    id: str
    root: str
    files: list[FileView]


class Overview(NamedTuple):
    actor: Actor
    tasks: list[Task]
    sessions: list[SessionView]
    unused_task_files: dict[str, str]
    checkouts: list[CheckoutView]  # this one first
