"""Claim, widen or take over a task."""

from functools import partial
from typing import NamedTuple

from scopehooks.git.checkout import MAIN
from scopehooks.guard import actions, declarations, leases, paused, queue, reach, resources, symbol_names
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.scene import Scene
from scopehooks.guard.team import tell_news
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import SELF, BadInput, Declined, asking
from scopehooks.model.layer import Writer
from scopehooks.model.task import Task
from scopehooks.model.waiter import Waiter
from scopehooks.model.who import Who
from scopehooks.ownership import relabel
from scopehooks.rules import claims as rules
from scopehooks.rules.case import Case
from scopehooks.tasks import team


class Request(NamedTuple):
    name: str
    declaration: Declaration
    adopt: tuple[str, ...] = ()
    ttl: float | None = None
    resume: bool = False
    is_elsewhere: bool = False  # the task is to work in a worktree of its own, and not here


def claim(workspace: Workspace, request: Request) -> Task:
    with team.reserved(workspace, partial(_rehearse, workspace, request)), actions.settled(workspace) as scene:
        who, is_new = scene.who, request.name not in scene.ledger.tasks
        task, wanted = _declare(scene, request)
        _bind(scene, task, request.resume, request.is_elsewhere)
        for there in scene.wherever(task.checkouts) if request.adopt else ():
            insisted = [path for path in request.adopt if who.is_person or patterns.covers(wanted.write, path)]
            _adopt(there, who._replace(tasks=(task,)), request.adopt, insisted)
        if scene.checkout.id in task.checkouts:
            actions.work_on_this_branch(scene, [task.name])
        if request.resume:
            paused.sign(workspace, paused.MERGER, *paused.REBASERS)
        kind = "claim" if is_new else "resume" if request.resume else "widen"
        facts = {"declaration": task.declaration.to_json(), "adopted": request.adopt, "session": who.session_tag}
        workspace.store.record(kind, task.name, by=who.kind, widened=task.widened, **facts)
    return task


def _rehearse(workspace: Workspace, request: Request) -> Scene:
    """The ledger as the claim would leave it."""
    told = list(workspace.notices)
    with workspace.store.rehearsing(), actions.settled(workspace) as scene:
        _declare(scene, request)
    workspace.notices[:] = told
    return scene


def _declare(scene: Scene, request: Request) -> tuple[Task, Declaration]:
    """Also returns what was asked for by pattern, and not by adopting a file."""
    workspace, who, is_new = scene.workspace, scene.who, request.name not in scene.ledger.tasks
    task = declarations.new_task(workspace, request.name) if is_new else scene.ledger.tasks[request.name]
    if not is_new and not request.resume:
        _require_holder(workspace, who, task)
    if not who.is_person:
        tell_news(workspace, task)
    leases.renew(scene, task)
    queue.pass_through(scene, wish_of(scene, request))
    if file := declarations.changed_plan(workspace, task):
        declarations.apply_plan(scene, task, file, who, who.unknown_task == task.name, request.is_elsewhere)
    wanted = task.declaration.plus(request.declaration)
    _widen(scene, task, request, is_first=is_new and not file)
    task.ttl = request.ttl or task.ttl
    return task, wanted


def wish_of(scene: Scene, request: Request) -> Waiter:
    """What the claim asks for, and the task does not have yet."""
    task = scene.ledger.tasks.get(request.name) or declarations.new_task(scene.workspace, request.name)
    file = declarations.changed_plan(scene.workspace, task)
    wanted = (file.declaration() if file else Declaration()).plus(request.declaration)
    held = {f"{name}:{mode}" for name, (mode, _) in task.resources.items()}
    waiter = queue.new_waiter(scene, Writer(task.name))
    waiter.write, waiter.needs = wanted.minus(task.declaration).write, [n for n in wanted.needs if n not in held]
    return waiter


def claim_for_session(workspace: Workspace, adopt: tuple[str, ...], resume: bool) -> list[str]:
    """`claim` with no name, from a session whose edits are recorded: adopt files, and accept the present branch."""
    with actions.settled(workspace) as scene:
        _adopt(scene, scene.who, adopt, [])
        actions.work_on_this_branch(scene, [])
        if resume:
            paused.sign(workspace, paused.MERGER, *paused.REBASERS)
        workspace.store.record("adopt", scene.who.name or "", adopted=adopt)
        scene.look_for([])
        return scene.ownership.work_of(scene.who)


def take_over(workspace: Workspace, name: str) -> list[str]:
    """The files and commits of a session that has ended."""
    with actions.settled(workspace) as scene:
        sessions, own = scene.ledger.sessions, scene.who.session_id or ""
        key = sessions.id_of(name) or ""
        if sessions[key].is_present(workspace.now):
            raise Declined(f"session {name} is still active", next_command=asking(f"the user to end {name}"))
        sessions[own].took_over += [name, *sessions[key].took_over]
        for there in scene.wherever(workspace.store.files.checkouts()):
            there.relabel(relabel.renamed(lambda one: Writer(one.task, own) if one.session == key else one))
        workspace.store.record("adopt", scene.who.name or "", session=name)
        scene.look_for([])
        return scene.ownership.work_of(scene.who)


