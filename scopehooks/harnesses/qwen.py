"""Qwen Code. Its shell exports no session id, and a subagent's calls look like its parent's."""

from scopehooks.harnesses import tools
from scopehooks.harnesses.adapter import Harness, Setup, Shell, Switch, common_moments, has_failed
from scopehooks.harnesses.event import Event, Moment, Payload, Tool, required, text
from scopehooks.harnesses.formats import Json, group
from scopehooks.model.who import SESSION_VARIABLE

_FILE = ".qwen/settings.json"
_GOES_ON = r'(?s)\AForeground command ".*" (was moved to the|promoted to) background'


def _event(moment: Moment, payload: Payload) -> Event:
    variables, reason = {SESSION_VARIABLE: required(payload, "session_id")}, text(payload, "source", "reason")
    return Event(moment, variables, _tool(moment, payload), reason, text(payload, "tool_use_id"), has_failed(payload))


def _tool(moment: Moment, payload: Payload) -> Tool:
    name, fields = tools.called(moment, payload)
    match name:
        case "read_file":
            return tools.read(fields)
        case "edit" | "write_file" | "notebook_edit":
            return tools.edit(fields)
        case "run_shell_command" | "monitor":
            goes_on = name == "monitor" or fields.get("is_background") or tools.result_says(payload, _GOES_ON)
            return tools.shell(fields, goes_on)
    return tools.other(name, fields)


HARNESS = Harness(
    "Qwen Code",
    Setup(
        _FILE,
        Json(lambda hook: group(hook, second=1000)),
        folders=(".qwen", "~/.qwen"),
        reminder="Qwen Code runs a project's hooks only when started at its root, and once you have approved them"
        " in its dialog or trusted the folder.",
        switches=(Switch("disableAllHooks", True, (_FILE, f"~/{_FILE}")),),
    ),
    Shell(sign="QWEN_CODE"),
    _event,
    common_moments("SubagentStart", "SubagentStop"),
    tells_at=(Moment.SESSION_START, Moment.AFTER_TOOL),
)
