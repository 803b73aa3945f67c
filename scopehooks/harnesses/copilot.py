"""GitHub Copilot CLI. It also runs the hooks in Claude Code's settings, and sends no call id."""

from scopehooks.harnesses import tools
from scopehooks.harnesses.adapter import SUBAGENT_VARIABLE, Harness, Setup, Shell, Switch, has_failed
from scopehooks.harnesses.event import Event, Moment, Payload, Tool, required, text
from scopehooks.harnesses.formats import Hook, Json

_SHELL = Shell(id="COPILOT_AGENT_SESSION_ID", has_stray_ids=True)
_GOES_ON = r"<command with shellId: \S+ is still running"
_FILE = ".github/hooks/scopehooks.json"
_SETTINGS = (".github/copilot/settings.local.json", ".github/copilot/settings.json", "~/.copilot/settings.json")


def _event_name(payload: Payload) -> str:
    is_nameless = "hook_event_name" not in payload and "agentName" in payload
    return "SubagentStart" if is_nameless else required(payload, "hook_event_name")


def _event(moment: Moment, payload: Payload) -> Event | None:
    subagent = text(payload, "agent_id")
    if subagent and moment in (Moment.PROMPT, Moment.TURN_END):  # its parent's turn goes on
        return None
    session = text(payload, "parent_agent_id") or required(payload, "session_id")
    variables, reason = {_SHELL.id: session, SUBAGENT_VARIABLE: subagent}, text(payload, "source", "reason")
    return Event(moment, variables, _tool(moment, payload), reason, has_failed=has_failed(payload))


def _tool(moment: Moment, payload: Payload) -> Tool:
    name, fields = tools.called(moment, payload)
    match name:
        case "Read":
            return tools.read(fields)
        case "Edit" | "Write":
            return tools.patched(fields) if isinstance(fields, str) else tools.edit(fields)
        case "Bash":
            goes_on = fields.get("mode") == "async" or fields.get("detach") or tools.result_says(payload, _GOES_ON)
            return tools.shell(fields, goes_on, tools.NATIVE_DIALECT)
    return tools.other(name, fields)


def _entry(hook: Hook) -> dict[str, object]:
    return {"type": "command", "bash": hook.sh, "powershell": hook.powershell, "timeoutSec": hook.seconds}


HARNESS = Harness(
    "Copilot CLI",
    Setup(
        _FILE,
        Json(_entry, {"version": 1}),
        folders=("~/.copilot",),
        reminder="Copilot CLI runs a project's hooks only in a folder that you have trusted.",
        home=("~/.copilot", "COPILOT_HOME"),
        switches=(Switch("disableAllHooks", True, (_FILE, *_SETTINGS)),),
    ),
    _SHELL,
    _event,
    event_name=_event_name,
    context=lambda _, told: {"additionalContext": told},
    shows_system_messages=False,
    hook_variables=("COPILOT_CLI",),
    # A harness that it has started inherits the variable.
    is_sender=lambda payload, env: bool(env.get("COPILOT_CLI")) and "timestamp" in payload,
)
