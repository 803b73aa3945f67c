"""Who is live, and whose each dirty file is."""

from scopehooks.git import worktree
from scopehooks.guard import acting
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.overview import CheckoutView, FileView, Overview
from scopehooks.rules.ownership import Board


def overview(workspace: Workspace) -> Overview:
    with acting.claims_settled(workspace) as claims:
        actor = acting.identify(workspace, claims)
    here = workspace.checkout
    in_use = {key for task in claims.tasks.values() for key in task.checkouts} - {here.id}
    views = []
    for checkout in [here, *(other for other in (here.siblings() if in_use else ()) if other.id in in_use)]:
        board = Board(claims.tasks.values(), checkout.id)
        files = [_view(board, file.path, file.code) for file in worktree.dirty_files(checkout)]
        views.append(CheckoutView(checkout.id, str(checkout.root), sorted(files)))
    unused = {name: file.path for name, file in workspace.plans.task_files.items() if name not in claims.tasks}
    return Overview(actor, list(claims.tasks.values()), unused, views)


def _view(board: Board, path: str, code: str) -> FileView:
    owner = board.owner(path)
    before = next((name for name, task in board.tasks.items() if board.is_pre_existing(task, path)), None)
    sharers = [name for name in board.tasks if patterns.covers(board.declared[name].shared, path)]
    return FileView(path, code, owner.name if owner else None, before, sharers)
