"""Keeps the status of a large checkout between calls, so that git is asked only about what has changed since.

It serves any process that asks again and again, such as the worker. On any doubt, git scans everything.
"""

import contextlib
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from scopehooks.git.checkout import Checkout
from scopehooks.git.folder_watch import ROOT, FolderWatch, lies_under, topmost

MIN_INDEX_BYTES = 200_000  # about 2,000 files. With fewer, a scan costs little more than starting git.
SCANS_FIRST = 2  # so that a process which answers one call sets no watches
SCANS_AFTER_FAILURE = 100  # before watching is tried again, which costs as much as a scan
FEW = 20  # paths, about which git answers as quickly as about one
MAX_KEPT = 8  # checkouts
TRUSTED_FOR = 300.0  # seconds between scans. No event tells of a write through a hard link made later, from outside.
# On any other, such as a network's or a virtual machine's shared folder, files change with no event.
LOCAL_FILE_SYSTEMS = ("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay")


class Listed(Protocol):
    @property
    def path(self) -> str: ...


class Questions[File: Listed](NamedTuple):
    """For git. `dirty` gives at least the dirty files at or under some paths, of which the root is one."""

    dirty: Callable[[Checkout, Collection[str]], list[File]]
    ignored: Callable[[Checkout, Collection[str]], set[str]]


class KeptStatus[File: Listed]:
    def __init__(self, ask: Questions[File]) -> None:
        self._ask, self._lock = ask, threading.Lock()
        self._kept: dict[tuple[Path, Path], _Kept[File]] = {}

    def of(self, checkout: Checkout, within: Collection[str] = (ROOT,)) -> list[File]:
        """A question about some paths never causes a scan, nor waits for one."""
        is_whole = ROOT in within
        kept = self._kept_for(checkout) if is_whole or all(map(_is_plain, within)) else None
        if kept and kept.lock.acquire(blocking=is_whole):
            try:
                if kept.catch_up(checkout, may_scan=is_whole):
                    return [file for path, file in kept.files.items() if path in within or lies_under(path, within)]
            except BaseException:
                kept.forget()  # it may have read events and not yet acted on them
                raise
            finally:
                kept.lock.release()
        return self._ask.dirty(checkout, within)

    def _kept_for(self, checkout: Checkout) -> _Kept[File] | None:
        is_large = _stamp(checkout.git_dir / "index")[0] >= MIN_INDEX_BYTES
        if sys.platform != "linux" or not is_large or checkout.index or any(checkout.folding):
            return None
        with self._lock:
            now, key = time.monotonic(), (checkout.root, checkout.git_dir)
            # Dropping one closes its queue, which ends its watches.
            self._kept = {k: one for k, one in self._kept.items() if k == key or now - one.asked_at < TRUSTED_FOR}
            if key not in self._kept and len(self._kept) < MAX_KEPT:
                self._kept[key] = _Kept(self._ask)
            return self._kept.get(key)


