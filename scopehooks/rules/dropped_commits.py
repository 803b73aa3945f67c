"""Taking commits off a branch."""

from collections.abc import Mapping

from scopehooks.model.effect import DropCommits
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
    return is_own_session or (manifest.task is not None and manifest.task in (who.name, *who.took_over))


def same_maker(one: Manifest | None, other: Manifest | None) -> bool:
    def maker(manifest: Manifest | None) -> str | None:
        return manifest and (manifest.task or manifest.session)

    return maker(one) == maker(other)


def judge_move(case: Case, move: DropCommits) -> list[Finding]:
    """Of the commits that a move leaves on no branch, those of others whose changes are not in the new tip."""
    makers = {commit: _maker(case, commit, move) for commit in move.commits}
    theirs = {commit: maker for commit, maker in makers.items() if _is_anothers(case, maker)}
    return judge_dropped(case, {c: maker for c, maker in theirs.items() if not case.facts.survives(c, maker, move)})


def judge_dropped(case: Case, commits: Mapping[str, Manifest | None]) -> list[Finding]:
    owners = {commit: maker and maker.task for commit, maker in commits.items() if _is_anothers(case, maker)}
    return [
        Finding(Rule.FOREIGN_COMMIT, None, owner, commit, Why.SEVERAL_TASKS if case.who.holds(owner) else None)
        for commit, owner in owners.items()
    ]


def _is_anothers(case: Case, maker: Manifest | None) -> bool:
    """A person is held back only from the commits of an agent that is at work here."""
    if case.who.is_person:
        return maker is not None and maker.task in case.ownership.busy
    return not made_by(case.who, maker)


def _maker(case: Case, commit: str, move: DropCommits) -> Manifest | None:
    """My commit counts as theirs if a rebase folded into it the only copy of theirs."""
    manifest = case.facts.manifest(commit)
    for folded in (c for rewrite in (manifest.rewrites if manifest else ()) for c in rewrite.commits[1:]):
        theirs = case.facts.manifest(folded)
        if made_by(case.who, manifest) > made_by(case.who, theirs) and not case.facts.is_kept(folded, move):
            return theirs and theirs._replace(rewrites=())
    return manifest
