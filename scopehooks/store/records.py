"""The ledger's records as JSON. A field that this version does not know is passed over."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from scopehooks.model import team_claims
from scopehooks.model.change import Entry
from scopehooks.model.declaration import Declaration
from scopehooks.model.layer import Layer, Line, Origin, Work, Writer
from scopehooks.model.session import Call, SessionRecord
from scopehooks.model.stale import StaleFile
from scopehooks.model.task import Approval, Binding, Claim, Task
from scopehooks.model.team import Seen, Team
from scopehooks.model.waiter import Waiter

Data = dict[str, Any]
_CLAIM, _BINDING, _SESSION, _WAITER = (
    tuple(f.name for f in dataclasses.fields(kind)) for kind in (Claim, Binding, SessionRecord, Waiter)
)


_CONTAINERS = {
    kind: tuple(f.name for f in dataclasses.fields(kind) if f.default_factory in (list, dict))
    for kind in (Task, SessionRecord, Waiter)
}


def copy_of[Record: (Task, SessionRecord, Waiter)](record: Record) -> Record:
    """What is inside its lists and dicts is shared, so that may be replaced but not changed."""
    twin = object.__new__(type(record))
    twin.__dict__ = fields = record.__dict__.copy()
    for name in _CONTAINERS[type(record)]:
        fields[name] = fields[name].copy()
    return twin


@dataclasses.dataclass(frozen=True, eq=False)
class Kind:
    """Of record in the ledger. It has a row in each of its tables."""

    tables: tuple[str, ...]
    decode: Callable[..., Any]
    encode: Callable[[Any], Iterable[Any]]
    copy: Callable[[Any], Any] = copy_of
    fields: Callable[[Any], Data] = vars


def from_work(work: Work) -> Data:
    runs = itertools.groupby(work.lines, key=lambda line: line[1:])
    lines = [[b"".join(line.text for line in run).decode("latin-1"), *layers] for layers, run in runs]
    return work._asdict() | {"layers": [layer._asdict() for layer in work.layers], "lines": lines}


def to_work(data: Data) -> Work:
    base, seen = (Entry(*data[key]) if data[key] else None for key in ("base", "seen"))
    lines = [
        Line(text + b"\n", added, removed, within)
        for run, added, removed, within in data["lines"]
        for text in run.encode("latin-1").split(b"\n")[:-1]
    ]
    return Work(tuple(map(_layer, data["layers"])), base, seen, data["stamp"] and tuple(data["stamp"]), tuple(lines))


def _layer(data: Data) -> Layer:
    asked = tuple(Writer(*writer[:3]) for writer in data["unsure_for"])
    return Layer(Writer(*data["writer"][:3]), asked, Origin(data["origin"]), data["call"], tuple(data["adopted_from"]))


def _from_task(task: Task) -> tuple[Data, Data]:
    return (
        _only(vars(task), _CLAIM) | {"plan": task.plan.to_json(), "claimed": task.claimed.to_json()},
        _only(vars(task), _BINDING) | {"approvals": {path: one._asdict() for path, one in task.approvals.items()}},
    )


def _task(claim: Data, binding: Data) -> Task:
    fields = _only(claim, _CLAIM) | _only(binding, _BINDING)
    fields |= {key: Declaration.from_json(claim[key]) for key in ("plan", "claimed")}
    fields["approvals"] = {path: Approval(**_only(one, Approval._fields)) for path, one in binding["approvals"].items()}
    return Task(**fields)


def _session(data: Data) -> SessionRecord:
    calls: Sequence[Data] = data.get("calls", ())
    fields: Data = _only(data, _SESSION) | {"calls": [Call(**_only(call, Call._fields)) for call in calls]}
    return SessionRecord(**fields)


def _stale(files: Data) -> dict[str, StaleFile]:
    return {path: StaleFile(*row[:3]) for path, row in files.items()}


def _waiter(data: Data) -> Waiter:
    fields: Data = _only(data, _WAITER) | {"writer": Writer(*data["writer"][:3])}
    return Waiter(**fields)


def _from_team(team: Team) -> list[Data]:
    return [team._asdict() | {"seen": [[team_claims.to_json(claim), *rest] for claim, *rest in team.seen]}]


def _team(data: Data) -> Team:
    seen = tuple(Seen(team_claims.from_json(claim), *rest[:2]) for claim, *rest in data["seen"])
    fields: Data = {"seen": seen} | {key: tuple(data[key]) for key in ("place", "stamps", "warned") if key in data}
    return Team(**_only(data, Team._fields) | fields)


def _only(data: Mapping[str, Any], names: Iterable[str]) -> Data:
    return {name: data[name] for name in names if name in data}


TASKS = Kind(("claims", "bindings"), _task, _from_task)
SESSIONS = Kind(("sessions",), _session, lambda one: [vars(one) | {"calls": [call._asdict() for call in one.calls]}])
STALE = Kind(("stale",), _stale, lambda files: [files], dict, lambda files: files)
TEAM = Kind(("team",), _team, _from_team, lambda team: team, Team._asdict)
WAITERS = Kind(("waiters",), _waiter, lambda one: [vars(one)])
