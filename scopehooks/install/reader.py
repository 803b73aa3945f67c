"""Where the reader of a message stands, and what they must type to run us."""

import sys
from collections.abc import Mapping

from scopehooks.guard.workspace import Workspace
from scopehooks.install.layout import Layout
from scopehooks.model.environment import SHELL_VARIABLE
from scopehooks.model.who import SESSION_VARIABLE
from scopehooks.report.text import Reader


def reader(workspace: Workspace) -> Reader:
    if "checkout" not in workspace.__dict__:  # it could not be found
        return Reader("scopehooks", "", workspace.now, dialect=dialect(workspace.env))
    layout = Layout(workspace.checkout.common_dir)
    command = layout.command(workspace.env)
    settings = layout.settings() if command != "scopehooks" else None
    # Git runs hooks from the root.
    directory = workspace.env.get("GIT_PREFIX", "").rstrip("/") if workspace.invocation.git_pid else workspace.directory
    return Reader(
        command,
        directory,
        workspace.now,
        workspace.env.get(SESSION_VARIABLE),
        dialect=dialect(workspace.env),
        python=settings.python if settings else None,
    )


def dialect(env: Mapping[str, str], platform: str = sys.platform) -> str:
    """On Windows, Git Bash exports SHELL and PowerShell does not."""
    shell = (env.get(SHELL_VARIABLE) or env.get("SHELL", "")).lower().removesuffix(".exe")
    return "powershell" if shell.endswith(("pwsh", "powershell")) or (platform == "win32" and not shell) else "sh"
