"""Claim, widen or take over a task."""

from typing import NamedTuple

from scopehooks.git.checkout import MAIN
from scopehooks.guard import acting, leases, scope
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.actor import Actor
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import SELF, BadInput, Declined
from scopehooks.model.task import Task, set_marks
from scopehooks.rules import claims as rules
from scopehooks.rules.ownership import Board
from scopehooks.store.claims import Claims


class Request(NamedTuple):
    name: str
    declaration: Declaration
    adopt: tuple[str, ...] = ()
    ttl: float | None = None
    resume: bool = False


def claim(workspace: Workspace, request: Request) -> Task:
    with acting.claims_settled(workspace) as claims:
        actor = acting.identify(workspace, claims)
        is_new = request.name not in claims.tasks
        task = scope.new_task(workspace, request.name) if is_new else claims.tasks[request.name]
        if not is_new and not request.resume:
            _require_holder(workspace, actor, task)
        leases.renew(workspace, claims, task)
        if file := scope.changed_plan(workspace, task):
            scope.apply_plan(workspace, claims, task, file, with_edits=actor.unknown_task == task.name)
        claims.tasks[task.name] = task
        _widen(workspace, claims, actor, task, request, is_first=is_new and not file)
        _bind(workspace, actor, task, request.resume)
        task.ttl = request.ttl or task.ttl
        task.active_at = workspace.now
        kind = "claim" if is_new else "resume" if request.resume else "widen"
        facts = {"declaration": task.declaration.to_json(), "adopted": request.adopt, "session": actor.session_tag}
        workspace.store.record(kind, task.name, by=actor.kind, widened=task.widened, **facts)
    return task


def _require_holder(workspace: Workspace, actor: Actor, task: Task) -> None:
    if actor.is_person or task.worktree == workspace.checkout.id:
        return
    other_session = task.session and actor.session and task.session not in actor.session
    other_task = not actor.holds(task.name) and (actor.is_named or any(held.worktree for held in actor.tasks))
    if other_session or other_task:
        raise Declined(
            f"task {task.name} belongs to another {'session' if other_session else 'agent'}",
            "Choose a name of your own. Only if that agent has stopped and you are to carry on its work, add --resume.",
            next_command=(SELF, "status"),
        )


def _widen(workspace: Workspace, claims: Claims, actor: Actor, task: Task, request: Request, is_first: bool) -> None:
    before = task.declaration
    wanted = before.plus(request.declaration)
    outside = tuple(patterns.literal(path) for path in request.adopt if not patterns.covers(wanted.write, path))
    more = request.declaration.minus(before).plus(Declaration(write=outside))
    after = before.plus(more)
    if not after.shared and (not after.write or after.write[0].startswith("!")):
        raise BadInput(f"task {task.name} has no paths yet", next_command=(SELF, "claim", task.name, "<paths>"))
    widening = [] if is_first or actor.is_person else rules.widening(before, after)
    if widening and task.reviewed:
        raise Declined(
            f"task {task.name} follows a reviewed plan, and only a person can add {' '.join(widening)} to it",
            "Leave those paths alone, and tell the user what you need and why.",
            next_command=(SELF, "status"),
        )
    scope.redeclare(workspace, claims, task, task.plan, task.claimed.plus(more), request.adopt)
    task.widened += widening
    _adopt(workspace, claims, task, request.adopt)


def _adopt(workspace: Workspace, claims: Claims, task: Task, paths: tuple[str, ...]) -> None:
    here = workspace.checkout.id
    for other in claims.tasks.values():
        set_marks(
            other.kept, here, set(other.kept.get(here, ())) - set(other.in_doubt.get(here, ())).intersection(paths)
        )
    board = Board(claims.tasks.values(), here)
    for path in paths:
        if (owner := board.owner(path)) and owner is not task:
            raise Declined(f"{path} is task {owner.name}'s work, and cannot be adopted", next_command=(SELF, "status"))
    set_marks(task.pre_existing, here, set(task.pre_existing.get(here, ())).difference(paths))
    set_marks(task.adopted, here, set(task.adopted.get(here, ())).union(paths))


def _bind(workspace: Workspace, actor: Actor, task: Task, resume: bool) -> None:
    here = workspace.checkout
    if resume:
        task.worktree = task.session = None
    if actor.session and not task.session:
        task.session = actor.session.id
    if not task.checkouts or resume or not actor.is_person or here.id != MAIN:
        # A person who widens a task from the main checkout does not put it to work there.
        task.checkouts = list(dict.fromkeys([*task.checkouts, here.id]))
    if here.id != MAIN and not task.worktree:
        (here.git_dir / acting.BOUND_MARKER).touch()
        task.worktree = here.id
