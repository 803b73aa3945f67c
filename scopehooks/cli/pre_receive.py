"""What a server's hook runs."""

import argparse

from scopehooks.audit import receiving
from scopehooks.cli.common import Reply
from scopehooks.git import incoming
from scopehooks.guard.workspace import Workspace
from scopehooks.install import server
from scopehooks.report import received

REFUSED = 10  # which the hook can tell from a Python that failed


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", type=int, required=True)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    branches = receiving.judge(workspace, incoming.updates_in(args.read_input()), args.since)
    if workspace.env.get("SCOPEHOOKS_PROBE"):
        return Reply([server.PROBE_REPLY], None)
    if refused := next((branch for branch in branches if branch.refused), None):
        return Reply(received.refusal(refused), None, REFUSED)
    return Reply(received.noted(branches), None)
