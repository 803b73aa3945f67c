"""Claude Code."""

import re

from scopehooks.harnesses import tools
from scopehooks.harnesses.adapter import SUBAGENT_VARIABLE, Harness, Setup, Shell, Switch, has_failed
from scopehooks.harnesses.event import Event, Moment, Payload, Tool, required, text
from scopehooks.harnesses.formats import Json

_SHELL = Shell(id="CLAUDE_CODE_SESSION_ID", process="CLAUDE_PID")
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"
_LOCAL, _SHARED = ".claude/settings.local.json", ".claude/settings.json"
_MANAGED = tuple(
    f"{folder}/managed-settings.json"
    for folder in ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")
)


def _event(moment: Moment, payload: Payload) -> Event:
    variables = {_SHELL.id: required(payload, "session_id"), SUBAGENT_VARIABLE: text(payload, "agent_id")}
    notes = re.findall(r"<task-notification>.*?<tool-use-id>(.*?)</tool-use-id>", text(payload, "prompt"), re.S)
    reason, call = text(payload, "source", "reason"), text(payload, "tool_use_id")
    return Event(moment, variables, _tool(moment, payload), reason, call, has_failed(payload), tuple(notes))


def _tool(moment: Moment, payload: Payload) -> Tool:
    name, fields = tools.called(moment, payload)
    match name:
        case "Read":
            return tools.read(fields)
        case "Write" | "Edit" | "MultiEdit" | "NotebookEdit":
            return tools.edit(fields)
        case "Bash" | "PowerShell":
            response = payload.get("tool_response")  # a command that runs too long is sent there too
            was_sent = isinstance(response, dict) and response.get("backgroundTaskId")
            return tools.shell(
                fields, fields.get("run_in_background") or was_sent, "sh" if name == "Bash" else "powershell"
            )
        case "Monitor":  # which may watch a socket instead
            return tools.shell(fields, in_background=True) if "command" in fields else Tool()
    return tools.other(name, fields)


HARNESS = Harness(
    "Claude Code",
    Setup(
        _LOCAL,
        Json(),
        folders=(".claude", "~/.claude"),
        reminder="Restart any Claude Code session that is already running here.",
        shared_file=_SHARED,
        home=("~/.claude", "CLAUDE_CONFIG_DIR"),
        switches=(
            Switch("disableAllHooks", True, (*_MANAGED, _LOCAL, _SHARED, "~/.claude/settings.json")),
            Switch("allowManagedHooksOnly", True, _MANAGED),
        ),
    ),
    _SHELL,
    _event,
    hook_variables=(PROJECT_VARIABLE,),
)
