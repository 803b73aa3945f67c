"""Sessions coming and going, and what they are told of each other."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

from scopehooks.guard import actions, leases, paused
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.harnesses.event import Event, Moment
from scopehooks.harnesses.known import HARNESSES
from scopehooks.model.layer import Writer
from scopehooks.model.ledger import Ledger
from scopehooks.model.notice import Topic
from scopehooks.model.session import SessionRecord
from scopehooks.model.who import Session
from scopehooks.ownership import relabel

CLEAR_GAP = 60.0  # seconds between the end of a session and the start of the one that /clear replaces it with


def attend(workspace: Workspace, session: Session, harness: str, event: Event) -> bool:
    """Any event shows that a session is there, since hooks may have been installed while it ran. True if it is new."""
    process, here = workspace.env.get(HARNESSES[harness].shell.process), workspace.checkout.id
    with workspace.store.editing() as ledger:
        session = session.as_twin if _is_open_elsewhere(session, ledger.sessions) else session.among(ledger.sessions)
        assert session.root
        is_continued = event.moment == Moment.SESSION_START and event.reason in ("clear", "fork")
        if is_continued and session.root not in ledger.sessions:
            _carry_over(Scene(workspace, ledger), session.root, harness, process, event.reason)
        is_new = session.root not in ledger.sessions
        record = ledger.sessions.setdefault(
            session.root, SessionRecord(f"{harness}-{(session.tag or '')[:6]}", harness, 0)
        )
        was_idle = record.is_idle or bool(record.ended)
        record.active_at, record.ended, record.process = workspace.now, None, process or record.process
        record.is_idle = event.moment == Moment.TURN_END or (record.is_idle and event.moment == Moment.SUBAGENT_STOP)
        if process and process.isdecimal() and int(process) not in record.seen_running[:1]:
            start = leases.started_at(int(process))
            record.seen_running = [int(process), start, leases.namespace()] if start else []
        branch = actions.branch_name(workspace.checkout)
        if record.branches.setdefault(here, branch) != branch and _follows_switch(workspace, ledger, session, was_idle):
            record.branches[here] = branch
    return is_new


def _follows_switch(workspace: Workspace, ledger: Ledger, session: Session, was_idle: bool) -> bool:
    """With no work in hand, any branch is its branch. So is the one that its user chose between two turns."""
    switcher = paused.signer(workspace, workspace.checkout, ledger, paused.SWITCHER) if was_idle else None
    has_work = session.root in workspace.store.files.sessions_in([workspace.checkout.id])
    return not has_work or bool(switcher and switcher.is_person)


def leave(scene: Scene, event: Event) -> None:
    """The parent takes over what a subagent leaves."""
    who, has_ended = scene.who, event.moment == Moment.SESSION_END

    def to_parent(writer: Writer) -> Writer:
        is_leaving = writer.session == who.session_id and (has_ended or writer.subagent == who.subagent)
        return writer._replace(subagent=None) if is_leaving else writer

    if has_ended or event.moment == Moment.SUBAGENT_STOP:
        with scene.editing() as ledger:
            ledger.sessions[who.session_id or ""].ended = (event.reason or "exit") if has_ended else None
            _rename(scene, to_parent)


def export_identity(event: Event) -> None:
    if event.env_file:
        with open(event.env_file, "a", encoding="utf-8") as file:
            file.writelines(f"export {name}={shlex.quote(value)}\n" for name, value in event.variables.items())


def tell_holdings(scene: Scene) -> None:
    workspace, who, ownership = scene.workspace, scene.who, scene.ownership
    name = who.name or "a session with several tasks"
    workspace.tell(Topic.WELCOME, f"a subagent of {name}" if who.subagent else name)
    if own := [text for task in who.tasks for text in task.declaration.write] or ownership.work_of(who):
        workspace.tell(Topic.HOLDINGS, "you hold", *own)
    for task in ownership.tasks.values():
        if not who.holds(task.name) and task.declaration.write and not task.lapsed:
            workspace.tell(Topic.HOLDINGS, f"task {task.name} holds", *task.declaration.write)
    others = defaultdict(list)
    for path in sorted(scene.files):
        for writer in {layer.writer for layer in ownership.layers(path)}:
            if not writer.task and (not writer.session or writer.session != who.session_id):
                others[ownership.name_of(writer)].append(path)
    for other, paths in others.items():
        workspace.tell(Topic.HOLDINGS, f"{f'session {other}' if other else 'a person'} has uncommitted work in", *paths)


def tell_of_other_checkouts(scene: Scene, paths: Collection[str]) -> None:
    files = scene.workspace.store.files
    for key in (key for key in files.checkouts() if key != scene.checkout.id):
        for path, work in files.of(key, paths).items():
            writers = (
                layer.writer for layer in work.layers if layer.writer.session not in (None, scene.who.session_id)
            )
            if others := list(dict.fromkeys(filter(None, map(scene.ownership.name_of, writers)))):
                scene.workspace.tell(Topic.ALSO_EDITED, path, *others)


def _is_open_elsewhere(session: Session, sessions: Mapping[str, SessionRecord]) -> bool:
    record = sessions.get(session.root or "")
    if not (session.process and record and record.seen_running) or record.ended or record.process == session.process:
        return False
    pid, start, seen_in = record.seen_running
    return seen_in == leases.namespace() and leases.is_running(pid, start)


def _rename(scene: Scene, rename: Callable[[Writer], Writer]) -> None:
    for there in scene.wherever(scene.workspace.store.files.checkouts()):
        there.relabel(relabel.renamed(rename))


def _carry_over(scene: Scene, new_id: str, harness: str, process: str | None, reason: str | None) -> None:
    """The same agent goes on under a new id. A fork in another process is a second agent."""
    sessions = scene.ledger.sessions

    def is_predecessor(record: SessionRecord) -> bool:
        if process and record.process:
            return process == record.process and (reason == "clear" or bool(record.ended))
        return reason == record.ended == "clear" and scene.workspace.now - record.active_at < CLEAR_GAP

    candidates = sessions.having(ended="clear") | (sessions.having(process=process) if process else {})
    earlier = [key for key, record in candidates.items() if record.harness == harness and is_predecessor(record)]
    if old_id := max(earlier, key=lambda key: sessions[key].active_at, default=None):
        sessions[new_id] = sessions.pop(old_id)
        sessions[new_id].calls = [call._replace(session=new_id) for call in sessions[new_id].calls]
        for task in scene.ledger.tasks.values():
            task.session = new_id if task.session == old_id else task.session
        _rename(scene, lambda writer: writer._replace(session=new_id) if writer.session == old_id else writer)
