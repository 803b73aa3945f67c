"""Claude Code. Copilot CLI and Cursor load its hooks too."""

import re
from collections.abc import Mapping
from typing import Any

from scopehooks.harnesses.event import Event, Moment, Tool, edited, paths, text

ID_VARIABLE = "CLAUDE_CODE_SESSION_ID"
SUBAGENT_VARIABLE = "SCOPEHOOKS_SUBAGENT"  # set from a hook payload: no shell has it
PROCESS_VARIABLE: str | None = "CLAUDE_PID"
SETTINGS_FILE = ".claude/settings.local.json"
MOMENTS: Mapping[str, Moment] = {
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
SECOND = 1
TELLS_AT: tuple[Moment, ...] = (Moment.SESSION_START, Moment.SUBAGENT_START, Moment.BEFORE_TOOL, Moment.AFTER_TOOL)
RUNS_GIT_HOOKS = True
AFTER_INSTALL = "Restart any Claude Code session that is already running here."


def event(moment: Moment, payload: Mapping[str, Any]) -> Event | None:
    # Cursor's shell is not known to export this id, so its own edits would look like someone else's at commit time.
    if "cursor_version" in payload:
        return None
    variables = {ID_VARIABLE: text(payload, "session_id"), SUBAGENT_VARIABLE: text(payload, "agent_id")}
    notes = re.findall(r"<task-notification>.*?<tool-use-id>(.*?)</tool-use-id>", text(payload, "prompt"), re.S)
    reason, has_failed = text(payload, "source", "reason"), payload.get("hook_event_name") == "PostToolUseFailure"
    return Event(moment, variables, _tool(payload), reason, text(payload, "tool_use_id"), has_failed, tuple(notes))


def denial(event_name: str, reason: str) -> dict[str, Any]:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event_name} | decision}


def _tool(payload: Mapping[str, Any]) -> Tool:
    fields = payload.get("tool_input") or {}
    match payload.get("tool_name"):
        case "Read":
            return Tool(reads=paths(fields, "file_path", "path"))
        case "Write" | "Edit" | "MultiEdit" | "NotebookEdit":
            return edited(
                text(fields, "file_path", "notebook_path", "path"),
                fields,
                *fields.get("edits", ()),
                content=text(fields, "content") if "content" in fields else None,
            )
        case "Bash":
            response = payload.get("tool_response")  # a command that runs too long is sent there too
            was_sent = isinstance(response, Mapping) and response.get("backgroundTaskId")
            return Tool(
                command=text(fields, "command"), in_background=bool(fields.get("run_in_background") or was_sent)
            )
        case _:
            return Tool()
