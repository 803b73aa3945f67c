"""Gemini CLI. Its shell exports no session id, and turns git's hooks off."""

from collections.abc import Mapping
from typing import Any

from scopehooks.harnesses.event import Event, Moment, Tool, edited, paths, text
from scopehooks.model.who import SESSION_VARIABLE

SIGN_VARIABLE = "GEMINI_CLI"
PROCESS_VARIABLE: str | None = None
SETTINGS_FILE = ".gemini/settings.json"
MOMENTS: Mapping[str, Moment] = {
    "SessionStart": Moment.SESSION_START,
    "BeforeTool": Moment.BEFORE_TOOL,
    "AfterTool": Moment.AFTER_TOOL,
    "BeforeAgent": Moment.PROMPT,
    "AfterAgent": Moment.TURN_END,
    "SessionEnd": Moment.SESSION_END,
}
SECOND = 1000
TELLS_AT: tuple[Moment, ...] = (Moment.SESSION_START, Moment.AFTER_TOOL)
RUNS_GIT_HOOKS = False
AFTER_INSTALL = "Gemini CLI runs a project's hooks only in a folder that you have trusted, and not under --skip-trust."


def event(moment: Moment, payload: Mapping[str, Any]) -> Event | None:
    return Event(
        moment, {SESSION_VARIABLE: text(payload, "session_id")}, _tool(payload), text(payload, "source", "reason")
    )


def denial(event_name: str, reason: str) -> dict[str, Any]:
    return {"decision": "deny", "reason": reason}


def _tool(payload: Mapping[str, Any]) -> Tool:
    fields = payload.get("tool_input") or {}
    match payload.get("tool_name"):
        case "read_file":
            return Tool(reads=paths(fields, "file_path", "absolute_path"))
        case "write_file" | "replace":
            return edited(
                text(fields, "file_path"), fields, content=text(fields, "content") if "content" in fields else None
            )
        case "run_shell_command":
            directory, in_background = text(fields, "dir_path", "directory"), bool(fields.get("is_background"))
            return Tool(command=text(fields, "command"), directory=directory, in_background=in_background)
        case _:
            return Tool()
