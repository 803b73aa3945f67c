"""Taking commits off a branch."""

from collections.abc import Iterable, Mapping

from scopehooks.model.effect import DropCommits, Push
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.manifest import Manifest
from scopehooks.model.who import Who
from scopehooks.rules.case import Case


def made_by(who: Who, manifest: Manifest | None) -> bool:
    """A commit with no manifest is a person's."""
    if manifest is None or manifest.actor in ("person", "unknown"):
        return who.is_person
    is_own_session = (
        manifest.actor == "session" and manifest.session is not None and manifest.session == who.session_tag
    )
    is_own_task = manifest.task is not None and manifest.task in (who.name, *who.took_over)
    return is_own_session or (is_own_task and not _is_from_elsewhere(who, manifest))


def neighbours(who: Who, manifests: Iterable[Manifest]) -> list[Manifest]:
    """Those that other agents made."""
    by_agents = (found for found in manifests if found.actor in ("task", "session"))
    return [m for m in by_agents if not made_by(who, m) and (not who.holds(m.task) or _is_from_elsewhere(who, m))]


def _is_from_elsewhere(who: Who, manifest: Manifest | None) -> bool:
    """Two clones that use one task name are two makers."""
    return bool(manifest and manifest.clone and who.clone and manifest.clone != who.clone)


def same_maker(one: Manifest | None, other: Manifest | None) -> bool:
    def maker(manifest: Manifest | None) -> str | None:
        return manifest and (manifest.task or manifest.session)

    return maker(one) == maker(other)


def judge_drops(case: Case, effect: DropCommits | Push) -> list[Finding]:
    """A push may move several branches, so each of its findings names one as its base."""
    if isinstance(effect, DropCommits):
        return _judge_move(case, effect)
    return [finding._replace(base=drop.ref) for drop in effect.drops for finding in _judge_move(case, drop)]


def _judge_move(case: Case, move: DropCommits) -> list[Finding]:
    """Of the commits that a move leaves on no branch, those of others whose changes are not in the new tip."""
    makers = {commit: _maker(case, commit, move) for commit in move.commits}
    theirs = {commit: maker for commit, maker in makers.items() if _is_anothers(case, maker)}
    return judge_dropped(case, {c: maker for c, maker in theirs.items() if not case.facts.survives(c, maker, move)})


def judge_dropped(case: Case, commits: Mapping[str, Manifest | None]) -> list[Finding]:
    return [_finding(case, commit, maker) for commit, maker in commits.items() if _is_anothers(case, maker)]


def _finding(case: Case, commit: str, maker: Manifest | None) -> Finding:
    owner = maker.task if maker else None
    if _is_from_elsewhere(case.who, maker):
        return Finding(Rule.FOREIGN_COMMIT, commit=commit, detail=f"task {owner} in another clone")
    return Finding(Rule.FOREIGN_COMMIT, None, owner, commit, Why.SEVERAL_TASKS if case.who.holds(owner) else None)


def _is_anothers(case: Case, maker: Manifest | None) -> bool:
    """A person is held back only from the commits of an agent that is at work here."""
    if case.who.is_person:
        return maker is not None and maker.task in case.ownership.busy and not _is_from_elsewhere(case.who, maker)
    return not made_by(case.who, maker)


def _maker(case: Case, commit: str, move: DropCommits) -> Manifest | None:
    """My commit counts as theirs if a rebase folded into it the only copy of theirs."""
    manifest = case.facts.manifest(commit)
    for folded in (c for rewrite in (manifest.rewrites if manifest else ()) for c in rewrite.commits[1:]):
        theirs = case.facts.manifest(folded)
        if made_by(case.who, manifest) > made_by(case.who, theirs) and not case.facts.is_kept(folded, move):
            return theirs and theirs._replace(rewrites=())
    return manifest
