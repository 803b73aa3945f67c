"""A commit that silently takes back what someone else landed."""

from collections.abc import Collection, Iterator, Sequence

from scopehooks.model.change import Change
from scopehooks.model.effect import MakeCommit
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.rules import scope
from scopehooks.rules.case import Case
from scopehooks.rules.dropped_commits import made_by
from scopehooks.rules.symbols import judge_merged_symbols, own_part


def judge_undone(
    case: Case, commit: MakeCommit, authored: Sequence[Change], refused: Collection[str]
) -> Iterator[Finding]:
    if case.who.is_person or not commit.head:
        return
    for found in case.facts.reversals(commit.head, authored, refused) if commit.from_checkout else ():
        if not made_by(case.who, found.maker):
            yield Finding(
                Rule.UNDOES_WORK, found.path, found.maker and found.maker.task, found.commit, found.why, found.base
            )
    yield from _symbols_in_merge(case, commit, commit.head)
    for path, source in commit.split.dropped.items():
        if not is_own_to_drop(case, path):
            yield Finding(Rule.UNDOES_WORK, path, commit=source, why=Why.DROPPED_FROM_MERGE)
    for path, source in commit.split.kept_ours.items():
        if path not in case.ownership.split_files:
            yield Finding(Rule.UNDOES_WORK, path, commit=source, why=Why.KEPT_OURS)


def is_own_to_drop(case: Case, path: str) -> bool:
    """A merge may leave out the other side's change only in a path that is the merger's to change."""
    is_open = not scope.judge_protected(case, path, None, {}) and not scope.judge_holder(case, path, (), ())
    return is_open and (scope.is_declared(case, path, ()) or bool(case.ownership.own(case.who, path)))


def _symbols_in_merge(case: Case, commit: MakeCommit, head: str) -> Iterator[Finding]:
    """Resolving a conflict in a file gives no right to the other symbols in it."""
    task, sources = case.who.task, commit.split.sources
    if not task or len(sources) != 1 or len(sources[0].bases) != 1:
        return
    results = {change.path: change for change in commit.changes}
    for path in sorted(path for path in case.ownership.split_files if own_part(task, path)):
        if versions := case.facts.merged_symbols(path, head, sources[0], results.get(path)):
            yield from judge_merged_symbols(task, path, versions, (head, sources[0].commit), case.ownership)
