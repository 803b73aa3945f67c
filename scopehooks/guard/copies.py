"""Copies uncommitted work, so that `recover` can bring it back. Secrets and ignored files are never copied."""

from collections.abc import Collection, Iterator

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import blob_id
from scopehooks.guard import disk
from scopehooks.guard.workspace import Workspace
from scopehooks.model.copy import Copy
from scopehooks.model.errors import CannotCheck
from scopehooks.model.notice import Topic
from scopehooks.ownership.ownership import Ownership
from scopehooks.store import copies


def copy_files(
    workspace: Workspace, checkout: Checkout, ownership: Ownership, paths: Collection[str], reason: str
) -> set[str]:
    """Returns the paths that were copied. A failure is told, and stops nothing."""
    try:
        found = list(_read(workspace, checkout, ownership, paths, reason)) if paths else []
        if found:
            with copies.opened(checkout.common_dir) as store:
                store.add(found)
    except (CannotCheck, OSError) as error:
        workspace.tell(Topic.NOT_COPIED, str(error))
        return set()
    return {copy.path for copy, _ in found}


def ignored_among(workspace: Workspace, checkout: Checkout, paths: Collection[str]) -> set[str]:
    """A committed file is never ignored. One that was only staged, by force, is."""
    head = checkout.resolve("HEAD")
    new = [path for path in paths if not workspace.objects.entry(head, path)]
    return worktree.ignored(checkout, new) if new else set()


def _read(
    workspace: Workspace, checkout: Checkout, ownership: Ownership, paths: Collection[str], reason: str
) -> Iterator[tuple[Copy, bytes]]:
    """A file with several writers is each one's copy."""
    head = checkout.resolve("HEAD")
    bases = {path: workspace.objects.entry(head, path) for path in paths}
    # Past the limit, an edit of a known file matters more than one file of a generated tree.
    chosen = sorted(bases, key=lambda path: (not bases[path], path.count("/")))[: disk.MAX_FILES_AT_ONCE]
    room, ignored = disk.MAX_BYTES_AT_ONCE, ignored_among(workspace, checkout, chosen)
    for path in chosen:
        if (
            room > 0
            and path not in ignored
            and (found := disk.read_file(checkout.root / path))
            and disk.may_keep(path, found[1])
        ):
            (mode, content), room = found, room - len(found[1])
            base = bases[path]
            facts = reason, mode, blob_id(content), len(content), base.blob if base else None
            for owner in dict.fromkeys(ownership.name_of(layer.writer) for layer in ownership.layers(path)) or [None]:
                yield Copy(0, workspace.now, checkout.id, path, owner, *facts), content
