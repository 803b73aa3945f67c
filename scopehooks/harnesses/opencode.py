"""opencode. It has no command hooks, so `opencode.js` passes its plugin calls on, with `cwd` and the `root` session."""

from scopehooks.harnesses import tools
from scopehooks.harnesses.adapter import Harness, Setup, Shell
from scopehooks.harnesses.event import Event, Moment, Payload, Tool, required, text
from scopehooks.harnesses.formats import Script

_SHELL = Shell(id="SCOPEHOOKS_OPENCODE_SESSION", root="SCOPEHOOKS_OPENCODE_ROOT")  # our plugin exports them
_OF_A_SUBAGENT = {Moment.SESSION_START: Moment.SUBAGENT_START, Moment.TURN_END: Moment.SUBAGENT_STOP}


def _event_name(payload: Payload) -> str:
    return required(payload["input"], "type") if payload.get("hook") == "event" else required(payload, "hook")


def _event(moment: Moment, payload: Payload) -> Event | None:
    given = payload["input"].get("properties", payload["input"])
    session = required(given, "sessionID")
    root = text(payload, "root") or session
    if failed := given.get("part"):  # a call that fails gets no `after`
        given = {**failed, "args": failed["state"].get("input")}
    tool, call = _tool(moment, {**given, **payload.get("output", {})}), text(given, "callID")
    moment = moment if root == session else _OF_A_SUBAGENT.get(moment, moment)
    return Event(moment, {_SHELL.id: session, _SHELL.root: root}, tool, call=call, has_failed=bool(failed))


def _tool(moment: Moment, given: Payload) -> Tool:
    name, fields = tools.called(moment, given, "tool", "args")
    match name:
        case "read":
            return tools.read(fields)
        case "edit" | "multiedit" | "write":
            return tools.edit(fields)
        case "apply_patch":
            return tools.patched(text(fields, "patchText"))
        case "bash":
            return tools.shell(fields)
    return tools.other(name, fields)


HARNESS = Harness(
    "opencode",
    Setup(
        ".opencode/plugins/scopehooks.js",
        Script("opencode.js"),
        folders=(".opencode", "~/.opencode", "~/.config/opencode"),
        reminder="Restart any opencode session that is already running here.",
    ),
    _SHELL,
    _event,
    {
        "session.created": Moment.SESSION_START,
        "tool.execute.before": Moment.BEFORE_TOOL,
        "tool.execute.after": Moment.AFTER_TOOL,
        "message.part.updated": Moment.AFTER_TOOL,
        "chat.message": Moment.PROMPT,
        "session.idle": Moment.TURN_END,
        "dispose": Moment.SESSION_END,
    },
    tells_at=(Moment.SESSION_START, Moment.SUBAGENT_START, Moment.AFTER_TOOL),
    event_name=_event_name,
    denial=lambda _, reason: {"denial": reason},
    context=lambda _, told: {"context": told},
)
