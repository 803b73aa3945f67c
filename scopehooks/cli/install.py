import argparse
import sys

from scopehooks.cli.common import Reply
from scopehooks.git.checkout import Checkout, require_recent_git
from scopehooks.guard.workspace import Workspace
from scopehooks.harnesses.known import HARNESSES
from scopehooks.install import agent_settings, health, installer, server
from scopehooks.install.layout import Layout, Settings
from scopehooks.install.reader import reader
from scopehooks.model.errors import BadInput
from scopehooks.report import setup


def configure(parser: argparse.ArgumentParser) -> None:
    job = "guard this harness ahead of git, or none (repeats; default: each that is in use here)"
    parser.add_argument("--agent", action="append", default=[], choices=[*HARNESSES, "none"], help=job)
    job = "write the hooks of each --agent to the settings that are committed, which hosted agents read"
    parser.add_argument("--shared", action="store_true", help=job)
    job = "in the bare repository that clones push to: refuse a push that holds a violation"
    parser.add_argument("--server", action="store_true", help=job)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    require_recent_git(workspace.checkout)
    return _on_server(args, workspace.checkout) if args.server else _in_clone(args, workspace)


def _on_server(args: argparse.Namespace, checkout: Checkout) -> Reply:
    if args.agent or args.shared:
        raise BadInput("--agent and --shared are for a clone, so they do not go with --server")
    file = server.install(checkout, sys.executable)
    server.probe(checkout)
    return Reply(setup.installed_on_server(str(file)), {"hooks": str(file.parent), "agentSettings": []})


def _in_clone(args: argparse.Namespace, workspace: Workspace) -> Reply:
    checkout = workspace.checkout
    layout = Layout(checkout.common_dir)
    earlier = layout.settings()
    # Through the launcher, this is the framework's own environment, which it may delete.
    settings = earlier if earlier and earlier.python == sys.executable else Settings(sys.executable)
    names = [name for name in args.agent or agent_settings.found(checkout, workspace.env) if name != "none"]
    guarded, was_on = agent_settings.guarded(checkout), not health.why_off(checkout)
    shared = _share(checkout, args.agent) if args.shared else []
    directory = installer.install(checkout, settings, names)
    installer.follow_config(workspace)
    if problem := health.why_off(checkout):
        raise problem
    for name in names:
        health.require_agent_hooks_on(checkout, name)
    beside_others = layout.kept.exists() or directory == layout.home
    agents = agent_settings.reminders(checkout, guarded)
    data = {"hooks": str(directory), "agentSettings": list(agents)}
    left = {} if args.agent else agent_settings.left_to_the_user(checkout, workspace.env)
    offered = [setup.offered(HARNESSES[name].title, name, why, reader(workspace)) for name, why in left.items()]
    # A `prepare` script runs this with every `npm install`.
    if was_on and layout.settings() == earlier and not any(agents.values()) and not shared:
        return Reply([setup.unchanged(str(directory)), *offered], data)
    said = [
        *setup.installed(str(directory), beside_others, agents, reader(workspace)),
        *offered,
        *(setup.to_commit(shared, reader(workspace)) if shared else ()),
    ]
    return Reply(said, data)


def _share(checkout: Checkout, names: list[str]) -> list[str]:
    if not names or "none" in names:
        raise BadInput("--shared changes files that are committed, so name each harness with --agent")
    for name in names:
        agent_settings.require_readable(checkout, name, shared=True)
    return [agent_settings.share(checkout, name) for name in dict.fromkeys(names)]
