"""What the signs of a sweep may ask of history. Each answer comes from one commit and its ancestors."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from scopehooks.model.change import Change, Commit, Entry


class Earlier(NamedTuple):
    commit: Commit
    changes: Mapping[str, Change]  # by path, from its first parent


class Past(Protocol):
    def before(self, commit: Commit) -> Iterable[Earlier]:
        """Its first parents, newest first, as far as they are read."""

    def size(self, entry: Entry | None) -> int:
        """0 for what this clone lacks."""

    def text(self, entry: Entry | None) -> bytes:
        """Empty for a file that is binary or very large, or that this clone lacks."""

    def lines(self, entry: Entry | None) -> frozenset[bytes]:
        """Of that text."""

    def ignoring(self, commit: Commit, path: str) -> str | None:
        """The pattern by which the `.gitignore` files of that commit ignore the path."""

    def is_directory(self, revision: str | None, path: str) -> bool: ...
