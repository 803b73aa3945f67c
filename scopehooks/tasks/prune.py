"""Clears up the worktrees of tasks that are over, unless that would lose anything."""

from scopehooks.git import history, linked, operation, worktree
from scopehooks.git.checkout import MAIN, Checkout
from scopehooks.guard import actions
from scopehooks.guard.workspace import Workspace
from scopehooks.model.ledger import Ledger
from scopehooks.model.overview import Leftover

MAX_SEARCHED = 200  # commits, for the one that squashed a branch


def leftovers(workspace: Workspace, claims: Ledger) -> list[Leftover]:
    """The worktrees of tasks that were released, or whose lease ran out."""
    here, found = workspace.checkout, []
    markers = here.common_dir.glob(f"worktrees/*/{actions.BOUND_MARKER}")
    live = {task.worktree for task in claims.tasks.values() if not task.lapsed}
    over = {key: file.read_text() for file in markers if (key := f"worktrees/{file.parent.name}") not in live}
    checkouts = here.siblings() if over else []
    for checkout in checkouts:
        if (name := over.get(checkout.id)) is not None:
            is_dead = any(task.worktree == checkout.id for task in claims.tasks.values())
            found.append(Leftover(name, str(checkout.root), is_dead, _why_keep(workspace, claims, checkout, checkouts)))
    return found


def prune(workspace: Workspace, dry_run: bool) -> list[Leftover]:
    claims = actions.observe(workspace).ledger
    found = []
    by_root = {str(checkout.root): checkout for checkout in workspace.checkout.siblings()}
    for leftover in leftovers(workspace, claims):
        if not leftover.kept_because and not dry_run:
            checkout = by_root[leftover.root]
            linked.unlock(checkout.git_dir)
            own_branch = leftover.task if checkout.branch() == f"refs/heads/{leftover.task}" else None
            leftover = leftover._replace(kept_because=linked.remove(workspace.checkout, checkout.root, own_branch))
        found.append(leftover)
    return found


def _why_keep(workspace: Workspace, claims: Ledger, checkout: Checkout, checkouts: list[Checkout]) -> str | None:
    tasks, here = claims.tasks.values(), workspace.checkout
    if checkout.id == here.id or any(task.is_at_work(checkout.id) for task in tasks):
        return "it is in use"
    if inner := next((other for other in checkouts if checkout.root in other.root.parents), None):
        return f"it holds the worktree {inner.root.relative_to(checkout.root)}"
    if paused := operation.current(checkout).name:
        return f"a {paused} is paused in it"
    if worktree.dirty_paths(checkout) or worktree.hidden_edits(checkout):
        return "it has uncommitted work"
    main = next((other for other in checkouts if other.id == MAIN), here)
    if not main.branch():
        return "the main checkout is on no branch to compare it with"
    tip, targets = checkout.resolve("HEAD"), [t for t in map(main.resolve, ("HEAD", "@{upstream}")) if t]
    if tip and not any(_is_merged(workspace, tip, target) for target in targets):
        return "it has unmerged commits"
    if own := linked.own_settings(checkout, main):
        return f"its ignored file {own[0]} is found nowhere else"
    is_visited = any(
        checkout.id in one.branches and one.is_present(workspace.now) for one in claims.sessions.open.values()
    )
    return "a session is still open in it" if is_visited and any(t.worktree == checkout.id for t in tasks) else None


def _is_merged(workspace: Workspace, tip: str, target: str) -> bool:
    """Also by a squash or a rebase."""
    checkout, objects = workspace.checkout, workspace.objects
    base = next(iter(history.merge_bases(checkout, tip, target)), None)
    if base == tip:
        return True
    if not (changes := objects.changes(base, tip)):
        return False

    def held_at(commit: str) -> bool:
        return all(objects.holds_change(c.old, c.new, objects.entry(commit, c.path)) for c in changes)

    # Later commits may have rewritten the same lines.
    return held_at(target) or any(
        map(held_at, history.changing(checkout, target, base, changes[0].path)[:MAX_SEARCHED])
    )
