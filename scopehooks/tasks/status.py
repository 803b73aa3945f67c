"""Who is live, and whose each dirty file is."""

from collections import Counter

from scopehooks.git import worktree
from scopehooks.guard import scene as acting
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.overview import CheckoutView, FileView, Overview, SessionView
from scopehooks.model.session import Edit
from scopehooks.model.who import Who
from scopehooks.rules import sessions
from scopehooks.rules.ownership import Board
from scopehooks.tasks.prune import leftovers


def overview(workspace: Workspace) -> Overview:
    with acting.claims_settled(workspace) as claims:
        actor = acting.scene_of(workspace, claims).actor
    here = workspace.checkout
    in_use = {key for task in claims.tasks.values() for key in task.checkouts}.union(claims.edits) - {here.id}
    views = []
    for checkout in [here, *(other for other in (here.siblings() if in_use else ()) if other.id in in_use)]:
        _, board = sessions.seen_by(Who(), claims, checkout.id, workspace.now, workspace.plans.config_or_default())
        edits = claims.edits.get(checkout.id, {})
        files = [
            _view(board, file.path, file.code, edits.get(file.path, [])) for file in worktree.dirty_files(checkout)
        ]
        views.append(CheckoutView(checkout.id, str(checkout.root), sorted(files)))
    unused = {name: file.path for name, file in workspace.plans.task_files.items() if name not in claims.tasks}
    held = Counter(made[0].session for files in claims.edits.values() for made in files.values())
    seen = [
        SessionView(
            record.name,
            record.harness,
            record.active_at,
            is_present,
            held[key],
            [n for n, t in claims.tasks.items() if t.session == key],
        )
        for key, record in claims.sessions.items()
        if (is_present := sessions.is_present(record, workspace.now)) or held[key]
    ]
    return Overview(actor, list(claims.tasks.values()), seen, unused, views, leftovers(workspace, claims))


def _view(board: Board, path: str, code: str, edits: list[Edit]) -> FileView:
    owner = board.owner(path)
    before = next((name for name, task in board.tasks.items() if board.is_pre_existing(task, path)), None)
    sharers = [name for name in board.tasks if patterns.covers(board.declared[name].shared, path)]
    others = [task.name for task in board.other_writers(path) if owner and task.session != owner.session]
    return FileView(
        path, code, owner.name if owner else None, before, sharers, others, edits[0].subagent if edits else None
    )
