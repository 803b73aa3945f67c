"""Changing what a task has declared."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from scopehooks.guard import reach, read_set, resources, symbol_names
from scopehooks.guard.leases import directory_test
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import Problem
from scopehooks.model.symbols import SEPARATOR
from scopehooks.model.task import Task
from scopehooks.model.who import Who
from scopehooks.ownership import relabel
from scopehooks.ownership.relabel import Relabel
from scopehooks.rules import claims as rules
from scopehooks.store.plans import PlanFile

MAX_SORTED_OUT = 50


def new_task(workspace: Workspace, name: str) -> Task:
    here = workspace.checkout.id
    return Task(
        name=name,
        claimed_at=workspace.now,
        active_at=workspace.now,
        home=here,
        base=workspace.head,
        base_branch=workspace.checkout.branch(),
    )


def redeclare(
    scene: Scene, task: Task, plan: Declaration, claimed: Declaration, take: Relabel, is_elsewhere: bool = False
) -> None:
    """Dirty files that are newly covered keep their writers, but for what `take` gives to the task."""
    workspace, before = scene.workspace, task.declaration
    plan, claimed = (symbol_names.checked(workspace, part, before) for part in (plan, claimed))
    after = plan.plus(claimed)
    _require_apart(scene, replace(task, plan=plan, claimed=claimed), before.write, is_elsewhere)
    if after.needs != before.needs:
        resources.acquire(workspace, scene.ledger, task, after.needs)
    added = after.minus(before)
    places = (
        []
        if not (added.write or added.shared) or (is_elsewhere and not task.worktree)
        else scene.wherever(task.checkouts or [scene.checkout.id])
    )
    for there in places:
        there.look(reach.of(there.checkout, there.ownership.config, added), keep=True)
    was_held = [
        {path for path in there.files if task.name in scene.ledger.tasks and there.ownership.would_hold(task, path)}
        for there in places
    ]
    task.plan, task.claimed = plan, claimed
    scene.ledger.tasks[task.name] = task
    scene.has_changed()
    for there, held in zip(places, was_held, strict=True):
        there.has_changed()
        gained = [path for path in there.files.keys() - held if there.ownership.would_hold(task, path)]
        there.relabel(take, gained)
    if added.read:
        read_set.note_start(workspace, task, added.read)


def _require_apart(scene: Scene, task: Task, held: Sequence[str], is_elsewhere: bool) -> None:
    workspace, holders = scene.workspace, scene.ledger.tasks | scene.ownership.elsewhere
    places = task.checkouts or ([] if is_elsewhere else [workspace.checkout.id])
    rivals, is_directory = [] if task.lapsed else list(holders.values()), directory_test(workspace)
    if not (
        clashes := rules.overlaps(
            task, rivals, is_directory, held, [] if is_elsewhere and not task.worktree else places
        )
    ):
        return
    write = task.declaration.write
    wanted = [text for text in write if text not in held and not text.startswith("!")][:MAX_SORTED_OUT]
    free = [t for t in wanted if not rules.overlaps(task, rivals, is_directory, [o for o in write if o != t], places)]
    hints = [f"{clash.mine} overlaps {clash.theirs} of task {name} [direct]" for name, clash in clashes.items()]
    if not rules.overlaps(task, rivals, is_directory, held, ()):
        hints.append("Those are different symbols, but in one checkout a file has one owner. Add --worktree.")
    elif any(SEPARATOR in clash.mine + clash.theirs for clash in clashes.values()):
        hints.append("Claim only other symbols of that file, or declare what you need of theirs as shared.")
    else:
        hints.append("Claim other paths, carve theirs out with a `!` pattern, or declare the file as shared.")
    hints.append("Or wait, to have them once they are released.")
    if remote := [name for name in clashes if name in scene.ownership.elsewhere]:
        hints.append(f"Task {remote[0]} is in another clone. Only if that clone is gone, a person can end its claim")
        hints.append(f"with `scopehooks release {remote[0]} --abandon`.")
    hints += [f"Safe to take: {' '.join(free)}"] if free else []
    cause = f"task {task.name} cannot have paths that a live task holds"
    raise resources.Busy(cause, *hints, next_command=resources.IN_TURN)


def apply_plan(
    scene: Scene, task: Task, file: PlanFile, claimant: Who, with_edits: bool = False, is_elsewhere: bool = False
) -> None:
    workspace, before, is_update = scene.workspace, task.declaration, task.name in scene.ledger.tasks
    # A committed change is noticed only at the next action, and the task may have started on it since.
    take = relabel.claimed(task.name, claimant, with_edits or (is_update and file.is_committed))
    redeclare(scene, task, file.declaration(), task.claimed, take, is_elsewhere)
    if file.is_committed:
        task.widened = [text for text in task.widened if text not in task.plan.write + task.plan.shared]
    elif is_update:
        task.widened += rules.widening(before, task.declaration)  # anyone may have edited an uncommitted file
    task.plan_blob, task.reviewed = file.blob, file.is_committed
    workspace.store.record("plan", task.name, declaration=task.declaration.to_json(), reviewed=task.reviewed)


def changed_plan(workspace: Workspace, task: Task) -> PlanFile | None:
    """Only its home checkout speaks for a task: another may be on a branch with an older plan."""
    file = workspace.plans.task_files.get(task.name) if task.home == workspace.checkout.id else None
    if file is None or (task.reviewed and not file.is_committed):
        return None
    return None if (file.blob, file.is_committed) == (task.plan_blob, task.reviewed) else file


def follow_plans(scene: Scene) -> None:
    """A plan that cannot be applied stops only its own task, when that next acts."""
    tasks = scene.ledger.tasks
    files = scene.workspace.plans.task_files if tasks else {}
    for task in [
        task for name, task in tasks.items() if name in files
    ] * 2:  # twice, since one plan may take what a later one gives up
        if file := changed_plan(scene.workspace, task):
            with contextlib.suppress(Problem):
                apply_plan(scene, task, file, Who())
