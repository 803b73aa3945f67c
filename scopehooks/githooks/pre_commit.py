"""Early advice on the staged set."""

import posixpath
from typing import Any

from scopehooks.githooks import commit_msg, message_turn
from scopehooks.guard import actions, commits, queue
from scopehooks.guard.decisions import require
from scopehooks.guard.workspace import Workspace
from scopehooks.model.effect import Decision


def run(workspace: Workspace) -> Decision:
    scene = actions.act(workspace)
    queue.tell(scene)
    effect = commits.staged(scene, commits.index_in_use(workspace), **as_typed(workspace))
    return require(scene, "commit", effect, effect.operation.name)


def run_in_turn(workspace: Workspace) -> None:
    decision = run(workspace)
    message_turn.take(workspace)
    commit_msg.foresee(workspace, decision.who)


def as_typed(workspace: Workspace) -> dict[str, Any]:
    """How `git commit` was told what to take. With paths it builds its own index, and with -a it holds the lock."""
    git_dir, pid = workspace.checkout.git_dir, workspace.invocation.git_pid
    if not (git_dir / f"next-index-{pid}.lock").exists():
        return {"takes_all": bool(pid) and (git_dir / "index.lock").exists()}
    return {"named": named_in(workspace)}


def named_in(workspace: Workspace) -> set[str]:
    """The paths that the running git command may have been given."""
    prefix = workspace.env.get("GIT_PREFIX", "")
    return {posixpath.normpath(posixpath.join(prefix, word)) for word in workspace.caller.arguments}
