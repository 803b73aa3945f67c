"""Sends manifests along with a push, under `sync: on-push`."""

from scopehooks.audit.exchange import sync
from scopehooks.git import notes
from scopehooks.guard.workspace import Workspace
from scopehooks.model.errors import Problem
from scopehooks.model.notice import Topic


def run(workspace: Workspace, url: str, stdin: str) -> None:
    targets = [line.split(" ")[-2] for line in stdin.splitlines()]
    if notes.REF in targets or {"-n", "--dry-run"}.intersection(workspace.caller.arguments):
        return
    try:
        if workspace.plans.config().sync == "on-push":
            sync(workspace, url)
    except Problem as problem:
        workspace.tell(Topic.NOT_SYNCED, " ".join((problem.cause, *problem.hints[:1])))
