"""What was refused, with the facts that its advice needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scopehooks.model.effect import Effect
from scopehooks.model.finding import Finding
from scopehooks.model.ledger import Ledger
from scopehooks.model.who import Who


class WayBack(NamedTuple):
    """Where a rebase started."""

    start: str
    has_autostash: bool
    half_applied: Sequence[str] = ()  # what the refused step left staged


@dataclass
class Refusal(Exception):
    action: str  # commit, amend, stash, revert, reset, rebase, branch move; ahead of git: write, add, discard, clean...
    checkout: str
    who: Who
    findings: Sequence[Finding]
    ledger: Ledger
    own: Sequence[str] = ()  # changed paths that the actor may commit
    is_held_back: bool = False  # more of its work cannot be committed as it is
    subjects: Mapping[str, str] = field(default_factory=dict)  # of the commits in the findings
    in_progress: str | None = None  # the merge, rebase or pick that git is still in
    way_back: WayBack | None = None
    effect: Effect | None = None
    own_entries: Sequence[str] = ()  # the actor's commits among those that a reset would drop, or its stashes
    has_company: bool = False  # another agent has uncommitted work here
    worktree: str | None = None  # the folder of the actor's own, where that is another
    staging_is_lost: bool = False
    put_back: bool = False  # git had already moved the index
    files_are_left: bool = False  # as git had moved them
    edits_may_be_lost: bool = False
