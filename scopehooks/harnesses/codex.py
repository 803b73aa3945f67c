"""Codex CLI."""

from scopehooks.harnesses import tools
from scopehooks.harnesses.adapter import Harness, Setup, Shell, Switch, common_moments
from scopehooks.harnesses.event import Event, Moment, Payload, Tool, required, text
from scopehooks.harnesses.formats import Json

_SHELL = Shell(id="CODEX_THREAD_ID", root="CODEX_SESSION_ID")


def _event(moment: Moment, payload: Payload) -> Event:
    variables = {_SHELL.id: text(payload, "agent_id", "session_id"), _SHELL.root: required(payload, "session_id")}
    tool = _tool(moment, payload)
    return Event(moment, variables, tool, text(payload, "source", "reason"), text(payload, "tool_use_id"))


def _tool(moment: Moment, payload: Payload) -> Tool:
    name, fields = tools.called(moment, payload)
    match name:
        case "apply_patch":
            return tools.patched(text(fields, "command"))
        case "Bash":  # `write_stdin` types into a running command, and fires no hook
            return tools.shell(fields, dialect=tools.NATIVE_DIALECT)._replace(takes_unseen_input=True)
    return tools.other(name, fields)


HARNESS = Harness(
    "Codex",
    Setup(
        ".codex/hooks.json",
        Json(),
        folders=(".codex", "~/.codex"),
        reminder="Codex silently skips them until you have trusted the folder and reviewed them with /hooks."
        " Let it write to git's directory with --add-dir .git",
        home=("~/.codex", "CODEX_HOME"),
        switches=(Switch("features.hooks", False, (".codex/config.toml", "~/.codex/config.toml")),),
    ),
    _SHELL,
    _event,
    common_moments("PostToolUseFailure"),
)
