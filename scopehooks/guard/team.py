"""Keeps this clone's knowledge of the team's claims in step with its own tasks. It never waits for the network."""

import contextlib
import os
import sys
lazy import platform
lazy import subprocess

from scopehooks.guard import leases
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.intersection import first_overlap
from scopehooks.model.notice import Topic
from scopehooks.model.task import Task
from scopehooks.model.team import Team, first_seen
from scopehooks.model.team_claims import CLONE_MARK, State, TeamClaims
from scopehooks.rules import claims
from scopehooks.rules import team as rules

FETCH_EVERY = 60.0
MAX_NEWS = 20
CONTACT_MODULE = "scopehooks.worker.team_contact"


def remote_of(workspace: Workspace) -> str | None:
    return workspace.plans.config_or_default().team


def follow(scene: Scene) -> None:
    """Under the store's lock. Ends the leases that are over, and gives a new or copied clone an id of its own."""
    team, now, folder = scene.ledger.team, scene.workspace.now, scene.checkout.common_dir
    if not remote_of(scene.workspace):
        return
    live = team._replace(seen=tuple(one.at(now) for one in team.seen))
    if (inode := folder.stat().st_ino) != team.place[0] or not team.clone:
        # A moved folder keeps its inode. One that is mounted again, or restored, keeps its location.
        location = f"{platform.node()}:{folder.resolve()}"
        live = (live if location == team.place[1] else _as_new_clone(live))._replace(place=(inode, location))
    if live != team:
        _settle(scene, live)


def absorb(scene: Scene, fetched: TeamClaims) -> None:
    """Under the store's lock."""
    team, now = scene.ledger.team, scene.workspace.now
    known = {one.claim: one for one in team.seen}
    if any(claim.clone == team.clone and claim.stamp not in team.stamps for claim in fetched.claims):
        team = _as_new_clone(team)  # a copy of the whole machine has pushed under this id
    for claim in fetched.claims:
        task = scene.ledger.tasks.get(claim.task) if claim.clone == team.clone else None
        if task and claim.state == State.ENDED and claim not in known:
            task.active_at = min(task.active_at, now - task.ttl - 1)
            _note(scene, task, Topic.ENDED_ELSEWHERE, task.name)
    leases.lapse_expired(scene)
    seen = (known.get(claim) or first_seen(claim, now) for claim in fetched.claims)
    _settle(scene, team._replace(seen=tuple(one.at(now) for one in seen), fetched_at=now))


def tell_news(workspace: Workspace, task: Task) -> None:
    """What a contact in the background found out."""
    for topic, subject, *items in task.news:
        workspace.tell(Topic[topic], subject, *items)
    task.news = []


def note_trouble(scene: Scene) -> None:
    """Under the store's lock. Each task that the last contact failed to share, or to renew, is told once."""
    team = scene.ledger.team
    names = rules.behind(scene.ledger.tasks, team.own()) if team.trouble else []
    for task in (scene.ledger.tasks[name] for name in names if name not in team.warned):
        _note(scene, task, Topic.NOT_SHARED, team.trouble, f"other clones may claim the paths of task {task.name}")
    scene.ledger.team = team._replace(warned=tuple(names))


def keep_in_touch(scene: Scene, needs_news: bool) -> None:
    """Starts a contact in the background, if one is due."""
    if remote_of(scene.workspace) and _is_due(scene, needs_news):
        with scene.workspace.store.editing() as ledger:
            if ledger.team.started_at != scene.ledger.team.started_at:
                return
            ledger.team = ledger.team._replace(started_at=scene.workspace.now)
        with contextlib.suppress(OSError):
            _start_contact(scene.workspace)


def _is_due(scene: Scene, needs_news: bool) -> bool:
    team, now = scene.ledger.team, scene.workspace.now
    is_old = abs(now - max(team.started_at, team.tried_at)) > FETCH_EVERY
    if is_old and needs_news:
        return True
    is_ready = is_old or (team.started_at <= team.tried_at and not team.trouble)
    return is_ready and rules.owes_a_push(scene.ledger.tasks, team.own())


def _start_contact(workspace: Workspace) -> None:
    """With the caller's own variables, which lead to their credentials. The worker has only those of its starter."""
    root = workspace.checkout.root
    command = [sys.executable, "-E", "-P", "-m", CONTACT_MODULE, str(root)]
    if run_in_client := workspace.invocation.run_in_client:
        path = {"PATH": workspace.env.get("PATH", os.defpath)}
        run_in_client(["sh", "-c", '"$@" </dev/null >/dev/null 2>&1 &', "sh", *command], root, path, None)
        return
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    env, no_console = dict(workspace.checkout.env), getattr(subprocess, "CREATE_NO_WINDOW", 0)
    subprocess.Popen(command, cwd=root.anchor, env=env, start_new_session=True, creationflags=no_console, **quiet)  # type: ignore[call-overload]


def _as_new_clone(team: Team) -> Team:
    return Team(os.urandom(6).hex(), team.place, seen=team.seen, fetched_at=team.fetched_at)


def _settle(scene: Scene, team: Team) -> None:
    """A task here yields to each claim elsewhere that it overlaps, and keeps its uncommitted work."""
    elsewhere, is_directory = team.tasks().values(), leases.directory_test(scene.workspace)
    known = {waiter.name for waiter in scene.ledger.team.waiters()}
    newcomers = [waiter for waiter in team.waiters() if waiter.name not in known]
    for task in [task for task in scene.ledger.tasks.values() if not task.lapsed]:
        for waiter in (one for one in newcomers if first_overlap(one.write, task.declaration.write, is_directory)):
            _note(scene, task, Topic.AWAITED, waiter.name, *waiter.write)
        taken = claims.overlaps(task, elsewhere, is_directory)
        for name in [name for name in taken if name not in task.yields_to]:
            leases.keep_owners(scene, task, task.declaration)
            _note(scene, task, Topic.CLAIM_LOST, task.name, f"{taken[name].theirs} of task {name}")
        task.yields_to = [*(name for name in task.yields_to if CLONE_MARK not in name), *taken]
    scene.ledger.team = team
    scene.has_changed()


def _note(scene: Scene, task: Task, topic: Topic, *words: str) -> None:
    """For whoever made the contact, and for the task at its next action."""
    scene.workspace.tell(topic, *words)
    if [topic.name, *words] not in task.news:
        task.news = [*task.news, [topic.name, *words]][-MAX_NEWS:]
