import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store
from scopehooks.guard.workspace import Workspace
from scopehooks.report.text import listed
from scopehooks.tasks.quarantine import clear


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("resource", metavar="RESOURCE")
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    holders = clear(workspace, args.resource)
    return Reply(
        [f"Cleared {args.resource}, which was held by: {listed(holders)}"], {"resource": args.resource, "from": holders}
    )
