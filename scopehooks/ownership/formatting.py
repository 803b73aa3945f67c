"""Tells a hunk that only re-formats, and whose lines each part of it re-formats."""

import re
from collections.abc import Iterator, Sequence

from scopehooks.ownership.weave import Hunk, Weave

_QUOTES = bytes.maketrans(b"'`", b'""')
_LAYOUT = b" \t\r\n,;"
_LONE_PARAMETER = re.compile(rb"\((\w+)\)(?= *=>)")
_WRAPPING = b"()\\"  # which come and go when lines are split or joined


def pieces(shown: Weave, new: Sequence[bytes], hunk: Hunk) -> list[tuple[Hunk, int | None]]:
    """Each with the one layer that it stays in. Empty if the hunk does more, or touches nobody's lines."""
    dropped = _LAYOUT + (b"" if hunk.end - hunk.start == hunk.new_end - hunk.new_start else _WRAPPING)
    before = [_plain(line.text, dropped) for line in shown[hunk.start : hunk.end]]
    after = [_plain(line, dropped) for line in new[hunk.new_start : hunk.new_end]]
    if b"".join(before) != b"".join(after):
        return []
    found = [(piece, _owner(shown, piece)) for piece in _aligned(before, after, hunk)]
    return found if any(owner is not None for _, owner in found) else []


def _plain(line: bytes, dropped: bytes) -> bytes:
    return _LONE_PARAMETER.sub(rb"\1", line).translate(_QUOTES, dropped)


def _owner(shown: Weave, piece: Hunk) -> int | None:
    if owners := {line.added for line in shown[piece.start : piece.end]}:
        return owners.pop() if len(owners) == 1 else None
    beside = shown[max(piece.start - 1, 0) : piece.start + 1]  # a blank line goes with the lines that it sets apart
    return next((line.added for line in beside if line.added is not None), None)


def _aligned(before: Sequence[bytes], after: Sequence[bytes], hunk: Hunk) -> Iterator[Hunk]:
    """Cut wherever both sides end a line at the same character."""
    old = new = 0
    while old < len(before) or new < len(after):
        start, new_start = old, new
        blanks = before[old : old + 1] == [b""], after[new : new + 1] == [b""]
        old, new = (old + blanks[0], new + blanks[1]) if any(blanks) else (old + 1, new + 1)
        ahead = 0 if any(blanks) else len(before[start]) - len(after[new_start])
        while ahead:
            if ahead > 0:
                ahead, new = ahead - len(after[new]), new + 1
            else:
                ahead, old = ahead + len(before[old]), old + 1
        yield Hunk(hunk.start + start, hunk.start + old, hunk.new_start + new_start, hunk.new_start + new)
