"""Finds the commits in the output of `git log`, and not the ids that their messages and patches mention."""

import re
from collections.abc import Callable, Iterable, Iterator

from scopehooks.model.errors import BadInput

_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")
_HEADING = re.compile(
    rb"""(?P<graph> (?:[|\\/_][ _])* [*<>=o] [-.]* [ |\\/]+ )?
         (?P<word> commit[ ] | From[ ] )? (?:[<>=+-][ ])?
         (?P<id> [0-9a-f]{4,40} ) (?:[\s|:,;]|$)""",
    re.X,
)


def commits_in(lines: Iterable[bytes], find_commit: Callable[[str], str | None]) -> Iterator[str]:
    style, shortest, has_text = None, 0, False
    seen: set[bytes] = set()
    for line in (record for read in lines for record in read.split(b"\0")):
        has_text = has_text or bool(line.strip())
        found = _HEADING.match(_COLOUR.sub(b"", line).removeprefix(b"\xef\xbb\xbf"))
        # The first heading shows what the others look like.
        if not found or style not in (None, (bool(found["graph"]), found["word"])) or len(found["id"]) < shortest:
            continue
        commit = find_commit(found["id"].decode())
        if not commit and (found["word"] or not style):
            raise BadInput(f"commit {found['id'].decode()} is not in this repository")
        if commit and (key := bytes.fromhex(commit)) not in seen:
            style, shortest = (bool(found["graph"]), found["word"]), shortest or min(len(found["id"]), 7)
            seen.add(key)
            yield commit
    if has_text and not seen:
        raise BadInput("the input has no commit ids", "Pipe in `git log`, in a format whose lines start with the id.")
