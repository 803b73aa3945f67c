import argparse
import json

from scopehooks.agents.answer import to_harness
from scopehooks.cli.common import Reply
from scopehooks.guard.workspace import Workspace
from scopehooks.harnesses.known import HARNESSES

FORMATS = ("text",)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "harness", metavar="HARNESS", help=f"one of {', '.join(HARNESSES)}; its payload comes on standard input"
    )


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    reply = to_harness(workspace.invocation, args.harness, args.read_input())
    if "systemMessage" in reply:
        workspace.need_caller()  # what stopped the worker may not stop a cold run
    return Reply([json.dumps(reply)], None)
