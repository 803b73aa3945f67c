"""Whether an agent is committing where it works, and whose a paused merge or rebase is to finish."""

from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.layer import Layer
from scopehooks.model.operation import Operation
from scopehooks.model.who import Who
from scopehooks.rules.case import Case


def is_same_actor(who: Who, other: Who) -> bool:
    if who.is_person or other.is_person:
        return who.is_person and other.is_person
    if who.is_named and other.is_named:
        return who.name == other.name
    same_session = who.session is not None and other.session is not None and who.session_id == other.session_id
    return same_session or any(who.holds(task.name) for task in other.tasks)


def may_finish(who: Who, operation: Operation, in_passing: bool = False) -> bool:
    """People often leave a merge for an agent to finish. Nobody finishes another's while committing something else."""
    starter = operation.starter
    if not starter or is_same_actor(who, starter):
        return True
    return not in_passing and (who.is_person or (starter.is_person and operation.name != "rebase"))


def carried_by(who: Who, operation: Operation, in_passing: bool = False) -> Operation:
    """Another's squash or `cherry-pick -n` stops no commit. Nor does it excuse anything in one."""
    return Operation() if operation.is_only_staged and not may_finish(who, operation, in_passing) else operation


def judge_paused(who: Who, operation: Operation, in_passing: bool = False) -> list[Finding]:
    if not operation.name or operation.is_unattended or may_finish(who, operation, in_passing):
        return []
    starter = operation.starter.name if operation.starter else None
    return [Finding(Rule.WRONG_PLACE, owner=starter, why=Why.PAUSED, detail=operation.name)]


def judge_place(case: Case, operation: Operation, has_authored: bool) -> list[Finding]:
    if paused := judge_paused(case.who, operation):
        return paused
    if operation.name == "rebase" or (operation.is_carrying and not has_authored):
        return []
    return judge_worktree(case) or _judge_branch(case)


def judge_worktree(case: Case) -> list[Finding]:
    own = case.who.task.worktree if case.who.task else None
    return [Finding(Rule.WRONG_PLACE, why=Why.WORKTREE, detail=own)] if own and own != case.ownership.checkout else []


def judge_switch(case: Case) -> list[Finding]:
    """A neighbour's uncommitted work would go along, and be committed on a branch that it never chose."""
    who, ownership = case.who, case.ownership

    def is_neighbours(layer: Layer) -> bool:
        writer = layer.writer
        is_own = who.holds(writer.task) or (writer.session is not None and writer.session == who.session_id)
        return not is_own and ownership.is_closed_to_people(writer)

    theirs = {path: next(filter(is_neighbours, ownership.layers(path)), None) for path in sorted(ownership.files)}
    return [
        Finding(Rule.WRONG_PLACE, path, case.writer_of(layer), why=Why.SWITCH)
        for path, layer in theirs.items()
        if layer and not who.is_person
    ]


def has_moved(case: Case, operation: Operation) -> bool:
    works_on = _branch_of(case)
    return not operation.name and works_on is not None and case.facts.switched_from(works_on) is not None


def _judge_branch(case: Case) -> list[Finding]:
    works_on = _branch_of(case)
    switch = case.facts.switched_from(works_on) if works_on else None
    if not switch or switch.is_gone or (switch.by and is_same_actor(case.who, switch.by)):
        return []
    return [Finding(Rule.WRONG_PLACE, why=Why.BRANCH, detail=switch.branch, base=works_on)]


def _branch_of(case: Case) -> str | None:
    who, ownership = case.who, case.ownership
    worker = who.task if who.tasks else ownership.sessions.get(who.session_id or "")
    return worker.branches.get(ownership.checkout) if worker else None
