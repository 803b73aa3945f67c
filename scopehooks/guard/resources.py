"""Hands out ports, names and exclusive use."""

import hashlib
import itertools
import re
import socket

from scopehooks.guard.workspace import Workspace
from scopehooks.model.config import Resource
from scopehooks.model.errors import SAME_ARGUMENTS, SELF, Declined, Problem
from scopehooks.model.ledger import Ledger
from scopehooks.model.notice import Topic
from scopehooks.model.task import Task
from scopehooks.rules import resources as rules

DEFAULT_PORTS = (20000, 29999)  # below the range that systems hand out on their own


IN_TURN = (SELF, "claim", SAME_ARGUMENTS, "--wait")


class Busy(Declined):
    """It may come free, so a claim can wait for it."""


def acquire(workspace: Workspace, claims: Ledger, task: Task, needs: tuple[str, ...]) -> None:
    """Makes the task hold just these. A port or name that it has stays the same."""
    modes = dict(need.rpartition(":")[::2] for need in needs)  # a later need replaces an earlier
    held = {}
    for name, mode in modes.items():
        if task.resources.get(name, [None])[0] == mode:
            held[name] = task.resources[name]
            continue
        if holders := rules.clashes(task, name, mode, claims.tasks.values()):
            raise _busy(name, holders[0])
        held[name] = [mode, _partition(workspace, claims, task, name, held) if mode == "partitioned" else mode]
    task.resources = held


def regain(workspace: Workspace, claims: Ledger, task: Task) -> None:
    """What was cleared while its lease was out, if that is still free."""
    try:
        acquire(workspace, claims, task, task.declaration.needs)
    except Problem as problem:
        workspace.tell(Topic.RESOURCE_LOST, problem.cause)


def variables(workspace: Workspace, task: Task) -> dict[str, str | None]:
    """What `run` and `verify` export. None takes a variable away."""
    exported: dict[str, str | None] = {}
    for name, (mode, value) in task.resources.items():
        exported[default_variable(name)] = value
        if (variable := settings_of(workspace, name).env) and mode in ("partitioned", "forbidden"):
            exported[variable] = value if mode == "partitioned" else None
    return exported


def environment(workspace: Workspace, task: Task | None) -> dict[str, str]:
    merged = {**workspace.env, **(variables(workspace, task) if task else {})}
    return {name: value for name, value in merged.items() if value is not None}


def default_variable(name: str) -> str:
    return "SCOPEHOOKS_RESOURCE_" + re.sub(r"[^A-Z0-9]", "_", name.upper())


def settings_of(workspace: Workspace, name: str) -> Resource:
    given = dict(workspace.plans.config().resources).get(name, Resource())
    is_port = given.ports is None and re.search(r"(^|[\W_])ports?$", name, re.I)
    return given._replace(ports=DEFAULT_PORTS) if is_port else given


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def _partition(workspace: Workspace, claims: Ledger, task: Task, name: str, held: dict[str, list[str]]) -> str:
    taken = {
        value for given in (held, *(other.resources for other in claims.tasks.values())) for _, value in given.values()
    }
    if not (ports := settings_of(workspace, name).ports):
        plain = re.sub(r"[^a-z0-9]", "_", f"{name}_{task.name}".lower())[:56]  # fit to name a database
        return plain if plain not in taken else f"{plain}_{hashlib.sha256(task.name.encode()).hexdigest()[:6]}"
    low, high = ports
    # Starting from the name keeps two resources of one task, and tasks of other repositories, off each other's ports.
    start = low + int(hashlib.sha256(f"{name} {task.name}".encode()).hexdigest(), 16) % (high - low + 1)
    for port in itertools.chain(range(start, high + 1), range(low, start)):
        if str(port) not in taken and is_free(port):
            return str(port)
    raise Busy(
        f"every port of {name}, {low}-{high}, is taken",
        "Release a task, or widen the range.",
        next_command=IN_TURN,
    )


def _busy(name: str, holder: Task) -> Busy:
    if holder.lapsed:
        cause = f"{name} is quarantined: the lease of task {holder.name} ran out while it held it"
        return Busy(cause, "A person, or the resource's own check, must clear it.", next_command=(SELF, "clear", name))
    cause = f"{name} is held by task {holder.name} ({holder.resources[name][0]})"
    return Busy(cause, "To wait for it to come free:", next_command=IN_TURN)
