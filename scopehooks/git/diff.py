"""Line diffs, by libgit2."""

from collections.abc import Sequence

import pygit2
from pygit2.enums import DiffOption

from scopehooks.ownership.weave import Hunk

_OPTIONS = DiffOption.FORCE_TEXT | DiffOption.INDENT_HEURISTIC | DiffOption.PATIENCE


def hunks(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    """Each line must end in its newline."""
    before, after = b"".join(old), b"".join(new)  # the patch points into these, so they must outlive it
    found = []
    for hunk in pygit2.Patch.create_from(before, after, flag=_OPTIONS, context_lines=0).hunks:
        start, new_start = hunk.old_start - bool(hunk.old_lines), hunk.new_start - bool(hunk.new_lines)
        found.append(Hunk(start, start + hunk.old_lines, new_start, new_start + hunk.new_lines))
    return found
