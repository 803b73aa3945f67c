"""Reads a tool's input. Harnesses have the same few tools, and differ in how they spell the fields."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from scopehooks.harnesses import patch
from scopehooks.harnesses.event import Moment, Payload, Replacement, Tool, required, text

MAX_WORDS = 200
NATIVE_DIALECT = "powershell" if os.name == "nt" else "sh"  # for a shell tool that takes what the system has
_PATH = ("file_path", "path", "filePath", "notebook_path", "absolute_path")
_EVERYWHERE = ("replace_all", "replaceAll", "change_all", "allow_multiple", "expected_replacements")
_CHANGES_FILES = re.compile(r"edit|write|create|replace|patch|insert|append|delete|remove|rename|move|format|refactor")
_ONLY_LOOKS = frozenset(("read", "view", "get", "list", "ls", "search", "find", "grep", "glob", "fetch"))
# These may wait for minutes, in which a person's changes would seem to be theirs.
_NOT_ABOUT_FILES = frozenset(("ask", "todo", "todowrite", "task", "agent", "skill", "plan", "cron"))
_FILE_SERVER = re.compile(r"(?:[\W_]|^)(write_file|edit_file|move_file|read_(?:text_)?file)$")


def called(moment: Moment, payload: Payload, name: str = "tool_name", fields: str = "tool_input") -> tuple[str, Any]:
    is_call = moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL)
    return (required(payload, name), payload.get(fields) or {}) if is_call else ("", {})


def path_in(fields: Payload) -> str:
    return required(fields, *_PATH)


def read(fields: Payload) -> Tool:
    return Tool(reads=(path,) if (path := text(fields, *_PATH)) else ())


def edit(fields: Payload, path: str = "") -> Tool:
    """A whole file's content, or one replacement, or a list of them."""
    path = path or path_in(fields)
    changes = tuple(
        Replacement(
            path, old, text(one, "new_string", "new_str", "newString", "newText"), any(map(one.get, _EVERYWHERE))
        )
        for one in (fields, *(fields.get("edits") or ()))
        if (old := text(one, "old_string", "old_str", "oldString", "oldText"))
    )
    contents = {path: text(fields, "content", "file_text")} if "content" in fields or "file_text" in fields else {}
    return Tool(writes=(path,), contents=contents, replacements=changes)


def shell(fields: Payload, in_background: object = False, dialect: str = "sh") -> Tool:
    if "command" not in fields:
        raise ValueError("it has no command")
    directory = text(fields, "workdir", "cwd", "dir_path", "directory")
    return Tool(
        command=text(fields, "command"), directory=directory, in_background=bool(in_background), dialect=dialect
    )


def result_says(payload: Payload, pattern: str) -> bool:
    """Only its result shows that a command was sent to the background when it ran long, or the user asked."""
    results = [payload.get(name) for name in ("tool_response", "tool_result")]
    return any(re.search(pattern, one, re.M) for one in _texts(results))


def patched(content: str) -> Tool:
    tool = patch.as_tool(content)
    if not tool.writes and not tool.removes:
        raise ValueError("its patch names no file")
    return tool


def other(name: str, fields: Any) -> Tool:
    """A tool that the adapter does not know, such as an MCP server's. If it may change files, it is watched."""
    if isinstance(fields, dict) and (known := _of_file_server(name, fields)):
        return known
    own_name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.rpartition("__")[2]).lower()
    parts, seems_to_edit = set(re.split(r"[\W_]+", own_name)), _CHANGES_FILES.search(own_name)
    if not name or parts & _NOT_ABOUT_FILES or (parts & _ONLY_LOOKS and not seems_to_edit):
        return Tool()
    texts = list(_texts(fields))
    if found := next((one for one in texts if one.lstrip().startswith("*** Begin Patch")), None):
        return patched(found)
    words = [one for one in texts if len(one) < 1024 and one.isprintable() and "://" not in one][:MAX_WORDS]
    names_a_file = any(re.search(r"/|\w\.\w+$", word) for word in words)
    return Tool(may_write=tuple(filter(None, words))) if names_a_file or seems_to_edit else Tool()


def _of_file_server(name: str, fields: Payload) -> Tool | None:
    """The MCP filesystem server, whatever the user has called it."""
    match (found := _FILE_SERVER.search(name)) and found[1], fields:
        case "edit_file", {"dryRun": True}:
            return Tool()
        case ("write_file", {"path": str(), "content": str()}) | ("edit_file", {"path": str(), "edits": list()}):
            return edit(fields)
        case "move_file", {"source": str(source), "destination": str(destination)}:
            return Tool(command=shlex.join(["mv", "-T", "--", source, destination]))  # it moves directories too
        case "read_file" | "read_text_file", {"path": str()}:
            return read(fields)
    return None


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
