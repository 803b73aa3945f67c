"""A worktree for a task, and clearing up those of tasks that are over."""

import copy
import filecmp
import os
from pathlib import Path

from scopehooks.git import history, linked, worktree
from scopehooks.git.checkout import MAIN, Checkout
from scopehooks.guard import acting, claiming, leases
from scopehooks.guard.workspace import Workspace
from scopehooks.model.claims import Claims
from scopehooks.model.errors import SELF, BadInput, Declined
from scopehooks.model.overview import Leftover
from scopehooks.model.task import Task
from scopehooks.rules.sessions import is_present
from scopehooks.store import database
from scopehooks.store.files import turn_taken


def claim_with_worktree(workspace: Workspace, request: claiming.Request) -> Task:
    checkout, name = workspace.checkout, request.name
    with turn_taken(database.directory(checkout.common_dir) / "worktree.turn", 600):
        with acting.claims_settled(workspace) as claims:
            earlier = copy.deepcopy(claims.tasks.get(name))
            if (
                earlier
                and not earlier.worktree
                and any(paths for _, paths in leases.uncommitted_work(workspace, claims, earlier))
            ):
                raise Declined(
                    f"task {name} has uncommitted work, which a new worktree would leave behind",
                    next_command=(SELF, "commit", "-m", "<message>", "--task", name),
                )
        if earlier and earlier.worktree:
            return claiming.claim(workspace, request._replace(is_elsewhere=True))
        folder = _new_folder(workspace, name)
        claiming.claim(workspace, request._replace(is_elsewhere=True))
        try:
            return _bind(workspace, name, linked.add(checkout, folder, name))
        except BaseException:
            linked.remove(checkout, folder, name, force=True)
            with workspace.store.editing() as claims:
                claims.tasks.pop(name, None)
                claims.tasks.update({name: earlier} if earlier else {})
            raise


def leftovers(workspace: Workspace, claims: Claims) -> list[Leftover]:
    """The worktrees of tasks that were released, or whose lease ran out."""
    here, found = workspace.checkout, []
    markers = here.common_dir.glob(f"worktrees/*/{acting.BOUND_MARKER}")
    live = {task.worktree for task in claims.tasks.values() if not task.lapsed}
    over = {key: file.read_text() for file in markers if (key := f"worktrees/{file.parent.name}") not in live}
    for checkout in here.siblings() if over else ():
        if (name := over.get(checkout.id)) is not None:
            is_dead = any(task.worktree == checkout.id for task in claims.tasks.values())
            found.append(Leftover(name, str(checkout.root), is_dead, _why_keep(workspace, claims, checkout)))
    return found


def prune(workspace: Workspace, dry_run: bool) -> list[Leftover]:
    with acting.claims_settled(workspace) as claims:
        pass
    found = []
    by_root = {str(checkout.root): checkout for checkout in workspace.checkout.siblings()}
    for leftover in leftovers(workspace, claims):
        if not leftover.kept_because and not dry_run:
            checkout = by_root[leftover.root]
            own_branch = leftover.task if checkout.branch() == f"refs/heads/{leftover.task}" else None
            leftover = leftover._replace(kept_because=linked.remove(workspace.checkout, checkout.root, own_branch))
        found.append(leftover)
    return found


def _new_folder(workspace: Workspace, name: str) -> Path:
    checkout = workspace.checkout
    main = (
        checkout.common_dir.parent
        if checkout.common_dir.name == ".git"
        else checkout.root
        if checkout.id == MAIN
        else checkout.common_dir
    )
    folder = main.with_name(f"{main.name}.worktrees") / name
    if not workspace.head:
        raise Declined("a worktree needs a first commit to start from")
    if not linked.is_branch_name(checkout, name):
        raise BadInput(f"{name} cannot name a branch", "Choose another name for the task.")
    hint = "Choose another name, or make the worktree yourself and claim inside it."
    if checkout.resolve(f"refs/heads/{name}"):
        raise Declined(f"the branch {name} already exists", hint)
    if os.path.lexists(folder):
        raise Declined(f"{folder} already exists", hint)
    return folder


def _bind(workspace: Workspace, name: str, made: Checkout) -> Task:
    with workspace.store.editing() as claims:
        task = claims.tasks[name]
        (made.git_dir / acting.BOUND_MARKER).write_text(name)
        task.worktree, task.checkouts, task.branches = made.id, [made.id], {made.id: name}
        task.pre_existing, task.read_told = {}, {}
    return task


def _why_keep(workspace: Workspace, claims: Claims, checkout: Checkout) -> str | None:
    is_visited = any(
        checkout.id in record.branches and is_present(record, workspace.now) for record in claims.sessions.values()
    )
    if checkout.id == workspace.checkout.id or any(
        t.is_at_work(checkout.id) and not t.lapsed for t in claims.tasks.values()
    ):
        return "it is in use"
    if worktree.dirty_paths(checkout):
        return "it has uncommitted work"
    main = next((other for other in workspace.checkout.siblings() if other.id == MAIN), workspace.checkout)
    tip, targets = checkout.resolve("HEAD"), [t for t in map(main.resolve, ("HEAD", "@{upstream}")) if t]
    if tip and not any(_is_merged(workspace, tip, target) for target in targets):
        return "it has unmerged commits"
    for path in linked.included(checkout):
        if not (main.root / path).is_file() or not filecmp.cmp(checkout.root / path, main.root / path, shallow=False):
            return f"its ignored file {path} was changed"
    return (
        "a session is still open in it"
        if is_visited and any(t.worktree == checkout.id for t in claims.tasks.values())
        else None
    )


def _is_merged(workspace: Workspace, tip: str, target: str) -> bool:
    """Also by a squash or a rebase."""
    checkout, objects = workspace.checkout, workspace.objects
    base = next(iter(history.merge_bases(checkout, tip, target)), None)
    if base == tip:
        return True
    changes = objects.changes(base, tip)
    return bool(changes) and all(objects.holds_change(c.old, c.new, objects.entry(target, c.path)) for c in changes)
