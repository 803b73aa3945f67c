"""What the team's claims were when a commit was written, from the history of the claims ref."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property, lru_cache, reduce
from typing import NamedTuple

from scopehooks.audit.past_scopes import Known
from scopehooks.git.claims_ref import FETCHED
from scopehooks.guard.workspace import Workspace
from scopehooks.model.audit import Flag
from scopehooks.model.change import Change, Commit
from scopehooks.model.config import Config
from scopehooks.model.declaration import Declaration
from scopehooks.model.facts import Facts
from scopehooks.model.ledger import Ledger
from scopehooks.model.notice import Topic
from scopehooks.model.team_claims import REF, State, TeamClaim, UnreadableClaims
from scopehooks.ownership.holders import Holders
from scopehooks.rules.unhooked import InForce, judge_by_claims
from scopehooks.store import team_claims as commits


class _Version(NamedTuple):
    commit: str
    pushed_at: int


class PastClaims:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._held_in = cache(self._read)

    def judge(
        self, commit: Commit, changes: Sequence[Change], scopes: Mapping[str, Declaration | None], facts: Facts
    ) -> list[Flag]:
        """By the time of its writing, which a rebase keeps. `scopes` has the tasks that it names."""
        when = commit.author_time
        if not self._versions:
            return []
        # The ref's history is cut from time to time. Its oldest version still tells when each claim began.
        version = next((one for one in self._versions if one.pushed_at <= when), self._versions[-1])
        claims = tuple(c for c in self._held_in(version.commit) if _covers(c, when))
        if not claims:
            return []
        is_known = version.pushed_at <= when
        certain = {claim.name for claim in claims if is_known or int(claim.written_at) <= when}
        in_force = InForce(_holders(claims), certain, self._holders_now)
        own = reduce(Declaration.plus, filter(None, scopes.values()), self._declared_by(scopes, when))
        return list(judge_by_claims(commit, changes, list(scopes), own, in_force, facts))

    def widen(self, known: Known, commit: Commit, names: Collection[str]) -> Known:
        """A claim may go beyond its task file. It never narrows one, since part of a claim may not be shared."""
        for name in known.declarations.keys() & set(names):
            claimed = self._declared_by([name], commit.author_time).minus(known.declarations[name])
            if write := tuple(text for text in claimed.write if not text.startswith("!")):
                known.widened[name] = [*known.widened.get(name, ()), *write]
            known.declarations[name] = known.declarations[name].plus(Declaration(write, claimed.shared))
        return known

    def _declared_by(self, names: Collection[str], when: float) -> Declaration:
        """All that tasks of these names may have held then. A clone that was offline shares its claims later."""
        claims = (claim for name in names for claim in self._by_task.get(name, ()))
        found = (claim.declaration for claim in claims if _covers(claim, when))
        return reduce(Declaration.plus, dict.fromkeys(found), Declaration())

    @cached_property
    def _by_task(self) -> dict[str, list[TeamClaim]]:
        by_task: dict[str, list[TeamClaim]] = {}
        for claim in dict.fromkeys(claim for version in self._versions for claim in self._held_in(version.commit)):
            by_task.setdefault(claim.task, []).append(claim)
        return by_task

    @cached_property
    def _holders_now(self) -> Holders:
        now = self._workspace.now
        return _holders(tuple(claim for claim in self._held_in(self._versions[0].commit) if now < claim.expires_at))

    @cached_property
    def _versions(self) -> list[_Version]:
        """Newest first. A server has the ref itself, and a clone has its copy."""
        checkout, objects = self._workspace.checkout, self._workspace.objects
        tips = checkout.git("for-each-ref", "--sort=-committerdate", "--format=%(objectname)", REF, FETCHED).split()
        if not tips:
            return []
        self._held_in(tips[0])  # which tells of damage
        is_commit = objects.kind_and_size(tips[0])[0] == "commit"
        line = objects.first_parents(tips[0], 2 * commits.MAX_DEPTH) if is_commit else ()
        return [_Version(commit, objects.commit(commit).author_time) for commit in line]

    def _read(self, commit: str) -> list[TeamClaim]:
        try:
            return [
                claim for claim in commits.read(self._workspace.objects, commit).claims if claim.state == State.HELD
            ]
        except UnreadableClaims as problem:
            self._workspace.tell(Topic.UNREADABLE_CLAIMS, problem.cause)
            return []


def _covers(claim: TeamClaim, when: float) -> bool:
    return int(claim.claimed_at) <= when < claim.expires_at  # commit times are whole seconds


@lru_cache(maxsize=4)
def _holders(claims: tuple[TeamClaim, ...]) -> Holders:
    return Holders(Ledger({claim.name: claim.as_task() for claim in claims}), "", Config())
