"""Cursor, as the source of its SDK has it. It also runs the hooks in Claude Code's settings."""

from scopehooks.harnesses import tools
from scopehooks.harnesses.adapter import Harness, Setup, Shell, has_failed
from scopehooks.harnesses.event import Event, Moment, Payload, Tool, required, text
from scopehooks.harnesses.formats import Json

_SHELL = Shell(id="CURSOR_CONVERSATION_ID")


def _event(moment: Moment, payload: Payload) -> Event | None:
    session, cwd = (
        required(payload, "conversation_id", "session_id"),
        next(iter(payload.get("workspace_roots", ())), ""),
    )
    if moment == Moment.SUBAGENT_STOP:  # nothing in its calls named its parent, so it was a session of its own
        child = text(payload, "child_conversation_id")
        return Event(Moment.SESSION_END, {_SHELL.id: child}, cwd=cwd) if child not in ("", session) else None
    tool, call = _tool(moment, payload), text(payload, "tool_use_id")
    return Event(moment, {_SHELL.id: session}, tool, text(payload, "reason"), call, has_failed(payload), cwd=cwd)


def _tool(moment: Moment, payload: Payload) -> Tool:
    name, fields = tools.called(moment, payload)
    match name:
        case "Read":
            return tools.read(fields)
        case "Write":
            return tools.edit(fields)
        case "Delete":
            return Tool(removes=(tools.path_in(fields),))
        case "Shell":
            return tools.shell(fields, dialect=tools.NATIVE_DIALECT)
    return tools.other(name, fields)


HARNESS = Harness(
    "Cursor",
    Setup(
        ".cursor/hooks.json",
        Json(lambda hook: {"command": hook.command, "timeout": hook.seconds}, {"version": 1}),
        folders=(".cursor", "~/.cursor"),
        reminder="Cursor runs a project's hooks only in a workspace that you have trusted.",
    ),
    _SHELL,
    _event,
    {
        "sessionStart": Moment.SESSION_START,
        "preToolUse": Moment.BEFORE_TOOL,
        "postToolUse": Moment.AFTER_TOOL,
        "postToolUseFailure": Moment.AFTER_TOOL,
        "beforeSubmitPrompt": Moment.PROMPT,
        "stop": Moment.TURN_END,
        "subagentStop": Moment.SUBAGENT_STOP,
        "sessionEnd": Moment.SESSION_END,
    },
    tells_at=(Moment.SESSION_START, Moment.AFTER_TOOL),
    # The SDK gives the model `user_message`, and the editor is documented to give it `agent_message`.
    denial=lambda _, reason: {"permission": "deny", "user_message": reason, "agent_message": reason},
    context=lambda _, told: {"additional_context": told},
    shows_system_messages=False,
    is_sender=lambda payload, env: "cursor_version" in payload,
)
