"""Codex CLI."""

from collections.abc import Mapping
from typing import Any

from scopehooks.harnesses import claude, patch
from scopehooks.harnesses.event import Event, Moment, Tool, text

ID_VARIABLE = "CODEX_THREAD_ID"
ROOT_VARIABLE = "CODEX_SESSION_ID"
PROCESS_VARIABLE: str | None = None
SETTINGS_FILE = ".codex/hooks.json"
MOMENTS: Mapping[str, Moment] = {name: moment for name, moment in claude.MOMENTS.items() if "Failure" not in name}
SECOND = 1
TELLS_AT = claude.TELLS_AT
RUNS_GIT_HOOKS = True
AFTER_INSTALL = (
    "Codex silently skips them until you have trusted the folder and reviewed them with /hooks."
    " Let it write to git's directory with --add-dir .git"
)

denial = claude.denial


def event(moment: Moment, payload: Mapping[str, Any]) -> Event | None:
    variables = {
        ID_VARIABLE: text(payload, "agent_id", "session_id"),
        ROOT_VARIABLE: text(payload, "session_id"),
    }
    return Event(moment, variables, _tool(payload), text(payload, "source", "reason"), text(payload, "tool_use_id"))


def _tool(payload: Mapping[str, Any]) -> Tool:
    fields = payload.get("tool_input") or {}
    match payload.get("tool_name"):
        case "apply_patch":
            return patch.as_tool(text(fields, "command"))
        case "Bash":
            return Tool(command=text(fields, "command"), directory=text(fields, "workdir"))
        case _:
            return Tool()
