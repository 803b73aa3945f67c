"""Git passes the message of every plain commit in a checkout through one file, so two at once could swap them."""

import time
from collections.abc import Sequence

from scopehooks.git import intent
from scopehooks.guard import leases
from scopehooks.guard.workspace import Workspace
from scopehooks.model.environment import NESTED_VARIABLE
from scopehooks.model.errors import SELF, Declined

PATIENCE = 90.0


def take(workspace: Workspace) -> None:
    """Before git writes the message. The turn ends with that git, or once it has made its commit."""
    pid, deadline = workspace.invocation.git_pid, time.monotonic() + PATIENCE
    if not pid or workspace.env.get(NESTED_VARIABLE) or not (start := leases.started_at(pid)):
        return
    while True:
        with workspace.store.editing():
            holder = workspace.store.scratch(_name(workspace))
            if not holder or holder[0] == pid or not leases.is_running(*holder):
                workspace.store.keep_scratch(_name(workspace), [pid, start])
                return
        if time.monotonic() > deadline:
            raise Declined(
                "another `git commit` here is still at its message, and the two could be swapped",
                next_command=(SELF, "commit", "-m", "<message>"),
            )
        time.sleep(0.05)


def end(workspace: Workspace, message: str) -> None:
    """A commit with --no-verify takes no turn, so a swap with one can only be found out afterwards."""
    pid, typed = workspace.invocation.git_pid, _typed_subject(workspace.caller.arguments)
    holder = (workspace.store.scratch(_name(workspace)) or [None])[0]
    if holder == pid:
        workspace.store.keep_scratch(_name(workspace), None)
    elif holder and typed:
        workspace.store.keep_scratch(f"{_name(workspace)}:{holder}", typed)
    if typed and typed not in message:  # which may also be the doing of one of the user's hooks
        rivals = [workspace.store.scratch(f"{_name(workspace)}:{pid}"), *map(_typed_subject, intent.running("commit"))]
        if any(subject and subject in message for subject in rivals):
            raise Declined(
                "another `git commit` here wrote its message over yours, so nothing was committed",
                next_command=(SELF, "commit", "-m", "<message>"),
            )


def _typed_subject(arguments: Sequence[str]) -> str:
    return next(iter(intent.messages(arguments)), "").strip().partition("\n")[0].strip()


def _name(workspace: Workspace) -> str:
    return f"message:{workspace.checkout.id}"
