"""Who may claim, widen, adopt, approve and release."""

from collections.abc import Collection, Iterable, Sequence

from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.intersection import NamesDirectory, Overlap, first_overlap
from scopehooks.model.layer import PERSON, Layer, Origin, Writer
from scopehooks.model.symbols import Touched, is_within, split, whole
from scopehooks.model.task import Task
from scopehooks.model.who import Who
from scopehooks.ownership.ownership import Ownership, is_unsure, wrote
from scopehooks.rules import lines
from scopehooks.rules.case import Case
from scopehooks.rules.symbols import can_share_file, held_in, maintainer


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
    return [text for text in granted if not is_already_within(before.write, text)] + lifted


def is_already_within(write: Sequence[str], text: str) -> bool:
    def is_file(_: patterns.Pattern) -> bool:
        return False

    symbol = split(text)[1]
    if symbol and any(is_within(symbol, held) for held in held_in(write, patterns.compiled(text).prefix)):
        return True
    write = whole(write)
    carved = [held[1:] for held in write if held.startswith("!")]
    beyond = [text, *("!" + held for held in write if not held.startswith("!"))]
    return not first_overlap(beyond, ["**"], is_file) and not first_overlap([text], carved, is_file)


def may_manage(who: Who, task: Task) -> bool:
    """Only the task itself, or a person, changes or ends it."""
    claimed_it = not who.is_named and who.session is not None and task.session in who.session.ids
    return who.is_person or who.holds(task.name) or claimed_it


def approver_needed(who: Who, asking: Task, path: str, touched: Touched | None, ownership: Ownership) -> str | None:
    """Whose approval a shared change needs, if `who` cannot give it: the holder's, or the file's first writer's."""
    keeper = maintainer(asking, path, touched, ownership)
    first = next((one.writer for one in ownership.layers(path) if one.writer.task != asking.name), PERSON)
    if who.is_person or (not who.holds(asking.name) and (who.holds(keeper.name) if keeper else wrote(who, first))):
        return None
    name = keeper.name if keeper else ownership.name_of(first)
    return f"{'task' if keeper or first.task else 'session'} {name} or a person" if name else "a person"


def adoption(case: Case, path: str, may_insist: bool) -> tuple[list[Layer], Writer | None]:
    """The layers that may be taken on, or else who keeps the file.

    Another agent's work is taken only if it is in doubt, was left behind, intrudes, or the taker's builds on it.
    """
    who, ownership = case.who, case.ownership
    holder, layers = ownership.holder(path), ownership.layers(path)
    is_open = not holder or who.holds(holder.name) or any(ownership.shares(task, path) for task in who.tasks)
    has_begun = any(wrote(who, layer.writer) and layer.origin == Origin.WRITTEN for layer in layers)
    if holder and not is_open and not has_begun:
        return [], Writer(holder.name)
    if holder and who.holds(holder.name) and ownership.generated(path):  # nobody else can commit that
        return list(layers), None

    def is_kept(layer: Layer) -> bool:
        record = ownership.sessions.get(layer.writer.session or "")
        is_held = layer.writer.task or (record and record.is_present(ownership.now) and not may_insist)
        is_in_doubt = is_unsure(who, layer) or layer.unsure_for == (layer.writer,)
        is_intruder = has_begun and layer.origin == Origin.INTRUDED
        return bool(is_held) and not (wrote(who, layer.writer) or is_in_doubt or is_intruder)

    needed = lines.needed(case, path)
    kept = [layer for position, layer in enumerate(layers) if is_kept(layer) and position not in needed]
    taken = [layer for layer in layers if layer not in kept]
    return taken, kept[0].writer if kept and all(ownership.is_own(who, layer) for layer in taken) else None
