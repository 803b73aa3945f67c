import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store
from scopehooks.guard.overview import overview
from scopehooks.guard.workspace import Workspace
from scopehooks.report import status

configure = add_task_option


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    seen = overview(workspace)
    return Reply(status.text(seen, workspace.now), status.data(seen))
