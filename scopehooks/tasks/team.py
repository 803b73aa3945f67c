"""What each command asks of the team's remote. Without `team` in the config, none of it does anything."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence

from scopehooks.git.claims_ref import NoContact
from scopehooks.guard import actions, team
from scopehooks.guard.resources import Busy
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.errors import SELF, BadInput, CannotCheck, Declined, asking
from scopehooks.model.notice import Topic
from scopehooks.model.team_claims import State, TeamClaim
from scopehooks.tasks.contact import Contact, contact, with_own

LISTEN_EVERY = 3.0  # seconds between the fetches of one who waits
SAT_OUT = 15.0  # seconds of a lease that only the allowance for clocks keeps alive
REST_AFTER_REFUSAL = 300.0  # seconds before the background pushes again


@contextlib.contextmanager
def reserved(workspace: Workspace, rehearse: Callable[[], Scene]) -> Iterator[None]:
    """Has the remote grant a claim before it is made here. Without the remote, the claim holds in this clone alone."""
    if not (remote := team.remote_of(workspace)):
        try:
            workspace.plans.config()
        except BadInput as problem:  # it may name a team
            workspace.tell(Topic.CONFIG_PASSED_OVER, problem.cause)
        yield
        return
    with contact(workspace, remote) as line:
        failure = _reserve(workspace, line, rehearse)
        try:
            yield
        except Busy:
            if failure:
                workspace.tell(Topic.NOT_HEARD, failure)
            raise
        finally:
            if not failure and with_own(actions.observe(workspace)) is not None:  # it failed here after all
                _share_or_tell(workspace, line, "other clones may see these paths as held")
        if failure:
            workspace.tell(Topic.NOT_SHARED, failure, "this claim holds only in this clone")


def _reserve(workspace: Workspace, line: Contact, rehearse: Callable[[], Scene], may_wait: bool = True) -> str:
    """Why the remote could not be asked, if so."""
    try:
        line.exchange(lambda: with_own(rehearse()))
    except NoContact as problem:
        return problem.cause
    except Busy:
        now, seen = workspace.now, workspace.store.read().team.elsewhere()
        left = [one.ends_at - now for one in seen if one.claim.expires_at < now and one.ends_at - now < SAT_OUT]
        if not (left and may_wait):
            raise
        time.sleep(max(0, *left))
        return _reserve(workspace, line, rehearse, may_wait=False)
    return ""


def announce_release(workspace: Workspace) -> None:
    if remote := team.remote_of(workspace):
        with contact(workspace, remote) as line:
            _share_or_tell(workspace, line, "other clones still see these paths as held")


def announce_wait(workspace: Workspace) -> None:
    """After the claim's own contact, so a remote that has just failed is not tried again."""
    if remote := team.remote_of(workspace):
        scene = actions.observe(workspace)
        if not (scene.ledger.team.trouble or _is_resting(workspace)) and with_own(scene) is not None:
            with contact(workspace, remote) as line:
                _share_or_tell(workspace, line, "other clones do not keep your place in the queue")


def listen(workspace: Workspace, time_left: float) -> None:
    """For one who waits, and so must hear of a release soon."""
    if (remote := team.remote_of(workspace)) and not 0 <= workspace.now - _last_tried(workspace) < LISTEN_EVERY:
        try:
            with contact(workspace, remote, max(time_left, LISTEN_EVERY)) as line:
                line.fetch()
        except CannotCheck as problem:
            workspace.tell(Topic.NOT_HEARD, problem.cause)


def sync(workspace: Workspace, remote: str, send: bool) -> int:
    """Returns how many claims other clones hold."""
    with contact(workspace, remote) as line:
        line.share() if send else line.fetch()
    return len(workspace.store.read().team.elsewhere())


def catch_up(workspace: Workspace) -> None:
    """In the background, where nobody reads what is printed. Tasks are told at their next action."""
    if not (remote := team.remote_of(workspace)):
        return
    with contextlib.suppress(CannotCheck), contact(workspace, remote, team.FETCH_EVERY) as line:
        line.fetch() if _is_resting(workspace) else line.share()
    with actions.settled(workspace) as scene:
        team.note_trouble(scene)


def end_elsewhere(workspace: Workspace, remote: str, name: str, abandon: bool) -> TeamClaim:
    """The claim of a clone that has died. Its task's name is enough if only one clone uses it."""
    found: list[TeamClaim] = []

    def plan() -> Sequence[TeamClaim] | None:
        scene = actions.observe(workspace)
        known = scene.ledger.team
        named = [c for c, *_ in (*known.elsewhere(), *known.elsewhere(State.WAITING)) if name in (c.name, c.task)]
        if found and not named:  # its own clone has released it meanwhile
            return None
        found[:] = named
        _require_endable(scene, name, sorted({claim.name for claim in named}), abandon)
        ended = [claim._replace(state=State.ENDED) for claim in named if claim.state == State.HELD]
        return [*(one.claim for one in known.live if one.claim not in named), *ended]

    with contact(workspace, remote) as line:
        line.exchange(plan)
    return found[0]


def _require_endable(scene: Scene, typed: str, names: Sequence[str], abandon: bool) -> None:
    if not names:
        raise BadInput(f"there is no task {typed}", next_command=(SELF, "status"))
    if len(names) > 1:
        cause = f"several clones have a task {typed}: {', '.join(names)}"
        raise BadInput(cause, next_command=(SELF, "release", "<one of them>", "--abandon"))
    if not scene.who.is_person:
        cause = f"task {names[0]} is in another clone, and only a person can end its claim from here"
        raise Declined(cause, next_command=asking("the user to end it"))
    if not abandon:
        hint = "Release it there. Only if that clone is gone, end its claim from here:"
        raise Declined(
            f"task {names[0]} is in another clone", hint, next_command=(SELF, "release", names[0], "--abandon")
        )


def _share_or_tell(workspace: Workspace, line: Contact, consequence: str) -> None:
    try:
        line.share()
    except CannotCheck as problem:
        workspace.tell(Topic.NOT_SHARED, problem.cause, consequence)


def _is_resting(workspace: Workspace) -> bool:
    return abs(workspace.now - workspace.store.read().team.refused_at) < REST_AFTER_REFUSAL


def _last_tried(workspace: Workspace) -> float:
    return workspace.store.read().team.tried_at
