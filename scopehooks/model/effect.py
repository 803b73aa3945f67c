"""What someone is about to do. Every hook and command turns its input into one of these, and asks the judge."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from scopehooks.model.change import Change
from scopehooks.model.finding import Finding
from scopehooks.model.operation import Operation, Split
from scopehooks.model.who import Who


class MakeCommit(NamedTuple):
    head: str | None  # what it builds on: its first parent, or the commit that it amends
    changes: Sequence[Change]  # from `head`
    operation: Operation
    split: Split
    message: str | None = None
    amends: bool = False
    named: Collection[str] = ()  # one by one, which says that a change in doubt is the committer's
    takes_all: bool = False  # as `commit -a` does
    is_gathered: bool = False  # by `scopehooks commit`, which never sweeps
    from_checkout: bool = True  # made from this checkout as it stands, so its state says something about it


class Gather(NamedTuple):
    """`scopehooks commit` or `verify` collecting the actor's work."""

    dirty: Sequence[str]  # the files to choose from
    named: Collection[str] = ()  # these are refused, and never left out
    is_narrowed: bool = False  # to some paths
    operation: Operation = Operation()
    in_passing: bool = False  # it has a message of its own, so it does not set out to finish `operation`
    amends: bool = False  # it may then gather nothing, and change only the message


class Landed(NamedTuple):
    """What a commit in history changed, beyond what it carried."""

    changes: Sequence[Change]


class DropCommits(NamedTuple):
    ref: str
    old: str
    new: str
    commits: Sequence[str]
    kept_by: Sequence[str] | None = None  # where the branch is a remote's: the tips that count as its other branches


class Push(NamedTuple):
    remote: str
    drops: Sequence[DropCommits]
    deleted: Collection[str] = ()  # these are judged as moves to the default branch
    pulled: str | None = None  # the one that HEAD is pushed to, and that a pull would bring in
    checked_out: str | None = None  # the one that HEAD is pushed to under its own name

    @property
    def is_to_named_remote(self) -> bool:
        return {"/", ":", "\\"}.isdisjoint(self.remote) and not self.remote.startswith(".")


class Write(NamedTuple):
    """By an edit tool."""

    changes: Sequence[Change]  # to what each file will hold. The blob is empty where that is not known.
    replaced: Collection[str] = ()  # written whole, whatever they hold now


class How(Enum):
    STAGE = auto()
    APPEND = auto()
    OVERWRITE = auto()  # by a command whose result is not known
    DISCARD = auto()
    STASH = auto()


class Disturb(NamedTuple):
    """Takes or changes whole files."""

    how: How
    paths: Sequence[str]
    named: Collection[str] = ()
    adopted: Collection[str] = ()  # by a claim earlier on the same command line


class TakeStash(NamedTuple):
    entries: Sequence[str]


class SwitchBranch(NamedTuple):
    branch: str | None  # None where HEAD is to be detached
    is_new: bool = False
    start: str | None = None


class Finish(NamedTuple):
    """Continues or aborts the paused operation."""


class Check(NamedTuple):
    with_work: bool


class Bypass(NamedTuple):
    how: str


Effect = (
    MakeCommit
    | Gather
    | Landed
    | DropCommits
    | Push
    | Write
    | Disturb
    | TakeStash
    | SwitchBranch
    | Finish
    | Check
    | Bypass
)


class Decision(NamedTuple):
    who: Who  # as the one task that it was judged for
    findings: Sequence[Finding] = ()
    own: Sequence[str] = ()  # what the actor could do the same with, and meet no finding
    authored: Sequence[Change] = ()
    classes: Mapping[str, tuple[str, dict[str, Any]]] = {}  # each authored file's class and notes, for its manifest
    taken: Collection[str] = ()  # files in doubt that the actor has now said are its own
    left: Sequence[Finding] = ()  # in the actor's scope, and rightly left out
    accepts_branch: bool = False  # the actor works on the present branch from now on
