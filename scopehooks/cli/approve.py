import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store, path_argument
from scopehooks.guard.workspace import Workspace
from scopehooks.model.errors import BadInput
from scopehooks.report import tasks
from scopehooks.tasks.approve import approve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="the task that changed the paths")
    parser.add_argument("paths", nargs="*", default=[], metavar="PATH", help="files in its sharedSet")
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    if not args.paths:
        raise BadInput("name each file to approve")
    open_store(workspace)
    blobs = approve(workspace, args.task, [path_argument(workspace, path) for path in args.paths])
    approved = [{"path": path, "blob": blob} for path, blob in blobs.items()]
    return Reply([tasks.approved(args.task, list(blobs))], {"task": args.task, "approved": approved})
