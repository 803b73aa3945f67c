"""Finds who is acting, and brings the claims up to date for them."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from scopehooks.git.checkout import MAIN, Checkout
from scopehooks.guard import copies, declarations, edits, leases, marks
from scopehooks.guard.workspace import Workspace
from scopehooks.model.ledger import Ledger
from scopehooks.model.notice import Topic
from scopehooks.model.who import OVERRIDE_VARIABLE, TASK_VARIABLE, Session, Who, session_in
from scopehooks.rules import sessions
from scopehooks.rules.ownership import Board

# In a linked worktree's git directory. It goes with the worktree, so a later one of the same name starts unbound.
BOUND_MARKER = "scopehooks-bound"


class Scene(NamedTuple):
    actor: Who
    claims: Ledger
    board: Board


@contextlib.contextmanager
def claims_settled(workspace: Workspace) -> Iterator[Ledger]:
    with workspace.store.editing() as claims:
        _forget_removed_worktrees(workspace, claims)
        declarations.follow_plans(workspace, claims)
        marks.clear_marks(workspace, claims)
        leases.lapse_expired(workspace, claims)
        yield claims


def identify(workspace: Workspace, claims: Ledger, env: Mapping[str, str] | None = None) -> Who:
    env = workspace.env if env is None else env
    session = session_in(env)
    if session and not session.id:
        # Gemini CLI's shell has no id, but its hooks tell us whose command is running.
        running = [
            key for key, _, _ in edits.running_here(workspace, claims) if claims.sessions[key].harness == "gemini"
        ]
        session = Session(running[0]) if len(running) == 1 else session
    if name := env.get(TASK_VARIABLE, "").strip():
        if name not in claims.tasks and (
            implicit := [key for key, found in claims.sessions.items() if found.name == name]
        ):
            return Who((), Session(implicit[0]), is_named=True)
        task = claims.tasks.get(name)
        return Who((task,) if task else (), session, None if task else name, is_named=True)
    bound = [task for task in claims.tasks.values() if task.worktree == workspace.checkout.id]
    candidates = bound or [task for task in claims.tasks.values() if not task.worktree]
    for session_id in session.ids if session else ():
        if own := [task for task in candidates if task.session == session_id]:
            return Who(tuple(own), session)
    if bound or session:
        return Who(tuple(bound), session)
    return Who(override=env.get(OVERRIDE_VARIABLE, "").strip() or None)


def scene_of(workspace: Workspace, claims: Ledger, kin_apart: bool = False) -> Scene:
    here, config = workspace.checkout.id, workspace.plans.config_or_default()
    actor, board = sessions.seen_by(identify(workspace, claims), claims, here, workspace.now, config, kin_apart)
    return Scene(actor, claims, board)


def act(workspace: Workspace) -> Scene:
    with claims_settled(workspace) as claims:
        return begin(workspace, claims)


def begin(workspace: Workspace, claims: Ledger) -> Scene:
    """Start an action: claim a task file on its first use, renew the lease, and put the task at work here."""
    here, actor = workspace.checkout, identify(workspace, claims)
    if actor.unknown_task and (file := workspace.plans.task_files.get(actor.unknown_task)):
        task = declarations.new_task(workspace, actor.unknown_task)
        declarations.apply_plan(workspace, claims, task, file, with_edits=True)
        claims.tasks[task.name] = task
        workspace.tell(Topic.FIRST_USE, task.name, file.path)
        actor = identify(workspace, claims)
    for task in actor.tasks:
        if file := declarations.changed_plan(workspace, task):
            declarations.apply_plan(workspace, claims, task, file)
        leases.renew(workspace, claims, task)
        if here.id not in task.checkouts and task.worktree in (None, here.id):
            task.checkouts.append(here.id)
            task.branches[here.id] = branch_name(here)
    # One command may edit and commit, so its edits cannot wait for its end.
    if actor.session and any(key == actor.session.root for key, _, _ in edits.running_here(workspace, claims)):
        changed = edits.checkpoint(workspace, claims)
        scene = scene_of(workspace, claims)
        copies.copy_files(workspace, scene.board, changed, "command")
        return scene
    return scene_of(workspace, claims)


def branch_name(checkout: Checkout) -> str:
    return (checkout.branch() or "HEAD").removeprefix("refs/heads/")


def work_on_this_branch(workspace: Workspace, claims: Ledger, actor: Who) -> None:
    record = claims.sessions.get(actor.session.root or "") if actor.session else None
    tasks = [claims.tasks[task.name] for task in actor.tasks if task.name in claims.tasks]
    for branches in [task.branches for task in tasks] + ([record.branches] if record else []):
        branches[workspace.checkout.id] = branch_name(workspace.checkout)


def _forget_removed_worktrees(workspace: Workspace, claims: Ledger) -> None:
    for task in claims.tasks.values():
        if task.worktree and not (workspace.checkout.common_dir / task.worktree / BOUND_MARKER).exists():
            task.checkouts = [key for key in task.checkouts if key != task.worktree]
            task.home = MAIN if task.home == task.worktree else task.home
            task.worktree = None
    for key in [key for key in claims.edits if not (workspace.checkout.common_dir / key).exists()]:
        del claims.edits[key]
