import argparse
import sys
from typing import Any

from scopehooks.audit import trace
from scopehooks.audit.auditor import Auditor
from scopehooks.cli import terminal
from scopehooks.cli.common import Reply
from scopehooks.guard.workspace import Workspace
from scopehooks.model.audit import Step
from scopehooks.report import fate
from scopehooks.report.audit.as_json import commit_data
from scopehooks.report.audit.as_text import TextFormat


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("commit", nargs="?", default="HEAD", metavar="COMMIT", help="it may be gone (default: HEAD)")


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    workspace.publish_manifests()
    commit = trace.find(workspace, args.commit)
    steps = trace.steps(workspace, commit)
    places = {found: trace.branches(workspace, found) for found in {commit, *(step.into for step in steps)}}
    data: dict[str, Any] = {"commit": commit, "task": None, "override": None, "files": [], "evidence": []}
    manifest = workspace.manifests.of(commit)
    if workspace.objects.has(commit):
        [[audited]] = Auditor(workspace).audit([commit], count_lines=args.format == "text")
        data |= commit_data(audited)
        if args.format == "text":
            sys.stdout.buffer.write(TextFormat(terminal.wants_colour(workspace, None)).commit(audited).encode())
    data |= manifest.to_json() if manifest else {}
    data |= {"hasManifest": bool(manifest), "branches": places[commit], "steps": [_step(step) for step in steps]}
    return Reply(fate.story(commit, steps, places), data, 0 if manifest or steps else 1)


def _step(step: Step) -> dict[str, str | None]:
    facts = {"commit": step.commit, "how": step.how, "into": step.into, "actor": step.actor, "task": step.task}
    return facts | {"droppedFrom": step.dropped_from}
