"""Claim, widen or take over a task."""

from typing import NamedTuple

from scopehooks.git.checkout import MAIN
from scopehooks.guard import companions, declarations, edits, leases, resources, signatures, symbol_scopes
from scopehooks.guard import scene as acting
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import SELF, BadInput, Declined
from scopehooks.model.ledger import Ledger
from scopehooks.model.session import Edit
from scopehooks.model.task import Task, set_marks
from scopehooks.model.who import Who
from scopehooks.rules import claims as rules
from scopehooks.rules import sessions
from scopehooks.rules.ownership import Board


class Request(NamedTuple):
    name: str
    declaration: Declaration
    adopt: tuple[str, ...] = ()
    ttl: float | None = None
    resume: bool = False
    is_elsewhere: bool = False  # the task is to work in a worktree of its own, and not here


def claim(workspace: Workspace, request: Request) -> Task:
    with acting.claims_settled(workspace) as claims:
        actor = acting.identify(workspace, claims)
        is_new = request.name not in claims.tasks
        if actor.session and any(key == actor.session.root for key, _, _ in edits.running_here(workspace, claims)):
            edits.checkpoint(workspace, claims)
        task = declarations.new_task(workspace, request.name) if is_new else claims.tasks[request.name]
        if not is_new and not request.resume:
            _require_holder(workspace, actor, task)
        leases.renew(workspace, claims, task)
        if file := declarations.changed_plan(workspace, task):
            declarations.apply_plan(
                workspace, claims, task, file, actor.unknown_task == task.name, request.is_elsewhere
            )
        claims.tasks[task.name] = task
        _widen(workspace, claims, actor, task, request, is_first=is_new and not file)
        _bind(workspace, actor, task, request.resume, request.is_elsewhere)
        _accept_place(workspace, claims, actor._replace(tasks=(task,)), request.resume)
        task.ttl = request.ttl or task.ttl
        task.active_at = workspace.now
        kind = "claim" if is_new else "resume" if request.resume else "widen"
        facts = {"declaration": task.declaration.to_json(), "adopted": request.adopt, "session": actor.session_tag}
        workspace.store.record(kind, task.name, by=actor.kind, widened=task.widened, **facts)
    return task


def _require_holder(workspace: Workspace, actor: Who, task: Task) -> None:
    if actor.is_person or task.worktree == workspace.checkout.id:
        return
    other_session = task.session and actor.session and task.session not in actor.session.ids
    other_task = not actor.holds(task.name) and (actor.is_named or any(held.worktree for held in actor.tasks))
    if other_session or other_task:
        raise Declined(
            f"task {task.name} belongs to another {'session' if other_session else 'agent'}",
            "Choose a name of your own. Only if that agent has stopped and you are to carry on its work, add --resume.",
            next_command=(SELF, "status"),
        )


def _widen(workspace: Workspace, claims: Ledger, actor: Who, task: Task, request: Request, is_first: bool) -> None:
    before = task.declaration
    wanted = before.plus(request.declaration)
    held = (wanted.write, companions.outputs(workspace.plans.config_or_default(), wanted.write))
    outside = tuple(patterns.literal(p) for p in request.adopt if not any(patterns.covers(texts, p) for texts in held))
    more = symbol_scopes.checked(workspace, request.declaration, before).minus(before).plus(Declaration(write=outside))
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
    forbidden = {name for name, (mode, _) in task.resources.items() if mode == "forbidden"}
    needs = request.declaration.needs
    lifted = forbidden.intersection(need.rpartition(":")[0] for need in needs if not need.endswith(":forbidden"))
    if lifted and not actor.is_person:
        raise Declined(f"{min(lifted)} is forbidden to task {task.name}, and only a person can change that")
    is_away = request.is_elsewhere or task.worktree not in (None, workspace.checkout.id)
    own = None if is_away else [*request.adopt, *_own_edits(workspace, claims, actor)]
    # A need that is given again counts as the latest, and is tried again if the task had lost it.
    claimed = task.claimed.minus(Declaration(needs=needs)).plus(more._replace(needs=needs))
    declarations.redeclare(workspace, claims, task, task.plan, claimed, own, request.is_elsewhere)
    if needs:
        resources.acquire(workspace, claims, task, task.declaration.needs)
    else:
        resources.regain(workspace, claims, task)
    task.widened += widening
    _adopt(workspace, claims, actor, task, request.adopt, wanted)


