"""A contact with the team's remote: fetch its claims, settle this clone's against them, and push what differs."""

import contextlib
import math
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence

from scopehooks.git.claims_ref import ClaimsRef, NoContact, TooSlow
from scopehooks.guard import actions, leases, team
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import team_claims
from scopehooks.model.team_claims import REF, DamagedClaims, State, TeamClaim, TeamClaims, UnreadableClaims
from scopehooks.rules import team as rules
from scopehooks.store import database
from scopehooks.store import team_claims as commits
from scopehooks.store.files import turn_taken

MAX_ROUNDS = 30
MAX_REFUSALS = 3  # failed pushes on one tip. A ref that has not moved shows that there was no race.
MAX_BACKOFF = 64  # times the length of the last round
LONGEST_PAUSE = 180.0
MAX_STAMPS = 2 * MAX_ROUNDS
TURN_PATIENCE = 900.0
_UNREACHED = "could not reach "

# The claims that the ref is to hold, or None to leave it alone. It is asked again after each lost race.
type Plan = Callable[[], Sequence[TeamClaim] | None]


class Unreached(NoContact):
    pass


class Contact:
    """The store is never locked while the remote is awaited."""

    def __init__(self, workspace: Workspace, ref: ClaimsRef, since: float) -> None:
        self._workspace, self._ref, self._since, self.remote = workspace, ref, since, ref.remote

    def share(self) -> None:
        self.exchange(lambda: with_own(actions.observe(self._workspace)))

    def fetch(self) -> None:
        self.exchange(None)

    def exchange(self, plan: Plan | None) -> None:
        """With no plan, it only fetches."""
        known = actions.observe(self._workspace).ledger.team  # a new clone has its id by now
        if known.trouble.startswith(_UNREACHED) and known.tried_at > self._since:  # while this one awaited its turn
            raise Unreached(known.trouble)
        trouble = known.refusal
        try:
            self._rounds(plan or (lambda: None))
            if plan:
                self._note(refused_at=0, refusal=(trouble := ""))
        except NoContact as problem:
            trouble = problem.cause
            raise
        except UnreadableClaims as problem:
            trouble = problem.cause
            raise self._with_repair(problem) from None
        finally:
            self._note(tried_at=self._workspace.now, trouble=trouble)

    def _rounds(self, plan: Plan) -> None:
        tried_on: list[str | None] = []
        failure = ""
        for tries in range(1, MAX_ROUNDS + 1):
            began = time.monotonic()
            tip, fetched = self._fetch(has_answered=tries > 1)
            if (claims := plan()) is None:
                return
            if tried_on.count(tip) == MAX_REFUSALS:
                break
            # A remote that forbids a forced push gets an ordinary one at the next try.
            is_cut = fetched.depth >= commits.MAX_DEPTH and tip not in tried_on
            tried_on.append(tip)
            if not (failure := self._push(claims, tip, 1 if is_cut else fetched.depth + 1)):
                return
            spread = min(2 * 4**tries, MAX_BACKOFF) if tried_on.count(tip) == 1 else 1
            time.sleep(random.uniform(0, min(spread * (time.monotonic() - began), LONGEST_PAUSE)))
        refusal = f"{self.remote} did not take {REF} ({failure})"
        self._note(refused_at=self._workspace.now, refusal=refusal)
        raise NoContact(refusal)

    def _fetch(self, has_answered: bool) -> tuple[str | None, TeamClaims]:
        try:
            tip = self._ref.fetch()
        except NoContact as problem:
            if has_answered and not isinstance(problem, TooSlow):  # a busy forge fails now and then
                return self._fetch(has_answered=False)
            raise _unreached(self.remote, problem) from None
        fetched = commits.read(self._workspace.objects, tip)
        self._absorb(fetched)
        return tip, fetched

    def _push(self, claims: Sequence[TeamClaim], tip: str | None, depth: int) -> str:
        """Why it failed, if it did. The stamp is kept first, since a push may land after this process has died."""
        stamp, now = os.urandom(6).hex(), self._workspace.now
        with self._workspace.store.editing() as ledger:
            own = ledger.team.clone
            in_use = [claim.stamp for claim, *_ in ledger.team.seen if claim.clone == own]
            ledger.team = ledger.team._replace(stamps=(*ledger.team.stamps[-MAX_STAMPS:], *set(in_use), stamp))
        stamped = (claim._replace(written_at=now, stamp=stamp) if claim.clone == own else claim for claim in claims)
        content = TeamClaims(tuple(stamped), depth)
        try:
            team_claims.decode(team_claims.encode(content))
        except DamagedClaims:
            raise NoContact(f"the team's claims would be more than {REF} can hold") from None
        commit = commits.write(self._workspace.objects, content, tip if depth > 1 else None)
        try:
            failure = self._ref.push(commit, tip if depth == 1 else None)
        except TooSlow as problem:
            raise _unreached(self.remote, problem) from None
        if not failure:
            self._absorb(content)
        return failure or ""

    def _absorb(self, claims: TeamClaims) -> None:
        self._workspace.look_again()
        with actions.settled(self._workspace) as scene:
            team.absorb(scene, claims)

    def _note(self, **facts: float | str) -> None:
        with self._workspace.store.editing() as ledger:
            ledger.team = ledger.team._replace(**facts)  # type: ignore[arg-type]

    def _with_repair(self, problem: UnreadableClaims) -> UnreadableClaims:
        if not isinstance(problem, DamagedClaims):
            return problem
        return UnreadableClaims(
            problem.cause,
            "The ref was left as it is, and a person can delete it. Each clone then shares its claims again at its",
            "next contact, or at once with `scopehooks sync`.",
            next_command=("git", "push", self.remote, "--delete", REF),
        )


def _unreached(remote: str, problem: NoContact) -> Unreached:
    return Unreached(f"{_UNREACHED}{remote} ({problem.cause})")


@contextlib.contextmanager
def contact(workspace: Workspace, remote: str, patience: float = math.inf) -> Iterator[Contact]:
    """One at a time in a clone. `patience` limits the wait for that turn, and for each answer of the remote."""
    workspace.need_caller()  # for their credentials
    since = workspace.now
    with turn_taken(database.directory(workspace.checkout.common_dir) / "team.turn", min(patience, TURN_PATIENCE)):
        yield Contact(workspace, ClaimsRef(workspace.checkout, remote, patience), since)


def with_own(scene: Scene) -> list[TeamClaim] | None:
    """The ref's claims, with this clone's as they should be. None if they are that already."""
    ledger, known, is_directory = scene.ledger, scene.ledger.team, leases.directory_test(scene.workspace)
    held, queued, elsewhere = known.own(), known.own(State.WAITING), known.tasks().values()
    live = [(t, rules.granted(t, elsewhere, is_directory)) for t in ledger.tasks.values() if not t.lapsed]
    waiters = {one.name: one for one in ledger.waiters if one.write and one.kept_until > scene.workspace.now}
    if (
        held.keys() <= ledger.tasks.keys()
        and queued.keys() <= waiters.keys()
        and all(rules.is_published(task, part, held.get(task.name)) for task, part in live)
        and all(rules.is_queued(waiter, queued.get(name)) for name, waiter in waiters.items())
    ):
        return None
    return [
        *(one.claim for one in known.live if one.claim.clone != known.clone),
        *(rules.claim_of(task, known.clone, part) for task, part in live if part.write or part.shared),
        *(rules.wait_of(waiter, known.clone) for waiter in waiters.values()),
    ]
