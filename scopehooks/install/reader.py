"""Where the reader of a message stands, and what they must type to run us."""

from scopehooks.guard.workspace import Workspace
from scopehooks.install.layout import Layout
from scopehooks.model.who import SESSION_VARIABLE
from scopehooks.report.text import Reader


def reader(workspace: Workspace) -> Reader:
    if "checkout" not in workspace.__dict__:  # it could not be found
        return Reader("scopehooks", "", workspace.now)
    command = Layout(workspace.checkout.common_dir).command(workspace.env)
    # Git runs hooks from the root.
    directory = workspace.env.get("GIT_PREFIX", "").rstrip("/") if workspace.invocation.git_pid else workspace.directory
    return Reader(command, directory, workspace.now, workspace.env.get(SESSION_VARIABLE))
