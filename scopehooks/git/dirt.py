"""Whether particular files are dirty, without starting git for one that has not changed since git last said so."""

import os
from collections.abc import Collection

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects

MAX_REMEMBERED = 20_000

# By file: its times and size, and what HEAD had, when git found it to differ. A change to any of them asks git again.
_last_seen_dirty: dict[str, object] = {}


def dirty_among(checkout: Checkout, objects: Objects, paths: Collection[str]) -> set[str]:
    if len(paths) > worktree.MAX_PATHSPECS:
        return worktree.dirty_paths(checkout).intersection(paths)
    head = checkout.resolve("HEAD") if paths else None
    facts = {path: (_identity(f"{checkout.root}/{path}"), objects.entry(head, path)) for path in paths}
    known = {path for path in paths if _last_seen_dirty.get(f"{checkout.root}/{path}") == facts[path]}
    found = [file for file in worktree.dirty_files(checkout, facts.keys() - known) if file.path in facts]
    if len(_last_seen_dirty) > MAX_REMEMBERED:
        _last_seen_dirty.clear()
    for file in found:
        if file.code in (" M", "M ", "A ", " D", "??") and not (file.is_untracked and facts[file.path][1]):
            # With any other status, the file itself may be as in HEAD, and only the index differ.
            _last_seen_dirty[f"{checkout.root}/{file.path}"] = facts[file.path]
    return known.union(file.path for file in found)


def _identity(file: str) -> tuple[int, ...]:
    try:
        facts = os.lstat(file)
    except OSError:
        return ()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
