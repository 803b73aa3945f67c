"""What a harness tells us, in the same terms for all of them."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

Payload = Mapping[str, Any]


class Moment(Enum):
    SESSION_START = auto()
    SUBAGENT_START = auto()
    BEFORE_TOOL = auto()
    AFTER_TOOL = auto()
    PROMPT = auto()
    TURN_END = auto()
    SUBAGENT_STOP = auto()
    SESSION_END = auto()


class Replacement(NamedTuple):
    path: str
    old: str
    new: str
    is_everywhere: bool = False
    after: str | None = None  # in a patch: it is the first match that follows this line and the hunks before it


class Tool(NamedTuple):
    """Paths are as the harness gave them, and may be relative."""

    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    removes: tuple[str, ...] = ()
    contents: Mapping[str, str] = {}  # of each file that is written whole
    replacements: tuple[Replacement, ...] = ()
    command: str | None = None
    directory: str = ""  # where the command runs
    in_background: bool = False
    dialect: str = "sh"  # or "powershell"
    takes_unseen_input: bool = False  # the agent can go on typing into the command, and no hook is told
    may_write: tuple[str, ...] | None = None  # for a tool that we do not know: the words in its input that may be files


class Event(NamedTuple):
    moment: Moment
    variables: dict[str, str]  # what makes the same actor of this agent as its shell is
    tool: Tool = Tool()
    reason: str = ""  # why the session starts or ends
    call: str = ""  # the same before and after one tool call, where the harness says
    has_failed: bool = False
    finished: tuple[str, ...] = ()  # the calls whose background commands have ended
    cwd: str = ""  # where the payload has no `cwd`
    env_file: str = ""  # the harness exports to its shell what is written here


def text(fields: Payload, *names: str) -> str:
    """The first of these fields that is there."""
    value = next((fields[name] for name in names if fields.get(name) is not None), "")
    if not isinstance(value, str):
        raise TypeError(f"{names[0]} is not text")
    return value


def required(fields: Payload, *names: str) -> str:
    if not (value := text(fields, *names)):
        raise ValueError(f"it has no {names[0]}")
    return value
