"""Kimi Code. Its hooks are set for the user."""

from scopehooks.harnesses import tools
from scopehooks.harnesses.adapter import SUBAGENT_VARIABLE, Harness, Reply, Setup, Shell, common_moments, has_failed
from scopehooks.harnesses.event import Event, Moment, Payload, Replacement, Tool, required, text
from scopehooks.harnesses.formats import Toml

_SHELL = Shell(id="KIMI_CODE_SESSION_ID")


def _event(moment: Moment, payload: Payload) -> Event | None:
    subagent = "" if payload.get("agent_id") == "main" else text(payload, "agent_id")
    if subagent and moment in (Moment.PROMPT, Moment.TURN_END):  # its parent's turn goes on
        moment = Moment.SUBAGENT_STOP if moment == Moment.TURN_END else Moment.SUBAGENT_START
    variables = {_SHELL.id: required(payload, "session_id"), SUBAGENT_VARIABLE: subagent}
    reason, call = text(payload, "source", "reason"), text(payload, "tool_call_id")
    return Event(moment, variables, _tool(moment, payload), reason, call, has_failed(payload))


def _tool(moment: Moment, payload: Payload) -> Tool:
    name, fields = tools.called(moment, payload)
    match name:
        case "Read":
            return tools.read(fields)
        case "Write" if fields.get("mode") == "append":
            path = tools.path_in(fields)
            return Tool(writes=(path,), replacements=(Replacement(path, "", text(fields, "content"), after=""),))
        case "Write" | "Edit":
            return tools.edit(fields)
        case "Bash":
            return tools.shell(fields, fields.get("run_in_background"))
    return tools.other(name, fields)


def _context(event_name: str, told: str) -> Reply:
    return {"hookSpecificOutput": {"appendToolOutput" if event_name == "PostToolUse" else "additionalContext": told}}


HARNESS = Harness(
    "Kimi Code",
    Setup(
        "~/.kimi-code/config.toml",
        Toml(),
        folders=("~/.kimi-code",),
        reminder="They do nothing outside guarded repositories. Restart any Kimi Code session that is already running.",
        home=("~/.kimi-code", "KIMI_CODE_HOME"),
    ),
    _SHELL,
    _event,
    common_moments("SubagentStart"),
    tells_at=(Moment.SESSION_START, Moment.AFTER_TOOL),
    unheard=("PostToolUseFailure",),
    context=_context,
    shows_system_messages=False,
)
