"""Turns the updates of a push into an effect, for the pre-push hook and for the guard ahead of git."""

from collections.abc import Sequence

from scopehooks.git import history, pushes
from scopehooks.git.pushes import BRANCHES, Tracked, Update
from scopehooks.git.refs import ZERO
from scopehooks.guard.decisions import require
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.effect import DropCommits, Push
from scopehooks.model.notice import Topic
from scopehooks.rules.dropped_commits import neighbours

MAX_PUBLISHED = 1000


def require_harmless(scene: Scene, remote: str, url: str, updates: Sequence[Update]) -> None:
    """`remote` is as it was typed, so it may be the URL."""
    workspace = scene.workspace
    checkout, objects = workspace.checkout, workspace.objects
    replaced = [update for update in updates if update.old != ZERO and not _only_adds(workspace, update)]
    if not replaced or (scene.who.is_person and not scene.ownership.busy):
        return
    if unseen := [update.ref for update in replaced if not objects.has(update.old)]:
        workspace.need_caller()  # for their credentials
        pushes.fetch_objects(checkout, url, unseen)
    tracked = pushes.tracked(checkout)
    drops = [_drop(workspace, remote, update, updates, tracked) for update in replaced]
    branch = checkout.branch() or ""
    followed = [checkout.setting(f"branch.{branch.removeprefix(BRANCHES)}.{key}") for key in ("remote", "merge")]
    at_head = [update.ref for update in replaced if branch and update.new == workspace.head]
    pulled = followed[1] if followed[0] == remote and followed[1] in at_head else None
    deleted = [update.ref for update in replaced if update.new == ZERO]
    if require(scene, "push", Push(remote, drops, deleted, pulled, branch if branch in at_head else None)).findings:
        workspace.tell(Topic.OVERRIDDEN, scene.who.override or "")
        with workspace.store.editing():
            for drop in drops:
                facts = {"ref": f"refs/remotes/{remote}/{drop.ref.removeprefix(BRANCHES)}", "into": drop.new}
                for commit in drop.commits:
                    who = {"actor": scene.who.kind, "task": scene.who.name, "override": scene.who.override}
                    workspace.store.record("drop", commit, how="forced push", **facts, **who)


def tell_of_neighbours(scene: Scene, updates: Sequence[Update]) -> None:
    """Other agents' commits that no remote had, and that go along."""
    workspace, tips = scene.workspace, [update.new for update in updates if update.new != ZERO]
    if scene.who.is_person or not tips:
        return
    olds = [update.old for update in updates]
    options = (*tips[1:MAX_PUBLISHED], f"--max-count={MAX_PUBLISHED}", "--not", "--remotes")
    made = map(workspace.manifests.of, history.between(workspace.checkout, tips[0], olds, *options))
    if theirs := neighbours(scene.who, filter(None, made)):
        workspace.tell(Topic.ALSO_PUBLISHED, "", *(f"{m.commit[:10]} by {m.task or 'another session'}" for m in theirs))


def _only_adds(workspace: Workspace, update: Update) -> bool:
    return update.new != ZERO and history.is_ancestor(workspace.checkout, update.old, update.new)


def _drop(
    workspace: Workspace, remote: str, update: Update, updates: Sequence[Update], tracked: Sequence[Tracked]
) -> DropCommits:
    """A commit may leave a branch while another keeps it, as when a topic is rebased. None may leave the default."""
    moved = {one.ref for one in updates}
    namesakes = [one for one in tracked if one.remote == remote] or tracked
    default = next((one for one in namesakes if one.is_default), None)
    others = [*(one.tip for one in tracked if one.ref not in moved), *(one.new for one in updates if one.new != ZERO)]
    kept_by = [] if default and default.ref == update.ref else others
    # A deletion is a move to the default branch, since that is where a squash would be.
    new = default.tip if update.new == ZERO and default and default.ref not in moved else update.new
    if not workspace.objects.has(update.old):  # it could not be fetched
        return DropCommits(update.ref, update.old, new, [update.old], ())
    lost = history.between(workspace.checkout, update.old, [new, *kept_by])
    return DropCommits(update.ref, update.old, new, lost, kept_by)
