"""Reads dirty files: their stamps, their bytes, and their lines as git would store them."""

import contextlib
import os
import stat
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scopehooks.git import diff, filters
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import blob_id
from scopehooks.guard.workspace import Workspace
from scopehooks.model.change import GITLINK, Entry
from scopehooks.model.secrets import is_secret, starts_with_private_key
from scopehooks.ownership import text
from scopehooks.ownership.weave import Hunk

MAX_FILE_BYTES = 10 << 20
MAX_FILES_AT_ONCE = 500
MAX_BYTES_AT_ONCE = 32 << 20
_UNREAD = "?"  # starts what stands for the id of a file that was not read
_TICK = 20_000_000  # nanoseconds within which a file can change again and keep its times


class Sighting(NamedTuple):
    entry: Entry | None
    stamp: tuple[int, ...] | None  # None where it is too fresh to trust
    content: bytes | None = None  # None for a secret too

    @property
    def changed_at(self) -> float:
        """A deleted file has no time of its own, so it counts as old: when in doubt, work keeps its owner."""
        return (self.stamp[0] / 1e9 if self.stamp else time.time()) if self.entry else 0


def stamp(file: Path | str) -> tuple[int, ...]:
    try:
        facts = os.lstat(file)
    except OSError:
        return ()
    return facts.st_mtime_ns, facts.st_ctime_ns, facts.st_size, facts.st_ino, facts.st_mode


def sight(root: Path, path: str, may_read: bool) -> Sighting:
    file = root / path
    if not (now := stamp(file)) or (stat.S_ISDIR(now[-1]) and not os.path.lexists(file / ".git")):
        return Sighting(None, now)
    mode = GITLINK if stat.S_ISDIR(now[-1]) else 0o120000 if stat.S_ISLNK(now[-1]) else 0o100644
    mode |= 0o111 if mode == 0o100644 and now[-1] & 0o100 else 0
    is_fresh = time.time_ns() - now[1] < (_TICK if now[1] % 10**9 else 2 * 10**9)
    if not may_read or not (found := read_file(file)):
        return Sighting(Entry(mode, f"{_UNREAD}{hash(now):x}"), now)
    return Sighting(
        Entry(mode, blob_id(found[1])), None if is_fresh else now, found[1] if may_keep(path, found[1]) else None
    )


def was_read(entry: Entry | None) -> bool:
    return not entry or not entry.blob.startswith(_UNREAD)


def read_file(file: Path) -> tuple[int, bytes] | None:
    """Its mode and bytes. None for what is absent, too large, or neither a file nor a link."""
    with contextlib.suppress(OSError):
        facts = file.lstat()
        if stat.S_ISLNK(facts.st_mode):
            return facts.st_mode, os.fsencode(os.readlink(file))
        if stat.S_ISREG(facts.st_mode) and facts.st_size <= MAX_FILE_BYTES:
            return facts.st_mode, file.read_bytes()
    return None


def may_keep(path: str, content: bytes) -> bool:
    return not is_secret(path, partial(bytes, content)) and not starts_with_private_key(content)


class FileTexts:
    """One file's versions, for `ownership.work`."""

    def __init__(
        self, workspace: Workspace, checkout: Checkout, path: str, base: Entry | None, is_ordered: bool
    ) -> None:
        self._workspace, self._checkout, self._path, self._base = workspace, checkout, path, base
        self.is_ordered = is_ordered
        self.fresh: dict[str, bytes] = {}  # contents that the store does not have yet
        self._seen: dict[Entry, Sequence[bytes]] = {}

    def committed(self, entry: Entry | None) -> Sequence[bytes]:
        return self.as_lines(entry, self._workspace.objects.content(entry)) if entry else []

    def seen(self, entry: Entry | None) -> Sequence[bytes]:
        if entry and entry not in self._seen:
            self._seen[entry] = self._cleaned(entry, self.content(entry.blob))
        return self._seen[entry] if entry else []

    def diff(self, old: Sequence[bytes], new: Sequence[bytes]) -> Sequence[Hunk]:
        return diff.hunks(old, new)

    def content(self, blob: str) -> bytes | None:
        found = self.fresh[blob] if blob in self.fresh else self._workspace.store.files.content(blob)
        is_committed = found is None and not blob.startswith(_UNREAD) and self._workspace.objects.has(blob)
        return self._workspace.objects.content(Entry(0, blob)) if is_committed else found

    def as_lines(self, entry: Entry, content: bytes | None) -> Sequence[bytes]:
        return text.lines_of(
            entry.mode, entry.blob, content if content is None or may_keep(self._path, content) else None
        )

    def _cleaned(self, entry: Entry, content: bytes | None) -> Sequence[bytes]:
        base = self._base
        if content is None or not stat.S_ISREG(entry.mode):
            return self.as_lines(entry, None)
        usual = base.mode if base and stat.S_ISREG(base.mode) else 0o100644
        mode = entry.mode if entry.mode == usual or filters.trusts_modes(self._checkout) else usual
        stored = filters.cleaned(self._checkout, self._path, content, self._workspace.objects.content(base))
        self.fresh[blob := blob_id(stored)] = stored
        return self.as_lines(Entry(mode, blob), stored)
