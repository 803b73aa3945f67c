"""Finds who is acting, and brings the claims up to date for them."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from scopehooks.git.checkout import MAIN
from scopehooks.guard import leases, marks, scope
from scopehooks.guard.workspace import Workspace
from scopehooks.model.actor import OVERRIDE_VARIABLE, TASK_VARIABLE, Actor, session_in
from scopehooks.model.notice import Topic
from scopehooks.rules.ownership import Board
from scopehooks.store.claims import Claims

# In a linked worktree's git directory. It goes with the worktree, so a later one of the same name starts unbound.
BOUND_MARKER = "scopehooks-bound"


class Scene(NamedTuple):
    actor: Actor
    claims: Claims
    board: Board


@contextlib.contextmanager
def claims_settled(workspace: Workspace) -> Iterator[Claims]:
    with workspace.store.editing() as claims:
        _forget_removed_worktrees(workspace, claims)
        scope.follow_plans(workspace, claims)
        marks.clear_marks(workspace, claims)
        leases.lapse_expired(workspace, claims)
        yield claims


def identify(workspace: Workspace, claims: Claims) -> Actor:
    session = session_in(workspace.env)
    if name := workspace.env.get(TASK_VARIABLE, "").strip():
        task = claims.tasks.get(name)
        return Actor((task,) if task else (), session, None if task else name, is_named=True)
    bound = [task for task in claims.tasks.values() if task.worktree == workspace.checkout.id]
    candidates = bound or [task for task in claims.tasks.values() if not task.worktree]
    for session_id in filter(None, session or ()):
        if own := [task for task in candidates if task.session == session_id]:
            return Actor(tuple(own), session)
    if bound or session:
        return Actor(tuple(bound), session)
    return Actor(override=workspace.env.get(OVERRIDE_VARIABLE, "").strip() or None)


def act(workspace: Workspace) -> Scene:
    """Start an action: claim a task file on its first use, renew the lease, and put the task at work here."""
    with claims_settled(workspace) as claims:
        actor = identify(workspace, claims)
        if actor.unknown_task and (file := workspace.plans.task_files.get(actor.unknown_task)):
            task = scope.new_task(workspace, actor.unknown_task)
            scope.apply_plan(workspace, claims, task, file, with_edits=True)
            claims.tasks[task.name] = task
            workspace.tell(Topic.FIRST_USE, task.name, file.path)
            actor = identify(workspace, claims)
        for task in actor.tasks:
            if file := scope.changed_plan(workspace, task):
                scope.apply_plan(workspace, claims, task, file)
            leases.renew(workspace, claims, task)
            if workspace.checkout.id not in task.checkouts:
                task.checkouts.append(workspace.checkout.id)
    return Scene(actor, claims, Board(claims.tasks.values(), workspace.checkout.id))


def _forget_removed_worktrees(workspace: Workspace, claims: Claims) -> None:
    for task in claims.tasks.values():
        if task.worktree and not (workspace.checkout.common_dir / task.worktree / BOUND_MARKER).exists():
            task.checkouts = [key for key in task.checkouts if key != task.worktree]
            task.home = MAIN if task.home == task.worktree else task.home
            task.worktree = None
