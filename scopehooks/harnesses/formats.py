"""The kinds of settings file that take hooks. Each turns content into content, and raises ValueError if it cannot."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol
lazy import tomllib
lazy from pathlib import Path

SIGN = "scopehooks agent-hook"


class Hook(NamedTuple):
    event: str
    command: str
    seconds: int
    sh: str  # these two are for settings that hold one for each shell
    powershell: str


class Format(Protocol):
    def with_ours(self, content: bytes, hooks: Sequence[Hook]) -> bytes: ...

    def without_ours(self, content: bytes) -> bytes:
        """Empty if nothing else is in it."""


def group(hook: Hook, second: int = 1) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "command": hook.command, "timeout": hook.seconds * second}]}


class Json(NamedTuple):
    """`hooks` maps each event to a list of entries."""

    entry: Callable[[Hook], dict[str, Any]] = group
    header: Mapping[str, Any] = {}

    def with_ours(self, content: bytes, hooks: Sequence[Hook]) -> bytes:
        settings = {**self.header, **_theirs(before := parsed(content))}
        for hook in hooks:
            entries = settings.setdefault("hooks", {}).setdefault(hook.event, [])
            if not isinstance(entries, list):
                raise ValueError(_NOT_LISTS)
            entries.append(self.entry(hook))
        return content if settings == before else _dumped(settings)

    def without_ours(self, content: bytes) -> bytes:
        settings = _theirs(parsed(content))
        return _dumped(settings) if settings and settings != self.header else b""


class Script(NamedTuple):
    """A file of ours alone, for a harness that loads code in place of running commands."""

    source: str  # beside this file

    def with_ours(self, content: bytes, hooks: Sequence[Hook]) -> bytes:
        if self.without_ours(content).strip():
            raise ValueError("scopehooks did not write it. Rename it, and run this again")
        ask, own = (Path(__file__).with_name(name).read_text("utf-8") for name in ("ask.js", self.source))
        commands = {"sh": hooks[-1].sh, "powershell": hooks[-1].powershell}
        return (ask.replace('"@commands"', json.dumps(commands, indent=2)) + "\n" + own).encode()

    def without_ours(self, content: bytes) -> bytes:
        return b"" if SIGN.encode() in content else content


class Toml(NamedTuple):
    """A `[[hooks]]` table for each event. The rest of the file keeps every byte."""

    def with_ours(self, content: bytes, hooks: Sequence[Hook]) -> bytes:
        ours = [{"event": hook.event, "command": hook.command, "timeout": hook.seconds} for hook in hooks]
        if all(table in _hook_tables(content) for table in ours):
            return content
        tables = ("\n[[hooks]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in one.items()) for one in ours)
        added = "".join(tables).replace("\n", "\r\n" if b"\r\n" in content else "\n")
        result = self.without_ours(content) + added.encode()
        try:
            _hook_tables(result)
        except ValueError:
            raise ValueError("its `hooks` is written inline. Write each as a [[hooks]] table, or remove it") from None
        return result

    def without_ours(self, content: bytes) -> bytes:
        """The harness rewrites the file and drops comments, so our tables are known by their command alone."""
        table = rb"(?m)^(?:\r?\n)?\[\[hooks\]\][ \t]*\r?\n(?:[ \t]*(?:event|matcher|command|timeout)[ \t]*=.*\n?)+"
        result = re.sub(table, lambda found: b"" if SIGN.encode() in found[0] else found[0], content)
        if _hook_tables(result) != [one for one in _hook_tables(content) if SIGN not in str(one)]:
            raise ValueError("our hooks in it were rewritten. Remove those that run scopehooks by hand")
        return result


_NOT_LISTS = "its `hooks` should map each event to a list"


def parsed(content: bytes) -> dict[str, Any]:
    try:
        settings = json.loads(content) if content.strip() else {}
    except ValueError as error:
        raise ValueError(f"it is not plain JSON ({error}). Comments and trailing commas cannot be kept") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise ValueError(_NOT_LISTS)
    return settings


def _theirs(settings: dict[str, Any]) -> dict[str, Any]:
    hooks = {}
    for event, entries in settings.get("hooks", {}).items():
        kept = [left for entry in entries if (left := _rest_of(entry))] if isinstance(entries, list) else entries
        if kept or kept == entries:
            hooks[event] = kept
    return settings | {"hooks": hooks} if hooks else {key: value for key, value in settings.items() if key != "hooks"}


def _rest_of(entry: Any) -> Any:
    if not isinstance(entry, dict) or SIGN not in str(entry):
        return entry
    others = [hook for hook in entry.get("hooks", ()) if SIGN not in str(hook)]
    return entry | {"hooks": others} if others else None


def _dumped(settings: dict[str, Any]) -> bytes:
    return (json.dumps(settings, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def parsed_toml(content: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(os.fsdecode(content).removeprefix("\ufeff"))
    except ValueError as error:
        raise ValueError(f"it is not valid TOML ({error})") from None


def _hook_tables(content: bytes) -> list[Any]:
    tables = parsed_toml(content).get("hooks", [])
    if not isinstance(tables, list):
        raise ValueError("its `hooks` should be a list of tables")
    return tables
