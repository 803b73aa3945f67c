"""Records whose hand is in each dirty file."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from scopehooks.git import worktree
from scopehooks.guard.workspace import Workspace
from scopehooks.model.ledger import Ledger
from scopehooks.model.notice import Notice, Topic
from scopehooks.model.session import LONGEST_COMMAND, Edit, Running
from scopehooks.model.who import Who
from scopehooks.rules.ownership import Board

MAX_CLEANED = 500

Stamps = dict[str, list[int]]


def record(
    workspace: Workspace,
    claims: Ledger,
    actor: Who,
    paths: Iterable[str],
    reserved_until: float = 0,
    awaits: str | None = None,
) -> None:
    session = actor.session
    if not session or session.root not in claims.sessions:
        return
    assert session.root
    board = Board(claims.tasks.values(), workspace.checkout.id)
    for path in paths:
        owner = board.owner(path)
        task = owner.name if owner and actor.holds(owner.name) else actor.name if actor.has_declared else None
        _add(workspace, claims, path, Edit(session.root, session.subagent, task, reserved_until, awaits))


def confirm(claims: Ledger, session: str, call: str) -> None:
    for made in (made for files in claims.edits.values() for made in files.values()):
        made[:] = [
            edit._replace(awaits=None) if (edit.session, edit.awaits) == (session, call) else edit for edit in made
        ]


def end_reservations(workspace: Workspace, claims: Ledger, session: str, paths: Iterable[str]) -> None:
    here = claims.edits.get(workspace.checkout.id, {})
    for path in filter(here.__contains__, paths):
        here[path] = [edit._replace(reserved_until=0) if edit.session == session else edit for edit in here[path]]


def checkpoint(
    workspace: Workspace, claims: Ledger, in_doubt: Collection[Running] = (), dirty: Collection[str] | None = None
) -> list[str]:
    """What changed since the last look belongs to the one agent whose command was running, or else to nobody.

    Returns the dirty files that changed.
    """
    checkout = workspace.checkout
    name = f"seen:{checkout.id}"
    before: Stamps = workspace.store.scratch(name) or {}
    now = {path: stamp(checkout.root / path) for path in (worktree.dirty_paths(checkout) if dirty is None else dirty)}
    changed = sorted(path for path in now if before.get(path) != now[path])
    if now != before:
        workspace.store.keep_scratch(name, now)
    running = [found for found in running_here(workspace, claims) if found[2] not in in_doubt]
    if len(running) == 1 and (cleaned := sorted(before.keys() - now.keys())[:MAX_CLEANED]):
        session, _, command = running[0]
        noted = command._replace(cleaned=[*command.cleaned, *cleaned])
        claims.sessions[session].running[f"{command.call} {checkout.id}"] = noted
    here = claims.edits.get(checkout.id, {})
    board = Board(claims.tasks.values(), checkout.id)
    unowned, intruded = [], []
    for path in changed if running else ():
        owner, edits = board.owner(path), here.get(path, [])
        if any(edit.reserved_until > workspace.now for edit in edits) or (owner and owner.runs):
            continue  # a write was announced, or its owner has no hooks to announce one
        if not owner and not edits and path in before:
            continue  # it stays the work of whoever had it dirty
        if len({session for session, _, _ in running}) > 1:
            unowned += [] if owner or edits else [path]
            continue
        session, subagent, command = running[-1]
        is_one_agent = len({agent for _, agent, _ in running}) == 1
        if (owner and owner.name != command.task and owner.session != session) or (
            edits and edits[0].session != session
        ):
            intruded.append(path)
        task = owner.name if owner and owner.session == session else command.task
        _add(workspace, claims, path, Edit(session, subagent if is_one_agent else None, task, 0, command.call))
    workspace.observed += [
        Notice(topic, "", tuple(found))
        for topic, found in ((Topic.NO_OWNER, unowned), (Topic.INTRUDED, intruded))
        if found
    ]
    return changed


def note_seen(workspace: Workspace, paths: Collection[str], now_clean: Collection[str]) -> None:
    """These changes are accounted for, so no running command is blamed for them."""
    name = f"seen:{workspace.checkout.id}"
    stamps = {path: stamp(workspace.checkout.root / path) for path in paths}
    others = {path: was for path, was in (workspace.store.scratch(name) or {}).items() if path not in now_clean}
    workspace.store.keep_scratch(name, others | stamps)


def unseen(workspace: Workspace, paths: Iterable[str]) -> list[str]:
    """Those that have changed since they were last looked at, and so last copied."""
    seen = workspace.store.scratch(f"seen:{workspace.checkout.id}") or {}
    return [path for path in paths if seen.get(path) != stamp(workspace.checkout.root / path)]


def running_here(workspace: Workspace, claims: Ledger) -> list[tuple[str, str | None, Running]]:
    return [
        (session, command.subagent, command)
        for session, found in claims.sessions.items()
        for command in found.running.values()
        if command.checkout == workspace.checkout.id and workspace.now < command.started_at + LONGEST_COMMAND
    ]


def stamp(file: Path) -> list[int]:
    try:
        facts = os.lstat(file)
    except OSError:
        return []
    return [facts.st_mtime_ns, facts.st_size, facts.st_mode]


def _add(workspace: Workspace, claims: Ledger, path: str, edit: Edit) -> None:
    edits = claims.edits.setdefault(workspace.checkout.id, {}).setdefault(path, [])
    for position, earlier in enumerate(edits):
        is_sibling = earlier.subagent and edit.subagent and earlier.subagent != edit.subagent
        if earlier.session == edit.session and not is_sibling:
            subagent = edit.subagent or earlier.subagent
            edits[position] = earlier._replace(
                subagent=subagent,
                is_joint=earlier.is_joint or earlier.subagent != edit.subagent,
                task=edit.task,
                reserved_until=edit.reserved_until,
                awaits=earlier.awaits and edit.awaits,
            )
            return
    edits.append(edit)
