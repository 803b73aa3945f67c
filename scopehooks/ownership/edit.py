"""Carries the lines of a file across one edit."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from scopehooks.model.layer import Line
from scopehooks.ownership import formatting, text
from scopehooks.ownership.weave import Diff, Hunk, Weave, is_in, places_in


class Editor(NamedTuple):
    layer: int
    may_format: bool = False  # lines that it only re-formats stay their writer's
    may_erase: bool = False  # lines that it deletes are gone for their writer too
    sees: Collection[int] | None = None  # the layers in the version that it edits, where that is not the disk's


def edited(weave: Weave, new: Sequence[bytes], editor: Editor, diff: Diff) -> list[Line]:
    edit = _Edit(weave, editor, diff)
    for hunk in _slid(diff([line.text for line in edit.shown], new), edit.shown, new, editor.layer):
        pieces = formatting.pieces(edit.shown, new, hunk) if editor.may_format else []
        for piece, owner in pieces:
            edit.replace(piece, new, editor.layer if owner is None else owner)
        if not pieces and not edit.put_back(hunk, new):
            edit.replace(hunk, new, editor.layer, edit.own_removals(hunk, new))
    return edit.result()


class _Edit:
    def __init__(self, weave: Weave, editor: Editor, diff: Diff) -> None:
        self._weave, self._editor, self._diff = weave, editor, diff
        self._places = places_in(weave, editor.sees)
        self.shown = [weave[place] for place in self._places]
        self._kept: list[Line | None] = list(weave)
        self._inserted: dict[int, list[Line]] = defaultdict(list)  # by the place that they go before

    def result(self) -> list[Line]:
        lines: list[Line | None] = []
        start = 0
        for place in sorted(self._inserted):
            lines += [*self._kept[start:place], *self._inserted[place]]
            start = place
        return list(filter(None, lines + self._kept[start:]))

    def put_back(self, hunk: Hunk, new: Sequence[bytes]) -> bool:
        """Where the hunk restores all that HEAD has there, it undoes a change and makes none."""
        removed = [place for place in self._removed_around(hunk) if self._weave[place].added is None]
        wanted = new[hunk.new_start : hunk.new_end]
        gone = self._places[hunk.start : hunk.end]
        is_undo = [self._weave[place].text for place in removed] == list(wanted) and b"".join(wanted).strip()
        if not is_undo or any(self._weave[place].added is None for place in gone):
            return False
        for place in removed:
            self._kept[place] = self._weave[place]._replace(removed=None)
        for place in gone:
            self._kept[place] = None
        return True

    def own_removals(self, hunk: Hunk, new: Sequence[bytes]) -> dict[int, int]:
        """The new lines that the editor had itself removed from there, each with its place.

        They keep their writers, as they must when a file is seen empty half-way through a save.
        """
        places = [place for place in self._removed_around(hunk) if self._weave[place].removed == self._editor.layer]
        wanted, at, new_at = new[hunk.new_start : hunk.new_end], 0, 0
        found: dict[int, int] = {}
        changed = self._diff([self._weave[place].text for place in places], wanted) if places and wanted else None
        for other in () if changed is None else (*changed, Hunk(len(places), 0, len(wanted), 0)):
            found |= {hunk.new_start + new_at + n: place for n, place in enumerate(places[at : other.start])}
            at, new_at = other.end, other.new_end
        return found

    def replace(self, hunk: Hunk, new: Sequence[bytes], layer: int, restored: dict[int, int] | None = None) -> None:
        gone, restored = self._places[hunk.start : hunk.end], restored or {}
        erases = self._editor.may_erase and hunk.new_start == hunk.new_end
        for place in gone:
            line = self._weave[place]
            is_erased = line.added == layer or (line.added is not None and (erases or text.is_unended(line.text)))
            self._kept[place] = None if is_erased else line._replace(removed=layer)
        # Mending a line that a neighbour has replaced on the disk changes nothing there.
        covered = next((line.removed for line in self.shown[hunk.start : hunk.end] if line.removed is not None), None)
        within = self._within(hunk, new, layer)
        place = min([gone[-1] + 1 if gone else self._after(hunk.start), *restored.values()])
        for position in range(hunk.new_start, hunk.new_end):
            if position in restored:
                self._kept[restored[position]] = self._weave[restored[position]]._replace(removed=None)
                place = restored[position] + 1
            else:
                self._inserted[place].append(Line(new[position], layer, covered, within))

    @cached_property
    def _modes(self) -> list[Line]:
        return [line for line in self._weave if not line.text[0] and text.is_mode(line.text)]

    def _after(self, shown: int) -> int:
        return self._places[shown - 1] + 1 if shown else 0

    def _removed_around(self, hunk: Hunk) -> list[int]:
        end = self._places[hunk.end] if hunk.end < len(self._places) else len(self._weave)
        lines = ((place, self._weave[place]) for place in range(self._after(hunk.start), end))
        return [place for place, line in lines if line.removed is not None and not is_in(line, self._editor.sees)]

    def _within(self, hunk: Hunk, new: Sequence[bytes], layer: int) -> int | None:
        """The other layer that made the file, deleted it, or added the block that these lines go into."""
        gone = self.shown[hunk.start : hunk.end]
        modes = self._modes
        found = [line.within for line in gone if line.added == layer]
        if modes and (modes[0].added is not None or not self.shown):
            found.append(modes[0].added if self.shown else modes[-1].removed)
        if all(line.added is not None for line in gone):
            found += [_around(self.shown, hunk), self._opener(hunk, new)]
        return next((other for other in found if other not in (None, layer)), None)

    def _opener(self, hunk: Hunk, new: Sequence[bytes]) -> int | None:
        """Who added the line that these are indented under, unless that only replaced one of HEAD's."""
        depth = next((_indent(line) for line in new[hunk.new_start : hunk.new_end] if line.strip()), 0)
        above = (n for n in reversed(range(hunk.start if depth else 0)) if self.shown[n].text.strip())
        found = next((n for n in above if _indent(self.shown[n].text) < depth), None)
        if found is None or (layer := self.shown[found].added) is None:
            return None
        before = (self._weave[place] for place in reversed(range(self._places[found])))
        return None if next((line.removed for line in before if line.added != layer), None) == layer else layer


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _around(shown: Weave, hunk: Hunk) -> int | None:
    """The layer that added the lines on both sides."""
    if not 0 < hunk.start <= hunk.end < len(shown) or text.is_unended(shown[hunk.end].text):
        return None
    return shown[hunk.end].added if shown[hunk.start - 1].added == shown[hunk.end].added else None


