"""Factory Droid. Its shell exports no session id, and it sends no call id."""

from scopehooks.harnesses import tools
from scopehooks.harnesses.adapter import Harness, Setup, Shell, Switch, common_moments
from scopehooks.harnesses.event import Event, Moment, Payload, Tool, required, text
from scopehooks.harnesses.formats import Json
from scopehooks.model.who import SESSION_VARIABLE

_FILE = ".factory/settings.json"


def _event(moment: Moment, payload: Payload) -> Event:
    variables = {SESSION_VARIABLE: required(payload, "session_id")}
    return Event(moment, variables, _tool(moment, payload), text(payload, "source", "reason"))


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
        switches=(Switch("hooksDisabled", True, (".factory/settings.local.json", _FILE, f"~/{_FILE}")),),
    ),
    Shell(),
    _event,
    common_moments("SubagentStart", "SubagentStop", "PostToolUseFailure"),
    tells_at=(Moment.SESSION_START, Moment.AFTER_TOOL),
)
