"""What `scopehooks commit` takes: all of the actor's work, or nothing."""

from collections.abc import Iterator, Sequence

from scopehooks.model.change import Change
from scopehooks.model.effect import Decision, Gather
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.layer import PERSON, Layer
from scopehooks.rules import lines, paths, scope, wrong_place
from scopehooks.rules.case import Case


def judge_gather(whole: Case, gather: Gather) -> Decision:
    if stopped := wrong_place.judge_paused(whole.who, gather.operation, gather.in_passing) or _identity(whole, gather):
        return Decision(whole.who, stopped)
    case = next(iter(_tasks_with_work(whole, gather)), None) or _for_named(whole, gather)
    changes, findings, left = _collect(case, gather)
    never = _never_committed(case, [change for change in changes if change.path not in gather.named])
    changes = (
        [change for change in changes if change.path not in {finding.path for finding in never}] if never else changes
    )
    findings += paths.judge_paths(case, changes, gather.named, gather.operation.is_carrying)
    findings += _half_moves(case, gather, changes)
    if case.who.is_person and not gather.is_narrowed and len(changes) > 1 and case.ownership.config.sweep == "always":
        findings.append(Finding(Rule.SWEEP, why=Why.CONFIG))
    refused = {finding.path for finding in findings}
    own = [change.path for change in changes if change.path not in refused]
    return Decision(
        case.who,
        findings,
        own,
        changes,
        taken=[p for p in gather.named if case.ownership.is_in_doubt(case.who, p)],
        left=[*left, *never],
    )


def _identity(case: Case, gather: Gather) -> list[Finding]:
    who = case.who
    needs_work = not (gather.operation.is_carrying or gather.amends)
    has_nothing = who.is_untraced and needs_work and not (gather.named or case.ownership.work_of(who))
    if who.unknown_task or has_nothing:
        return [Finding(Rule.NO_TASK)]
    return [Finding(Rule.NO_TASK, why=Why.SEVERAL_TASKS)] if len(_tasks_with_work(case, gather)) > 1 else []


def _tasks_with_work(case: Case, gather: Gather) -> list[Case]:
    if len(case.who.tasks) < 2:
        return []
    layers = (layer for path in gather.dirty if path not in gather.named for layer in case.ownership.layers(path))
    names = {layer.writer.task for layer in layers}
    return [case.as_task(task) for task in case.who.tasks if task.name in names]


def _for_named(case: Case, gather: Gather) -> Case:
    named = filter(None, (case.facts.version(path, None) for path in gather.named)) if len(case.who.tasks) > 1 else ()
    return paths.nearest_task(case, list(named), gather.named)


def _collect(case: Case, gather: Gather) -> tuple[list[Change], list[Finding], list[Finding]]:
    """The actor's version of each file, what stands in the way, and what is in its scope but is another's."""
    changes, findings, left = [], [], []
    is_carrying = gather.operation.is_carrying
    for path in gather.dirty:
        layers, is_named = case.ownership.layers(path), path in gather.named
        if len(layers) == 1 and _is_plainly_anothers(case, path, layers[0]) and not is_named:
            continue
        if not is_named and case.ownership.is_in_doubt(case.who, path):
            findings += _unsure(case, path)
        elif case.ownership.own(case.who, path, gather.named):
            own = lines.own_layers(case, path, gather.named, is_carrying)
            is_all = len(own) == len(layers)
            mine = case.facts.version(path, None if is_all else own)
            in_the_way = [] if is_all else lines.judge_foundations(case, path, gather.named, is_carrying)
            in_the_way = in_the_way or ([] if is_all else lines.judge_standing_alone(case, path, own, mine))
            findings += in_the_way
            changes += [mine] if mine and not in_the_way else []
        elif is_named:
            changes += filter(None, [case.facts.version(path, None)])
        elif case.who.is_untraced and not gather.is_narrowed and not case.ownership.owner(path):
            left.append(Finding(Rule.NO_TASK, path))
        elif not is_carrying and (holder := case.ownership.holder(path)) and case.who.holds(holder.name):
            owner = case.ownership.owner(path)
            left.append(Finding(Rule.FOREIGN if owner else Rule.PRE_EXISTING, path, owner))
    return changes, findings, left


def _is_plainly_anothers(case: Case, path: str, layer: Layer) -> bool:
    """A quick answer, since most of a large sweep is so."""
    task, holder = layer.writer.task, case.ownership.holder(path)
    return bool(holder and holder.name == task and not layer.unsure_for and not case.who.holds(task))


def _unsure(case: Case, path: str) -> list[Finding]:
    """With what would stop it next, where that needs someone else."""
    change = case.facts.version(path, None) if scope.is_shared(case, path, None) else None
    unapproved = change and paths.judge_approval(case, change, None)
    return [Finding(Rule.UNSURE, path), *([unapproved] if unapproved else [])]


def _never_committed(case: Case, changes: Sequence[Change]) -> list[Finding]:
    """No commit is half done for leaving out a secret, or a file that is protected whole."""
    hazards = case.facts.hazards(changes)
    if case.who.is_person:
        return [
            Finding(Rule.PROTECTED, c.path, why=hazards[c.path]) for c in changes if c.path in hazards and not c.old
        ]
    return list(filter(None, (scope.judge_protected(case, change.path, None, hazards) for change in changes)))


def _half_moves(case: Case, gather: Gather, changes: Sequence[Change]) -> Iterator[Finding]:
    for mine, other in case.facts.moves([change for change in changes if change.path not in gather.named]):
        if all(change.path != other.path for change in changes) and not case.ownership.own(case.who, other.path):
            agent = next((layer for layer in case.ownership.layers(other.path) if layer.writer != PERSON), None)
            rule, owner = (Rule.FOREIGN, case.writer_of(agent)) if agent else (Rule.OUT_OF_SCOPE, None)
            yield Finding(rule, mine.path, owner, why=Why.HALF_A_MOVE, detail=other.path)
