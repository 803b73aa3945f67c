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
_BARE_IN_POWERSHELL = re.compile(r"-[\w-]*|[\w./][\w./:=+-]*", re.ASCII)
_ESCAPES = {"\n": "\\n", "\t": "\\t", "\r": "\\r"}


class Reader(NamedTuple):
    command: str  # what they type to run scopehooks
    directory: str  # where they stand, relative to the root
    now: float
    session: str | None = None  # for a harness whose shell does not say which session it is
    checkout: str | None = None  # where the advice applies, if they stand in another
    dialect: str = "sh"  # or "powershell"
    python: str | None = None  # that has our code, if `command` is the launcher, which only an sh can start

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
        if self.dialect == "powershell":
            ours = (self.python, "-E", "-P", "-m", "scopehooks") if self.python else (self.command,)
            return _for_powershell([part for word in typed for part in (ours if word == SELF else [word])], self)
        return " ".join(_word(self.command if word == SELF else word) for word in typed)

    def shell_in(self, folder: str | None, words: Sequence[str]) -> str:
        if not folder or words[0] == "#":
            return self.shell(words)
        return _then(self.shell(("cd", folder)), self.shell(words), self.dialect)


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
    return [(indent + "  ".join(map(str.ljust, row, widths, strict=True))).rstrip() for row in cells]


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


def _then(first: str, second: str, dialect: str) -> str:
    """Windows PowerShell 5.1 has no `&&`."""
    return f"{first}; if ($?) {{ {second} }}" if dialect == "powershell" else f"{first} && {second}"


def _for_powershell(words: list[str], reader: Reader) -> str:
    signs = [word if isinstance(word, Raw) else "" for word in words]
    if "&&" in signs:
        at = signs.index("&&")
        return _then(_for_powershell(words[:at], reader), _for_powershell(words[at + 1 :], reader), "powershell")
    if "|" in signs:  # PowerShell re-encodes what passes through a pipe, so git's own sh runs it
        enter = f"cd {_word('./' + reader.directory)} && " if reader.directory else ""
        words = ["git", "-c", f"alias.piped=!{enter}{' '.join(map(_word, words))}", "piped"]
    elif signs and "=" in signs[0]:
        name, _, value = signs[0].partition("=")
        return f"$env:{name} = {_quoted(value)}; {_for_powershell(words[1:], reader)}; $env:{name} = $null"
    typed = [
        _word(word) if _BLANK.fullmatch(word) or _BARE_IN_POWERSHELL.fullmatch(word) else _quoted(word)
        for word in words
    ]
    if words[:1] in (["cd"], ["cat"]):  # these would take brackets for wildcards
        return f"{'Get-Content' if words[0] == 'cat' else 'cd'} -LiteralPath {', '.join(map(_quoted, words[1:]))}"
    return "& " * "".join(typed).startswith(("'", '"')) + " ".join(typed)


def _quoted(word: str) -> str:
    """PowerShell takes typographic quotes for plain ones."""
    if word.isprintable():
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    escaped = re.sub('[`$"\u201c-\u201e]', r"`\g<0>", word)
    return '"' + "".join(c if c.isprintable() else f"$([char]::ConvertFromUtf32({ord(c)}))" for c in escaped) + '"'
