"""Replays local commits on the upstream, away from the checkout, and then updates only the files that changed."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from scopehooks.git import committing, history, index, merge, operation
from scopehooks.git.checkout import GitFailed
from scopehooks.guard import actions, copies
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.change import Change
from scopehooks.model.errors import SELF, Declined
from scopehooks.store.files import write_whole
from scopehooks.tasks.commit import turn_in

_UNCHANGED = "Nothing was changed."


class Pulled(NamedTuple):
    head: str
    replayed: int
    changes: Sequence[Change]


def pull(workspace: Workspace) -> Pulled:
    checkout = workspace.checkout
    if paused := operation.current(checkout).name:
        raise Declined(f"a {paused} is paused here", next_command=("git", "status"))
    if checkout.as_user("fetch", "--quiet").returncode:
        raise GitFailed("git fetch failed")
    with turn_in(checkout):
        workspace.look_again()
        head, upstream = workspace.head, checkout.resolve("@{upstream}")
        if not head or not upstream:
            raise Declined("this branch has no upstream", next_command=("git", "branch", "-u", "<remote branch>"))
        if history.is_ancestor(checkout, upstream, head):
            return Pulled(head, 0, ())
        tip, replayed = _replayed(workspace, head, upstream)
        scene, changes = actions.act(workspace), workspace.objects.changes(head, tip)
        _require_mergeable(scene, changes)
        done = checkout.as_user("update-ref", "-m", "pull: scopehooks", "HEAD", tip, head, capture=True)
        if done.returncode:
            raise Declined("the branch could not be moved", *os.fsdecode(done.stderr).splitlines())
        _follow(scene, head, tip, changes)
    workspace.look_again()
    actions.look_for_clean(workspace)
    return Pulled(tip, replayed, changes)


def _replayed(workspace: Workspace, head: str, upstream: str) -> tuple[str, int]:
    checkout, objects = workspace.checkout, workspace.objects
    signs, tip, count = committing.extras(checkout, hook_files=()).signs, upstream, 0
    for commit in map(objects.commit, reversed(history.between(checkout, head, [upstream]))):
        if len(commit.parents) != 1:
            cause = f"{commit.id[:10]} is a merge or a first commit, which cannot be replayed"
            raise Declined(cause, _UNCHANGED, next_command=("git", "merge", "@{upstream}"))
        onto = merge.scratch_commit(objects, objects.commit(tip).tree, commit.parents)
        tree, conflicts = merge.merged_tree(checkout, onto, commit.id)
        if not tree:
            cause = f"{commit.id[:10]} conflicts with the upstream"
            raise Declined(cause, *conflicts[:20], _UNCHANGED, next_command=("git", "merge", "@{upstream}"))
        if tree != objects.commit(tip).tree or commit.tree == objects.commit(commit.parents[0]).tree:
            message = checkout.attempt("cat-file", "commit", commit.id).stdout.partition(b"\n\n")[2]
            tip = committing.commit_tree(checkout, tree, [tip], message, signs, committing.author_of(commit))
            count += 1
    return tip, count


def _require_mergeable(scene: Scene, changes: Sequence[Change]) -> None:
    scene.look([change.path for change in changes], keep=True)
    for change in (change for change in changes if change.path in scene.status):
        is_plain_edit = change.old and change.new and scene.status[change.path].code in (" M", "M ")
        if not is_plain_edit or (scene.checkout.root / change.path).is_symlink() or _merged(scene, change)[1]:
            cause = f"the upstream's change to {change.path} conflicts with uncommitted work there"
            hint = f"{_UNCHANGED} Commit your own part of it first, and wait for anyone else's:"
            raise Declined(cause, hint, next_command=(SELF, "wait", change.path))


def _merged(scene: Scene, change: Change) -> tuple[bytes, bool]:
    assert change.old and change.new
    content = (scene.checkout.root / change.path).read_bytes()
    return merge.with_commit(scene.checkout, change.path, change.old.blob, change.new.blob, content)


def _follow(scene: Scene, head: str, tip: str, changes: Sequence[Change]) -> None:
    """A file may have been saved since it was first merged, so that is done again."""
    checkout, dirty = scene.checkout, {change.path: change for change in changes if change.path in scene.status}
    with scene.editing():
        copies.copy_files(scene.workspace, checkout, scene.ownership, dirty, "command")
        index.set_entries(checkout, {path: change.new for path, change in dirty.items()})
        for path, change in dirty.items():
            write_whole(checkout.root / path, _merged(scene, change)[0], like=checkout.root / path)
        index.move(checkout, head, tip)
        scene.look_at(dirty)
