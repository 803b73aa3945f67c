"""Every line that HEAD or any layer has, in one list, each with who added it and who removed it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from scopehooks.model.layer import Line
from scopehooks.ownership import text

Weave = Sequence[Line]


class Hunk(NamedTuple):
    start: int
    end: int
    new_start: int
    new_end: int


Diff = Callable[[Sequence[bytes], Sequence[bytes]], Sequence[Hunk]]


def is_in(line: Line, layers: Collection[int] | None) -> bool:
    """Whether it is in HEAD with only these layers. None stands for all of them, which is the file on the disk."""
    if layers is None:
        return line.removed is None
    return (line.added is None or line.added in layers) and line.removed not in layers


def places_in(weave: Weave, layers: Collection[int] | None) -> list[int]:
    """Most lines are HEAD's and untouched, and so are in every version."""
    return [n for n, line in enumerate(weave) if line.added is line.removed is None or is_in(line, layers)]


def version(weave: Weave, layers: Collection[int] | None = None) -> list[bytes]:
    return [weave[place].text for place in places_in(weave, layers)]


def size(weave: Weave, layers: Collection[int]) -> tuple[int, int]:
    """How many lines they add, and remove."""
    plain = [
        line for line in weave if not text.is_mark(line.text) and (line.added in layers) != (line.removed in layers)
    ]
    return sum(line.added in layers for line in plain), sum(line.removed in layers for line in plain)


def foundations(weave: Weave, layers: Collection[int]) -> set[int]:
    """The other layers whose lines these change, or lie within."""
    changed = {line.added for line in weave if line.removed in layers}
    around = {line.within for line in weave if line.added in layers and line.removed not in layers}
    return {layer for layer in changed | around if layer is not None and layer not in layers}


def is_overwritten(weave: Weave, layers: Collection[int]) -> bool:
    """Whether another layer has changed or removed a line that these added."""
    return any(line.added in layers and line.removed is not None and line.removed not in layers for line in weave)


def harmed(before: Weave, after: Weave) -> set[int]:
    """The layers that have lost a line, or a removal, from what is on the disk."""

    def parts(weave: Weave) -> Counter[tuple[int | None, bytes]]:
        changed = (line for line in weave if line.added is not None or line.removed is not None)
        plain = (line for line in changed if not text.is_unended(line.text))
        return Counter((line.added if line.removed is None else line.removed, line.text) for line in plain)

    return {layer for layer, _ in parts(before) - parts(after) if layer is not None}


def held(weave: Weave, new: Sequence[bytes], own: Collection[int]) -> set[int]:
    """The layers that this version of the file draws on. What `own` can account for is put down to them."""
    base, mine, given = Counter(version(weave, ())), Counter(version(weave, own)), Counter(new)
    extra, missing = given - (base | mine), (base & mine) - given
    found = {line.added for line in weave if line.text in extra} | {
        line.removed for line in weave if line.text in missing and line.added is None
    }
    is_own_too = (given - base) & (mine - base) or (base - given) & (base - mine) or not found - {None}
    return {layer for layer in found if layer is not None}.union(own if is_own_too else ())


def rebased(weave: Weave, base: Sequence[bytes], groups: Iterable[Collection[int]], layer: int, diff: Diff) -> Weave:
    """On a new HEAD, with the same file on the disk. Any new difference between the two is `layer`'s."""
    wanted = text.version_of(base)
    for group in groups:  # a diff could take one writer's blank line or bracket for another's
        if text.version_of(version(weave, group)) == wanted:
            return renumbered([line for line in weave if line.removed not in group], dict.fromkeys(group))
    result: list[Line] = []
    kept_from = 0
    for hunk in (*diff([line.text for line in weave], base), Hunk(len(weave), len(weave), 0, 0)):
        result += (Line(line.text, None, line.removed) for line in weave[kept_from : hunk.start])
        result += (Line(new, None, layer) for new in base[hunk.new_start : hunk.new_end])
        result += _out_of_base(weave[hunk.start : hunk.end], layer)
        kept_from = hunk.end
    return result


def renumbered(weave: Weave, numbers: Mapping[int, int | None]) -> list[Line]:
    """The lines of a layer whose number becomes None are HEAD's from now on."""

    def new(layer: int | None) -> int | None:
        return None if layer is None else numbers.get(layer, layer)

    lines = (line if line[1:] == (None,) * 3 else Line(line.text, *map(new, line[1:])) for line in weave)
    return [line for line in lines if line.added is None or line.added != line.removed]


def _out_of_base(lines: Weave, layer: int) -> Iterator[Line]:
    for line in lines:
        if line.added is not None:
            yield line
        elif line.removed is None:
            yield line._replace(added=layer)
