"""A merge, rebase or pick, and what it brings into a commit."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scopehooks.model.change import Change, Entry
from scopehooks.model.who import Who


class Operation(NamedTuple):
    name: str | None = None  # merge, squash, rebase, cherry-pick, revert
    merging: tuple[str, ...] = ()  # the other parents
    squashing: tuple[str, ...] = ()
    picking: str | None = None  # the commit being replayed
    step: str | None = None  # a rebase's current command
    reverting: bool = False
    placeholder: str | None = None  # the empty commit that `rebase --root` starts on
    is_untraced: bool = False  # as after `cherry-pick -n`
    conflicts: frozenset[str] = frozenset()
    is_unattended: bool = False  # git is committing its own merge result, so nothing can have been slipped in
    starter: Who | None = None

    @property
    def is_carrying(self) -> bool:
        return bool(self.merging or self.squashing or self.picking or self.is_untraced)

    @property
    def is_only_staged(self) -> bool:
        """Git keeps nothing of it but a message, so a commit can be made beside it."""
        return bool(self.squashing or self.is_untraced)

    @property
    def folds(self) -> bool:
        return self.step in ("squash", "fixup")

    @property
    def rewrites_last(self) -> bool:
        """The rebase itself amends the last commit."""
        return self.folds or self.step == "reword"


class Source(NamedTuple):
    commit: str
    bases: Sequence[str | None]  # several after criss-cross merges
    is_parent: bool = False
    is_guess: bool = False
    changes: Mapping[str | None, Sequence[Change]] = {}  # by base, where they have been read already


class Split(NamedTuple):
    """A commit's changes, less what its sources bring."""

    authored: Sequence[Change]
    clean: Mapping[str, Entry | None] = {}  # what the merge itself gives, for each path in the other fields
    dropped: Mapping[str, str] = {}  # path -> the merged parent whose change to it is missing
    edited: Sequence[Change] = ()  # both sides changed it with no conflict, and the result is something else
    sources: Sequence[Source] = ()
    untaken: Sequence[Change] = ()  # a source's changes to files that we also changed, and which stay as we had them
    kept_ours: Mapping[str, str] = {}  # path -> the merged parent whose lines are missing, though they met no conflict
