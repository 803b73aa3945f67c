"""Starts an action: brings the ledger up to date, and puts the actor at work."""

import contextlib
import os
from collections.abc import Collection, Iterator

from scopehooks.git.checkout import MAIN, Checkout
from scopehooks.guard import declarations, leases, paused, stale_files, team
from scopehooks.guard.identity import identify
from scopehooks.guard.resources import Busy
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.notice import Topic
from scopehooks.store.dirty_files import Fate
from scopehooks.store.ledger import is_watching

# In a linked worktree's git directory. It goes with the worktree, so a later one of the same name starts unbound.
BOUND_MARKER = "scopehooks-bound"


@contextlib.contextmanager
def settled(workspace: Workspace) -> Iterator[Scene]:
    """Under the store's lock."""
    workspace.store.tidy()
    with workspace.store.editing() as ledger:
        scene = Scene(workspace, ledger)
        _forget_removed_worktrees(scene)
        team.follow(scene)
        declarations.follow_plans(scene)
        stale_files.forget_clean(scene)
        leases.lapse_expired(scene)
        leases.end_killed(scene)
        yield scene


def observe(workspace: Workspace) -> Scene:
    """For a command that only looks, and so renews no lease."""
    with settled(workspace) as scene:
        return scene


def act(workspace: Workspace) -> Scene:
    """Claim a task file on its first use, renew the lease, and put the task at work here."""
    try:
        scene = _put_at_work(workspace)
    except Busy:  # perhaps for a claim that another clone has released since
        team.keep_in_touch(observe(workspace), needs_news=True)
        raise
    team.keep_in_touch(scene, needs_news=not scene.who.is_person)
    return scene


def _put_at_work(workspace: Workspace) -> Scene:
    with settled(workspace) as scene:
        here, name = workspace.checkout, scene.who.unknown_task
        if name and (file := workspace.plans.task_files.get(name)):
            declarations.apply_plan(scene, declarations.new_task(workspace, name), file, scene.who, with_edits=True)
            workspace.tell(Topic.FIRST_USE, name, file.path)
            team.note_trouble(scene)
            scene.who = identify(workspace, scene.ledger)
        for task in scene.who.tasks:
            if file := declarations.changed_plan(workspace, task):
                declarations.apply_plan(scene, task, file, scene.who)
            team.tell_news(workspace, task)
            leases.renew(scene, task)
            if here.id not in task.checkouts and task.worktree in (None, here.id):
                task.checkouts.append(here.id)
                task.branches[here.id] = branch_name(here)
        scene.has_changed()
        return scene


def look_for_clean(workspace: Workspace) -> None:
    """After git has committed or restored files."""
    paused.forget_if_given_up(workspace)
    if is_watching(workspace.checkout.common_dir):
        with workspace.store.editing() as ledger:
            scene = Scene(workspace, ledger)
            stale_files.forget_clean(scene)
            scene.look_at(workspace.store.files.of(scene.checkout.id))


def branch_name(checkout: Checkout) -> str:
    return (checkout.branch() or "HEAD").removeprefix("refs/heads/")


def work_on_this_branch(scene: Scene, names: Collection[str]) -> None:
    """For these tasks, and the actor's session."""
    with scene.editing() as ledger:
        workers = [*map(ledger.tasks.get, names), ledger.sessions.get(scene.who.session_id or "")]
        for worker in filter(None, workers):
            worker.branches[scene.checkout.id] = branch_name(scene.checkout)


def _forget_removed_worktrees(scene: Scene) -> None:
    common_dir, files = scene.checkout.common_dir, scene.workspace.store.files
    for task in scene.ledger.tasks.values():
        if task.worktree and not os.path.exists(f"{common_dir}/{task.worktree}/{BOUND_MARKER}"):
            task.checkouts = [key for key in task.checkouts if key != task.worktree]
            task.home = MAIN if task.home == task.worktree else task.home
            task.worktree = None
            scene.who = identify(scene.workspace, scene.ledger)
    for key in (key for key in files.checkouts() if not (common_dir / key).exists()):
        files.shelve(key, dict.fromkeys(files.of(key), Fate.LOST))
