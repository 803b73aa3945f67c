"""What an adapter must say about its harness. The defaults are the shapes that most harnesses share."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from scopehooks.harnesses.event import Event, Moment, Payload, required
from scopehooks.harnesses.formats import Format

Reply = dict[str, Any]

SUBAGENT_VARIABLE = "SCOPEHOOKS_SUBAGENT"  # set from a hook payload: no shell has it
COMMON_MOMENTS: Mapping[str, Moment] = {
    "SessionStart": Moment.SESSION_START,
    "SubagentStart": Moment.SUBAGENT_START,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "PostToolUseFailure": Moment.AFTER_TOOL,
    "UserPromptSubmit": Moment.PROMPT,  # which ends an interrupted turn too, as that has no Stop
    "Stop": Moment.TURN_END,
    "SubagentStop": Moment.SUBAGENT_STOP,
    "SessionEnd": Moment.SESSION_END,
}


def common_moments(*but: str) -> Mapping[str, Moment]:
    return {name: moment for name, moment in COMMON_MOMENTS.items() if name not in but}


def has_failed(payload: Payload) -> bool:
    return str(payload.get("hook_event_name")).endswith("Failure")


def _event_name(payload: Payload) -> str:
    return required(payload, "hook_event_name", "hookEventName")


def _denial(event_name: str, reason: str) -> Reply:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event_name} | decision}


def _context(event_name: str, told: str) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": told}}


class Shell(NamedTuple):
    """What the harness sets for the commands that its agent runs."""

    id: str = ""  # the variable that holds the session's id
    root: str = ""  # where each subagent has an id of its own, the one that holds the main session's
    sign: str = ""  # where there is no id, one that shows the harness at least
    process: str = ""  # which stays the same when a session's context is cleared
    has_stray_ids: bool = False  # a subagent's shell has an id that is in no payload
    runs_git_hooks: bool = True


class Switch(NamedTuple):
    """A setting that stops every hook."""

    key: str  # with a dot between levels
    off: bool | None  # the value that does, or None for any
    files: tuple[str, ...]  # the first that has the key decides
    advice: str = "Remove that setting."


class Setup(NamedTuple):
    """Paths start at the root of the checkout, or with `~/`."""

    file: str
    format: Format
    folders: tuple[str, ...]  # any of which shows that the harness is in use
    reminder: str
    shared_file: str = ""  # for hooks that are to be committed, if that is another file
    home: tuple[str, str] = ("", "")  # a folder under `~/`, and the variable that moves it
    switches: tuple[Switch, ...] = ()

    @property
    def is_per_user(self) -> bool:
        return self.file.startswith("~/")


class Harness(NamedTuple):
    title: str
    setup: Setup
    shell: Shell
    event: Callable[[Moment, Payload], Event | None]
    moments: Mapping[str, Moment] = COMMON_MOMENTS
    # When it passes added context to the model.
    tells_at: tuple[Moment, ...] = (Moment.SESSION_START, Moment.SUBAGENT_START, Moment.BEFORE_TOOL, Moment.AFTER_TOOL)
    unheard: tuple[str, ...] = ()  # events at those moments whose answer it does not read
    event_name: Callable[[Payload], str] = _event_name
    denial: Callable[[str, str], Reply] = _denial
    context: Callable[[str, str], Reply] = _context
    shows_system_messages: bool = True
    hook_variables: tuple[str, ...] = ()  # others that we read
    # For a harness that also runs the hooks in another's settings: whether this payload, with these variables, is its.
    is_sender: Callable[[Payload, Mapping[str, str]], bool] = lambda payload, env: False

    def tells(self, event_name: str) -> bool:
        return self.moments.get(event_name) in self.tells_at and event_name not in self.unheard
