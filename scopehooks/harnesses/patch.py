"""The files that a patch touches, in Codex's format or as a unified diff."""

import itertools
import re
from collections.abc import Iterator

from scopehooks.harnesses.event import Replacement, Tool

_HEADING = re.compile(r"([ \t]*)\*\*\* (Add File|Update File|Delete File|Move to): *(\S.*)")
_FILE_PAIR = re.compile(r"^--- ([^\t\r\n]+).*\n\+\+\+ ([^\t\r\n]+)", re.M)


def as_tool(patch: str) -> Tool:
    sections = _sections(patch)
    moved = [path for (_, path, _), (kind, _, _) in itertools.pairwise(sections) if kind == "Move to"]
    return Tool(
        writes=tuple(path for kind, path, _ in sections if kind != "Delete File" and path not in moved),
        removes=(*(path for kind, path, _ in sections if kind == "Delete File"), *moved),
        contents={path: _side(body, "+") for kind, path, body in sections if kind == "Add File"},
        replacements=tuple(one for kind, path, body in sections if kind == "Update File" for one in _hunks(path, body)),
    )


def _sections(patch: str) -> list[tuple[str, str, str]]:
    """A heading may be indented, except among an update's lines, where a space in front makes it a line of context."""
    found: list[tuple[str, str, list[str]]] = []
    for line in patch.split("\n"):
        heading = _HEADING.match(line)
        if heading and not (line[0] == " " and found and found[-1][0] in ("Update File", "Move to")):
            found.append((heading[2], heading[3].strip(), []))
        elif found:
            found[-1][2].append(line)
    return [(kind, path, "\n" + "\n".join(lines)) for kind, path, lines in found]


def _hunks(path: str, body: str) -> Iterator[Replacement]:
    parts = ["", *re.split(r"^@@ ?(.*)", body, flags=re.M)]
    for heading, hunk in zip(parts[::2], parts[1::2], strict=True):
        if heading or hunk.strip():
            yield Replacement(path, _side(hunk, "-"), _side(hunk, "+"), after=heading.strip())


def files_in_diff(diff: str, strip: str | None) -> list[str]:
    """`strip` is the value of -p. Without one, only a file's own name is kept."""
    names = (name for pair in _FILE_PAIR.findall(diff) for name in pair if name != "/dev/null")
    start = int(strip) if strip and strip.isdecimal() else -1
    return list(filter(None, dict.fromkeys("/".join(name.split("/")[start:]) for name in names)))


def _side(hunk: str, sign: str) -> str:
    lines = hunk.partition("\n*** ")[0].strip("\n").split("\n") if hunk.strip("\n") else []
    return "".join(line[1:] + "\n" for line in lines if line[:1] in (" ", "", sign))  # a blank line may lack its space
