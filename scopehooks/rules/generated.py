"""Generated output belongs to the owner of its source, and a lockfile travels with its manifest."""

import posixpath
from collections.abc import Collection

from scopehooks.model.finding import Finding, Rule
from scopehooks.model.generated import is_member, lockfile_at, manifests_beside
from scopehooks.model.task import Task
from scopehooks.rules.ownership import Board


def may_commit(task: Task, path: str, changed: Collection[str], board: Board) -> bool | Finding:
    """True or a finding where the path is derived from others. False where the ordinary rules apply."""
    if generated := board.generated(path):
        owners = board.source_owners(generated)
        # A session no longer owns a source once it has committed it.
        if task in owners or (task.is_implicit and not owners and board.was_written_by_actor(path)):
            return True
        return Finding(
            Rule.GENERATED,
            path,
            owners[0].name if owners else None,
            detail=generated.by,
            base=", ".join(generated.sources),
        )
    if not (lockfile := lockfile_at(path)):
        return False
    holders = {manifest: owner for manifest in manifests_beside(path) if (owner := board.owner(manifest))}
    if task in holders.values():
        return True
    members = [other for other in changed if _is_member(other, path, changed) and board.owner(other) is task]
    if members and not any(manifest in changed for manifest in manifests_beside(path)):
        return True
    theirs = next(iter(holders.items()), None)
    return Finding(Rule.GENERATED, path, theirs[1].name, detail=lockfile.by, base=theirs[0]) if theirs else False


def _is_member(manifest: str, lock_path: str, changed: Collection[str]) -> bool:
    """One that changes a lockfile of its own is a project apart."""
    own_lockfile = posixpath.join(posixpath.dirname(manifest), posixpath.basename(lock_path))
    return is_member(manifest, lock_path) and own_lockfile not in changed
