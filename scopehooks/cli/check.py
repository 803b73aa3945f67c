import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store
from scopehooks.githooks import pre_commit
from scopehooks.guard.workspace import Workspace
from scopehooks.report import tasks

configure = add_task_option


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    decision = pre_commit.run(workspace)
    who, findings = decision.who, decision.findings
    files = [change.path for change in decision.authored]
    data = {"ok": True, "task": who.name, "files": files, "findings": [finding.to_json() for finding in findings]}
    return Reply([tasks.passed(who, len(files))], data)
