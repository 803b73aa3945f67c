"""Has each save copied while any task or session is live. It outlives an idle worker, so it loads little.

The worker says in one file which checkouts to watch, and until when. The copying is an ordinary call.
"""

import contextlib
import json
import os
import posixpath
import subprocess
import sys
import time
from collections.abc import Collection, Sequence
from pathlib import Path

import watchfiles

from scopehooks.git.checkout import locate
from scopehooks.install import worker_control
from scopehooks.model.errors import Problem

MAX_FOLDERS = 20_000  # watches, of which the system has only so many for all programs
MAX_FILES = 500  # copied at one time
POLL = 20.0  # seconds between looks, where the folders cannot be watched
_QUIET, _LONGEST = 1000, 2000  # milliseconds for which saves are gathered


class Watcher:
    def __init__(self, common_dir: str) -> None:
        self._orders = Path(worker_control.mailbox(common_dir), worker_control.WATCH_ORDERS)
        self._launcher = Path(common_dir, "scopehooks-hooks", "scopehooks")
        self._stamps: dict[tuple[Path, str], object] = {}

    def run(self) -> None:
        while roots := self._roots():
            try:
                self._watch(roots)
            except OSError, RuntimeError:
                self._poll(roots)

    def _roots(self) -> list[Path]:
        with contextlib.suppress(OSError, ValueError):
            orders = json.loads(self._orders.read_bytes())
            if orders["until"] > time.time() and self._launcher.exists():
                return [root for root in map(Path, orders["roots"]) if root.is_dir()]
        return []

    def _watch(self, roots: Sequence[Path]) -> None:
        """Until there are other folders to watch. What git ignores takes no watch."""
        folders = {root / name for root in roots for name in _folders(root) if (root / name).is_dir()}
        if len(folders) > MAX_FOLDERS:
            raise OSError("too many folders")
        times = {"step": _QUIET, "debounce": _LONGEST, "rust_timeout": _QUIET, "yield_on_timeout": True}
        batches = watchfiles.watch(*folders, watch_filter=None, recursive=False, **times)  # type: ignore[arg-type]
        for number, batch in enumerate(batches):
            changed = {Path(name) for _, name in batch if os.path.basename(name) != ".git"}
            is_reshaped = any(path.is_dir() for path in changed - folders) or any(
                kind != watchfiles.Change.modified and Path(name) in folders for kind, name in batch
            )
            for root in roots:
                inside = [path.relative_to(root).as_posix() for path in changed if path.is_relative_to(root)]
                if inside or not number:
                    self._copy(root, inside if number else ())
            if is_reshaped or self._roots() != roots:
                return

    def _poll(self, roots: Sequence[Path]) -> None:
        for root in roots:
            self._copy(root, ())
        deadline = time.monotonic() + POLL
        while time.monotonic() < deadline and self._roots() == roots:
            time.sleep(1)

    def _copy(self, root: Path, paths: Collection[str]) -> None:
        """With no paths, wherever there is something new."""
        query = ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", "-uall")
        records = _listed(root, *query, "--", *(paths if len(paths) <= 100 else ()))
        records.sort(key=lambda record: (record[0] in "A?", record.count("/")))  # edits ahead of generated trees
        stamps = {record[3:]: _stamp(root / record[3:]) for record in records}
        if new := [path for path, stamp in stamps.items() if stamp not in (None, self._stamps.get((root, path)))]:
            self._stamps |= {(root, path): stamps[path] for path in new}
            subprocess.run([self._launcher, "saved"], cwd=root, input=json.dumps(new[:MAX_FILES]).encode())


def _stamp(file: Path) -> object:
    with contextlib.suppress(OSError):
        return (facts := file.lstat()).st_ctime_ns, facts.st_size
    return None


def _folders(root: Path) -> set[str]:
    listing = ("ls-files", "-z", "--others", "--exclude-standard")
    found = {""}
    for path in (*_listed(root, *listing, "--cached"), *_listed(root, *listing, "--directory")):
        while (path := posixpath.dirname(path)) not in found:
            found.add(path)
    return found


def _listed(root: Path, *command: str) -> list[str]:
    with contextlib.suppress(Problem, OSError):  # the checkout has gone
        return locate(root, os.environ).git(*command).split("\0")[:-1]
    return []


if __name__ == "__main__" and worker_control.take_lock(sys.argv[1], worker_control.WATCHER_LOCK) is not None:
    Watcher(sys.argv[1]).run()
