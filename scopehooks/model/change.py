"""One path's change. A rename is a deletion and an addition."""

from typing import NamedTuple

GITLINK = 0o160000
_TYPE_BITS = 0o170000


class Entry(NamedTuple):
    mode: int
    blob: str


class Change(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None

    @property
    def status(self) -> str:
        if not self.old:
            return "A"
        if not self.new:
            return "D"
        return "T" if (self.old.mode ^ self.new.mode) & _TYPE_BITS else "M"

    @property
    def blob(self) -> str | None:
        return self.new.blob if self.new else None


class Commit(NamedTuple):
    id: str
    tree: str
    parents: tuple[str, ...]
    message: str
    author: str
    email: str
    author_time: int
    author_offset: int  # minutes east of UTC

    @property
    def parent(self) -> str | None:
        return self.parents[0] if self.parents else None

    @property
    def subject(self) -> str:
        return self.message.lstrip().partition("\n")[0]
