"""The files that a patch touches, in Codex's format or as a unified diff."""

import re

from scopehooks.harnesses.event import Replacement, Tool

_HEADING = re.compile(r"^\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$", re.M)
_FILE_PAIR = re.compile(r"^--- ([^\t\r\n]+).*\n\+\+\+ ([^\t\r\n]+)", re.M)


def as_tool(patch: str) -> Tool:
    found = _HEADING.findall(patch)
    written = tuple(path for kind, path in found if kind != "Delete File")
    removed = tuple(path for kind, path in found if kind == "Delete File")
    sections = zip(found, _HEADING.split(patch)[3::3], strict=True)
    hunks = [
        (path, hunk)
        for (kind, path), body in sections
        if kind == "Update File"
        for hunk in re.split(r"^@@.*", body, flags=re.M)
    ]
    changes = (Replacement(path, _side(hunk, "-"), _side(hunk, "+")) for path, hunk in hunks)
    return Tool(writes=written, removes=removed, replacements=tuple(change for change in changes if change.old))


def files_in_diff(diff: str, strip: str | None) -> list[str]:
    """`strip` is the value of -p. Without one, only a file's own name is kept."""
    names = (name for pair in _FILE_PAIR.findall(diff) for name in pair if name != "/dev/null")
    start = int(strip) if strip and strip.isdecimal() else -1
    return list(filter(None, dict.fromkeys("/".join(name.split("/")[start:]) for name in names)))


def _side(hunk: str, sign: str) -> str:
    return "\n".join(line[1:] for line in hunk.split("\n") if line[:1] in (" ", sign))
