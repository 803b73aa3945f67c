"""Gathers the facts about stashes: what one takes, and who made each."""

from collections.abc import Iterable

from scopehooks.git import intent, worktree
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.finding import Finding
from scopehooks.model.who import Who
from scopehooks.rules.ahead import judge_stash_entry


def paths_taken(workspace: Workspace, stash: str) -> list[str]:
    command = workspace.caller
    if command.name not in (None, "stash") or command.arguments[:1] in (("store",), ("import",)):
        return []  # nothing leaves the disk. lint-staged stores its backup this way.
    contents = worktree.stash_contents(workspace.objects, stash)
    staged = contents.staged
    if staged and (pathspecs := intent.stash_pathspecs(command)):
        staged = worktree.staged_matching(workspace.checkout, pathspecs, workspace.env.get("GIT_PREFIX", ""))
    return sorted(contents.from_disk | staged)


def record(workspace: Workspace, actor: Who, stash: str) -> None:
    workspace.store.record(
        "stash",
        stash,
        actor=actor.kind,
        task=actor.name,
        session=actor.session_tag,
        subagent=actor.session and actor.session.subagent,
    )


def entries(workspace: Workspace) -> list[str]:
    """Newest first. All checkouts share the one list."""
    return (
        workspace.checkout.attempt("log", "--walk-reflogs", "--format=%H", "refs/stash", "--").stdout.decode().split()
    )


def judge_entries(workspace: Workspace, scene: Scene, stashes: Iterable[str]) -> list[Finding]:
    made = {stash: workspace.store.events_of("stash", stash) for stash in stashes}
    return [
        f
        for stash, events in made.items()
        for f in judge_stash_entry(scene.actor, stash, events[-1].data if events else None, scene.board)
    ]
