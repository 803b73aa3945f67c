import argparse
import json
import sys

from scopehooks.agents.answer import to_harness
from scopehooks.cli.common import Reply
from scopehooks.guard.workspace import Workspace

FORMATS = ("text",)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "harness", metavar="HARNESS", help="claude, codex or gemini; its payload comes on standard input"
    )


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    print(json.dumps(to_harness(workspace.invocation, args.harness, sys.stdin.buffer.read())))
    return Reply([], None)
