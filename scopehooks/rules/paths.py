"""Which changes an actor may commit. Each path gets the first finding that fits."""

from collections.abc import Collection, Sequence

from scopehooks.model.change import EMPTY_BLOB, Change
from scopehooks.model.facts import Hazards
from scopehooks.model.finding import Finding, Rule
from scopehooks.model.layer import PERSON, Layer
from scopehooks.model.symbols import Touched
from scopehooks.ownership.ownership import is_unsure
from scopehooks.rules import lines, scope
from scopehooks.rules.case import Case
from scopehooks.rules.symbols import judge_symbols, maintainer, symbol_hit


def judge_paths(
    case: Case, changes: Sequence[Change], named: Collection[str] = (), is_carrying: bool = False
) -> list[Finding]:
    hazards = {} if case.who.is_person else case.facts.hazards(changes)
    changed, findings = {change.path for change in changes}, []
    for change in changes:
        held = lines.held_by(case, change, named, is_carrying)
        found = (
            _for_person(case, change.path, held)
            if case.who.is_person
            else _for_agent(case, change, held, changed, hazards)
        )
        findings += found or lines.judge_foundations(case, change.path, named, is_carrying)
    return findings + _rename_targets(changes, findings)


def nearest_task(case: Case, changes: Sequence[Change], named: Collection[str] = ()) -> Case:
    """A session may hold several tasks. A commit must fit wholly inside one, so it is judged as the nearest."""
    if len(case.who.tasks) < 2 or not changes:
        return case
    return min(map(case.as_task, case.who.tasks), key=lambda one: len(judge_paths(one, changes, named)))


def is_approved(case: Case, change: Change) -> bool:
    approval = case.who.task.approvals.get(change.path) if case.who.task else None
    if not approval:
        return False
    return approval.blob == change.blob or (approval.lines is not None and approval.lines == case.facts.digest(change))


def judge_approval(case: Case, change: Change, touched: Touched | None) -> Finding | None:
    task, path = case.who.task, change.path
    if not task or not scope.is_shared(case, path, touched) or is_approved(case, change):
        return None
    keeper = maintainer(task, path, touched, case.ownership)
    symbol = symbol_hit(scope.declared(case).shared, path, touched)
    return Finding(Rule.SHARED_UNAPPROVED, path, keeper.name if keeper else None, symbol=symbol)


def _for_person(case: Case, path: str, held: lines.Held) -> list[Finding]:
    rule = Rule.CONCURRENT if held.own else Rule.FOREIGN
    return [Finding(rule, path, case.writer_of(layer)) for layer in held.others[:1]]


def _for_agent(
    case: Case, change: Change, held: lines.Held, changed: Collection[str], hazards: Hazards
) -> list[Finding]:
    path, touched, task = change.path, case.touched(change), case.who.task
    if protected := scope.judge_protected(case, path, touched, hazards):
        return [protected]
    by_symbol = judge_symbols(task, path, touched, case.ownership) if task and touched else []
    is_shared = scope.is_shared(case, path, touched) and not case.ownership.generated(path)
    if is_shared and (unapproved := judge_approval(case, change, touched)):
        return [unapproved, *by_symbol]
    if not is_shared and (closed := scope.judge_holder(case, path, held.own, changed)):
        return [closed]
    is_in_scope = is_shared or (scope.is_declared(case, path, changed) if task else bool(held.own))
    found = _by_writers(case, path, held, is_in_scope)
    return [found] if found else by_symbol


def _by_writers(case: Case, path: str, held: lines.Held, is_in_scope: bool) -> Finding | None:
    others = [layer for layer in held.others if not is_unsure(case.who, layer)]
    if agent := next((layer for layer in others if layer.writer != PERSON), None):
        return Finding(Rule.CONCURRENT if held.own else Rule.FOREIGN, path, case.writer_of(agent))
    if len(others) < len(held.others):
        return Finding(Rule.UNSURE, path)
    if not is_in_scope:
        return Finding(Rule.OUT_OF_SCOPE, path)
    return (
        Finding(Rule.PRE_EXISTING if _came_first(case, path, others[0]) else Rule.CONCURRENT, path) if others else None
    )


def _came_first(case: Case, path: str, layer: Layer) -> bool:
    return bool(case.who.tasks) and case.ownership.layers(path)[0] == layer


def _rename_targets(changes: Sequence[Change], findings: Sequence[Finding]) -> list[Finding]:
    """A file stays its owner's when it is moved."""
    refused = {finding.path: finding for finding in findings}
    gone = (change for change in changes if not change.new and change.path in refused)
    moved = {c.old: refused[c.path] for c in gone if c.old and c.old.blob != EMPTY_BLOB}
    targets = (change for change in changes if not change.old and change.path not in refused and change.new in moved)
    return [found._replace(path=c.path) for c in targets if c.new and (found := moved[c.new]).rule == Rule.FOREIGN]
