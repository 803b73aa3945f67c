"""What this clone knows of the team's claims. Its times are by this clone's clock."""

from typing import NamedTuple

from scopehooks.model.layer import Writer
from scopehooks.model.task import Task
from scopehooks.model.team_claims import CLOCK_SLACK, State, TeamClaim
from scopehooks.model.waiter import Waiter


class Seen(NamedTuple):
    claim: TeamClaim
    ends_at: float
    is_over: bool = False  # it is remembered all the same, or the next fetch would start its lease again

    def at(self, now: float) -> Seen:
        return self._replace(is_over=True) if self.ends_at < now and not self.is_over else self


def first_seen(claim: TeamClaim, now: float) -> Seen:
    """It was written before now, whatever the clocks say. So its lease is surely over once its length has passed."""
    return Seen(claim, min(now + claim.expires_at - claim.written_at, claim.expires_at + CLOCK_SLACK))


class Team(NamedTuple):
    clone: str = ""  # this one's id
    place: tuple[int, str] = (0, "")  # the inode and the location of the git directory that has that id
    stamps: tuple[str, ...] = ()  # of its latest pushes, whether or not they went through
    seen: tuple[Seen, ...] = ()  # the whole ref, with this clone's own claims
    fetched_at: float = 0
    started_at: float = 0  # when a contact was last started in the background
    tried_at: float = 0  # when one last ended
    refused_at: float = 0  # when the remote last refused a push, if it has taken none since
    refusal: str = ""  # and why
    trouble: str = ""  # why the last contact failed, or else that refusal
    warned: tuple[str, ...] = ()  # the tasks that have been told so

    @property
    def live(self) -> list[Seen]:
        return [one for one in self.seen if not one.is_over]

    def elsewhere(self, state: State = State.HELD) -> list[Seen]:
        return [one for one in self.live if one.claim.clone != self.clone and one.claim.state == state]

    def own(self, state: State = State.HELD) -> dict[str, TeamClaim]:
        """By task."""
        return {claim.task: claim for claim, *_ in self.live if claim.clone == self.clone and claim.state == state}

    def tasks(self) -> dict[str, Task]:
        """The holders in other clones."""
        return {claim.name: claim.as_task(ends_at) for claim, ends_at, _ in self.elsewhere()}

    def waiters(self) -> list[Waiter]:
        """Those in other clones who wait to claim."""
        return [
            Waiter(claim.name, Writer(claim.name), "", claim.claimed_at, ends_at, write=claim.declaration.write)
            for claim, ends_at, _ in self.elsewhere(State.WAITING)
        ]
