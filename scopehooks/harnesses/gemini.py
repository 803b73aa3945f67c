"""Gemini CLI. Its shell exports no session id, and turns git's hooks off."""

import os
from collections import deque

from scopehooks.harnesses import tools
from scopehooks.harnesses.adapter import Harness, Setup, Shell, Switch
from scopehooks.harnesses.event import Event, Moment, Payload, Tool, required, text
from scopehooks.harnesses.formats import Json, group
from scopehooks.model.who import SESSION_VARIABLE

_FILE = ".gemini/settings.json"
_MAX_FOLDERS = 500  # it searches 50, but passes over ignored ones, which we cannot tell from here


def _event(moment: Moment, payload: Payload) -> Event:
    variables = {SESSION_VARIABLE: required(payload, "session_id")}
    return Event(moment, variables, _tool(moment, payload), text(payload, "source", "reason"))


def _tool(moment: Moment, payload: Payload) -> Tool:
    (name, fields), cwd = tools.called(moment, payload), text(payload, "cwd")
    match name:
        case "read_file":
            return Tool(reads=(_without_at(tools.path_in(fields), cwd),))
        case "write_file" | "replace":
            path = _without_at(tools.path_in(fields), cwd)
            paths = _searched_for(path, cwd) if fields.get("old_string") else [path]
            changes = tuple(change for one in paths for change in tools.edit(fields, one).replacements)
            return tools.edit(fields, paths[0])._replace(writes=tuple(paths), replacements=changes)
        case "run_shell_command":
            goes_on = fields.get("is_background") or tools.result_says(payload, r"^Command moved to background \(PID")
            return tools.shell(fields, goes_on, tools.NATIVE_DIALECT)
    return tools.other(name, fields)


def _without_at(path: str, cwd: str) -> str:
    """It corrects a path after the hook has seen it, so we must do the same."""
    path = path.replace("\0", "")
    is_mention = path.startswith("@") and not os.path.exists(os.path.join(cwd, path.split("/")[0]))
    return (path[1:].lstrip("/\\") or path) if is_mention else path


def _searched_for(path: str, cwd: str) -> list[str]:
    """For a file that is not there, it edits the one whose path ends that way."""
    found, folders = [], deque([] if os.path.isabs(path) or os.path.exists(os.path.join(cwd, path)) else [cwd])
    for _ in range(_MAX_FOLDERS):
        if not folders:
            break
        folder, inner, files = next(os.walk(folders.popleft()), ("", [], []))
        folders += (os.path.join(folder, name) for name in sorted(inner) if name not in (".git", "node_modules"))
        found += [os.path.join(folder, name) for name in files if name == os.path.basename(path)]
    return [file for file in found if file.replace("\\", "/").endswith(path.replace("\\", "/"))] or [path]


HARNESS = Harness(
    "Gemini CLI",
    Setup(
        _FILE,
        Json(lambda hook: group(hook, second=1000)),
        folders=(".gemini", "~/.gemini"),
        reminder="Gemini CLI runs a project's hooks only in a folder that you have trusted, and not under --skip-trust."
        " To start it in a subdirectory, install the scopehooks extension too.",
        switches=(Switch("hooksConfig.enabled", False, (_FILE, f"~/{_FILE}")),),
    ),
    Shell(sign="GEMINI_CLI", runs_git_hooks=False),
    _event,
    {
        "SessionStart": Moment.SESSION_START,
        "BeforeTool": Moment.BEFORE_TOOL,
        "AfterTool": Moment.AFTER_TOOL,
        "BeforeAgent": Moment.PROMPT,
        "AfterAgent": Moment.TURN_END,
        "SessionEnd": Moment.SESSION_END,
    },
    tells_at=(Moment.SESSION_START, Moment.AFTER_TOOL),
    denial=lambda _, reason: {"decision": "deny", "reason": reason},
)
