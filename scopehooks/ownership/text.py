"""A file as a list of lines that holds all that git keeps of it, so that one diff can tell every change apart.

Its mode is a first line, a missing final newline is a last one, and a file that is not text is one line with its id.
Each of those starts with a NUL, which text never has. A file that is not there has no lines.
"""

from collections.abc import Sequence
from typing import NamedTuple

MAX_BYTES = 2 << 20
_MODE, _BLOB, _UNENDED = b"\0mode ", b"\0blob ", b"\0unended"


class Version(NamedTuple):
    mode: int
    content: bytes | None = None
    blob: str | None = None  # where the content is not in the lines


def lines_of(mode: int, blob: str, content: bytes | None) -> list[bytes]:
    first = b"%s%o\n" % (_MODE, mode)
    if content is None or not is_text(content) or mode & 0o170000 != 0o100000:
        return [first, b"%s%s\n" % (_BLOB, blob.encode())]
    *ended, last = content.split(b"\n")
    newline = b"\r\n" if ended and ended[-1].endswith(b"\r") else b"\n"
    return [first, *[line + b"\n" for line in ended], *([last + newline, _UNENDED + newline] if last else [])]


def version_of(lines: Sequence[bytes]) -> Version | None:
    if not (modes := [line for line in lines if is_mode(line)]):
        return None
    mode = int(modes[-1].removeprefix(_MODE), 8)
    if blobs := list(filter(None, map(blob_in, lines))):
        return Version(mode, blob=blobs[-1])
    content = b"".join(line for line in lines if not is_mark(line))
    return Version(mode, content.removesuffix(lines[-1].removeprefix(_UNENDED)) if is_unended(lines[-1]) else content)


def is_text(content: bytes) -> bool:
    return len(content) <= MAX_BYTES and b"\0" not in content


def is_mark(line: bytes) -> bool:
    return line[:1] == b"\0"


def is_mode(line: bytes) -> bool:
    return line.startswith(_MODE)


def is_unended(line: bytes) -> bool:
    return line.startswith(_UNENDED)


def blob_in(line: bytes) -> str | None:
    return line[len(_BLOB) : -1].decode() if line.startswith(_BLOB) else None
