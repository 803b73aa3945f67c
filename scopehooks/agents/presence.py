"""Sessions coming and going."""

from scopehooks.guard import scene as acting
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.harnesses.event import Event, Moment
from scopehooks.model.ledger import Ledger
from scopehooks.model.notice import Topic
from scopehooks.model.session import SessionRecord
from scopehooks.model.who import Session
from scopehooks.store.copies import KEPT_FOR

CLEAR_GAP = 60.0  # seconds between the end of a session and the start of the one that /clear replaces it with


def attend(workspace: Workspace, claims: Ledger, session: Session, harness: str, event: Event) -> SessionRecord:
    """Any event shows that a session is there, since hooks may have been installed while it ran."""
    assert session.root
    process = workspace.env.get("CLAUDE_PID") if harness == "claude" else None
    if event.moment == Moment.SESSION_START:
        _forget_the_long_gone(workspace, claims)
        if event.reason == "clear" and session.root not in claims.sessions:
            _carry_over(workspace, claims, session.root, harness, process)
    record = claims.sessions.setdefault(session.root, SessionRecord(f"{harness}-{(session.tag or '')[:6]}", harness, 0))
    record.active_at, record.ended, record.process = workspace.now, None, process or record.process
    here = workspace.checkout.id
    holds_files = any(edit.session == session.root for made in claims.edits.get(here, {}).values() for edit in made)
    if here not in record.branches or not holds_files:  # with no work in hand, any branch is its branch
        record.branches[here] = acting.branch_name(workspace.checkout)
    return record


def leave(claims: Ledger, session: Session, record: SessionRecord, event: Event) -> None:
    if event.moment == Moment.SESSION_END:
        record.ended, record.running = event.reason or "exit", {}
    # The parent takes over what a subagent leaves.
    for made in (made for files in claims.edits.values() for made in files.values()):
        for position, edit in enumerate(made):
            is_leaving = (
                edit.subagent == session.subagent if event.moment == Moment.SUBAGENT_STOP else bool(record.ended)
            )
            if edit.session == session.root and is_leaving:
                made[position] = edit._replace(subagent=None)


def tell_holdings(workspace: Workspace, scene: Scene) -> None:
    actor, claims, board = scene
    own = [text for task in actor.tasks for text in task.declaration.write]
    name, is_subagent = actor.name or "a session with several tasks", bool(actor.session and actor.session.subagent)
    workspace.tell(Topic.WELCOME, f"a subagent of {name}" if is_subagent else name, *[" -- YOUR_FILES"] * is_subagent)
    if own:
        workspace.tell(Topic.HOLDINGS, "you hold", *own)
    own_name = claims.sessions[actor.session.root].name if actor.session and actor.session.root else None
    for task in board.tasks.values():
        if not actor.holds(task.name) and task.name != own_name and task.declaration.write and not task.lapsed:
            workspace.tell(
                Topic.HOLDINGS,
                f"{'session' if task.is_implicit else 'task'} {task.name} holds",
                *task.declaration.write,
            )
    if unowned := sorted(
        path for path in workspace.store.scratch(f"seen:{board.checkout}") or () if not board.owner(path)
    ):
        workspace.tell(Topic.HOLDINGS, "a person has uncommitted work in", *unowned)


def _carry_over(workspace: Workspace, claims: Ledger, new_id: str, harness: str, process: str | None) -> None:
    def is_predecessor(record: SessionRecord) -> bool:
        if process and record.process:
            return process == record.process
        return record.ended == "clear" and workspace.now - record.active_at < CLEAR_GAP

    earlier = [key for key, record in claims.sessions.items() if record.harness == harness and is_predecessor(record)]
    if not (old_id := max(earlier, key=lambda key: claims.sessions[key].active_at, default=None)):
        return
    claims.sessions[new_id] = claims.sessions.pop(old_id)
    for task in claims.tasks.values():
        task.session = new_id if task.session == old_id else task.session
    for made in (made for files in claims.edits.values() for made in files.values()):
        made[:] = [edit._replace(session=new_id) if edit.session == old_id else edit for edit in made]


def _forget_the_long_gone(workspace: Workspace, claims: Ledger) -> None:
    holding = {edit.session for files in claims.edits.values() for made in files.values() for edit in made}
    for key, record in list(claims.sessions.items()):
        if key not in holding and workspace.now - record.active_at > (86400 if record.ended else KEPT_FOR):
            del claims.sessions[key]
    workspace.store.drop_scratch(workspace.now - KEPT_FOR)
