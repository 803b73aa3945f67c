"""Waiting for a turn at files, or at a claim."""

import time
from collections.abc import Callable, Sequence

from scopehooks.guard import actions, paused, queue, reach
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.resources import Busy
from scopehooks.guard.team import remote_of
from scopehooks.guard.workspace import Workspace
from scopehooks.model.errors import SAME_ARGUMENTS, SELF, BadInput, Declined
from scopehooks.model.waiter import PLACE_KEPT, TURN_KEPT, Waiter
from scopehooks.ownership.relabel import as_writer
from scopehooks.rules import waiting
from scopehooks.rules.case import Case
from scopehooks.tasks import team
from scopehooks.tasks.claim import Request, wish_of

INTERVAL = 0.25


def wait(workspace: Workspace, paths: Sequence[str], patience: float) -> Waiter:
    """It has no holders if its turn has come."""
    deadline = time.monotonic() + patience
    while True:
        team.listen(workspace, deadline - time.monotonic())
        if not (waiter := _ask(workspace, paths)).holders or time.monotonic() >= deadline:
            return waiter
        time.sleep(INTERVAL)
        workspace.look_again()


def wait_for_pause(workspace: Workspace, patience: float) -> None:
    """Until the merge, pick or rebase that is paused here is over."""
    deadline = time.monotonic() + patience
    while (operation := paused.current(workspace, workspace.checkout, workspace.store.read())).name:
        if time.monotonic() >= deadline:
            starter = operation.starter and operation.starter.name
            cause = f"still waiting for {starter or 'whoever started it'} to finish the {operation.name}"
            raise Declined(cause, next_command=(SELF, "wait"))
        time.sleep(INTERVAL)
        workspace.look_again()


def claim_in_turn[Result](
    workspace: Workspace, request: Request, claim: Callable[[], Result], patience: float
) -> Result:
    deadline, interval = time.monotonic() + patience, team.LISTEN_EVERY if remote_of(workspace) else INTERVAL
    while True:
        try:
            return claim()
        except Busy as busy:
            with actions.settled(workspace) as scene:
                waiter = queue.join(scene, wish_of(scene, request))
            team.announce_wait(workspace)
            if time.monotonic() >= deadline:
                held = [f"It waits for {', '.join(waiter.holders)}."] if waiter.holders else busy.hints
                kept = f"Its place in the queue is kept for {PLACE_KEPT / 60:.0f} minutes."
                raise Busy(busy.cause, *held, kept, next_command=(SELF, "claim", SAME_ARGUMENTS)) from None
        time.sleep(max(min(interval, deadline - time.monotonic()), 0))
        workspace.look_again()


def _ask(workspace: Workspace, paths: Sequence[str]) -> Waiter:
    scene = actions.act(workspace)
    if scene.who.unknown_task:
        name = scene.who.unknown_task
        raise BadInput(f"there is no task {name}", next_command=(SELF, "claim", name, "<paths>"))
    with scene.editing():
        scene.look(paths)
        waiter = queue.new_waiter(scene, as_writer(scene.who))
        waiter.paths = sorted({*paths, *(path for path in scene.files if reach.is_under(path, paths))})
        case = Case(scene.who, scene.ownership, LiveFacts(scene))
        waiter.to_commit = [path for path in waiter.paths if waiting.builds_on_another(case, path)]
        if not queue.join(scene, waiter).holders:
            waiter.kept_until, waiter.told = workspace.now + TURN_KEPT * (not waiter.to_commit), [waiter.name]
    return waiter
