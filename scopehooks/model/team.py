"""What this clone knows of the team's claims. Its times are by this clone's clock."""

from typing import NamedTuple

from scopehooks.model.task import Task
from scopehooks.model.team_claims import CLOCK_SLACK, State, TeamClaim


class Seen(NamedTuple):
    claim: TeamClaim
    ends_at: float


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
    refused_at: float = 0  # when a push last failed
    trouble: str = ""  # why the last one failed

    def elsewhere(self, state: State = State.HELD) -> list[Seen]:
        return [one for one in self.seen if one.claim.clone != self.clone and one.claim.state == state]

    def own(self, state: State = State.HELD) -> dict[str, TeamClaim]:
        """By task."""
        return {claim.task: claim for claim, _ in self.seen if claim.clone == self.clone and claim.state == state}

    def tasks(self) -> dict[str, Task]:
        """The holders in other clones."""
        return {claim.name: claim.as_task(ends_at) for claim, ends_at in self.elsewhere()}
