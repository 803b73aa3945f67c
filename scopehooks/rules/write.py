"""An edit tool's write. It is denied where its commit would be, or where it would harm another's lines."""

from scopehooks.model.change import Change
from scopehooks.model.effect import Decision, Write
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.layer import PERSON, Origin
from scopehooks.ownership import weave
from scopehooks.ownership.ownership import is_unsure, wrote
from scopehooks.rules import scope, wrong_place
from scopehooks.rules.case import Case
from scopehooks.rules.disturb import judge_being_written
from scopehooks.rules.symbols import judge_symbols


def judge_write(case: Case, write: Write) -> Decision:
    if case.who.unknown_task:
        return Decision(case.who, [Finding(Rule.NO_TASK)])
    findings = wrong_place.judge_worktree(case)
    for change in write.changes:
        as_each = [_out_of_bounds(one, change) for one in map(case.as_task, case.who.tasks)] or [
            _out_of_bounds(case, change)
        ]
        found = judge_being_written(case, change.path) or _harm(case, change, change.path in write.replaced)
        fewest = min(as_each, key=len)
        findings += fewest or ([found] if found else [])
    taken = [change.path for change in write.changes if _is_open_to_take(case, change.path)]
    return Decision(case.who, findings, taken=() if findings else taken)


def _out_of_bounds(case: Case, change: Change) -> list[Finding]:
    """Approval can only follow an edit, so a shared path is open. So is what the writer's own merge brought in."""
    path, task, ownership = change.path, case.who.task, case.ownership
    layers = ownership.layers(path)
    if _is_brought_in(case, path):
        return []
    touched = case.facts.newly_touched(change) if path in ownership.split_files else None
    if protected := scope.judge_protected(case, path, touched, case.facts.hazards([change])):
        return [protected]
    if not scope.is_shared(case, path, touched) or ownership.generated(path):
        if closed := scope.judge_holder(case, path, [layers[n] for n in ownership.own(case.who, path)], ()):
            return [closed]
        if task and not scope.is_declared(case, path, ()):
            return [Finding(Rule.OUT_OF_SCOPE, path)]
    return judge_symbols(task, path, touched, ownership) if task and touched else []


def _is_brought_in(case: Case, path: str) -> bool:
    operation = case.facts.paused()
    is_carried = any(layer.origin == Origin.CARRIED for layer in case.ownership.layers(path))
    return (is_carried or path in operation.conflicts) and wrong_place.may_finish(case.who, operation)


def _harm(case: Case, change: Change, is_whole: bool) -> Finding | None:
    path, facts, layers = change.path, case.facts, case.ownership.layers(change.path)
    own = case.ownership.own(case.who, path)
    theirs = {n for n, one in enumerate(layers) if n not in own and not wrote(case.who, one.writer)}
    theirs -= {n for n in theirs if layers[n].origin == Origin.CARRIED and _is_brought_in(case, path)}
    after = facts.lines_after(change) if theirs else ()
    harmed = sorted(theirs if not after else theirs & weave.harmed(facts.lines(path), after))
    if agent := next((layers[n] for n in harmed if layers[n].writer != PERSON), None):
        because = facts.whole_because(path)
        why = Why.OWNED_WHOLE if because else Why.UNKNOWN_RESULT if after is None else Why.THEIR_LINES
        return Finding(Rule.FOREIGN, path, case.writer_of(agent), why=why, detail=because)
    # An edit that quotes a person's lines shows that they were seen.
    if not is_whole and after is not None:
        return None
    has_seen = facts.has_seen(path)
    if is_whole and has_seen is False:
        return Finding(Rule.STALE_WRITE, path)
    return Finding(Rule.PRE_EXISTING, path) if harmed and not has_seen else None


def _is_open_to_take(case: Case, path: str) -> bool:
    """Editing a file settles a doubt about it, but not against the agent that is likelier to have changed it."""
    doubted = [layer for layer in case.ownership.layers(path) if is_unsure(case.who, layer)]
    return bool(doubted) and all(layer.writer == PERSON or wrote(case.who, layer.writer) for layer in doubted)
