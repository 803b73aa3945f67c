"""The ledger's records as JSON. A field that this version does not know is passed over."""

import dataclasses
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from scopehooks.model.change import Entry
from scopehooks.model.declaration import Declaration
from scopehooks.model.layer import Layer, Line, Origin, Work, Writer
from scopehooks.model.ledger import Ledger
from scopehooks.model.session import Call, SessionRecord
from scopehooks.model.stale import StaleFile
from scopehooks.model.task import Approval, Binding, Claim, Task
from scopehooks.model.waiter import Waiter

Data = dict[str, Any]
TABLES = ("claims", "bindings", "sessions", "stale", "waiters")
_CLAIM, _BINDING, _SESSION, _WAITER = (
    tuple(f.name for f in dataclasses.fields(kind)) for kind in (Claim, Binding, SessionRecord, Waiter)
)


def from_ledger(ledger: Ledger) -> tuple[Data, ...]:
    """One mapping for each of `TABLES`."""
    tasks = ledger.tasks.items()
    return (
        {n: _only(vars(t), _CLAIM) | {"plan": t.plan.to_json(), "claimed": t.claimed.to_json()} for n, t in tasks},
        {
            n: _only(vars(t), _BINDING) | {"approvals": {p: a._asdict() for p, a in t.approvals.items()}}
            for n, t in tasks
        },
        {key: vars(one) | {"calls": [call._asdict() for call in one.calls]} for key, one in ledger.sessions.items()},
        ledger.stale,
        {str(place): vars(waiter) for place, waiter in enumerate(ledger.waiters)},
    )


def to_ledger(claims: Data, bindings: Data, sessions: Data, stale: Data, waiters: Data) -> Ledger:
    return Ledger(
        {name: _task(claims[name], bindings[name]) for name in sorted(claims, key=lambda n: claims[n]["claimed_at"])},
        {key: _session(data) for key, data in sessions.items()},
        {key: {path: StaleFile(*row[:3]) for path, row in files.items()} for key, files in stale.items()},
        sorted(map(_waiter, waiters.values()), key=lambda waiter: waiter.since),
    )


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
    return Work(tuple(map(_layer, data["layers"])), base, seen, data["stamp"] and tuple(data["stamp"]), lines or ())


def _layer(data: Data) -> Layer:
    asked = tuple(Writer(*writer[:3]) for writer in data["unsure_for"])
    return Layer(Writer(*data["writer"][:3]), asked, Origin(data["origin"]), data["call"], tuple(data["adopted_from"]))


def _task(claim: Data, binding: Data) -> Task:
    fields = _only(claim, _CLAIM) | _only(binding, _BINDING)
    fields |= {key: Declaration.from_json(claim[key]) for key in ("plan", "claimed")}
    fields["approvals"] = {path: Approval(**_only(one, Approval._fields)) for path, one in binding["approvals"].items()}
    return Task(**fields)


def _session(data: Data) -> SessionRecord:
    calls: Sequence[Data] = data.get("calls", ())
    fields: Data = _only(data, _SESSION) | {"calls": [Call(**_only(call, Call._fields)) for call in calls]}
    return SessionRecord(**fields)


def _waiter(data: Data) -> Waiter:
    fields: Data = _only(data, _WAITER) | {"writer": Writer(*data["writer"][:3])}
    return Waiter(**fields)


def _only(data: Mapping[str, Any], names: Iterable[str]) -> Data:
    return {name: data[name] for name in names if name in data}
