"""Whether a path is open to an agent, whoever has changed it."""

from collections.abc import Collection, Sequence

from scopehooks.model import folding, patterns
from scopehooks.model.config import DIRECTORY
from scopehooks.model.declaration import Declaration
from scopehooks.model.facts import Hazards
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.generated import is_member, lockfile_at, manifests_beside
from scopehooks.model.layer import PERSON, Layer, Origin
from scopehooks.model.symbols import Touched
from scopehooks.rules.case import Case
from scopehooks.rules.symbols import applies, held_in, symbol_hit

_SETTINGS = DIRECTORY + "/"
_NOTHING = Declaration()


def declared(case: Case) -> Declaration:
    task = case.who.task
    return case.ownership.declared.get(task.name) or task.declaration if task else _NOTHING


def judge_protected(case: Case, path: str, touched: Touched | None, hazards: Hazards) -> Finding | None:
    exempt = [text[1:] for text in case.ownership.config.protected if text.startswith("!")] if path in hazards else []
    if (path in hazards and patterns.literal(path) not in folding.Paths(exempt)) or folding.key(path).startswith(
        _SETTINGS
    ):
        return Finding(Rule.PROTECTED, path, why=hazards.get(path, Why.SETTINGS))
    for why, texts in ((Why.CONFIG, case.ownership.config.protected), (Why.PROTECTED_SET, declared(case).protected)):
        if texts and applies(texts, path, touched):
            return Finding(Rule.PROTECTED, path, why=why, symbol=symbol_hit(texts, path, touched))
    return None


def is_shared(case: Case, path: str, touched: Touched | None) -> bool:
    return applies(declared(case).shared, path, touched)


def judge_holder(case: Case, path: str, own: Sequence[Layer], changed: Collection[str]) -> Finding | None:
    """Work that was begun before another task took the path may be finished."""
    who, holders = case.who, case.ownership
    holder = holders.holder(path)
    is_dated = who.is_person or not holders.is_held_apart(path)
    has_begun = any(layer.origin == Origin.WRITTEN and (is_dated or layer.writer != PERSON) for layer in own)
    other = holder if holder and not who.holds(holder.name) and not has_begun else None
    if generated := holders.generated(path):
        may_make = generated.has_source_in(declared(case).write) if who.tasks else own
        sources = holders.source_holders(generated)
        if may_make and (not other or any(who.holds(task.name) for task in sources)):
            return None
        owner = sources[0].name if sources else None
        return Finding(Rule.GENERATED, path, owner, detail=generated.by, base=", ".join(generated.sources))
    if not other or _goes_with_a_member(case, path, changed) or (own and _follows_a_member(case, path, changed)):
        return None
    if (lockfile := lockfile_at(path)) and (
        beside := [m for m in manifests_beside(path) if holders.holder(m) is other]
    ):
        return Finding(Rule.GENERATED, path, other.name, detail=lockfile.by, base=beside[0])
    # In a file that tasks share by symbol, the symbols decide. But one checkout's file has one holder.
    is_split = _holds_symbols(case, path) and held_in(other.declaration.write, path)
    return None if is_split and not other.is_at_work(holders.checkout) else Finding(Rule.FOREIGN, path, other.name)


def is_declared(case: Case, path: str, changed: Collection[str]) -> bool:
    task = case.who.task
    if not task:
        return False
    is_held = case.ownership.would_hold(task, path) or _holds_symbols(case, path)
    return is_held or _goes_with_a_member(case, path, changed) or _follows_a_member(case, path, changed)


def _holds_symbols(case: Case, path: str) -> bool:
    own = declared(case)
    return path in case.ownership.split_files and bool(held_in(own.write + own.shared, path))


def _goes_with_a_member(case: Case, path: str, changed: Collection[str]) -> bool:
    """A lockfile, along with the manifest of a workspace member that the task holds, and none that is beside it."""
    return _is_lone_lockfile(path, changed) and _has_member(case, path, changed)


def _follows_a_member(case: Case, path: str, changed: Collection[str]) -> bool:
    """The same, where an earlier commit took the manifest and left the lockfile out."""
    is_candidate = path in changed and _is_lone_lockfile(path, changed)
    return is_candidate and _has_member(case, path, case.facts.changed_since(path))


def _is_lone_lockfile(path: str, changed: Collection[str]) -> bool:
    return bool(lockfile_at(path)) and not any(manifest in changed for manifest in manifests_beside(path))


def _has_member(case: Case, path: str, changed: Collection[str]) -> bool:
    return any(is_member(other, path, changed) and patterns.covers(declared(case).write, other) for other in changed)
