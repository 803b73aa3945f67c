"""A saved copy of one uncommitted file."""

from typing import NamedTuple


class Copy(NamedTuple):
    id: int
    time: float
    checkout: str
    path: str
    owner: str | None
    reason: str  # edit, save, command, refusal, hook, stash or recover
    mode: int
    blob: str  # git's id for its bytes
    size: int
    base: str | None = None  # the committed blob that it is an edit of, where that is known
