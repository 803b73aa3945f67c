"""Tells what a merge, squash or pick brings in from what was added beside it."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from scopehooks.git import history
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.git.operation import Operation
from scopehooks.model.change import Change


class Source(NamedTuple):
    commit: str
    bases: Sequence[str | None]  # several after criss-cross merges
    is_parent: bool


class Split(NamedTuple):
    authored: list[Change]
    incoming: dict[str, Change]  # paths that only a source changed, with its version
    dropped: dict[str, str]  # path -> the merged parent whose change to it is missing


def sources_of(checkout: Checkout, objects: Objects, head: str | None, operation: Operation) -> list[Source]:
    def merged(tip: str, is_parent: bool) -> Source:
        return Source(tip, (history.merge_bases(checkout, head, tip) if head else []) or [None], is_parent)

    sources = [merged(tip, True) for tip in operation.merging] + [merged(tip, False) for tip in operation.squashing]
    if operation.picking:
        # A merge is picked against one of its parents, and git does not say which.
        sources.append(Source(operation.picking, objects.commit(operation.picking).parents or [None], False))
    return sources


def split(objects: Objects, head: str | None, changes: Sequence[Change], sources: Sequence[Source]) -> Split:
    """A path is carried if a source changed it, and the result is the source's or both sides changed it."""
    left = {change.path: change for change in changes}
    changed = set(left)
    incoming: dict[str, Change] = {}
    dropped: dict[str, str] = {}
    for source in sources:
        missing = []
        for base in source.bases:
            theirs = objects.changes(base, source.commit)
            for change in theirs:
                ours = objects.entry(head, change.path)
                if ours == change.old:
                    incoming[change.path] = change
                if change.path in left and (left[change.path].new == change.new or ours != change.old):
                    del left[change.path]
            absent = {c.path: c for c in theirs if c.path not in changed and incoming.get(c.path) == c}
            if left:
                _excuse_moves(objects, base, head, theirs, left, absent, incoming)
            missing.append(set(absent))
        if source.is_parent:
            dropped |= dict.fromkeys(sorted(set.intersection(*missing)), source.commit)
    return Split(list(left.values()), incoming, dropped)


def _excuse_moves(
    objects: Objects,
    base: str | None,
    head: str | None,
    theirs: Sequence[Change],
    left: dict[str, Change],
    absent: dict[str, Change],
    incoming: dict[str, Change],
) -> None:
    """Git follows renames, so a change can land on a path that its source never touched."""
    deleted_by_us = [c.path for c in theirs if c.old and not objects.entry(head, c.path)]
    if deleted_by_us:
        renames = objects.renames(base, head)
        for path in deleted_by_us:
            left.pop(renames.get(path, path), None)
    # A renamed directory takes along the files that the other side added to it.
    arrived = {(posixpath.basename(c.path), c.new): c.path for c in left.values() if not c.old}
    for change in list(absent.values()):
        if not change.old and (path := arrived.pop((posixpath.basename(change.path), change.new), "")):
            del left[path], absent[change.path], incoming[change.path]
    emptied = {posixpath.dirname(c.path) for c in theirs if not c.new}
    for change in [c for c in left.values() if not c.new and posixpath.dirname(c.path) in emptied]:
        if path := arrived.pop((posixpath.basename(change.path), change.old), ""):
            del left[path], left[change.path]
