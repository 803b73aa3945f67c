"""What this clone may publish of its claims, and when it has to."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from scopehooks.model.declaration import Declaration
from scopehooks.model.intersection import NamesDirectory
from scopehooks.model.symbols import SEPARATOR
from scopehooks.model.task import Task
from scopehooks.model.team_claims import CLONE_MARK, State, TeamClaim, publishable
from scopehooks.model.waiter import PLACE_KEPT, Waiter
from scopehooks.rules import claims


def claim_of(task: Task, clone: str, declaration: Declaration) -> TeamClaim:
    """It lasts half a lease longer than the task's own, so one renewal in half a lease keeps it from ending first."""
    return TeamClaim(task.name, clone, declaration, task.claimed_at, task.expires_at + task.ttl / 2)


def is_published(task: Task, declaration: Declaration, claim: TeamClaim | None) -> bool:
    if not claim:
        return not (declaration.write or declaration.shared)
    return claim.declaration == declaration and 0 <= claim.expires_at - task.expires_at <= task.ttl


def wait_of(waiter: Waiter, clone: str) -> TeamClaim:
    wanted = publishable(Declaration(tuple(waiter.write)))
    return TeamClaim(waiter.name, clone, wanted, waiter.since, waiter.kept_until + PLACE_KEPT / 2, State.WAITING)


def is_queued(waiter: Waiter, claim: TeamClaim | None) -> bool:
    if not claim:
        return False
    return claim.declaration == wait_of(waiter, claim.clone).declaration and waiter.kept_until <= claim.expires_at


def lost_to(task: Task) -> list[str]:
    return [name for name in task.yields_to if CLONE_MARK in name]


def behind(tasks: Mapping[str, Task], own: Mapping[str, TeamClaim]) -> list[str]:
    """The tasks that are due to be shared or renewed. It is quick, since it passes over those that lost paths."""
    live = (task for task in tasks.values() if not task.lapsed and not lost_to(task))
    changed = (task for task in live if not is_published(task, Declaration(*task.declaration[:3]), own.get(task.name)))
    return [task.name for task in changed if not is_published(task, publishable(task.declaration), own.get(task.name))]


def owes_a_push(tasks: Mapping[str, Task], own: Mapping[str, TeamClaim]) -> bool:
    return bool(behind(tasks, own)) or not own.keys() <= tasks.keys()


def unshared(tasks: Mapping[str, Task], own: Mapping[str, TeamClaim]) -> list[str]:
    """The tasks whose paths the remote does not have as they are here, released ones included."""
    live = {name: publishable(task.declaration) for name, task in tasks.items() if not task.lapsed}
    changed = [name for name, declaration in live.items() if name not in own or own[name].declaration != declaration]
    return [*changed, *(name for name in own if name not in tasks)]


def granted(task: Task, elsewhere: Iterable[Task], names_directory: NamesDirectory) -> Declaration:
    """The remote's claims win, so their paths are carved out of this one."""
    declaration, rivals = publishable(task.declaration), list(elsewhere)
    write = list(declaration.write)
    while found := claims.overlaps(
        replace(task, plan=Declaration(), claimed=Declaration(tuple(write))), rivals, names_directory
    ):
        mine, theirs = next(iter(found.values()))
        carved = "!" + theirs.partition(SEPARATOR)[0]
        if SEPARATOR in mine or carved in write[write.index(mine) :] or claims.is_already_within([carved[1:]], mine):
            write.remove(mine)
        else:
            write.append(carved)
    return publishable(declaration._replace(write=tuple(write)))
