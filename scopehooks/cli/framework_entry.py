"""What the entry in `.pre-commit-config.yaml` runs."""

import argparse
import os

from scopehooks.cli.common import Reply
from scopehooks.git.checkout import require_recent_git
from scopehooks.githooks import pre_commit
from scopehooks.guard.workspace import Workspace
from scopehooks.install import agent_settings, framework, installer
from scopehooks.install.layout import Layout
from scopehooks.install.reader import reader
from scopehooks.model.environment import NESTED_VARIABLE
from scopehooks.report import setup, text


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    checkout = workspace.checkout
    earlier = Layout(checkout.common_dir).settings()
    in_commit = "GIT_INDEX_FILE" in workspace.env or "GIT_AUTHOR_DATE" in workspace.env
    is_behind_us = NESTED_VARIABLE in workspace.env
    if not earlier and not in_commit:  # as in CI
        return Reply([setup.NOT_YET], None)
    is_sound = earlier is not None and os.path.exists(earlier.python)
    # A new `rev`, or a cleaned cache, moves our environment.
    settings = earlier if earlier and is_sound and not earlier.manager else framework.settings_here(workspace)
    guarded = [] if earlier else agent_settings.guarded(checkout)
    if not earlier or settings.python != earlier.python or not is_behind_us:
        require_recent_git(checkout)
        installer.install(checkout, settings, () if earlier else agent_settings.found(checkout, workspace.env))
    if not earlier:
        agents = agent_settings.reminders(checkout, guarded)
        print(text.lines(setup.installed_by_framework(agents, reader(workspace))), end="")
    if not in_commit or is_behind_us:
        return Reply([], None)
    if framework.runs_hooks_after_ours(checkout) and (manager := framework.stashing_manager(workspace)):
        framework.stop(manager, text.lines(setup.stopped_framework()))
        return Reply([], None, 1)
    pre_commit.run(workspace)
    return Reply([], None)
