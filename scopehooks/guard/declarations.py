"""Changing what a task has declared."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import replace

from scopehooks.git import worktree
from scopehooks.guard import companions, read_set, resources, symbol_scopes
from scopehooks.guard.leases import directory_test
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import SELF, Declined, Problem
from scopehooks.model.ledger import Ledger
from scopehooks.model.symbols import SEPARATOR
from scopehooks.model.task import Task, set_marks
from scopehooks.rules import claims as rules
from scopehooks.store.plans import PlanFile

MAX_SORTED_OUT = 50


def new_task(workspace: Workspace, name: str) -> Task:
    here = workspace.checkout.id
    return Task(
        name,
        claimed_at=workspace.now,
        active_at=workspace.now,
        home=here,
        base=workspace.head,
        base_branch=workspace.checkout.branch(),
    )


def redeclare(
    workspace: Workspace,
    claims: Ledger,
    task: Task,
    plan: Declaration,
    claimed: Declaration,
    is_own: Collection[str] | None = (),
    is_elsewhere: bool = False,
) -> None:
    """Dirty files that are newly covered become pre-existing, except those in `is_own` (None means all)."""
    before = task.declaration
    plan, claimed = (symbol_scopes.checked(workspace, part, before) for part in (plan, claimed))
    after = plan.plus(claimed)
    _require_apart(workspace, claims, replace(task, plan=plan, claimed=claimed), before.write, is_elsewhere)
    if after.needs != before.needs:
        resources.acquire(workspace, claims, task, after.needs)
    task.plan, task.claimed = plan, claimed
    added = after.minus(before)
    if added.read:
        read_set.note_start(workspace, task, added.read)
    if is_own is not None:
        here, dirty = workspace.checkout.id, _newly_covered_dirt(workspace, before.write, after.write)
        set_marks(task.pre_existing, here, dirty.difference(is_own).union(task.pre_existing.get(here, ())))


def _newly_covered_dirt(workspace: Workspace, before: Sequence[str], after: Sequence[str]) -> set[str]:
    config, added = workspace.plans.config_or_default(), [text for text in after if text not in before]
    lockfiles = companions.lockfiles(workspace, added) - companions.lockfiles(workspace, before)
    outputs = [text for text in companions.outputs(config, added) if text not in companions.outputs(config, before)]
    return {
        path
        for path in worktree.dirty_paths(workspace.checkout, patterns.roots(added + outputs) | lockfiles)
        if path in lockfiles
        or patterns.covers(outputs, path)
        or patterns.covers(after, path) > patterns.covers(before, path)
    }


def _require_apart(workspace: Workspace, claims: Ledger, task: Task, held: Sequence[str], is_elsewhere: bool) -> None:
    places = task.checkouts or ([] if is_elsewhere else [workspace.checkout.id])
    rivals, is_directory = [] if task.lapsed else list(claims.tasks.values()), directory_test(workspace)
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
    hints += [f"Safe to take: {' '.join(free)}"] if free else []
    raise Declined(f"task {task.name} cannot have paths that a live task holds", *hints, next_command=(SELF, "status"))


def apply_plan(
    workspace: Workspace,
    claims: Ledger,
    task: Task,
    file: PlanFile,
    with_edits: bool = False,
    is_elsewhere: bool = False,
) -> None:
    before, is_update = task.declaration, task.name in claims.tasks
    # A committed change is noticed only at the next action, and the task may have started on it since.
    with_edits = with_edits or (is_update and file.is_committed)
    redeclare(workspace, claims, task, file.declaration(), task.claimed, None if with_edits else (), is_elsewhere)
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


def follow_plans(workspace: Workspace, claims: Ledger) -> None:
    """A plan that cannot be applied stops only its own task, when that next acts."""
    for task in [*claims.tasks.values()] * 2:  # twice, since one plan may take what a later one gives up
        if file := changed_plan(workspace, task):
            with contextlib.suppress(Problem):
                apply_plan(workspace, claims, task, file)
