"""A lease that runs out frees only clean paths. The task's next action renews it."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.guard import resources
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.intersection import NamesDirectory
from scopehooks.model.ledger import Ledger
from scopehooks.model.notice import Topic
from scopehooks.model.task import Task, set_marks
from scopehooks.rules.claims import overlaps
from scopehooks.rules.ownership import Board


def lapse_expired(workspace: Workspace, claims: Ledger) -> None:
    for task in claims.tasks.values():
        task.runs = [run for run in task.runs if is_running(*run)]
        if task.runs:
            task.active_at = workspace.now
        if not task.lapsed and task.expires_at < workspace.now:
            for checkout, paths in uncommitted_work(workspace, claims, task):
                set_marks(task.kept, checkout.id, set(paths).union(task.kept.get(checkout.id, ())))
                later = {path for path in paths if _last_touched(checkout.root / path) > task.expires_at}
                set_marks(task.in_doubt, checkout.id, later)
            task.lapsed = True
            workspace.store.record("lapse", task.name, kept=task.kept)


def keep_alive(task: Task) -> None:
    """For as long as this process lives."""
    task.runs.append([os.getpid(), started_at(os.getpid()) or 0])


def started_at(pid: int) -> float | None:
    import psutil  # late, because few tasks are under `run`

    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
    except psutil.Error:
        return None


def is_running(pid: float, start: float) -> bool:
    return abs((started_at(int(pid)) or 0) - start) < 2  # ids are reused, and start times shift with the clock


def renew(workspace: Workspace, claims: Ledger, task: Task) -> None:
    task.active_at = workspace.now
    if not task.lapsed:
        return
    task.lapsed, task.in_doubt = False, {}
    workspace.tell(Topic.LEASE_RENEWED, task.name)
    taken = overlaps(task, claims.tasks.values(), directory_test(workspace))
    task.yields_to = list(taken)
    for name, overlap in taken.items():
        taker = claims.tasks[name]
        taker.yields_to = [other for other in taker.yields_to if other != task.name]
        workspace.tell(Topic.PATHS_TAKEN, name, overlap.theirs)
    resources.regain(workspace, claims, task)
    workspace.store.record("renew", task.name, taken_by=task.yields_to)


def uncommitted_work(workspace: Workspace, claims: Ledger, task: Task) -> Iterator[tuple[Checkout, list[str]]]:
    """The task's dirty files, in each checkout where it is at work."""
    places = patterns.roots(task.declaration.write).union(*task.kept.values())
    for checkout in workspace.checkout.siblings():
        if checkout.id in task.checkouts:
            board = Board(claims.tasks.values(), checkout.id)
            yield checkout, sorted(path for path in worktree.dirty_paths(checkout, places) if board.owner(path) is task)


def directory_test(workspace: Workspace) -> NamesDirectory:
    @cache
    def committed_directories() -> list[str]:
        return worktree.directories(workspace.checkout, workspace.head)

    @cache
    def names_directory(pattern: patterns.Pattern) -> bool:
        if not pattern.is_literal:
            return any(map(pattern.matches, committed_directories()))
        on_disk = os.path.isdir(workspace.checkout.root / pattern.prefix)
        return on_disk or workspace.objects.is_directory(workspace.head, pattern.prefix)

    return names_directory


def _last_touched(file: Path) -> float:
    """A deleted file has no time of its own, so it counts as old: when in doubt, work keeps its owner."""
    try:
        return file.lstat().st_mtime
    except OSError:
        return 0
