"""Carries one file's layers across an edit, a new HEAD, or a change of owner."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from scopehooks.model.change import Entry
from scopehooks.model.layer import PERSON, Layer, Line, Work
from scopehooks.ownership import text, weave
from scopehooks.ownership.edit import Editor, edited
from scopehooks.ownership.weave import Hunk, Weave


class Texts(Protocol):
    """One file's versions as lines. They are read only once the file has a second layer."""

    @property
    def is_ordered(self) -> bool:
        """Each layer builds on all those before it, as in a lockfile."""

    def committed(self, entry: Entry | None) -> Sequence[bytes]: ...

    def seen(self, entry: Entry | None) -> Sequence[bytes]: ...

    def diff(self, old: Sequence[bytes], new: Sequence[bytes]) -> Sequence[Hunk]: ...


class Step(NamedTuple):
    layer: Layer
    result: Entry | None
    by_hand: bool = False  # with an edit tool, so no formatter made it


def weave_of(work: Work, texts: Texts) -> Weave:
    if work.lines:
        return work.lines
    return edited([Line(line) for line in texts.committed(work.base)], texts.seen(work.seen), Editor(0), texts.diff)


def after(work: Work, step: Step, texts: Texts) -> Work:
    if work.layers in ((), (step.layer,)):
        return work._replace(layers=(step.layer,), seen=step.result)
    if step.result == work.seen:
        return work
    layers, position = _with(work.layers, step.layer, texts)
    is_persons = step.layer == Layer(PERSON) and not step.by_hand  # a file that is gone may only have been moved
    editor = Editor(position, may_format=not step.by_hand, may_erase=is_persons and step.result is not None)
    lines = edited(weave_of(work, texts), texts.seen(step.result), editor, texts.diff)
    return _tidied(work._replace(layers=layers, seen=step.result, lines=lines), texts)


def on_new_base(work: Work, base: Entry | None, layer: Layer, texts: Texts) -> Work:
    """What HEAD now has is no longer anyone's. What it has lost, or the disk lacks of it, is `layer`'s."""
    if base == work.seen or (committed := texts.committed(base)) == texts.seen(work.seen):
        return Work((), base, work.seen)
    if work.layers == (layer,):
        return work._replace(base=base)
    layers, position = _with(work.layers, layer, texts)
    before = weave_of(work, texts)
    groups = [{n} for n in range(len(layers))] + [
        {n for n, other in enumerate(layers) if _are_one_party(one, other)} for one in layers
    ]
    is_whole = any(text.blob_in(line.text) for line in before)
    lines = weave.rebased(before, committed, groups, 0 if is_whole else position, texts.diff)
    return _tidied(work._replace(layers=layers, base=base, lines=lines), texts)


def owned_whole(layers: Sequence[Layer], base: Entry | None, seen: Entry | None, texts: Texts) -> Work:
    """A file whose writers are known, and not which lines are whose."""
    work = Work((), base)
    for position, layer in enumerate(layers, 1):
        result = seen if position == len(layers) else Entry(0o100644, f"?{position}")
        work = after(work, Step(layer, result, by_hand=True), texts)
    return work


def relabelled(work: Work, change: Callable[[Layer], Layer], texts: Texts) -> Work:
    layers = tuple(map(change, work.layers))
    return work if layers == work.layers else _tidied(work._replace(layers=layers), texts)


def has_survived(earlier: Work, later: Work) -> bool:
    """Whether all of the earlier layers are still there, with none of their lines changed."""
    writers = {layer.writer for layer in earlier.layers}
    kept = [n for n, layer in enumerate(later.layers) if layer.writer in writers]
    changed = sum(line.added in kept for line in later.lines if line.removed is not None)
    changed_before = sum(line.added is not None for line in earlier.lines if line.removed is not None)
    return writers <= {layer.writer for layer in later.layers} and changed <= changed_before


def contents_needed(work: Work) -> set[str]:
    whole = (text.blob_in(line.text) for line in work.lines if line.added is not None)
    return set(filter(None, [work.seen and work.seen.blob, *whole]))


def _are_one_party(one: Layer, other: Layer) -> bool:
    mine, theirs = one.writer, other.writer
    return mine == theirs or any(a and a == b for a, b in ((mine.task, theirs.task), (mine.session, theirs.session)))


def _with(layers: tuple[Layer, ...], layer: Layer, texts: Texts) -> tuple[tuple[Layer, ...], int]:
    if layer in (layers[-1:] if texts.is_ordered else layers):
        return layers, len(layers) - 1 if texts.is_ordered else layers.index(layer)
    return (*layers, layer), len(layers)


def _tidied(work: Work, texts: Texts) -> Work:
    """Equal layers become one, and one that changes nothing goes."""
    if not work.lines:
        return work._replace(layers=work.layers[:1])
    lines, kept = work.lines, tuple[Layer, ...]()
    numbers: dict[int, int | None] = {}
    for position, layer in enumerate(work.layers):
        if _changes_nothing(lines, position):
            lines, numbers[position] = [line for line in lines if line.removed != position], None
        else:
            kept, numbers[position] = _with(kept, layer, texts)
    if len(kept) < 2:  # with none, only the index differs from HEAD
        return work._replace(layers=kept or work.layers[:1], lines=())
    is_same = all(old == new for old, new in numbers.items())
    return work._replace(layers=kept, lines=lines if is_same else weave.renumbered(lines, numbers))


def _changes_nothing(lines: Weave, layer: int) -> bool:
    added = [line.text for line in lines if line.added == layer]
    if added != [line.text for line in lines if line.removed == layer]:
        return False
    return not added or (
        weave.version(lines, {layer}) == weave.version(lines, ()) and not weave.foundations(lines, {layer})
    )
