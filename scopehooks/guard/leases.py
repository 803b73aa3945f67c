"""A lease that runs out frees only clean paths. The task's next action renews it."""

import os
from functools import cache

lazy import psutil

from scopehooks.git import worktree
from scopehooks.guard import reach, resources
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import folding, patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.intersection import NamesDirectory
from scopehooks.model.notice import Topic
from scopehooks.model.task import Task
from scopehooks.rules.claims import overlaps

_NAMESPACE = "/proc/self/ns/pid"


def lapse_expired(scene: Scene) -> None:
    now = scene.workspace.now
    for task in scene.ledger.tasks.values():
        if task.runs:
            task.runs = [run for run in task.runs if is_running(*run)]
            task.active_at = now if task.runs else task.active_at
        if not task.lapsed and task.expires_at < now:
            keep_owners(scene, task, task.declaration)
            task.lapsed = True
            scene.has_changed()
            scene.workspace.store.record("lapse", task.name)


def end_killed(scene: Scene) -> None:
    """Only a caller in the same namespace can tell that a process is gone."""
    for record in (
        record for record in scene.ledger.sessions.open.values() if record.seen_running and not record.ended
    ):
        pid, start, seen_in = record.seen_running
        if seen_in == namespace() and not is_running(pid, start):
            record.ended, record.calls, record.seen_running = "killed", [], ()
            scene.has_changed()


def namespace() -> int:
    return os.stat(_NAMESPACE).st_ino if os.path.exists(_NAMESPACE) else 0


def keep_owners(scene: Scene, task: Task, declared: Declaration) -> None:
    """Records the dirty files in these paths as they are presumed now, before the task's hold on them changes."""
    for there in scene.wherever(task.checkouts):
        there.look(reach.of(there.checkout, there.ownership.config, declared), keep=True)


def keep_alive(task: Task) -> None:
    """For as long as this process lives."""
    task.runs.append([os.getpid(), started_at(os.getpid()) or 0])


def started_at(pid: int) -> float | None:
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
    except psutil.Error, OSError:  # the second where there is no /proc
        return None


def is_alive(pid: int) -> bool:
    if started_at(pid):
        return True
    if started_at(os.getpid()):
        return False
    try:
        os.kill(pid, 0)  # with no /proc, this is the only way to ask
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def is_running(pid: float, start: float) -> bool:
    return abs((started_at(int(pid)) or 0) - start) < 2  # ids are reused, and start times shift with the clock


def renew(scene: Scene, task: Task) -> None:
    workspace = scene.workspace
    if task.lapsed:
        keep_owners(scene, task, task.declaration)
        task.lapsed = False
        workspace.tell(Topic.LEASE_RENEWED, task.name)
        tasks = scene.ledger.tasks | scene.ownership.elsewhere
        taken = overlaps(task, tasks.values(), directory_test(workspace))
        task.yields_to = list(taken)
        for name, overlap in taken.items():
            tasks[name].yields_to = [other for other in tasks[name].yields_to if other != task.name]
            workspace.tell(Topic.PATHS_TAKEN, name, overlap.theirs)
        resources.regain(workspace, scene.ledger, task)
        workspace.store.record("renew", task.name, taken_by=task.yields_to)
        scene.has_changed()
    task.active_at = workspace.now


def directory_test(workspace: Workspace) -> NamesDirectory:
    @cache
    def committed_directories() -> list[str]:
        return list(map(folding.key, worktree.directories(workspace.checkout, workspace.head)))

    @cache
    def names_directory(pattern: patterns.Pattern) -> bool:
        if not pattern.is_literal:
            return any(map(pattern.matches, committed_directories()))
        return any(
            os.path.isdir(workspace.checkout.root / path) or workspace.objects.is_directory(workspace.head, path)
            for path in workspace.spelling().all_of([pattern.prefix])
        )

    return names_directory
