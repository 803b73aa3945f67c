"""A commit's own `.gitignore` files. `git check-ignore` reads only those on the disk."""

import contextlib
import os
import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

lazy from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from scopehooks.git.objects import Objects

NAME = ".gitignore"
_END = "\0"  # after each pattern and path, or pathspec would also match all that lies under a directory
_NOT_LITERAL = re.compile(r"\[.*\]|[*?!/\\ ]")
_TRAILING_SPACES = re.compile(r"(?<!\\) +$")


class _Pattern(NamedTuple):
    text: str
    literal: str  # which any path that matches must hold. Compiling every pattern would cost more than the rest.

    def matches(self, path: str, is_directory: bool) -> bool:
        regex = _compiled(self.text) if is_directory or not self.text.endswith("/") else None
        return bool(regex and regex.match(path + _END))


type _InForce = tuple[tuple[str, list[_Pattern]], ...]  # by directory. The first pattern that matches decides.


class IgnoreFiles:
    """Those of one commit, and so of its neighbours that change none of them."""

    def __init__(self, objects: Objects, revision: str) -> None:
        self._objects, self._revision = objects, revision
        self._directories: dict[str, _InForce | str] = {}

    def pattern_for(self, path: str) -> str | None:
        """The one that ignores this file."""
        around = self._within(posixpath.dirname(path))
        return around if isinstance(around, str) else _ignoring(around, path, is_directory=False)

    def _within(self, directory: str) -> _InForce | str:
        """Or the pattern that ignores the directory, since git lets nothing under it back in."""
        if directory not in self._directories:
            around = self._within(posixpath.dirname(directory)) if directory else ()
            if not isinstance(around, str):
                around = _ignoring(around, directory, is_directory=True) or (*self._own(directory), *around)
            self._directories[directory] = around
        return self._directories[directory]

    def _own(self, directory: str) -> _InForce:
        prefix = f"{directory}/" if directory else ""
        content = self._objects.content(self._objects.entry(self._revision, prefix + NAME))
        lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
        return ((prefix, [pattern for line in reversed(lines) if (pattern := _parsed(line))]),) if lines else ()


def _ignoring(in_force: _InForce, path: str, is_directory: bool) -> str | None:
    for directory, patterns in in_force:
        below = path[len(directory) :]
        for pattern in patterns:
            if pattern.literal in below and pattern.matches(below, is_directory):
                return None if pattern.text.startswith("!") else pattern.text
    return None


@lru_cache(maxsize=4096)  # the versions of one file share most of their lines
def _parsed(line: bytes) -> _Pattern | None:
    text = _TRAILING_SPACES.sub("", os.fsdecode(line))
    return _Pattern(text, max(_NOT_LITERAL.split(text), key=len)) if text and text[0] != "#" else None


@lru_cache(maxsize=4096)
def _compiled(text: str) -> re.Pattern[str] | None:
    body = re.sub(r"/\*\*$", "/**/*", text.removesuffix("/"))
    with contextlib.suppress(ValueError, re.error):  # git passes over a pattern that makes no sense
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(body + _END)
        return re.compile(regex) if regex else None
    return None
