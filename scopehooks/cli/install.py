import argparse
import sys

from scopehooks.cli.common import Reply
from scopehooks.git.checkout import require_recent_git
from scopehooks.guard.workspace import Workspace
from scopehooks.harnesses.known import HARNESSES
from scopehooks.install import agent_settings, health, installer
from scopehooks.install.layout import Layout, Settings
from scopehooks.install.reader import reader
from scopehooks.report import setup


def configure(parser: argparse.ArgumentParser) -> None:
    job = "guard this harness ahead of git, or none (repeats; default: each that is in use here)"
    parser.add_argument("--agent", action="append", default=[], choices=[*HARNESSES, "none"], help=job)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    checkout = workspace.checkout
    require_recent_git(checkout)
    layout = Layout(checkout.common_dir)
    earlier = layout.settings()
    # Through the launcher, this is the framework's own environment, which it may delete.
    settings = earlier if earlier and earlier.python == sys.executable else Settings(sys.executable)
    names = [name for name in args.agent or agent_settings.found(checkout, workspace.env) if name != "none"]
    guarded, was_on = agent_settings.guarded(checkout), not health.why_off(checkout)
    directory = installer.install(checkout, settings, names)
    installer.follow_config(workspace)
    if problem := health.why_off(checkout):
        raise problem
    for name in names:
        health.require_agent_hooks_on(checkout, name)
    beside_others = layout.kept.exists() or directory == layout.home
    agents = agent_settings.reminders(checkout, guarded)
    data = {"hooks": str(directory), "agentSettings": list(agents)}
    # A `prepare` script runs this with every `npm install`.
    if was_on and layout.settings() == earlier and not any(agents.values()):
        return Reply([setup.unchanged(str(directory))], data)
    return Reply(setup.installed(str(directory), beside_others, agents, reader(workspace)), data)
