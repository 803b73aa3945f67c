import argparse

from scopehooks.cli.common import Reply, open_store
from scopehooks.guard.workspace import Workspace
from scopehooks.report import handover
from scopehooks.tasks.prune import prune


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", "--dry-run", action="store_true", help="only say what would be removed")


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    found = prune(workspace, args.dry_run)
    return Reply(handover.pruned(found, args.dry_run), {"worktrees": list(map(handover.leftover_data, found))})
