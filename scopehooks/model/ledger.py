"""What has been seen of tasks and sessions. Each dirty file's record is read only when it is asked for."""

from dataclasses import dataclass, field

from scopehooks.model.session import Call
from scopehooks.model.sessions import Sessions
from scopehooks.model.stale import StaleFile
from scopehooks.model.task import Task
from scopehooks.model.team import Team
from scopehooks.model.waiter import Waiter


@dataclass
class Ledger:
    tasks: dict[str, Task] = field(default_factory=dict)  # the earliest claim first
    sessions: Sessions = field(default_factory=Sessions)
    stale: dict[str, dict[str, StaleFile]] = field(default_factory=dict)  # checkout id -> path
    waiters: list[Waiter] = field(default_factory=list)  # the earliest first
    team: Team = field(default_factory=Team)

    def calls_in(self, checkout: str, now: float) -> list[Call]:
        """Oldest first."""
        calls = (call for record in self.sessions.open.values() for call in record.calls)
        return sorted((c for c in calls if c.checkout == checkout and c.is_running(now)), key=lambda c: c.started_at)
