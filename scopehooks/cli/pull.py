import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store
from scopehooks.guard.workspace import Workspace
from scopehooks.report import tasks
from scopehooks.tasks.pull import pull


def configure(parser: argparse.ArgumentParser) -> None:
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    head, replayed, changes = pull(workspace)
    data = {"ok": True, "commit": head, "replayed": replayed, "files": [change.path for change in changes]}
    return Reply([tasks.pulled(head, replayed, len(changes))], data)
