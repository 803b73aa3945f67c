"""pi. It has no command hooks, so `pi.js` passes its extension events on, with `cwd` and the session's id as `sid`."""

from scopehooks.harnesses import tools
from scopehooks.harnesses.adapter import Harness, Setup, Shell
from scopehooks.harnesses.event import Event, Moment, Payload, Tool, required, text
from scopehooks.harnesses.formats import Script

_SHELL = Shell(id="PI_SESSION_ID")
_IN_ONE_PROCESS = ("new", "fork")  # the conversation changes, and the files are still the same agent's


def _event(moment: Moment, payload: Payload) -> Event:
    variables, reason = {_SHELL.id: required(payload, "sid")}, text(payload, "reason")
    reason = "clear" if reason in _IN_ONE_PROCESS else reason
    tool, call = _tool(moment, payload), text(payload, "toolCallId")
    return Event(moment, variables, tool, reason, call, bool(payload.get("isError")))


def _tool(moment: Moment, payload: Payload) -> Tool:
    name, fields = tools.called(moment, payload, "toolName", "input")
    match name:
        case "read":
            return Tool(reads=(_path(fields),))
        case "edit" | "write":
            return tools.edit(fields, _path(fields))
        case "bash" | "powershell":
            return tools.shell(fields, dialect="sh" if name == "bash" else name)
    return tools.other(name, fields)


def _path(fields: Payload) -> str:
    return tools.path_in(fields).removeprefix("@")


HARNESS = Harness(
    "pi",
    Setup(
        ".pi/extensions/scopehooks.ts",
        Script("pi.js"),
        folders=(".pi", "~/.pi"),
        reminder="pi loads a project's extensions only once you have trusted it, and when started at its root.",
    ),
    _SHELL,
    _event,
    {
        "session_start": Moment.SESSION_START,
        "tool_call": Moment.BEFORE_TOOL,
        "tool_result": Moment.AFTER_TOOL,
        "agent_start": Moment.PROMPT,
        "agent_end": Moment.TURN_END,
        "session_shutdown": Moment.SESSION_END,
    },
    tells_at=(Moment.SESSION_START, Moment.AFTER_TOOL),
    event_name=lambda payload: required(payload, "type"),
    denial=lambda _, reason: {"denial": reason},
    context=lambda _, told: {"context": told},
)
