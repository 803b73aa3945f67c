"""Who may claim, widen, approve and release."""

from collections.abc import Collection, Iterable, Sequence

from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.intersection import NamesDirectory, Overlap, first_overlap
from scopehooks.model.symbols import is_within, split, whole
from scopehooks.model.task import Task
from scopehooks.model.who import Who
from scopehooks.rules.symbols import can_share_file, held_in


def overlaps(
    task: Task,
    others: Iterable[Task],
    names_directory: NamesDirectory,
    already_held: Sequence[str] = (),
    places: Collection[str] | None = None,
) -> dict[str, Overlap]:
    """The live tasks whose writeSets share a path with this one's. Only different checkouts can share a file."""
    write, found = task.declaration.write, {}
    for rival in (other for other in others if other.name != task.name and not other.lapsed):
        theirs, is_apart = (
            rival.declaration.write,
            set(task.checkouts if places is None else places).isdisjoint(rival.checkouts),
        )
        shareable = [text for text in write if is_apart and can_share_file(text, theirs)]
        if overlap := first_overlap(write, theirs, names_directory, [*already_held, *shareable]):
            found[rival.name] = overlap
    return found


def widening(before: Declaration, after: Declaration) -> list[str]:
    """The new patterns that let a task commit more, or lift its own protections."""
    added = after.minus(before)
    granted = [text for text in added.write + added.shared if not text.startswith("!")]
    lifted = [text for text in added.protected if text.startswith("!")]
    return [text for text in granted if not _already_within(before.write, text)] + lifted


def _already_within(write: Sequence[str], text: str) -> bool:
    def is_file(_: patterns.Pattern) -> bool:
        return False

    symbol = split(text)[1]
    if symbol and any(is_within(symbol, held) for held in held_in(write, patterns.compiled(text).prefix)):
        return True
    write = whole(write)
    carved = [held[1:] for held in write if held.startswith("!")]
    beyond = [text, *("!" + held for held in write if not held.startswith("!"))]
    return not first_overlap(beyond, ["**"], is_file) and not first_overlap([text], carved, is_file)


def may_manage(actor: Who, task: Task) -> bool:
    """Only the task itself, or a person, changes or ends it."""
    claimed_it = not actor.is_named and actor.session is not None and task.session in actor.session.ids
    return actor.is_person or actor.holds(task.name) or claimed_it


def may_approve(actor: Who, asking: Task, owner: Task | None) -> bool:
    if actor.is_person:
        return True
    return owner is not None and owner.name != asking.name and actor.holds(owner.name) and not actor.holds(asking.name)
