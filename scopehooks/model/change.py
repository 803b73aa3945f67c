"""One path's change. A rename is a deletion and an addition."""

from typing import NamedTuple

EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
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

    @property
    def mode(self) -> str | None:
        return f"{self.new.mode:o}" if self.new else None

    @classmethod
    def from_raw(cls, record: str, path: str) -> Change:
        """From one line of git's `--raw` output."""
        old_mode, new_mode, old, new, _ = record.lstrip("\n:").split(" ")
        before = None if old_mode == "000000" else Entry(int(old_mode, 8), old)
        return cls(path, before, None if new_mode == "000000" else Entry(int(new_mode, 8), new))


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

    @property
    def zone(self) -> str:
        hours, minutes = divmod(abs(self.author_offset), 60)
        return f"{'-' if self.author_offset < 0 else '+'}{hours:02}{minutes:02}"
