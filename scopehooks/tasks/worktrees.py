"""A worktree for a task."""

import copy
import os
from pathlib import Path

from scopehooks.git import linked
from scopehooks.git.checkout import MAIN, Checkout
from scopehooks.guard import actions
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.errors import SELF, BadInput, Declined
from scopehooks.model.ledger import Ledger
from scopehooks.model.task import Task
from scopehooks.model.who import Who
from scopehooks.store import database
from scopehooks.store.files import turn_taken
from scopehooks.tasks import team
from scopehooks.tasks.claim import Request, claim


def claim_with_worktree(workspace: Workspace, request: Request) -> Task:
    """With `resume`, the task goes back to the worktree or the branch that it had."""
    checkout, name = workspace.checkout, request.name
    request = request._replace(is_elsewhere=True)
    with turn_taken(database.directory(checkout.common_dir) / "worktree.turn", 600):
        with actions.settled(workspace) as scene:
            claims = scene.ledger
            earlier = copy.deepcopy(claims.tasks.get(name))
            if earlier and not earlier.worktree:
                _require_committed(scene, earlier)
        if earlier and earlier.worktree and request.resume and not scene.wherever([earlier.worktree]):
            linked.forget(checkout, earlier.worktree)
            earlier.worktree = None
        if earlier and earlier.worktree:
            bound_to(workspace, earlier)
            return claim(workspace, request)
        former = next((other for other in checkout.siblings() if _was_bound(other, name, claims)), None)
        if former and request.resume:
            claim(workspace, request)
            return bind(workspace, name, former)
        new_branch = None if request.resume and checkout.resolve(f"refs/heads/{name}") else name
        folder = _new_folder(workspace, name, new_branch)
        claim(workspace, request)
        try:
            return bind(workspace, name, linked.add(checkout, folder, name, is_new=bool(new_branch)))
        except BaseException:
            linked.remove(checkout, folder, new_branch, force=True)
            with workspace.store.editing() as claims:
                claims.tasks.pop(name, None)
                claims.tasks.update({name: earlier} if earlier else {})
            team.announce_release(workspace)
            raise


def bound_to(workspace: Workspace, task: Task) -> Checkout:
    here = workspace.checkout
    for checkout in [here] if task.worktree in (None, here.id) else here.siblings():
        if task.worktree in (None, checkout.id):
            return checkout
    raise Declined(
        f"the folder of task {task.name}'s worktree is gone",
        "If it was moved, run `git worktree repair` in it. If it was deleted:",
        next_command=(SELF, "claim", task.name, "--worktree", "--resume"),
    )


def _require_committed(scene: Scene, task: Task) -> None:
    if any(paths for _, paths in scene.unsettled(Who((task,)), task.checkouts)):
        raise Declined(
            f"task {task.name} has uncommitted work, which a new worktree would leave behind",
            next_command=(SELF, "commit", "-m", "<message>", "--task", task.name),
        )


def _was_bound(checkout: Checkout, name: str, claims: Ledger) -> bool:
    is_free = not any(task.is_at_work(checkout.id) for task in claims.tasks.values())
    return is_free and checkout.state_file(actions.BOUND_MARKER) == name


def folder_for(checkout: Checkout, name: str) -> Path:
    main = checkout.root if checkout.id == MAIN else checkout.common_dir
    main = checkout.common_dir.parent if checkout.common_dir.name == ".git" else main
    return main.with_name(f"{main.name}.worktrees") / name.replace("/", "-")


def _new_folder(workspace: Workspace, name: str, new_branch: str | None) -> Path:
    checkout = workspace.checkout
    folder = folder_for(checkout, name)
    if not workspace.head:
        raise Declined("a worktree needs a first commit to start from")
    if not linked.is_branch_name(checkout, name):
        raise BadInput(f"{name} cannot name a branch", "Choose another name for the task.")
    hint = "Choose another name, or make the worktree yourself and claim inside it."
    if new_branch and (taken := linked.branch_in_the_way(checkout, name)):
        reopen = ["Only if you are to carry on the work on that branch, add --resume."] * (taken == name)
        raise Declined(f"the branch {taken} already exists", hint, *reopen)
    if os.path.lexists(folder):
        raise Declined(f"{folder} already exists", hint)
    return folder


def bind(workspace: Workspace, name: str, made: Checkout) -> Task:
    with workspace.store.editing() as claims:
        task = claims.tasks[name]
        linked.lock(made, name)
        (made.git_dir / actions.BOUND_MARKER).write_text(name)
        task.worktree, task.checkouts, task.branches = made.id, [made.id], {made.id: actions.branch_name(made)}
        task.read_told = {}
    return task
