"""Finds the other end of a move, staged or not, edited or not."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from scopehooks.guard.scene import Scene
from scopehooks.model.change import Change, Entry

MAX_PAIRS = 20_000  # past which only files of the same name are compared
_LEAST_TO_TELL = 3  # lines. Shorter files are alike by chance, so they must have the same name or bytes too.


def other_ends(
    scene: Scene, changes: Sequence[Change], content: Callable[[Change], bytes]
) -> Iterator[tuple[Change, Change]]:
    """As in git, a move keeps at least half of the file."""
    ends = [change for change in changes if bool(change.old) != bool(change.new)]
    if not ends:
        return
    if not scene.has_seen_all:
        scene.look()
    objects, head, mine = scene.workspace.objects, scene.checkout.resolve("HEAD"), {change.path for change in changes}
    others = [file for path, file in scene.status.items() if path not in mine and path in scene.files]
    added = [Change(f.path, None, Entry(0, "")) for f in others if f.code[0] in "A?" and f.code[1] != "D"]
    deleted = [Change(f.path, objects.entry(head, f.path), None) for f in others if "D" in f.code and f.code[0] != "A"]
    lines: dict[str, Counter[bytes]] = {}

    def lines_of(change: Change) -> Counter[bytes]:
        if change.path not in lines:
            lines[change.path] = Counter((content(change) if change.new else objects.content(change.old)).splitlines())
        return lines[change.path]

    for end in ends:
        candidates = deleted if end.new else added
        if len(ends) * len(candidates) > MAX_PAIRS:
            candidates = [other for other in candidates if _name(other) == _name(end)]
        alike = (
            other for other in candidates if _are_alike(lines_of(end), lines_of(other), _name(end) == _name(other))
        )
        if found := next(alike, None):
            yield end, found


def _name(change: Change) -> str:
    return posixpath.basename(change.path)


def _are_alike(one: Counter[bytes], other: Counter[bytes], has_same_name: bool) -> bool:
    shared = (one & other).total()
    is_telling = shared >= _LEAST_TO_TELL or has_same_name or one == other
    return shared > 0 and is_telling and 2 * shared >= max(one.total(), other.total())
