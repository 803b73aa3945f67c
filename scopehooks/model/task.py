"""A task: its claim, which any clone could hold, and its binding to this machine."""

from dataclasses import dataclass, field
from typing import NamedTuple

from scopehooks.model.declaration import Declaration

DEFAULT_TTL = 2 * 3600


class Approval(NamedTuple):
    by: str
    blob: str | None  # the task's version of the file
    lines: str | None = None  # a digest of what it adds and removes, which a neighbour's commit leaves the same


@dataclass(eq=False, kw_only=True)
class Claim:
    name: str
    claimed_at: float = 0
    active_at: float = 0
    ttl: float = DEFAULT_TTL
    base: str | None = None  # the commit that it started from
    plan: Declaration = field(default_factory=Declaration)  # from its file under .scopehooks/tasks
    plan_blob: str | None = None
    reviewed: bool = False  # that file is committed
    claimed: Declaration = field(default_factory=Declaration)
    widened: list[str] = field(default_factory=list)  # patterns that it added itself
    made: list[str] = field(default_factory=list)  # `file::Symbol` for each that it added to a file held in part
    yields_to: list[str] = field(default_factory=list)  # tasks that took its paths while its lease was out

    @property
    def declaration(self) -> Declaration:
        return self.plan.plus(self.claimed) if any(self.plan) else self.claimed

    @property
    def expires_at(self) -> float:
        return self.active_at + self.ttl


@dataclass(eq=False, kw_only=True)
class Binding:
    home: str = ""  # the checkout where it was claimed
    base_branch: str | None = None  # in full
    lapsed: bool = False  # its lease is out, and what it had changed by then is in the ledger
    session: str | None = None
    worktree: str | None = None  # the linked worktree that is bound to it
    checkouts: list[str] = field(default_factory=list)  # where it is at work
    branches: dict[str, str] = field(default_factory=dict)  # checkout id -> the branch that it works on there
    runs: list[list[float]] = field(default_factory=list)  # the id and start time of each process under `run`
    approvals: dict[str, Approval] = field(default_factory=dict)  # by path
    resources: dict[str, list[str]] = field(default_factory=dict)  # name -> its mode, and its port or name
    read_start: dict[str, str] = field(default_factory=dict)  # readSet files that differed from `base` at the claim
    read_told: dict[str, str] = field(default_factory=dict)  # and when it was last told
    news: list[list[str]] = field(default_factory=list)  # from other clones, yet to be told: a topic, a subject, items

    @property
    def branch_refs(self) -> list[str]:
        return [f"refs/heads/{name}" for name in self.branches.values()]

    def is_at_work(self, checkout: str) -> bool:
        return not self.lapsed and checkout in self.checkouts


@dataclass(eq=False, kw_only=True)
class Task(Claim, Binding):
    pass
