"""A session's recorded edits form an implicit task, which every other rule treats as a task."""

from scopehooks.model import patterns
from scopehooks.model.config import Config
from scopehooks.model.declaration import Declaration
from scopehooks.model.ledger import Ledger
from scopehooks.model.session import Edit, SessionRecord
from scopehooks.model.task import DEFAULT_TTL, Task
from scopehooks.model.who import Who
from scopehooks.rules.ownership import Board


def is_own(actor: Who, edit: Edit, kin_apart: bool = False) -> bool:
    """A subagent's edits are its own against its siblings. With `kin_apart`, it and its parent are strangers too."""
    session = actor.session
    if session and edit.session == session.root:
        if kin_apart:
            return edit.subagent == session.subagent and not (edit.is_joint and edit.subagent)
        return not (edit.subagent and session.subagent) or edit.subagent == session.subagent
    return actor.holds(edit.task)


def is_present(record: SessionRecord, now: float) -> bool:
    return not record.ended and now < record.active_at + DEFAULT_TTL


def seen_by(
    actor: Who, claims: Ledger, checkout: str, now: float, config: Config, kin_apart: bool = False
) -> tuple[Who, Board]:
    """The board with every session on it, and the actor with its implicit task if it has declared none."""
    own_record = claims.sessions.get(actor.session.root or "") if actor.session else None
    implicit = {r.name: _implicit(r.name, key, r, checkout, now) for key, r in claims.sessions.items()}
    own = implicit[own_record.name] if own_record and not actor.tasks and not actor.unknown_task else None
    writers: dict[str, list[Task | None]] = {}
    files: dict[str, list[str]] = {}
    for path, edits in claims.edits.get(checkout, {}).items():
        for edit in edits:
            record = claims.sessions[edit.session]
            is_mine = is_own(actor, edit, kin_apart)
            is_kin = record is own_record and not is_mine
            kin = edit.subagent if actor.session and edit.subagent != actor.session.subagent else None
            name = f"{record.name}/{(kin or 'parent')[:8]}" if is_kin else record.name
            task = implicit.setdefault(name, _implicit(name, edit.session, record, checkout, now))
            writers.setdefault(path, []).append(None if is_mine else task)
            files.setdefault(name, []).append(path)
            if not record.ended and not task.checkouts:
                task.checkouts.append(checkout)
            if edit.is_adopted:
                task.adopted.setdefault(checkout, []).append(path)
            if edit.is_mingled:
                task.mingled.setdefault(checkout, []).append(path)
    for name, paths in files.items():
        implicit[name].plan = Declaration(write=tuple(map(patterns.literal, dict.fromkeys(paths))))
    if own_record and not own and not actor.is_person:
        implicit[own_record.name].checkouts = []  # it is at work as its declared task
    board = Board([*claims.tasks.values(), *implicit.values()], checkout, writers, own).under(config)
    return actor._replace(tasks=(own,)) if own else actor, board


def _implicit(name: str, session: str, record: SessionRecord, checkout: str, now: float) -> Task:
    at_work = [checkout] if checkout in record.branches and is_present(record, now) else []
    return Task(
        name,
        0,
        record.active_at,
        checkout,
        session=session,
        checkouts=at_work,
        branches=record.branches,
        is_implicit=True,
    )