def claim_for_session(workspace: Workspace, adopt: tuple[str, ...], resume: bool) -> Task:
    """`claim` with no name, from a session whose edits are recorded: adopt files, and accept the present branch."""
    with acting.claims_settled(workspace) as claims:
        actor = acting.scene_of(workspace, claims).actor
        assert actor.task and actor.session and actor.session.root
        _require_free(workspace, claims, actor.task, adopt)
        for path in adopt:
            is_mingled = _take_from_sessions(workspace, claims, actor, path, may_insist=False)
            claims.edits.setdefault(workspace.checkout.id, {})[path] = [
                Edit(actor.session.root, None, None, is_adopted=True, is_mingled=is_mingled)
            ]
        _accept_place(workspace, claims, actor, resume)
        workspace.store.record("adopt", actor.task.name, adopted=adopt)
        task = acting.scene_of(workspace, claims).actor.task
    assert task
    return task


def _own_edits(workspace: Workspace, claims: Ledger, actor: Who) -> list[str]:
    return [
        path for path, made in claims.edits.get(workspace.checkout.id, {}).items() if sessions.is_own(actor, made[0])
    ]


def _accept_place(workspace: Workspace, claims: Ledger, actor: Who, resume: bool) -> None:
    if actor.task and (actor.task.is_implicit or workspace.checkout.id in actor.task.checkouts):
        acting.work_on_this_branch(workspace, claims, actor)
    if resume:
        signatures.sign(workspace, signatures.MERGER, *signatures.REBASERS)


def _take_from_sessions(workspace: Workspace, claims: Ledger, actor: Who, path: str, may_insist: bool) -> bool:
    """Returns whether the file held another session's edits. One that is still active keeps what it wrote first."""
    here = claims.edits.get(workspace.checkout.id, {})
    others = [edit for edit in here.get(path, ()) if not sessions.is_own(actor, edit)]
    if not others:
        return False
    first = claims.sessions[here[path][0].session]
    if others[0] is here[path][0] and sessions.is_present(first, workspace.now) and not may_insist:
        raise Declined(
            f"{path} is the work of session {first.name}, which is still active", next_command=(SELF, "status")
        )
    del here[path]
    return True


def _adopt(
    workspace: Workspace, claims: Ledger, actor: Who, task: Task, paths: tuple[str, ...], held: Declaration
) -> None:
    here, taker = workspace.checkout.id, actor._replace(tasks=(task,))
    _require_free(workspace, claims, task, paths)
    mingled = {
        p
        for p in paths
        if _take_from_sessions(workspace, claims, taker, p, actor.is_person or patterns.covers(held.write, p))
    }
    set_marks(task.mingled, here, mingled.union(task.mingled.get(here, ())))
    set_marks(task.pre_existing, here, set(task.pre_existing.get(here, ())).difference(paths))
    set_marks(task.adopted, here, set(task.adopted.get(here, ())).union(paths))


def _require_free(workspace: Workspace, claims: Ledger, task: Task, paths: tuple[str, ...]) -> None:
    here = workspace.checkout.id
    for other in claims.tasks.values():
        set_marks(
            other.kept, here, set(other.kept.get(here, ())) - set(other.in_doubt.get(here, ())).intersection(paths)
        )
    board = Board(claims.tasks.values(), here)
    outputs = companions.outputs(workspace.plans.config_or_default(), task.declaration.write)
    for path in paths:
        if (owner := board.owner(path)) and owner is not task and not patterns.covers(outputs, path):
            raise Declined(f"{path} is task {owner.name}'s work, and cannot be adopted", next_command=(SELF, "status"))


def _bind(workspace: Workspace, actor: Who, task: Task, resume: bool, is_elsewhere: bool) -> None:
    here = workspace.checkout
    if resume:
        task.worktree, task.session = task.worktree if is_elsewhere else None, None
    if actor.session and not task.session:
        task.session = actor.session.id
    if is_elsewhere or task.worktree not in (None, here.id):
        return
    if not task.checkouts or resume or not actor.is_person or here.id != MAIN:
        # A person who widens a task from the main checkout does not put it to work there.
        task.checkouts = list(dict.fromkeys([*task.checkouts, here.id]))
    if here.id != MAIN and not task.worktree:
        (here.git_dir / acting.BOUND_MARKER).write_text(task.name)
        task.worktree = here.id
