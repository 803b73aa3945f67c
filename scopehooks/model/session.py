"""What a harness's hooks have shown of one running agent."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scopehooks.model.task import DEFAULT_TTL

RESERVATION = 30.0  # seconds for which an announced write holds its file
LONGEST_COMMAND = 900.0  # a command that the user declined never reports its end


class Call(NamedTuple):
    """A tool call that has begun, and may change files in one checkout."""

    id: str
    checkout: str
    session: str
    subagent: str | None = None
    tasks: Sequence[str] = ()  # what it acts as
    started_at: float = 0
    writes: Collection[str] = ()  # files, or whole directories, that it is known to change
    is_command: bool = False  # it may change any other file too
    names: Collection[str] = ()  # the files that its command line names
    had_lines: Collection[str] = ()  # its agent's files when it began, which it may commit and then change again
    installs: bool = False  # it runs a package manager
    rewinds: bool = False  # it has git turn commits into changes, as a reset or a revert does
    commits: bool = False  # it runs `scopehooks commit`, or waits to
    is_under_way: bool = False  # it was not declined
    is_background: bool = False  # its agent has gone on to other things
    expects: Sequence[str] = ()  # the ids of the files that an edit tool is to leave
    was_unsure: Sequence[str] = ()  # files that its agent had been told about before it
    head: str | None = None
    tips: Sequence[str] = ()  # of the branches and the stash, where the harness turns git's hooks off

    def is_running(self, now: float) -> bool:
        limit = RESERVATION if not self.is_command else DEFAULT_TTL if self.is_background else LONGEST_COMMAND
        return now < self.started_at + limit


@dataclass
class SessionRecord:
    name: str
    harness: str
    active_at: float
    process: str | None = None  # a harness may keep its process, and not its id, when its context is cleared
    seen_running: Sequence[float] = ()  # that process's id, start time and namespace, where a hook could see it
    is_idle: bool = False  # from the end of its turn to its next prompt or call
    ended: str | None = None  # the harness's reason. It may be resumed all the same.
    branches: dict[str, str] = field(default_factory=dict)  # the checkouts where it has worked, and on what
    calls: list[Call] = field(default_factory=list)
    took_over: list[str] = field(default_factory=list)  # the names of ended sessions whose commits are its own now
    lost: list[str] = field(default_factory=list)  # files in which another wiped its work, until it is told

    def is_present(self, now: float) -> bool:
        return not self.ended and now < self.active_at + DEFAULT_TTL
