"""Factory Droid. Its shell has no session id until we export one, and it sends no call id."""

from scopehooks.harnesses import tools
from scopehooks.harnesses.adapter import Harness, Setup, Shell, Switch, common_moments
from scopehooks.harnesses.event import Event, Moment, Payload, Tool, required, text
from scopehooks.harnesses.formats import Json

_SHELL = Shell(id="SCOPEHOOKS_DROID_SESSION")
_FILE = ".factory/settings.json"
_MOMENTS = common_moments("SubagentStart", "SubagentStop", "PostToolUseFailure")
_MOVE = f"It replaces that event's hooks in {_FILE}. Move its own there, under `hooks`."


def _event(moment: Moment, payload: Payload) -> Event:
    variables, reason = {_SHELL.id: required(payload, "session_id")}, text(payload, "source", "reason")
    return Event(moment, variables, _tool(moment, payload), reason, env_file=text(payload, "CLAUDE_ENV_FILE"))


def _tool(moment: Moment, payload: Payload) -> Tool:
    name, fields = tools.called(moment, payload)
    match name:
        case "Read":
            return tools.read(fields)
        case "Create" | "Edit" | "MultiEdit":
            return tools.edit(fields)
        case "ApplyPatch":
            return tools.patched(fields if isinstance(fields, str) else text(fields, "input", "patch"))
        case "Execute":
            return tools.shell(fields, fields.get("fireAndForget"), tools.NATIVE_DIALECT)
    return tools.other(name, fields)


HARNESS = Harness(
    "Factory Droid",
    Setup(
        _FILE,
        Json(),
        folders=(".factory", "~/.factory"),
        reminder="Restart any Droid session that is already running here.",
        switches=(
            Switch("hooksDisabled", True, (".factory/hooks.json", _FILE, f"~/{_FILE}")),
            Switch("hooks.hooksDisabled", True, (_FILE, f"~/{_FILE}")),
            *(Switch(event, None, (".factory/hooks.json",), _MOVE) for event in _MOMENTS),
        ),
    ),
    _SHELL,
    _event,
    _MOMENTS,
    tells_at=(Moment.SESSION_START, Moment.AFTER_TOOL),
)