def left_to_others(workspace: Workspace, task: Task) -> list[str]:
    """The dirty files here that the task holds, and that are not its work."""
    scene = Scene(workspace, workspace.store.read())
    scene.files.update(workspace.store.files.of(scene.checkout.id) if scene.checkout.id in task.checkouts else {})
    ownership = scene.ownership
    return sorted(p for p in scene.files if ownership.would_hold(task, p) and not ownership.is_all_own(Who((task,)), p))


def _require_holder(workspace: Workspace, who: Who, task: Task) -> None:
    if who.is_person or task.worktree == workspace.checkout.id:
        return
    other_session = task.session and who.session and task.session not in who.session.ids
    other_task = not who.holds(task.name) and (who.is_named or any(held.worktree for held in who.tasks))
    if other_session or other_task:
        raise Declined(
            f"task {task.name} belongs to another {'session' if other_session else 'agent'}",
            "Choose a name of your own. Only if that agent has stopped and you are to carry on its work, add --resume.",
            next_command=(SELF, "claim", "<name>", "<paths>"),
        )


def _widen(scene: Scene, task: Task, request: Request, is_first: bool) -> None:
    workspace, before = scene.workspace, task.declaration
    wanted = before.plus(request.declaration)
    held = (wanted.write, wanted.shared, reach.outputs(scene.ownership.config, wanted.write))
    outside = tuple(patterns.literal(p) for p in request.adopt if not any(patterns.covers(texts, p) for texts in held))
    more = symbol_names.checked(workspace, request.declaration, before).minus(before).plus(Declaration(write=outside))
    after, needs = before.plus(more), request.declaration.needs
    if not after.shared and (not after.write or after.write[0].startswith("!")):
        cause = f"there is no task or session {task.name}" if request.resume else f"task {task.name} has no paths yet"
        raise BadInput(cause, next_command=(SELF, "claim", task.name, "<paths>"))
    widening = [] if is_first or scene.who.is_person else rules.widening(before, after)
    if not scene.who.is_person:
        _require_allowed(task, widening, needs)
    # A need that is given again counts as the latest, and is tried again if the task had lost it.
    claimed = task.claimed.minus(Declaration(needs=needs)).plus(more._replace(needs=needs))
    take = relabel.claimed(task.name, scene.who, with_edits=False)
    declarations.redeclare(scene, task, task.plan, claimed, take, request.is_elsewhere)
    if needs:
        resources.acquire(workspace, scene.ledger, task, task.declaration.needs)
    else:
        resources.regain(workspace, scene.ledger, task)
    task.widened += widening


def _require_allowed(task: Task, widening: list[str], needs: tuple[str, ...]) -> None:
    if widening and task.reviewed:
        raise Declined(
            f"task {task.name} follows a reviewed plan, and only a person can add {' '.join(widening)} to it",
            "Leave those paths alone, and tell the user what you need and why.",
            next_command=asking("the user to widen the plan"),
        )
    forbidden = {name for name, (mode, _) in task.resources.items() if mode == "forbidden"}
    if lifted := forbidden.intersection(need.rpartition(":")[0] for need in needs if not need.endswith(":forbidden")):
        raise Declined(f"{min(lifted)} is forbidden to task {task.name}, and only a person can change that")


def _adopt(scene: Scene, taker: Who, paths: tuple[str, ...], insisted: list[str]) -> None:
    scene.look_at(paths, keep=True)
    for path in paths:
        taken, keeper = rules.adoption(Case(taker, scene.ownership, LiveFacts(scene)), path, path in insisted)
        if keeper:
            name = scene.ownership.name_of(keeper)
            whose = (
                f"task {name}'s work, and cannot be adopted"
                if keeper.task
                else f"the work of session {name}, which is still active"
            )
            raise Declined(f"{path} is {whose}", next_command=(SELF, "wait", path))
        scene.relabel(relabel.adopted(taker, scene.ownership, taken), [path] * (path in scene.files))


def _bind(scene: Scene, task: Task, resume: bool, is_elsewhere: bool) -> None:
    who, here = scene.who, scene.checkout
    if resume:
        task.worktree, task.session = task.worktree if is_elsewhere else None, None
    if who.session and not task.session:
        task.session = who.session.id
    if is_elsewhere or task.worktree not in (None, here.id):
        return
    binds = here.id != MAIN and not task.worktree
    # A person who widens a task from the main checkout does not put it to work there.
    arrives = here.id not in task.checkouts and (not task.checkouts or resume or not who.is_person or here.id != MAIN)
    if not resume and (binds or (arrives and task.checkouts)):
        scene.look(None if binds else reach.of(here, scene.ownership.config, task.declaration), keep=True)
    task.checkouts += [here.id] * arrives
    if binds:
        (here.git_dir / actions.BOUND_MARKER).write_text(task.name)
        task.worktree = here.id
    scene.has_changed()
