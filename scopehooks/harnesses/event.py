"""What a harness tells us, in the same terms for all of them."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

_EVERYWHERE = ("replace_all", "allow_multiple", "expected_replacements")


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


class Event(NamedTuple):
    moment: Moment
    variables: dict[str, str]  # what makes the same actor of this agent as its shell is
    tool: Tool = Tool()
    reason: str = ""  # why the session starts or ends
    call: str = ""  # the same before and after one tool call, where the harness says
    has_failed: bool = False
    finished: tuple[str, ...] = ()  # the calls whose background commands have ended


class Harness(Protocol):
    SETTINGS_FILE: str
    MOMENTS: Mapping[str, Moment]
    SECOND: int  # in the unit of the harness's timeouts
    TELLS_AT: tuple[Moment, ...]  # when it passes added context to the model
    RUNS_GIT_HOOKS: bool
    PROCESS_VARIABLE: str | None  # which stays the same when a session's context is cleared
    AFTER_INSTALL: str

    def event(self, moment: Moment, payload: Mapping[str, Any]) -> Event | None: ...

    def denial(self, event_name: str, reason: str) -> dict[str, Any]: ...


def text(fields: Mapping[str, Any], *names: str) -> str:
    """The first of these fields that is there."""
    value = next((fields[name] for name in names if fields.get(name) is not None), "")
    if not isinstance(value, str):
        raise TypeError(f"{names[0]} is not text")
    return value


def edited(path: str, *edits: Mapping[str, Any], content: str | None) -> Tool:
    changes = tuple(
        Replacement(path, old, text(edit, "new_string"), any(map(edit.get, _EVERYWHERE)))
        for edit in edits
        if (old := text(edit, "old_string"))
    )
    return Tool(
        writes=(path,) if path else (), contents={} if content is None else {path: content}, replacements=changes
    )


def paths(fields: Mapping[str, Any], *names: str) -> tuple[str, ...]:
    return (path,) if (path := text(fields, *names)) else ()
