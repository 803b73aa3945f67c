"""Someone in the queue for paths or resources."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scopehooks.model.layer import Writer

PLACE_KEPT = 300.0  # seconds between two calls, since harnesses cut long commands short
TURN_KEPT = 30.0  # seconds in which one whose wait has ended is to begin its edit


@dataclass
class Waiter:
    name: str
    writer: Writer
    checkout: str
    since: float
    kept_until: float
    paths: Sequence[str] = ()  # the files that it waits to edit or commit
    to_commit: Sequence[str] = ()  # those of them in which its change builds on another's
    write: Sequence[str] = ()  # the patterns that it waits to claim
    needs: Sequence[str] = ()  # and the resources, as NAME:MODE
    holders: list[str] = field(default_factory=list)  # who is in its way, when that was last worked out
    told: list[str] = field(default_factory=list)  # those who know: holders of the wait, and itself of its turn

    @property
    def wants(self) -> list[str]:
        return [*self.paths, *self.write, *self.needs]
