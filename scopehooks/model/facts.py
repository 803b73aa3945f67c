"""The costly questions that a rule may ask. Live git, history and tests each answer the ones that they can."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from scopehooks.model.change import Change
from scopehooks.model.declaration import Declaration
from scopehooks.model.effect import DropCommits
from scopehooks.model.finding import Why
from scopehooks.model.layer import Line
from scopehooks.model.manifest import Manifest
from scopehooks.model.operation import Operation, Source
from scopehooks.model.symbols import Touched
from scopehooks.model.who import Who

Hazards = Mapping[str, Why]  # the secrets and embedded repositories among some changes


class Reversal(NamedTuple):
    """A change that seems to take back, unawares, what a commit brought."""

    path: str
    why: Why
    commit: str | None
    maker: Manifest | None
    base: str | None = None


class Stasher(NamedTuple):
    actor: str
    task: str | None
    session: str | None  # its tag
    subagent: str | None


class Switch(NamedTuple):
    branch: str  # which the checkout is on now
    by: Who | None
    is_gone: bool = False  # the branch that it was on has been renamed or deleted


class Facts(Protocol):
    """Each answer here is the one for a question with nothing to it."""

    def hazards(self, changes: Sequence[Change]) -> Hazards:
        return {}

    def touched(self, change: Change) -> Touched | None:
        """The symbols that it changes."""
        return None

    def newly_touched(self, change: Change) -> Touched | None:
        """Those of them that differ from the file on the disk too."""
        return None

    def merged_symbols(
        self, path: str, head: str, source: Source, result: Change | None
    ) -> Sequence[Mapping[str, str]]:
        """Where both sides changed a file: each symbol's digest in the base, ours, theirs and the result."""
        return ()

    def changed_since(self, path: str) -> Collection[str]:
        """The paths that commits have changed since the last one that changed this."""
        return ()

    def text(self, change: Change) -> Sequence[bytes] | None:
        """The lines of its new version."""
        return None

    def digest(self, change: Change) -> str | None:
        """Of the lines that it adds and removes."""
        return None

    def lines(self, path: str) -> Sequence[Line]:
        """Of a dirty file, each with its layer."""
        return ()

    def lines_after(self, change: Change) -> Sequence[Line] | None:
        """The same, were a further layer to write this version."""
        return None

    def version(self, path: str, layers: Collection[int] | None) -> Change | None:
        """HEAD with only these layers, or with all. None where its content was not kept."""
        return None

    def parses(self, change: Change) -> bool:
        return True

    def whole_because(self, path: str) -> str | None:
        """Why a dirty file cannot be told apart by line."""
        return None

    def has_seen(self, path: str) -> bool | None:
        """Whether the actor has seen the file as it is now. None if it never has seen it."""
        return None

    def moves(self, changes: Sequence[Change]) -> Iterable[tuple[Change, Change]]:
        """Each of these that is one end of a move, with its other end."""
        return ()

    def takes_everything(self, changes: Sequence[Change]) -> bool:
        return False

    def ignored(self, paths: Collection[str]) -> Collection[str]:
        return ()

    def was_added_by_name(self, path: str) -> bool:
        return False

    def reversals(self, head: str, changes: Sequence[Change], refused: Collection[str]) -> Iterable[Reversal]:
        return ()

    def message(self, commit: str) -> str:
        return ""

    def manifest(self, commit: str) -> Manifest | None:
        return None

    def is_kept(self, commit: str, move: DropCommits) -> bool:
        """Whether it is still on some branch after the move."""
        return False

    def survives(self, commit: str, maker: Manifest | None, move: DropCommits) -> bool:
        """Whether its changes are."""
        return False

    def paused(self) -> Operation:
        return Operation()

    def switched_from(self, branch: str) -> Switch | None:
        """Where the checkout has left this branch."""
        return None

    def stasher(self, stash: str) -> Stasher | None:
        return None

    def unused_plans(self) -> Mapping[str, Declaration]:
        """Task files that were never used. Their agents may have started editing all the same."""
        return {}
