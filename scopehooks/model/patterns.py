"""Path patterns: gitignore-style, always anchored at the root, with literal brackets.

A stored pattern is canonical: no leading slash, and a backslash only before a literal `*`, `?`, `!` or backslash.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

lazy from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from scopehooks.model import folding
from scopehooks.model.errors import BadInput

MAX_LENGTH = 1024
MAX_WILDCARDS = 6  # matching backtracks, so its cost is exponential in this
MAX_PATTERNS = 5000

_ESCAPE = re.compile(r"\\(.)", re.S)


class Pattern(NamedTuple):
    negated: bool
    body: str
    prefix: str  # the literal text that every match starts with
    is_literal: bool
    matches: Callable[[str], object]  # letter for letter: `covers` is what folds


def literal(path: str) -> str:
    """The pattern for exactly this path, whatever characters it has."""
    return re.sub(r"[*?\\]|^!", r"\\\g<0>", path)


def canonical(typed: str, directory: str = "") -> str:
    """Check a pattern as a user typed it in `directory`, and return the form that is stored."""
    text = typed.strip()
    if len(text) > MAX_LENGTH:
        raise BadInput(f"a pattern is longer than {MAX_LENGTH} characters: {text[:40]}...")
    negation = "!" if text.startswith("!") else ""
    # A backslash is gitignore's escape before these characters, and otherwise Windows' separator.
    text = re.sub(r"\\(?=[]#! ])|\\(?=\[[^]]*\\])", "", text.removeprefix(negation)).replace("\\", "/")
    text, _, symbol = text.partition("::")
    symbol = symbol.replace("::", ".").removesuffix("()")
    if not text:
        raise BadInput("a pattern is empty")
    if text[0] in "\u201c\u2018" and text[-1] in "\u201d\u2019":
        raise BadInput(f"{typed} is in curly quotes, which would be part of the name", 'Use straight ones: ".')
    if re.search(r"\{[^{}]*,[^{}]*}", text):
        raise BadInput(f"braces are not expanded in {typed}", "Write one pattern for each alternative.")
    if len(re.findall(r"\*+", text)) > MAX_WILDCARDS:
        raise BadInput(f"{typed} has more than {MAX_WILDCARDS} wildcards")
    path = posixpath.normpath(posixpath.join(literal(directory), text).lstrip("/") or ".")
    if path.split("/")[0] == ".." or re.match(r"~/|[A-Za-z]:/", path):
        raise BadInput(f"{typed} is outside the repository", "Patterns start at the repository's root.")
    if path == ".":
        return negation + "**"
    path = "/".join("**" if re.fullmatch(r"\*\*+", p) else re.sub(r"\*+", "*", p) for p in path.split("/"))
    path = re.sub(r"^!", r"\\!", path)
    slash = "/" if text.endswith(("/", "/.", "/..")) or text in (".", "..") else ""
    if symbol and (negation or slash or re.search(r"[*?]", text) or not re.fullmatch(r"[\w$#]+(\.[\w$#]+)*", symbol)):
        raise BadInput(f"{typed} is not one symbol of one file", "Write it as src/auth.py::Session.refresh.")
    return negation + path + slash + (f"::{symbol}" if symbol else "")


@lru_cache(maxsize=4 * MAX_PATTERNS)
def is_safe(stored: str) -> bool:
    """Whether a pattern from elsewhere can be matched, and quickly."""
    plain = re.sub(r"\\[*?!\\]", "x", stored)
    has_few_wildcards = len(re.findall(r"\*+", plain)) <= MAX_WILDCARDS and "***" not in plain
    return bool(plain.strip("!/ ")) and "\\" not in plain and "//" not in plain and has_few_wildcards


@lru_cache(maxsize=4 * MAX_PATTERNS)
def compiled(text: str) -> Pattern:
    body = text.removeprefix("!").partition("::")[0]
    plain = re.match(r"(?:\\.|[^*?\\])*", body, re.S)
    assert plain
    prefix = _ESCAPE.sub(r"\1", plain[0])
    is_literal = plain[0] == body
    matches = _literal_matcher(prefix) if is_literal else lambda path: _wildcard_matcher(body)(path)
    return Pattern(text.startswith("!"), body, prefix, is_literal, matches)


def folded(text: str) -> Pattern:
    """For matching against a path's `folding.key`."""
    return compiled(folding.key(text))


def _literal_matcher(name: str) -> Callable[[str], object]:
    inside = name.removesuffix("/") + "/"
    return lambda path: path == name or path.startswith(inside)


@lru_cache(maxsize=4 * MAX_PATTERNS)
def _wildcard_matcher(body: str) -> Callable[[str], object]:
    """Made at the first match, since it is slow and most paths differ from a pattern before its wildcard."""
    regex, _ = GitIgnoreSpecPattern.pattern_to_regex("/" + re.sub(r"[][]", r"\\\g<0>", body))
    assert isinstance(regex, str)
    return re.compile(regex, re.S).search


def deciding(patterns: Sequence[str], path: str) -> str | None:
    """The pattern that includes the path. As in gitignore, the last one that matches decides."""
    key = folding.current().key
    path = key(path)
    for text in reversed(patterns):
        pattern = compiled(key(text))
        if path.startswith(pattern.prefix) and pattern.matches(path):
            return None if pattern.negated else text
    return None


def covers(patterns: Sequence[str], path: str) -> bool:
    return bool(patterns) and deciding(patterns, path) is not None


def covers_everything(text: str) -> bool:
    return all(covers([text], path) for path in ("\1", "\1/\1/\1"))


def respelled(text: str, spelling: Callable[[str], str]) -> str:
    """With the part before any wildcard or symbol in another spelling."""
    body = text.removeprefix("!")
    (root,) = roots([body])
    return text.removesuffix(body) + literal(spelling(root)) + body.removeprefix(literal(root))


def roots(patterns: Iterable[str]) -> set[str]:
    """Files and directories that together hold every match. The root is the empty string."""
    including = [p for p in map(compiled, patterns) if not p.negated]
    return {p.prefix.removesuffix("/") if p.is_literal else p.prefix.rpartition("/")[0] for p in including}
