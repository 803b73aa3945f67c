"""Judges a push, and sends its manifests along under `sync: on-push`."""

from scopehooks.git import notes, pushes
from scopehooks.git.pushes import BRANCHES, Update
from scopehooks.git.refs import ZERO
from scopehooks.guard import actions, pushing
from scopehooks.guard.workspace import Workspace
from scopehooks.model.errors import Problem
from scopehooks.model.notice import Topic
lazy from scopehooks.audit.exchange import sync


def judge(workspace: Workspace, url: str, remote: str, stdin: str) -> None:
    updates = _going_ahead(workspace, remote, stdin)
    branches = [update for update in updates if update.ref.startswith(BRANCHES)]
    if branches and _may_force(workspace, remote):
        pushing.require_harmless(actions.act(workspace), remote, url, branches)
    try:
        if branches:
            pushing.tell_of_neighbours(actions.observe(workspace), branches)
        for update in updates:
            if update.ref == notes.REF and update.new != ZERO:
                _keep_in_history(workspace, remote, update.new)
    except Problem as problem:  # none of that is worth a failed push
        workspace.tell(Topic.STORE_UNREAD, problem.cause)


def send_manifests(workspace: Workspace, url: str, remote: str, stdin: str) -> None:
    """They go first, so that a server can judge the commits by them."""
    updates = _going_ahead(workspace, remote, stdin)
    if any(update.ref == notes.REF for update in updates) or pushes.is_dry_run(workspace.caller.arguments):
        return
    try:
        if workspace.plans.config().sync == "on-push":
            sync(workspace, url, arriving=[update.new for update in updates])
    except Problem as problem:
        workspace.tell(Topic.NOT_SYNCED, " ".join((problem.cause, *problem.hints[:1])))


def _keep_in_history(workspace: Workspace, remote: str, tip: str) -> None:
    """The next push of the notes by hand must find this one among its ancestors, unless such pushes are forced."""
    is_forced = workspace.caller.name and _may_force(workspace, remote)
    if not is_forced and not pushes.is_dry_run(workspace.caller.arguments):
        workspace.manifests.build_on(tip)


def _going_ahead(workspace: Workspace, remote: str, stdin: str) -> list[Update]:
    """Git also lists a plain update of a tip that was never fetched, and then rejects it in its own words."""
    updates = pushes.updates_in(stdin)
    known = [update for update in updates if update.old == ZERO or workspace.objects.has(update.old)]
    if known == updates or _may_force(workspace, remote):
        return updates
    return [] if "--atomic" in workspace.caller.arguments else known


def _may_force(workspace: Workspace, remote: str) -> bool:
    command = workspace.caller
    return command.name != "push" or pushes.may_force(workspace.checkout, command.arguments, remote)
