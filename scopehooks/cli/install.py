import argparse
import sys

from scopehooks.cli.common import Reply
from scopehooks.git.checkout import require_recent_git
from scopehooks.githooks import health, installer
from scopehooks.githooks.layout import Layout, Settings
from scopehooks.githooks.reading import reader
from scopehooks.guard.workspace import Workspace
from scopehooks.report import setup


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    checkout = workspace.checkout
    require_recent_git(checkout)
    layout = Layout(checkout.common_dir)
    earlier = layout.settings()
    # Through the launcher, this is the framework's own environment, which it may delete.
    settings = earlier if earlier and earlier.python == sys.executable else Settings(sys.executable)
    directory = installer.install(checkout, settings)
    installer.follow_config(workspace)
    if problem := health.why_off(checkout):
        raise problem
    beside_others = layout.kept.exists() or directory == layout.home
    return Reply(setup.installed(str(directory), beside_others, reader(workspace)), {"hooks": str(directory)})
