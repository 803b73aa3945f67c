"""Git passes the message of every plain commit in a checkout through one file, so two at once could swap them."""

import time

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


def end(workspace: Workspace) -> None:
    if (workspace.store.scratch(_name(workspace)) or [None])[0] == workspace.invocation.git_pid:
        workspace.store.keep_scratch(_name(workspace), None)


def _name(workspace: Workspace) -> str:
    return f"message:{workspace.checkout.id}"