class _Kept[File: Listed]:
    def __init__(self, ask: Questions[File]) -> None:
        self.lock, self.asked_at = threading.Lock(), time.monotonic()
        self.files: dict[str, File] = {}
        self._ask, self._scans_left, self._scanned_at = ask, SCANS_FIRST, 0.0
        self._watch: FolderWatch | None = None
        self._rules: object = None
        self._staged: object = None
        self._tracked_folders: set[str] = set()
        self._outdated = {ROOT}

    def forget(self) -> None:
        if self._watch:
            self._watch.close()
        self._watch = self._rules = self._staged = None
        self.files, self._outdated = {}, {ROOT}

    def catch_up(self, checkout: Checkout, may_scan: bool) -> bool:
        """False if `files` cannot be used. Each thing is noted before git reads it, so a change between shows later."""
        self.asked_at = time.monotonic()
        if self._scans_left:
            self._scans_left -= may_scan
            return False
        staged = checkout.resolve("HEAD"), *(_stamp(checkout.git_dir / name) for name in ("index", "logs/HEAD"))
        if staged != self._staged or self.asked_at - self._scanned_at > TRUSTED_FOR:
            self._outdated = {ROOT}
        if not (may_scan or self._is_nearly_current):
            return False
        try:
            self._outdated |= self._changes(checkout, staged)
        except OSError:
            self.forget()
            self._scans_left = SCANS_AFTER_FAILURE
            return False
        if not (may_scan or self._is_nearly_current):
            return False
        if outdated := topmost(self._outdated):
            same = {p: file for p, file in self.files.items() if p not in outdated and not lies_under(p, outdated)}
            self.files = same | {file.path: file for file in self._ask.dirty(checkout, outdated)}
        self._outdated, self._scanned_at = set(), self.asked_at if ROOT in outdated else self._scanned_at
        return True

    @property
    def _is_nearly_current(self) -> bool:
        return ROOT not in self._outdated and len(self._outdated) <= FEW

    def _changes(self, checkout: Checkout, staged: object) -> set[str]:
        mounts = _mounts_of(checkout.root)
        watch = self._watch = self._watch or FolderWatch(checkout.root)
        rules = mounts, os.stat(checkout.root).st_ino, *_rules(checkout)
        if staged != self._staged:
            self._tracked_folders = _tracked_folders(checkout)
        unwatched = {ROOT} if rules != self._rules else watch.passed_over & self._tracked_folders
        self._rules, self._staged = rules, staged
        return watch.changes(unwatched, lambda folders: self._ask.ignored(checkout, folders) - self._tracked_folders)


def _is_plain(path: str) -> bool:
    """As git would print it."""
    return {"", ".", ".."}.isdisjoint(path.split("/"))


def _rules(checkout: Checkout) -> Iterator[object]:
    """What git's answer depends on, outside the working tree. Only git knows which files its settings come from."""
    yield (listed := checkout.git("config", "--list", "-z"))
    settings = dict(record.partition("\n")[::2] for record in listed.split("\0"))
    home = checkout.env.get("HOME", "")
    usual = Path(checkout.env.get("XDG_CONFIG_HOME") or f"{home}/.config", "git")
    for key, name in (("core.excludesfile", "ignore"), ("core.attributesfile", "attributes")):
        file = settings.get(key, str(usual / name))
        yield (
            _stamp(checkout.root / (home + file[1:] if file.startswith("~/") else os.path.expanduser(file)))
            if file
            else ()
        )
    yield from (_stamp(checkout.common_dir / "info" / name) for name in ("exclude", "attributes"))


def _stamp(file: Path) -> tuple[int, ...]:
    with contextlib.suppress(OSError):
        return (facts := file.stat()).st_size, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino
    return (0,)


def _tracked_folders(checkout: Checkout) -> set[str]:
    """Git looks at a tracked file even in an ignored folder."""
    found = {ROOT}
    for match in re.finditer(r"([^\0]*/)[^\0/]*\0(?:\1[^\0/]*\0)*+|[^\0]*\0", checkout.git("ls-files", "-z")):
        path = match[1] or ROOT
        while (path := path.rpartition("/")[0]) not in found:
            found.add(path)
    return found


def _mounts_of(root: Path) -> list[list[str]]:
    """The one that holds the checkout, and any inside it."""
    listed = [line.split(" ") for line in os.fsdecode(Path("/proc/self/mounts").read_bytes()).split("\n")[:-1]]
    place = re.sub(r"[ \t\n\\]", lambda match: f"\\{ord(match[0]):03o}", f"{os.path.realpath(root)}/")
    above = [mount for mount in listed if place.startswith(f"{mount[1].rstrip('/')}/")]
    found = sorted(above, key=lambda mount: len(mount[1]))[-1:] + [one for one in listed if one[1].startswith(place)]
    if not above or any(mount[2] not in LOCAL_FILE_SYSTEMS or os.path.isfile(mount[1]) for mount in found):
        raise OSError("changes here may come with no event")
    return found
