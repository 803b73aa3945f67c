"""Finds changes that nobody meant: an old index or old files taking back what someone else landed."""

from collections.abc import Collection, Iterator, Sequence

from scopehooks.git import history, worktree
from scopehooks.git.objects import file_id
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.change import Change
from scopehooks.model.environment import NESTED_VARIABLE
from scopehooks.model.facts import Reversal
from scopehooks.model.finding import Why
from scopehooks.model.stale import StaleFile

MAX_LOOKUPS = 50  # each reads history. Past this, a stale path is taken to be someone else's.
RECENT_COMMITS = 200
MAX_ALREADY_REFUSED = 500  # files that are read only to give a second reason


def note_left_behind(workspace: Workspace, ref: str, old: str, new: str) -> None:
    """A squash onto a moved base looks just like `git rm`, so the stale paths are noted as the branch moves."""
    base = next(iter(history.merge_bases(workspace.checkout, old, new)), None)
    landed = [change.path for change in workspace.objects.changes(base, new)]
    here = workspace.checkout
    for checkout in () if not landed else [here] if ref == "HEAD" else here.siblings(on_branch=ref):
        if behind := worktree.behind(checkout, new, landed):
            with workspace.store.editing() as ledger:
                stale = ledger.stale.setdefault(checkout.id, {})
                for path in behind:
                    stale[path] = stale[path]._replace(tip=new) if path in stale else StaleFile(base, new, old)


def forget_clean(scene: Scene) -> None:
    """One whose edits are in the stash only looks clean."""
    stale, checkout = scene.ledger.stale.get(scene.checkout.id), scene.checkout
    if (
        stale
        and not scene.workspace.env.get(NESTED_VARIABLE)
        and (clean := stale.keys() - worktree.dirty_paths(checkout, stale))
    ):
        for path in clean - worktree.parked_paths(checkout, scene.workspace.objects):
            del stale[path]


def reversals(scene: Scene, head: str, changes: Sequence[Change], refused: Collection[str]) -> Iterator[Reversal]:
    workspace, stale = scene.workspace, scene.ledger.stale.get(scene.checkout.id, {})
    unmarked = [c for c in changes if c.path not in stale]
    if len(refused) > MAX_ALREADY_REFUSED:
        unmarked = [c for c in unmarked if c.path not in refused or not c.new]
    suspects = [*_from_stale_files(workspace, stale, changes), *_from_stale_index(workspace, scene, head, unmarked)]
    for count, found in enumerate(suspects):
        lander = history.last_change(workspace.checkout, head, found.path) if count < MAX_LOOKUPS else None
        yield found._replace(commit=lander or found.commit, maker=workspace.manifests.of(lander) if lander else None)


def _from_stale_files(
    workspace: Workspace, stale: dict[str, StaleFile], changes: Sequence[Change]
) -> Iterator[Reversal]:
    for change in changes:
        if mark := stale.get(change.path):
            before, landed, previous = (workspace.objects.entry(commit, change.path) for commit in mark)
            held = workspace.objects.holds_change(before, landed, change.new)
            if held is False or (held is None and change.new == previous):
                why = Why.MOVED_BASE if change.new == before else Why.MOVED_BASE_EDITED
                yield Reversal(change.path, why, mark.tip, None, mark.base)


def _from_stale_index(workspace: Workspace, scene: Scene, head: str, changes: Sequence[Change]) -> Iterator[Reversal]:
    """The sign of a stale index is that the disk matches HEAD while the commit goes back."""
    checkout = workspace.checkout
    unlike_disk = {
        c.path: c for c in changes if c.blob != (c.old and c.old.blob) and c.blob != file_id(checkout.root / c.path)
    }
    on_disk = worktree.disk_blobs(checkout, unlike_disk)
    reverted = [c for path, c in unlike_disk.items() if on_disk[path] == (c.old and c.old.blob)]
    # A file may also have been edited since. Then the sign is that the checkout's own index disagrees.
    if edited := {c.path: c for c in unlike_disk.values() if c.old and on_disk[c.path] not in (c.old.blob, c.blob)}:
        really_staged = set(worktree.staged_changes(checkout, head, edited))
        reverted += [change for change in edited.values() if change not in really_staged]
    deliberate = _untracked_on_purpose(workspace, scene, head, [c.path for c in reverted if not c.new])
    recent = list(workspace.objects.first_parents(head, RECENT_COMMITS)) if reverted else []
    for count, change in enumerate(reverted):
        earlier = (workspace.objects.entry(commit, change.path) for commit in recent)
        if change.path not in deliberate and (not change.new or count >= MAX_LOOKUPS or change.new in earlier):
            yield Reversal(change.path, Why.STALE_INDEX, None, None)


def _untracked_on_purpose(workspace: Workspace, scene: Scene, head: str, paths: list[str]) -> set[str]:
    """`git rm --cached` of my own file: gone from the real index, and now ignored or older than my claim."""
    task, checkout = scene.who.task, workspace.checkout
    own = [path for path in paths if scene.who.is_untraced or scene.ownership.own(scene.who, path)]
    if not own:
        return set()
    removed = {change.path for change in worktree.staged_changes(checkout, head, own) if not change.new}
    base = task.base if task and task.base and workspace.objects.has(task.base) else head
    older = {path for path in own if workspace.objects.entry(base, path)}
    return removed & (older | worktree.ignored(checkout, own))
