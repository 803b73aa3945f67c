"""Takes the actor, with its own uncommitted lines, to a branch in a new worktree."""

import contextlib
import itertools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scopehooks.git import index, linked, merge, operation
from scopehooks.git.checkout import Checkout
from scopehooks.guard import actions, copies
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.change import Entry
from scopehooks.model.errors import SELF, BadInput, Declined
from scopehooks.rules import lines
from scopehooks.rules.case import Case
from scopehooks.tasks import gathering, worktrees

_UNCHANGED = "Nothing was changed."


class Switched(NamedTuple):
    folder: Path
    moved: Sequence[str]


def switch(workspace: Workspace, branch: str, is_new: bool, start: str | None) -> Switched:
    checkout = workspace.checkout
    _require_possible(checkout, branch, is_new, start)
    first = worktrees.folder_for(checkout, branch)
    folders = itertools.chain([first], (first.with_name(f"{first.name}-{n}") for n in itertools.count(2)))
    folder = next(folder for folder in folders if not os.path.lexists(folder))
    made = linked.add(checkout, folder, branch, is_new, start or "HEAD")
    with workspace.store.editing():
        try:
            workspace.look_again()
            scene = actions.act(workspace)
            remains = _copy_own_work(scene, made)
        except BaseException:
            linked.remove(checkout, folder, branch if is_new else None, force=True)
            raise
        if scene.who.task:
            worktrees.bind(workspace, scene.who.task.name, made)
        scene.at(made).look_at_own_writes(remains)
        _leave_only(scene, remains)
    return Switched(folder, sorted(remains))


def _require_possible(checkout: Checkout, branch: str, is_new: bool, start: str | None) -> None:
    if not linked.is_branch_name(checkout, branch):
        raise BadInput(f"{branch} cannot name a branch")
    if start and not is_new:
        raise BadInput("only a new branch has a start", next_command=(SELF, "switch", "-c", branch, start))
    if not checkout.resolve(start or "HEAD"):
        raise BadInput(f"{start or 'HEAD'} is not a commit")
    if paused := operation.current(checkout).name:
        raise Declined(f"a {paused} is paused here", _UNCHANGED, next_command=(SELF, "wait"))
    if taken := checkout.siblings(on_branch=f"refs/heads/{branch}"):
        cause = f"{branch} is checked out in {taken[0].root}"
        raise Declined(cause, _UNCHANGED, next_command=(SELF, "switch", "-c", "<new branch>", branch))


def _copy_own_work(scene: Scene, there: Checkout) -> dict[str, Entry | None]:
    """Returns what each of those files is here without it."""
    workspace, head, tip = scene.workspace, scene.workspace.head, there.resolve("HEAD")
    objects = workspace.objects
    scene.look(keep=True)
    if not (head and tip and scene.ownership.work_of(scene.who)):
        return {}
    tree = gathering.tree_of_work(scene, "switch")[1]
    remains = {change.path: _without_own(scene, change.path, change.old) for change in objects.changes(head, tree)}
    for path in scene.ownership.work_of(scene.who):
        if lines.needed(Case(scene.who, scene.ownership, LiveFacts(scene)), path):
            cause = f"your change to {path} builds on another's uncommitted work"
            raise Declined(cause, _UNCHANGED, next_command=(SELF, "wait", path))
    sides = (merge.scratch_commit(objects, side, [head]) for side in (objects.commit(tip).tree, tree))
    merged, conflicts = merge.merged_tree(scene.checkout, *sides)
    if not merged:
        hint = f"{_UNCHANGED} Start a branch from here, commit there, and then merge or pick that commit:"
        command = (SELF, "switch", "-c", "<new branch>")
        raise Declined("your uncommitted work conflicts with that branch", *conflicts[:20], hint, next_command=command)
    index.move(there, tip, merged)
    there.git("reset", "--quiet")
    return remains


def _without_own(scene: Scene, path: str, committed: Entry | None) -> Entry | None:
    facts, own = LiveFacts(scene), scene.ownership.own(scene.who, path)
    if not (others := set(range(len(scene.ownership.layers(path)))) - own):
        return committed
    rest = facts.exact_version(path, others)
    if not rest or lines.foundations(Case(scene.who, scene.ownership, facts), path, others)[0]:
        hint = f"{_UNCHANGED} Commit that file here first, so that they can go on:"
        command = (SELF, "commit", "-m", "<message>", "--", path)
        raise Declined(f"another's uncommitted work in {path} builds on yours", hint, next_command=command)
    if rest.new:
        scene.workspace.objects.write(facts.content(rest))
    return rest.new


def _leave_only(scene: Scene, remains: Mapping[str, Entry | None]) -> None:
    workspace, checkout = scene.workspace, scene.checkout
    copies.copy_files(workspace, checkout, scene.ownership, remains, "command")
    for file in (checkout.root / path for path, entry in remains.items() if not entry):
        with contextlib.suppress(OSError):  # it is gone already, or its folder holds more
            file.unlink()
            os.removedirs(file.parent)
    index.write_files(checkout, {path: entry for path, entry in remains.items() if entry})
    index.set_entries(checkout, {path: workspace.objects.entry(workspace.head, path) for path in remains})
    index.refresh(checkout)
    scene.look_at_own_writes(remains)
