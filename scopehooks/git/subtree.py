"""Finds the folder into which a subtree merge puts the other side. Git keeps no record, so the files must tell."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scopehooks.git.objects import Objects
from scopehooks.model.change import Change
from scopehooks.model.operation import Source

MAX_FOLDERS = 5
MAX_CLUES = 200


class Place(NamedTuple):
    folder: str  # with its slash, or empty for an ordinary merge
    bases: Sequence[str | None]


def place_of(objects: Objects, head: str | None, changes: Sequence[Change], source: Source) -> Place:
    at_root = Place("", source.bases)
    if source.is_guess or not (folders := _candidates(objects, changes, source)):
        return at_root
    files, result = objects.changes(None, source.commit), {change.path: change.new for change in changes}

    def fit(folder: str) -> int:
        """A point for each of their files that is there, for each that is the same, and for each that has changed."""
        points = 0
        for file in files:
            path = folder + file.path
            entry = result[path] if path in result else objects.entry(head, path)
            points += bool(entry) + (entry == file.new) + (path in result)
        return points

    if not (best := max([*folders, ""], key=fit)):
        return at_root
    # A new folder gets all of their files, however much of their history has been merged elsewhere.
    is_new = not any(objects.entry(head, best + file.path) for file in files)
    return Place(best, [None] if is_new else source.bases)


def _candidates(objects: Objects, changes: Sequence[Change], source: Source) -> list[str]:
    """The folders below which a change that the source did not make has the path of one of the source's files."""
    theirs = {change.path for change in objects.brought_by(source, source.bases[0])}
    unexplained = [change.path for change in changes if change.path not in theirs][:MAX_CLUES]
    cuts = (cut for path in unexplained for cut in _cuts(path))
    votes = Counter(folder for folder, rest in cuts if rest in theirs or objects.entry(source.commit, rest))
    return [folder for folder, _ in votes.most_common(MAX_FOLDERS)]


def _cuts(path: str) -> Iterator[tuple[str, str]]:
    return ((path[: n + 1], path[n + 1 :]) for n, character in enumerate(path) if character == "/")
