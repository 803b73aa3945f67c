"""Rules about rewriting history and putting work aside."""

from collections.abc import Iterable, Mapping

from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.manifest import Manifest
from scopehooks.model.who import Who
from scopehooks.rules.ownership import Board


def made_by(actor: Who, manifest: Manifest | None) -> bool:
    """A commit with no manifest is a person's."""
    if manifest is None or manifest.actor in ("person", "unknown"):
        return actor.is_person
    is_own_session = (
        manifest.actor == "session" and manifest.session is not None and manifest.session == actor.session_tag
    )
    return is_own_session or (manifest.task is not None and manifest.task == actor.name)


def same_maker(one: Manifest | None, other: Manifest | None) -> bool:
    def maker(manifest: Manifest | None) -> str | None:
        return manifest and (manifest.task or manifest.session)

    return maker(one) == maker(other)


def judge_dropped(actor: Who, commits: Mapping[str, Manifest | None], board: Board) -> list[Finding]:
    """The commits that this actor may not take off a branch."""
    at_work = {task.name for task in board.at_work()}
    findings = []
    for commit, manifest in commits.items():
        owner = manifest.task if manifest else None
        if owner in at_work if actor.is_person else not made_by(actor, manifest):
            why = Why.SEVERAL_TASKS if actor.holds(owner) else None
            findings.append(Finding(Rule.FOREIGN_COMMIT, owner=owner, commit=commit, why=why))
    return findings


def judge_amend(
    actor: Who, dirty: Iterable[str], board: Board, unused_plans: Mapping[str, Declaration]
) -> list[Finding]:
    """An amend is refused while another task has uncommitted work in this checkout."""
    if not actor.is_person and board.config.amend == "never":
        return [Finding(Rule.AMEND_WIP, why=Why.CONFIG)]
    shared = actor.task.declaration.shared if actor.task else ()
    findings = []
    for path in dirty:
        if owner := board.owner(path):
            is_theirs = owner.name != actor.name and owner.is_at_work(board.checkout)
            name = owner.name if is_theirs and not patterns.covers(shared, path) else None
        else:
            name = next((name for name, plan in unused_plans.items() if patterns.covers(plan.write, path)), None)
        if name:
            findings.append(Finding(Rule.AMEND_WIP, path, name))
    return findings


def judge_stash(actor: Who, taken: Iterable[str], board: Board) -> list[Finding]:
    """An agent may put aside only what is known to be its own. A person, whatever is no task's."""
    findings = []
    for path in taken:
        owner = board.owner_at_work(path) if actor.is_person else board.owner(path)
        name = owner.name if owner else None
        is_shared = actor.task is not None and patterns.covers(actor.task.declaration.shared, path)
        if not owner and (is_shared or board.was_written_by_actor(path)):
            continue
        if name if actor.is_person else name is None or name != actor.name:
            why = Why.SEVERAL_TASKS if actor.holds(name) else None
            findings.append(Finding(Rule.FOREIGN_STASH, path, name, why=why))
        elif name and (others := board.other_writers(path)):
            findings.append(Finding(Rule.FOREIGN_STASH, path, others[0].name))
    return findings
