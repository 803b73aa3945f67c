"""Small pieces of wording. Users' text passes through here, so that it stays text."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scopehooks.model.errors import SELF

_PLACEHOLDERS = {"<message>": '"<message>"'}
_TAKE_A_SESSION = frozenset(("commit", "claim", "status", "recover", "wait", "pull", "switch"))
_BLANK = re.compile(r"<[A-Za-z]+((::|[ |])[A-Za-z]+)*>")
_ESCAPES = {"\n": "\\n", "\t": "\\t", "\r": "\\r"}


class Reader(NamedTuple):
    command: str  # what they type to run scopehooks
    directory: str  # where they stand, relative to the root
    now: float
    session: str | None = None  # for a harness whose shell does not say which session it is
    checkout: str | None = None  # where the advice applies, if they stand in another

    def relative(self, path: str) -> str:
        relative = posixpath.relpath("/" + path, "/" + self.directory)
        return f"./{relative}" if relative.startswith(("-", ":", "<")) else relative

    def shell(self, words: Iterable[str]) -> str:
        typed = list(words)
        if typed[:1] == ["#"]:
            return printable(" ".join(typed))
        if self.session and typed[:1] == [SELF] and _TAKE_A_SESSION.intersection(typed[1:2]):
            at = typed.index("--") if "--" in typed else len(typed)
            typed[at:at] = ["--session", self.session]
        return " ".join(_word(self.command if word == SELF else word) for word in typed)


class Raw(str):
    """A word of a command that is shell syntax, such as `&&`."""


def printable(text: str) -> str:
    """No control character, escape sequence or direction mark reaches the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else _escaped(c) for c in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], limit: int = 8) -> str:
    return ", ".join(items[:limit]) + (f" and {len(items) - limit:,} more" if len(items) > limit else "")


def duration(seconds: float) -> str:
    for size, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= 1.99 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def columns(rows: Sequence[Sequence[str]], indent: str = "  ") -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 48) for column in zip(*cells, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells]


def lines(text: Iterable[str]) -> str:
    return "".join(printable(line) + "\n" for line in text)


def _escaped(char: str) -> str:
    return _ESCAPES.get(char) or "".join(f"\\{byte:03o}" for byte in _bytes(char))


def _bytes(char: str) -> bytes:
    return os.fsencode(char) if "\udc80" <= char <= "\udcff" else char.encode(errors="surrogatepass")


def _word(word: str) -> str:
    if isinstance(word, Raw) or _BLANK.fullmatch(word):
        return _PLACEHOLDERS.get(word, word)
    if word.isprintable():
        return shlex.quote(word)
    return "$'" + printable(word.replace("\\", "\\\\").replace("'", "\\'")) + "'"