def _slid(hunks: Sequence[Hunk], shown: Weave, new: Sequence[bytes], layer: int) -> Iterator[Hunk]:
    """Among equal lines a diff may put a hunk in several places. Take the one that meddles least with others' lines."""

    def meddling(hunk: Hunk) -> tuple[int, int]:
        gone = [line.added for line in shown[hunk.start : hunk.end]]
        is_inside = not gone and _around(shown, hunk) not in (None, layer)
        return is_inside + sum(other not in (None, layer) for other in gone), gone.count(None)

    least = 0
    for hunk, following in zip(hunks, [*hunks[1:], None], strict=False):
        most = following.start - 1 if following else len(shown)
        best = min(
            [hunk, *(found for step in (-1, 1) for found in _slides(hunk, shown, new, step, least, most))], key=meddling
        )
        least = best.end + 1
        yield best


def _slides(hunk: Hunk, shown: Weave, new: Sequence[bytes], step: int, least: int, most: int) -> Iterator[Hunk]:
    while (moved := Hunk(*(edge + step for edge in hunk))).start >= least and moved.end <= most:
        start, end, new_start, new_end = hunk if step > 0 else moved
        if start == end:
            is_same = new[new_start] == new[new_end]
        else:
            is_same = new_start == new_end and shown[start].text == shown[end].text
        if not is_same:
            return
        yield (hunk := moved)
