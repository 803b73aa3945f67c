"""What `status` shows."""

from collections.abc import Sequence
from typing import NamedTuple

from scopehooks.model.task import Task
from scopehooks.model.who import Who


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


class Leftover(NamedTuple):
    """The worktree of a task that is over."""

    task: str
    root: str
    is_dead: bool  # its lease ran out. Otherwise it was released.
    kept_because: str | None


class Overview(NamedTuple):
    actor: Who
    tasks: list[Task]
    sessions: list[SessionView]
    unused_task_files: dict[str, str]
    checkouts: list[CheckoutView]  # this one first
    leftovers: Sequence[Leftover] = ()
