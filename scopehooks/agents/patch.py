"""The files that a patch in Codex's format touches."""

import re

from scopehooks.agents.event import Tool

_HEADING = re.compile(r"^\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$", re.M)


def as_tool(patch: str) -> Tool:
    found = _HEADING.findall(patch)
    written = tuple(path for kind, path in found if kind != "Delete File")
    return Tool(writes=written, removes=tuple(path for kind, path in found if kind == "Delete File"))
