"""Finds who is acting."""

from collections.abc import Mapping

from scopehooks.guard.workspace import Workspace
from scopehooks.model.ledger import Ledger
from scopehooks.model.notice import Topic
from scopehooks.model.who import OVERRIDE_VARIABLE, TASK_VARIABLE, Session, Who

_UNREPORTED = (
    "warning: no hook of {0} has reported this command, so this agent's edits are not guarded. Tell the user to run"
    " `scopehooks install --agent {0}`, and to start the agent at the root of the checkout"
)


def identify(workspace: Workspace, ledger: Ledger, env: Mapping[str, str] | None = None) -> Who:
    return _actor(workspace, ledger, workspace.env if env is None else env)._replace(clone=workspace.clone)


def _actor(workspace: Workspace, ledger: Ledger, env: Mapping[str, str]) -> Who:
    session = _session(workspace, ledger, env)
    record = ledger.sessions.get(session.root or "") if session else None
    who = Who((), session, record.name if record else None, took_over=tuple(record.took_over) if record else ())
    if name := env.get(TASK_VARIABLE, "").strip():
        if task := ledger.tasks.get(name):
            return who._replace(tasks=(task,), is_named=True)
        key = ledger.sessions.id_of(name)
        return Who((), Session(key), name, is_named=True) if key else Who((), session, None, name, is_named=True)
    bound = [task for task in ledger.tasks.values() if task.worktree == workspace.checkout.id]
    candidates = bound or [task for task in ledger.tasks.values() if not task.worktree]
    for session_id in session.ids if session else ():
        if own := [task for task in candidates if task.session == session_id]:
            return who._replace(tasks=tuple(own))
    if bound or session:
        return who._replace(tasks=tuple(bound))
    return Who(override=env.get(OVERRIDE_VARIABLE, "").strip() or None)


def _is_reported(ledger: Ledger, harness: str) -> bool:
    return any(record.harness == harness and not record.ended for record in ledger.sessions.open.values())


def _session(workspace: Workspace, ledger: Ledger, env: Mapping[str, str]) -> Session | None:
    """A shell may not say which session or subagent it is, but the harness has said whose command is running."""
    session = workspace.invocation.identities.session_in(env)
    session = session and session.among(ledger.sessions)
    if not session or session.is_exact:
        return session
    commands = [call for call in ledger.calls_in(workspace.checkout.id, workspace.now) if call.is_command]
    if session.harness and session.id not in ledger.sessions:
        # An id that no hook has reported can only be a subagent's.
        commands = [
            call
            for call in commands
            if ledger.sessions[call.session].harness == session.harness and (call.subagent or not session.id)
        ]
        if not session.id and not _is_reported(ledger, session.harness) and not env.get(TASK_VARIABLE):
            workspace.tell(Topic.REMINDER, _UNREPORTED.format(session.harness))
        if len({call.session for call in commands}) != 1:
            return session
        subagents = {call.subagent for call in commands}
        session = Session(commands[0].session, subagent=subagents.pop() if len(subagents) == 1 else None)
    committers = {call.subagent for call in commands if call.commits and call.session == session.root}
    return session._replace(subagent=committers.pop()) if len(committers) == 1 else session
