"""Replacing the last commit."""

from scopehooks.model import patterns
from scopehooks.model.effect import MakeCommit
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.ownership.ownership import is_unsure, wrote
from scopehooks.rules import dropped_commits
from scopehooks.rules.case import Case


def judge_amend(case: Case, commit: MakeCommit) -> list[Finding]:
    operation, amended = commit.operation, commit.head
    assert amended
    manifest = case.facts.manifest(amended)
    folded = operation.picking if operation.folds else None
    # Folding someone's fixup into their own commit is only a rebase.
    is_theirs_alone = folded and dropped_commits.same_maker(manifest, case.facts.manifest(folded))
    dropped = [] if is_theirs_alone else dropped_commits.judge_dropped(case, {amended: manifest})
    if operation.rewrites_last:
        return dropped
    if not case.who.is_person and case.ownership.config.amend == "never":
        return [*dropped, Finding(Rule.AMEND_WIP, why=Why.CONFIG)]
    owners = ((path, _other_agent_in(case.as_one(), path)) for path in sorted(case.ownership.files))
    return dropped + [Finding(Rule.AMEND_WIP, path, owner) for path, owner in owners if owner]


def _other_agent_in(case: Case, path: str) -> str | None:
    who, ownership = case.who, case.ownership
    for layer in ownership.layers(path):
        is_in_the_way = ownership.is_closed_to_people(layer.writer) and not (
            who.is_person and ownership.is_idle(layer.writer)
        )
        if is_in_the_way and not wrote(who, layer.writer) and not is_unsure(who, layer):
            return case.writer_of(layer)
    plans = {} if who.is_person or ownership.owner(path) else case.facts.unused_plans()
    return next((name for name, plan in plans.items() if patterns.covers(plan.write, path)), None)
