"""Who may claim, widen, approve and release."""

from collections.abc import Iterable, Sequence

from scopehooks.model import patterns
from scopehooks.model.actor import Actor
from scopehooks.model.declaration import Declaration
from scopehooks.model.intersection import NamesDirectory, Overlap, first_overlap
from scopehooks.model.task import Task


def overlaps(
    task: Task, others: Iterable[Task], names_directory: NamesDirectory, already_held: Sequence[str] = ()
) -> dict[str, Overlap]:
    """The live tasks whose writeSets share a path with this one's."""
    write = task.declaration.write
    rivals = (other for other in others if other.name != task.name and not other.lapsed)
    found = {
        rival.name: first_overlap(write, rival.declaration.write, names_directory, already_held) for rival in rivals
    }
    return {name: overlap for name, overlap in found.items() if overlap}


def widening(before: Declaration, after: Declaration) -> list[str]:
    """The new patterns that let a task commit more, or lift its own protections."""
    added = after.minus(before)
    granted = [text for text in added.write + added.shared if not text.startswith("!")]
    lifted = [text for text in added.protected if text.startswith("!")]
    return [text for text in granted if not _already_within(before.write, text)] + lifted


def _already_within(write: Sequence[str], text: str) -> bool:
    def is_file(_: patterns.Pattern) -> bool:
        return False

    carved = [held[1:] for held in write if held.startswith("!")]
    beyond = [text, *("!" + held for held in write if not held.startswith("!"))]
    return not first_overlap(beyond, ["**"], is_file) and not first_overlap([text], carved, is_file)


def may_manage(actor: Actor, task: Task) -> bool:
    """Only the task itself, or a person, changes or ends it."""
    claimed_it = not actor.is_named and actor.session is not None and task.session in actor.session.ids
    return actor.is_person or actor.holds(task.name) or claimed_it


def may_approve(actor: Actor, asking: Task, owner: Task | None) -> bool:
    if actor.is_person:
        return True
    return owner is not None and owner.name != asking.name and actor.holds(owner.name) and not actor.holds(asking.name)
