"""The tree that an index holds. `git commit` notes it at the end of the file before it runs a hook.

To ask git would be to read every entry. Git voids the note whenever it changes one.
"""

import os
import re

from scopehooks.git.checkout import Checkout

_TAIL = 1 << 19  # bytes, enough for about 15,000 directories
_ROOT = re.compile(rb"TREE.{4}\0(\d+) \d+\n(.{20})", re.S)
_CHECKSUM = 20


def of(checkout: Checkout) -> str | None:
    """None where git must be asked."""
    try:
        with open(checkout.index or checkout.git_dir / "index", "rb") as stream:
            entries = int.from_bytes(stream.read(12)[8:])
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL))
            tail = stream.read()
    except OSError:
        return None
    notes = (found for found in _ROOT.finditer(tail) if int(found[1]) == entries and _is_extension(tail, found.start()))
    return next((found[2].hex() for found in notes), None)


def _is_extension(tail: bytes, place: int) -> bool:
    """Each has a name and a length, and the last ends at the checksum."""
    while place < len(tail) - _CHECKSUM and tail[place : place + 4].isalpha():
        place += 8 + int.from_bytes(tail[place + 4 : place + 8])
    return place == len(tail) - _CHECKSUM
