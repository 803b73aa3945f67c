"""The facts that follow from a change's content alone, whether it is in history or yet to be committed."""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from scopehooks.git import history, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.model.change import GITLINK, Change, Entry
from scopehooks.model.facts import Facts, Hazards
from scopehooks.model.finding import Why
from scopehooks.model.operation import Source
from scopehooks.model.secrets import is_secret
from scopehooks.model.symbols import Touched, Unparsed
lazy from scopehooks.symbols.changes import digests, touched

GITMODULES = ".gitmodules"


class ContentFacts(Facts):
    """With no symbol declared, no parser is loaded."""

    def __init__(self, checkout: Checkout, objects: Objects, parent: str | None) -> None:
        self._checkout, self._objects, self._parent = checkout, objects, parent

    def content(self, change: Change) -> bytes:
        return self._objects.content(change.new)

    def hazards(self, changes: Sequence[Change]) -> Hazards:
        found = {c.path: Why.SECRET for c in changes if is_secret(c.path, partial(self.content, c))}
        if linked := [c.path for c in changes if _is_link(c.new) and not _is_link(c.old)]:
            listing = [c.new for c in changes if c.path == GITMODULES] or [
                self._objects.entry(self._parent, GITMODULES)
            ]
            declared = worktree.submodule_paths(self._checkout, listing[0])
            found |= {path: Why.EMBEDDED_REPOSITORY for path in linked if path not in declared}
        return found

    def touched(self, change: Change) -> Touched | None:
        return touched(change.path, self._objects.content(change.old), self.content(change))

    def changed_since(self, path: str) -> Collection[str]:
        last = self._parent and history.last_change(self._checkout, self._parent, path)
        return {change.path for change in self._objects.changes(last, self._parent)}

    def merged_symbols(
        self, path: str, head: str, source: Source, result: Change | None
    ) -> Sequence[Mapping[str, str]]:
        base, ours, theirs = (self._objects.entry(commit, path) for commit in (source.bases[0], head, source.commit))
        with contextlib.suppress(Unparsed):
            if len({base, ours, theirs}) == 3:  # the other cases are judged by the file
                entries = (base, ours, theirs, result.new if result else ours)
                return [digests(path, self._objects.content(entry)) for entry in entries]
        return ()


def _is_link(entry: Entry | None) -> bool:
    return entry is not None and entry.mode == GITLINK
