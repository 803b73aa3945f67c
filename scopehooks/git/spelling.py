"""Finds git's spelling of a path. The ledger and git's pathspecs know a file by that one alone."""

import os
import posixpath
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.model.folding import EXACT


class Spelling:
    """It lists only the folders that lead to a path, once each, and none where names are exact."""

    def __init__(self, checkout: Checkout, objects: Callable[[], Objects]) -> None:
        self._checkout, self._objects, self._folding = checkout, objects, checkout.folding
        self._committed, self._on_disk = cache(self._list_committed), cache(self._list_on_disk)

    def of(self, path: str) -> str:
        """The file that a write to this path would reach."""
        found = self._known(path)
        if len(found) > 1:  # a rename that changes only the case, which git may or may not have been told of
            tracked = worktree.tracked_paths(self._checkout, found)
            found = [name for name in found if any(f"{file}/".startswith(f"{name}/") for file in tracked)] or found[-1:]
        return path if path in found else found[0]

    def of_argument(self, path: str) -> str:
        """The same, except that the old name of a renamed file still means the old name."""
        is_committed = self._folding != EXACT and self._follow(path, self._committed) == (path, "")
        return path if is_committed else self.of(path)

    def all_of(self, paths: Collection[str]) -> Collection[str]:
        """Every name under which git may report these."""
        return paths if self._folding == EXACT else {*paths, *(name for path in paths for name in self._known(path))}

    def _known(self, path: str) -> list[str]:
        """As HEAD has it, then as the disk does. One that has less of the path says nothing."""
        if self._folding == EXACT or not path:
            return [path]
        found = [self._follow(path, names) for names in (self._committed, self._on_disk)]
        least = min(len(rest) for _, rest in found)
        whole = [(known, rest) for known, rest in found if len(rest) == least]
        return list(dict.fromkeys("/".join(filter(None, (known, self._as_reported(rest)))) for known, rest in whole))

    def _follow(self, path: str, names: Callable[[str], dict[str, list[str]]]) -> tuple[str, str]:
        """The part that exists, as it is spelled there, and the rest."""
        known, parts = "", path.split("/")
        while parts and (alike := names(known).get(self._folding.key(parts[0]))):
            part = parts.pop(0)
            known = posixpath.join(known, part if part in alike else alike[0])
        return known, "/".join(parts)

    def _list_committed(self, folder: str) -> dict[str, list[str]]:
        is_there = not folder or self._objects().is_directory(self._head, folder)
        return self._by_key(self._objects().names_in(self._head, folder) if is_there else ())

    def _list_on_disk(self, folder: str) -> dict[str, list[str]]:
        try:
            return self._by_key(map(self._as_reported, os.listdir(self._checkout.root / folder)))
        except OSError:
            return {}

    def _by_key(self, names: Iterable[str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in sorted(names):
            found[self._folding.key(name)].append(name)
        return found

    def _as_reported(self, name: str) -> str:
        """Only on macOS does git compose the names that it reads from the disk."""
        return self._folding.composed(name) if sys.platform == "darwin" else name

    @cached_property
    def _head(self) -> str | None:
        return self._checkout.resolve("HEAD")
