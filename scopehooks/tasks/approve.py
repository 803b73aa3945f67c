"""Approving a shared path."""

from collections.abc import Sequence

from scopehooks.git import worktree
from scopehooks.guard import leases
from scopehooks.guard import scene as acting
from scopehooks.guard.symbol_scopes import on_disk, with_symbols
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.change import Change
from scopehooks.model.errors import SELF, BadInput, Declined
from scopehooks.model.ledger import Ledger
from scopehooks.model.task import Task
from scopehooks.rules import claims as rules
from scopehooks.rules.ownership import Board
from scopehooks.rules.symbols import maintainer


def approve(workspace: Workspace, name: str, paths: Sequence[str]) -> dict[str, str | None]:
    """Accept the content that the paths have now, in the checkout where the task works."""
    with acting.claims_settled(workspace) as claims:
        actor, task = acting.identify(workspace, claims), existing(claims, name)
        board = Board(claims.tasks.values(), workspace.checkout.id)
        for path in paths:
            if not patterns.covers(task.declaration.shared, path):
                listed = " ".join(task.declaration.shared) or "nothing"
                raise BadInput(f"{path} is not in the sharedSet of task {name}, which holds {listed}")
        places = [c for c in workspace.checkout.siblings() if c.id in task.checkouts]
        places.sort(key=lambda place: (place.id != task.worktree, place.id != workspace.checkout.id))
        place = places[0] if places else workspace.checkout
        changes = [Change(path, workspace.objects.entry(place.resolve("HEAD"), path), None) for path in paths]
        board = with_symbols(board, workspace.objects, changes, on_disk(place))
        for path in paths:
            if not rules.may_approve(actor, task, keeper := maintainer(task, path, board)):
                who = f"task {keeper.name} or a person" if keeper else "a person"
                raise Declined(f"only {who} can approve {path} for task {name}", next_command=(SELF, "status"))
        blobs: dict[str, str | None] = {}
        for place in places:
            blobs = worktree.disk_blobs(place, worktree.dirty_paths(place, paths).intersection(paths)) | blobs
        if unchanged := [path for path in paths if path not in blobs]:
            raise Declined(f"task {name} has no uncommitted change to {unchanged[0]}, so there is nothing to approve")
        task.approvals |= {path: {"blob": blob, "by": actor.name or actor.kind} for path, blob in blobs.items()}
        task.offered |= blobs
        for own in actor.tasks:
            leases.renew(workspace, claims, own)
        workspace.store.record("approve", name, by=actor.name or actor.kind, blobs=blobs)
    return blobs


def existing(claims: Ledger, name: str) -> Task:
    if name not in claims.tasks:
        raise BadInput(f"there is no task {name}", next_command=(SELF, "status"))
    return claims.tasks[name]
