"""Copies uncommitted work, so that `recover` can bring it back. Secrets and ignored files are never copied."""

import contextlib
import os
import stat
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from scopehooks.git import worktree
from scopehooks.git.objects import blob_id
from scopehooks.guard.workspace import Workspace
from scopehooks.model.copy import Copy
from scopehooks.model.errors import CannotCheck
from scopehooks.model.notice import Topic
from scopehooks.model.secrets import is_secret, starts_with_private_key
from scopehooks.rules.ownership import Board
from scopehooks.store import copies

MAX_FILE_BYTES = 10 << 20
MAX_FILES_AT_ONCE = 500
MAX_BYTES_AT_ONCE = 32 << 20


def copy_dirty(workspace: Workspace, board: Board, reason: str) -> None:
    dirty = worktree.dirty_files(workspace.checkout)
    # Past the limit, an edit of a known file matters more than one file of a generated tree.
    dirty.sort(key=lambda file: (file.code[0] in "A?", file.path.count("/")))
    copy_files(workspace, board, [file.path for file in dirty], reason)


def copy_files(workspace: Workspace, board: Board, paths: Collection[str], reason: str) -> set[str]:
    """Returns the paths that were copied. A failure is told, and stops nothing."""
    try:
        found = list(_read(workspace, board, list(paths)[:MAX_FILES_AT_ONCE], reason))
        if found:
            with copies.opened(workspace.checkout.common_dir) as store:
                store.add(found)
    except (CannotCheck, OSError) as error:
        workspace.tell(Topic.NOT_COPIED, str(error))
        return set()
    return {copy.path for copy, _ in found}


def ignored_among(workspace: Workspace, paths: Collection[str]) -> set[str]:
    """A committed file is never ignored. One that was only staged, by force, is."""
    new = [path for path in paths if not workspace.objects.entry(workspace.head, path)]
    return worktree.ignored(workspace.checkout, new) if new else set()


def read_file(file: Path) -> tuple[int, bytes] | None:
    """Its mode and bytes. None for what is absent, too large, or neither a file nor a link."""
    with contextlib.suppress(OSError):
        facts = file.lstat()
        if stat.S_ISLNK(facts.st_mode):
            return facts.st_mode, os.fsencode(os.readlink(file))
        if stat.S_ISREG(facts.st_mode) and facts.st_size <= MAX_FILE_BYTES:
            return facts.st_mode, file.read_bytes()
    return None


def _read(workspace: Workspace, board: Board, paths: list[str], reason: str) -> Iterator[tuple[Copy, bytes]]:
    checkout, room = workspace.checkout, MAX_BYTES_AT_ONCE
    ignored = ignored_among(workspace, paths)
    for path in paths:
        if room > 0 and path not in ignored and (found := read_file(checkout.root / path)):
            mode, content = found
            if not is_secret(path, partial(bytes, content)) and not starts_with_private_key(content):
                room -= len(content)
                owner = board.last_writer(path)
                yield (
                    Copy(0, workspace.now, checkout.id, path, owner, reason, mode, blob_id(content), len(content)),
                    content,
                )
