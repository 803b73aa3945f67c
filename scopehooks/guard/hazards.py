"""Finds the secrets and embedded repositories among changes."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.git.worktree import DirtyFile
from scopehooks.model.change import GITLINK, Change, Entry
from scopehooks.model.finding import Why
from scopehooks.model.secrets import is_secret

GITMODULES = ".gitmodules"
_SNIFFED_BYTES = 1 << 16


def hazards_in(
    checkout: Checkout,
    objects: Objects,
    parent: str | None,
    changes: Sequence[Change],
    content: Callable[[Change], bytes] | None = None,
) -> dict[str, Why]:
    read = content or (lambda change: objects.content(change.new))
    found = {change.path: Why.SECRET for change in changes if is_secret(change.path, partial(read, change))}
    if linked := [c.path for c in changes if _is_link(c.new) and not _is_link(c.old)]:
        changed = [change.new for change in changes if change.path == GITMODULES]
        declared = worktree.submodule_paths(checkout, changed[0] if changed else objects.entry(parent, GITMODULES))
        found |= {path: Why.EMBEDDED_REPOSITORY for path in linked if path not in declared}
    return found


def sketch(
    checkout: Checkout, objects: Objects, files: Sequence[DirtyFile], blobs: Mapping[str, str | None]
) -> tuple[list[Change], dict[str, Why]]:
    """Enough of the changes on the disk to judge by. Nothing is hashed, so no secret enters the repository."""
    head = checkout.resolve("HEAD")

    def change(file: DirtyFile) -> Change:
        mode, blob = (
            GITLINK if os.path.exists(checkout.root / file.path / ".git") else 0o100644,
            blobs.get(file.path, ""),
        )
        old = None if file.is_untracked else objects.entry(head, file.path)
        return Change(file.path, old, None if blob is None else Entry(mode, blob))

    changes = list(map(change, files))
    return changes, hazards_in(checkout, objects, head, changes, lambda change: _start_of(checkout.root / change.path))


def _start_of(file: Path) -> bytes:
    if not file.is_file():
        return b""
    with file.open("rb") as stream:
        return stream.read(_SNIFFED_BYTES)


def _is_link(entry: Entry | None) -> bool:
    return entry is not None and entry.mode == GITLINK
