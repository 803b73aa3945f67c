"""What an edit tool's call will make of a file, and what the file was just before it."""

import os
from collections.abc import Sequence

from scopehooks.harnesses.event import Replacement, Tool


def result_of(tool: Tool, typed: str, present: bytes | None) -> bytes | None:
    """None where it cannot be worked out."""
    if typed in tool.contents:
        return tool.contents[typed].encode(errors="replace")
    replacements = [one for one in tool.replacements if one.path == typed]
    return _applied(replacements, present) if replacements and present is not None else None


def before(tool: Tool, typed: str, now: bytes) -> bytes | None:
    undone = [one._replace(old=one.new, new=one.old) for one in tool.replacements if one.path == typed]
    is_plain = undone and not any(one.is_everywhere for one in undone)
    return _applied(undone[:: 1 if undone[0].after is not None else -1], now) if is_plain else None


def _applied(replacements: Sequence[Replacement], content: bytes) -> bytes | None:
    text, position = os.fsdecode(content), 0
    for _, old, new, is_everywhere, after in replacements:
        if "\r\n" in text and "\r" not in old + new and (old not in text or "\n" not in old):
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")  # harnesses keep a file's line endings
        if after is None:
            if not old or old not in text or (text.count(old) > 1 and not is_everywhere):
                return None
            text = text.replace(old, new)
            continue
        ended = text if text.endswith("\n") or not text else text + "\n"
        start = ("\n" + ended).find("\n" + old, max(ended.find(after, position), position)) if old else len(ended)
        if start < 0:
            return None
        text, position = ended[:start] + new + ended[start + len(old) :], start + len(new)
    return os.fsencode(text)
