"""What `status` shows."""

from collections.abc import Sequence
from typing import NamedTuple

from scopehooks.model.task import Task
from scopehooks.model.team import Team
from scopehooks.model.waiter import Waiter
from scopehooks.model.who import Who


class WriterView(NamedTuple):
    name: str
    subagent: str | None
    unsure_for: tuple[str, ...]
    added: int | None  # None where its lines are not counted
    removed: int | None


class FileView(NamedTuple):
    path: str
    code: str  # as in `git status --short`
    owner: str | None
    predates: str | None  # the task whose claim found it dirty
    shared_with: list[str]
    writers: list[WriterView]


class SessionView(NamedTuple):
    name: str
    harness: str
    active_at: float
    is_present: bool
    is_idle: bool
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


class TeamView(NamedTuple):
    remote: str
    known: Team
    unshared: list[str]  # the tasks here that other clones do not see as they are
    lost: dict[str, list[str]]  # and for each that lost paths, the tasks elsewhere that have them


class Overview(NamedTuple):
    who: Who
    tasks: list[Task]
    sessions: list[SessionView]
    unused_task_files: dict[str, str]
    checkouts: list[CheckoutView]  # this one first
    leftovers: Sequence[Leftover] = ()
    waiters: Sequence[Waiter] = ()
    team: TeamView | None = None
