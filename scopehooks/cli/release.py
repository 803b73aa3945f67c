import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store
from scopehooks.guard import handover
from scopehooks.guard.workspace import Workspace
from scopehooks.report import tasks


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK")
    parser.add_argument(
        "--abandon", action="store_true", help="for a person: end it with work left, which stays on disk"
    )
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    left = handover.release(workspace, args.task, args.abandon)
    return Reply(tasks.released(args.task, left), {"task": args.task, "abandoned": left})
