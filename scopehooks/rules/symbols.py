"""Holding a change to its task's symbols. Lines outside any symbol, and new symbols, are open to all who hold one."""

from collections.abc import Iterable, Mapping, Sequence

from scopehooks.model import patterns
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.symbols import SEPARATOR, Touched, are_nested, is_within, split, whole
from scopehooks.model.task import Task
from scopehooks.ownership.holders import Holders

Merged = Sequence[Mapping[str, str]]  # each symbol's digest in the base, on our side, on theirs, and in the result


def held_in(declared: Iterable[str], path: str) -> list[str]:
    return [split(text)[1] for text in declared if SEPARATOR in text and patterns.covers([text], path)]


def applies(declared: Sequence[str], path: str, touched: Touched | None) -> bool:
    """Whether a change comes under a set. Where it is not yet known what it touches, only whole files do."""
    if not patterns.covers(declared, path):
        return False
    return patterns.covers(whole(declared), path) or bool(touched and any(map(touched.hits, held_in(declared, path))))


def symbol_hit(declared: Sequence[str], path: str, touched: Touched | None) -> str | None:
    """The symbol through which a change comes under a set, unless the whole file does."""
    if not touched or patterns.covers(whole(declared), path):
        return None
    return next(filter(touched.hits, held_in(declared, path)), None)


def maintainer(task: Task, path: str, touched: Touched | None, holders: Holders) -> Task | None:
    """The one other task that holds what this one has changed of a shared file."""
    if path not in holders.split_files:
        return owner if (owner := holders.holder(path)) and owner.name != task.name else None
    shared = task.declaration.shared

    def is_affected(other: Task) -> bool:
        held = held_in(other.declaration.write, path)
        changed = [symbol for symbol in held if not touched or touched.hits(symbol)]
        wanted = changed if patterns.covers(whole(shared), path) else held_in(shared, path)
        is_whole = patterns.covers(whole(other.declaration.write), path)
        return is_whole or any(are_nested(one, symbol) for one in wanted for symbol in changed)

    found = [
        other for other in holders.tasks.values() if other.name != task.name and not other.lapsed and is_affected(other)
    ]
    return found[0] if len(found) == 1 else None


def own_part(task: Task, path: str) -> list[str]:
    """The task's symbols in a file that it holds only part of."""
    granted = task.declaration.write + task.declaration.shared
    return [] if patterns.covers(whole(granted), path) else held_in((*granted, *task.made), path)


def judge_symbols(task: Task, path: str, touched: Touched, holders: Holders) -> list[Finding]:
    if not (mine := own_part(task, path)):
        return []
    others = {
        symbol: name
        for name, theirs in holders.declared.items()
        if name != task.name and not holders.tasks[name].lapsed
        for symbol in held_in(theirs.write, path)
    }

    def refused(owner: str | None) -> Finding:
        return Finding(Rule.FOREIGN if owner else Rule.OUT_OF_SCOPE, path, owner)

    if touched.whole_because:
        return [refused(next(iter(others.values()), None))._replace(why=Why.WHOLE_FILE, detail=touched.whole_because)]
    findings = []
    for name in touched.changed + touched.added:
        if not any(is_within(name, symbol) for symbol in mine):
            owner = next((holder for symbol, holder in others.items() if is_within(name, symbol)), None)
            if owner or name in touched.changed:
                findings.append(refused(owner)._replace(symbol=name))
    return findings


def judge_merged_symbols(
    task: Task, path: str, versions: Merged, commits: tuple[str, str], holders: Holders
) -> list[Finding]:
    """A symbol that only one side changed was never in conflict, so it must come through as that side has it."""
    base, ours, theirs, result = versions
    findings = []
    for name in {**ours, **theirs, **result}:
        was, left, right = (version.get(name) for version in (base, ours, theirs))
        expected, side = (right, commits[1]) if left == was != right else (left, commits[0])
        is_contested = len({was, left, right}) == 3
        if result.get(name) != expected and not is_contested:
            change = Touched(changed=(name,)) if expected or was else Touched(added=(name,))
            for finding in judge_symbols(task, path, change, holders):
                rule = Rule.UNDOES_WORK if result.get(name) == was else finding.rule
                findings.append(finding._replace(rule=rule, commit=side))
    return findings


def can_share_file(text: str, theirs: Sequence[str]) -> bool:
    """Whether a pattern and another task's patterns name only different symbols of one file."""
    (_, symbol), path = split(text), patterns.compiled(text).prefix
    return (
        bool(symbol)
        and not patterns.covers(whole(theirs), path)
        and not any(are_nested(symbol, s) for s in held_in(theirs, path))
    )
