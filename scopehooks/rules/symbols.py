"""Holding a change to its task's symbols. Lines outside any symbol, and new symbols, are open to all who hold one."""

from collections.abc import Iterable, Sequence

from scopehooks.model import patterns
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.symbols import SEPARATOR, Touched, are_nested, is_within, split, whole
from scopehooks.model.task import Task
from scopehooks.rules.ownership import Board


def held_in(declared: Iterable[str], path: str) -> list[str]:
    return [split(text)[1] for text in declared if SEPARATOR in text and patterns.covers([text], path)]


def applies(declared: Sequence[str], path: str, touched: Touched | None) -> bool:
    """Whether a change comes under a set. Where it is not yet known what it touches, only whole files do."""
    if not patterns.covers(declared, path):
        return False
    return patterns.covers(whole(declared), path) or bool(touched and any(map(touched.hits, held_in(declared, path))))


def judge_symbols(task: Task, path: str, board: Board) -> list[Finding]:
    """For a file that the task holds only part of."""
    declared, touched = task.declaration, board.touched.get(path)
    granted = declared.write + declared.shared
    if touched is None or patterns.covers(whole(granted), path) or not (mine := held_in(granted, path)):
        return []
    others = {
        symbol: name
        for name, theirs in board.declared.items()
        if name != task.name and not board.tasks[name].lapsed
        for symbol in held_in(theirs.write, path)
    }
    if touched.whole_because:
        owner = next(iter(others.values()), None)
        return [
            Finding(
                Rule.FOREIGN if owner else Rule.OUT_OF_SCOPE,
                path,
                owner,
                why=Why.WHOLE_FILE,
                detail=touched.whole_because,
            )
        ]
    findings = []
    for name in touched.changed + touched.added:
        if not any(is_within(name, symbol) for symbol in mine):
            owner = next((holder for symbol, holder in others.items() if is_within(name, symbol)), None)
            if owner or name in touched.changed:
                findings.append(
                    Finding(Rule.FOREIGN if owner else Rule.OUT_OF_SCOPE, path, owner, why=Why.SYMBOL, detail=name)
                )
    return findings


def can_share_file(text: str, theirs: Sequence[str]) -> bool:
    """Whether a pattern and another task's patterns name only different symbols of one file."""
    (_, symbol), path = split(text), patterns.compiled(text).prefix
    return (
        bool(symbol)
        and not patterns.covers(whole(theirs), path)
        and not any(are_nested(symbol, s) for s in held_in(theirs, path))
    )
