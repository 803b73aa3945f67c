import argparse

from scopehooks.cli.common import Reply, open_store
from scopehooks.guard.workspace import Workspace
from scopehooks.report import overlaps
from scopehooks.tasks.overlap import among_live_tasks

FORMATS = ("text", "json", "dot", "mermaid")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--declared", action="store_true", help="go by declarations, and not by what has changed")


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    found = among_live_tasks(workspace, args.declared)
    draw = {"dot": overlaps.dot, "mermaid": overlaps.mermaid}.get(args.format, overlaps.text)
    text = list(draw(found)) or ["No live tasks overlap."]
    return Reply(text, {"overlaps": [m.to_json() for m in found]}, int(any(m.kind == "direct" for m in found)))
