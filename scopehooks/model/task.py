"""A claimed task, as the store keeps it."""

from dataclasses import dataclass, field, fields
from typing import Any

from scopehooks.model.declaration import Declaration

DEFAULT_TTL = 2 * 3600

Marks = dict[str, list[str]]  # checkout id -> paths. A mark lasts until its file is clean there.


@dataclass(eq=False)
class Task:
    name: str
    claimed_at: float
    active_at: float
    home: str  # the checkout where it was claimed
    base: str | None = None  # the commit that it started from
    base_branch: str | None = None  # and the branch, in full
    ttl: float = DEFAULT_TTL
    lapsed: bool = False
    session: str | None = None
    worktree: str | None = None  # the linked worktree that is bound to it
    checkouts: list[str] = field(default_factory=list)  # where it is at work
    branches: dict[str, str] = field(default_factory=dict)  # checkout id -> the branch that it works on there
    runs: list[list[float]] = field(default_factory=list)  # the id and start time of each process under `run`
    is_implicit: bool = False  # a session's recorded edits. Never stored: `rules.sessions` makes it.
    plan: Declaration = field(default_factory=Declaration)  # from its file under .scopehooks/tasks
    plan_blob: str | None = None
    reviewed: bool = False  # that file is committed
    claimed: Declaration = field(default_factory=Declaration)
    widened: list[str] = field(default_factory=list)  # patterns that it added itself
    made: list[str] = field(default_factory=list)  # `file::Symbol` for each that it added to a file held in part
    yields_to: list[str] = field(default_factory=list)  # tasks that took its paths while its lease was out
    approvals: dict[str, dict[str, str | None]] = field(default_factory=dict)  # path -> blob, by
    offered: dict[str, str | None] = field(default_factory=dict)  # shared path -> its blob, until committed
    resources: dict[str, list[str]] = field(default_factory=dict)  # name -> its mode, and its port or name
    read_start: dict[str, str] = field(default_factory=dict)  # readSet files that differed from `base` at the claim
    read_told: dict[str, str] = field(default_factory=dict)  # and when it was last told
    pre_existing: Marks = field(default_factory=dict)
    adopted: Marks = field(default_factory=dict)
    mingled: Marks = field(default_factory=dict)  # those of `adopted` that held another session's edits
    kept: Marks = field(default_factory=dict)  # its uncommitted work when the lease ran out
    in_doubt: Marks = field(default_factory=dict)  # those of `kept` that were changed after that, by it or by anyone

    @property
    def declaration(self) -> Declaration:
        return self.plan.plus(self.claimed)

    @property
    def expires_at(self) -> float:
        return self.active_at + self.ttl

    @property
    def marks(self) -> tuple[Marks, ...]:
        return self.pre_existing, self.adopted, self.mingled, self.kept, self.in_doubt

    @property
    def branch_refs(self) -> list[str]:
        return [f"refs/heads/{name}" for name in self.branches.values()]

    def is_at_work(self, checkout: str) -> bool:
        return checkout in (self.kept if self.lapsed else self.checkouts)

    def to_json(self) -> dict[str, Any]:
        data = {f.name: getattr(self, f.name) for f in fields(self)}
        return data | {"plan": self.plan.to_json(), "claimed": self.claimed.to_json()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Task":
        declarations: dict[str, Any] = {key: Declaration.from_json(data[key]) for key in ("plan", "claimed")}
        return cls(**data | declarations)


def set_marks(marks: Marks, checkout: str, paths: set[str]) -> None:
    if paths:
        marks[checkout] = sorted(paths)
    else:
        marks.pop(checkout, None)
