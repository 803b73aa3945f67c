"""Changing what a task has declared."""

import contextlib
from collections.abc import Collection
from dataclasses import replace

from scopehooks.git import worktree
from scopehooks.guard import read_set, resources
from scopehooks.guard.leases import directory_test
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.claims import Claims
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import SELF, Declined, Problem
from scopehooks.model.generated import lockfiles_beside
from scopehooks.model.notice import Topic
from scopehooks.model.task import Task, set_marks
from scopehooks.rules import claims as rules
from scopehooks.store.plans import PlanFile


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
    claims: Claims,
    task: Task,
    plan: Declaration,
    claimed: Declaration,
    is_own: Collection[str] | None = (),
) -> None:
    """Dirty files that are newly covered become pre-existing, except those in `is_own` (None means all)."""
    before, after = task.declaration, plan.plus(claimed)
    rivals = [] if task.lapsed else claims.tasks.values()
    clashes = rules.overlaps(replace(task, plan=plan, claimed=claimed), rivals, directory_test(workspace), before.write)
    if clashes:
        raise Declined(
            f"task {task.name} cannot have paths that a live task holds",
            *(f"{clash.mine} overlaps {clash.theirs} of task {name}" for name, clash in clashes.items()),
            "Claim other paths, carve theirs out with a `!` pattern, or declare the file as shared.",
            next_command=(SELF, "status"),
        )
    if after.needs != before.needs:
        resources.acquire(workspace, claims, task, after.needs)
    task.plan, task.claimed = plan, claimed
    added = after.minus(before)
    if added.read:
        read_set.note_start(workspace, task, added.read)
    if is_own is not None:
        roots = patterns.roots(added.write)
        lockfiles = {
            lockfile for root in roots for lockfile in lockfiles_beside(root)
        }  # they come with their manifests
        dirty = worktree.dirty_paths(workspace.checkout, roots | lockfiles).difference(is_own)
        theirs = {path for path in dirty if patterns.covers(after.write, path) > patterns.covers(before.write, path)}
        here = workspace.checkout.id
        set_marks(task.pre_existing, here, theirs.union(dirty & lockfiles, task.pre_existing.get(here, ())))
    if symbols := [text for text in added.write + added.shared + added.protected if "::" in text]:
        workspace.tell(Topic.WHOLE_FILE, task.name, *symbols)


def apply_plan(workspace: Workspace, claims: Claims, task: Task, file: PlanFile, with_edits: bool = False) -> None:
    before, is_update = task.declaration, task.name in claims.tasks
    # A committed change is noticed only at the next action, and the task may have started on it since.
    with_edits = with_edits or (is_update and file.is_committed)
    redeclare(workspace, claims, task, file.declaration(), task.claimed, None if with_edits else ())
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


def follow_plans(workspace: Workspace, claims: Claims) -> None:
    """A plan that cannot be applied stops only its own task, when that next acts."""
    for task in [*claims.tasks.values()] * 2:  # twice, since one plan may take what a later one gives up
        if file := changed_plan(workspace, task):
            with contextlib.suppress(Problem):
                apply_plan(workspace, claims, task, file)
