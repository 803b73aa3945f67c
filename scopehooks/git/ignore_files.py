"""A commit's own `.gitignore` files. `git check-ignore` reads only those on the disk."""

import contextlib
import os
import re
from functools import lru_cache
from typing import NamedTuple

lazy from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from scopehooks.git.objects import Objects
from scopehooks.model.change import Entry

_END = "\0"  # after each pattern and path, or pathspec would also match all that lies under a directory
_NOT_LITERAL = re.compile(r"\[.*\]|[*?!/\\ ]")
_TRAILING_SPACES = re.compile(r"(?<!\\) +$")


class _Pattern(NamedTuple):
    text: str
    literal: str  # which any path that matches must hold. Compiling every pattern would cost more than the rest.

    def matches(self, path: str, is_directory: bool) -> bool:
        regex = _compiled(self.text) if is_directory or not self.text.endswith("/") else None
        return bool(regex and regex.match(path + _END))


class IgnoreFiles:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._files: dict[Entry, list[_Pattern]] = {}

    def pattern_for(self, revision: str | None, path: str) -> str | None:
        """As git decides it: from the top down, and nothing under an ignored directory is let back in."""
        directory, in_force = "", list[tuple[str, list[_Pattern]]]()
        for name in path.split("/"):
            if entry := self._objects.entry(revision, f"{directory}.gitignore"):
                in_force.insert(0, (directory, self._patterns(entry)))
            reached = directory + name
            if (text := _deciding(in_force, reached, is_directory=reached != path)) and not text.startswith("!"):
                return text
            directory = reached + "/"
        return None

    def _patterns(self, entry: Entry) -> list[_Pattern]:
        """Last first, since the last match decides."""
        if entry not in self._files:
            lines = self._objects.content(entry).removeprefix(b"\xef\xbb\xbf").splitlines()
            self._files[entry] = [pattern for line in reversed(lines) if (pattern := _parsed(line))]
        return self._files[entry]


def _deciding(in_force: list[tuple[str, list[_Pattern]]], path: str, is_directory: bool) -> str | None:
    for directory, patterns in in_force:
        below = path[len(directory) :]
        for pattern in patterns:
            if pattern.literal in below and pattern.matches(below, is_directory):
                return pattern.text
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
