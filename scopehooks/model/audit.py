"""What an audit reads and concludes."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from scopehooks.model.change import Change, Commit
from scopehooks.model.declaration import Declaration
from scopehooks.model.finding import Finding
from scopehooks.model.manifest import FileClass, Manifest


class Verdict(IntEnum):
    CLEAN = 0
    UNCHECKED = 1
    REVIEW = 2
    VIOLATION = 3

    def __str__(self) -> str:
        return _VERDICT_NAMES[self]


_VERDICT_NAMES = tuple(verdict.name.lower() for verdict in Verdict)


class Logged(NamedTuple):
    """One commit, as git has it."""

    commit: Commit
    made_at: int
    note: str | None
    changes: list[Change]  # from its first parent
    lines: dict[str, tuple[int, int] | None]  # added and removed, if counted. None for a binary file.
    is_cut_off: bool  # a shallow clone lacks its parents

    @property
    def is_merge(self) -> bool:
        return len(self.commit.parents) > 1


class Flag(NamedTuple):
    finding: Finding
    level: Verdict


class Credit(NamedTuple):
    """Whose work one file of a commit is."""

    actor: str | None  # task, session, person or unknown. None for a file that a merge only carried.
    task: str | None = None
    declaration: Declaration | None = None


class Audited(NamedTuple):
    logged: Logged
    manifest: Manifest | None
    judged_by: str | None  # manifest, trailer, or parents for a merge that adds nothing
    scopes: dict[str, Declaration | None]  # the tasks that it belongs to, with what each had declared
    classes: dict[str, str]  # by path. A file that could not be judged has none.
    flags: list[Flag]
    verdict: Verdict
    credits: Mapping[str, Credit] = frozendict()  # by path, for each file that is not simply its maker's

    @property
    def task(self) -> str | None:
        return next(iter(self.scopes)) if len(self.scopes) == 1 else None

    @property
    def own_credit(self) -> Credit:
        """For each file that `credits` leaves out."""
        if task := self.task:
            return Credit("task", task, self.scopes[task])
        return Credit(self.manifest.actor if self.manifest else "unknown")

    @property
    def credited(self) -> dict[str, Declaration | None]:
        """Its own tasks, and those whose work it took in as a squash."""
        return {credit.task: credit.declaration for credit in self.credits.values() if credit.task} | self.scopes

    @property
    def not_merged_in(self) -> list[Change]:
        """Its changes, less what it carries if it is a merge."""
        if not self.logged.is_merge:
            return self.logged.changes
        return [change for change in self.logged.changes if self.classes.get(change.path) != FileClass.CARRIED]

    @property
    def evidence(self) -> list[dict[str, Any]]:
        """Only checks of exactly this content."""
        return (
            [found for found in self.manifest.evidence if found.get("tree") == self.logged.commit.tree]
            if self.manifest
            else []
        )

    @property
    def writers(self) -> dict[str, list[str]]:
        """By path, for each file that is not the committer's work alone."""
        noted = ((file.path, file.notes.get("writers")) for file in (self.manifest.files if self.manifest else ()))
        return {path: list(map(str, names)) for path, names in noted if isinstance(names, list)}

    @property
    def maker(self) -> str:
        return ", ".join(self.scopes) or (self.manifest.actor if self.manifest else "unknown")


class Step(NamedTuple):
    """One thing that happened to a commit."""

    commit: str
    how: str  # amend, rebase, cherry-pick, merge or squash copied it; reset or branch move dropped it
    into: str  # the copy, or where the branch went
    actor: str
    task: str | None
    dropped_from: str | None = None
