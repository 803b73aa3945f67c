"""What a harness's hooks have shown of one running agent."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

RESERVATION = 30.0  # seconds for which an announced write holds a file that is still clean
LONGEST_COMMAND = 900.0  # a command that the user declined never reports its end


class Edit(NamedTuple):
    """One agent's hand in one dirty file. A file's first edit gives its owner."""

    session: str
    subagent: str | None
    task: str | None  # what it was acting as
    reserved_until: float = 0
    awaits: str | None = None  # the tool call whose end will confirm it. The user may yet decline that call.
    is_adopted: bool = False
    is_mingled: bool = False  # it was adopted with another session's edits in it
    is_joint: bool = False  # a subagent and its parent both wrote it


class Running(NamedTuple):
    """A shell command that may change files."""

    checkout: str
    started_at: float
    task: str | None
    subagent: str | None
    call: str
    head: str | None
    tips: list[str]  # of the branches and the stash, where the harness turns git's hooks off
    cleaned: Sequence[str] = ()  # dirty files that were seen clean while it ran alone


@dataclass
class SessionRecord:
    name: str  # of its implicit task
    harness: str
    active_at: float
    process: str | None = None  # Claude Code keeps its process, and not its id, across /clear
    ended: str | None = None  # the harness's reason. It may be resumed all the same.
    branches: dict[str, str] = field(default_factory=dict)  # the checkouts where it has worked, and on what
    running: dict[str, Running] = field(default_factory=dict)  # by tool call and checkout

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "SessionRecord":
        record = cls(**data)
        record.running = {agent: Running(*row) for agent, row in data["running"].items()}
        return record
