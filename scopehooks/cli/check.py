import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store
from scopehooks.githooks import pre_commit
from scopehooks.guard.workspace import Workspace
from scopehooks.report import tasks

configure = add_task_option


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    actor, findings, authored, _ = pre_commit.run(workspace)
    files = [change.path for change in authored]
    data = {"ok": True, "task": actor.name, "files": files, "findings": [finding.to_json() for finding in findings]}
    return Reply([tasks.passed(actor, len(files))], data)
