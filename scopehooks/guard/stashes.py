"""Gathers the facts about stashes: what one takes, and who made each."""

from scopehooks.git import intent, worktree
from scopehooks.guard.workspace import Workspace
from scopehooks.model.facts import Stasher
from scopehooks.model.who import Who


def paths_taken(workspace: Workspace, stash: str) -> list[str]:
    command = workspace.caller
    if command.name not in (None, "stash") or command.arguments[:1] in (("store",), ("import",)):
        return []  # nothing leaves the disk. lint-staged stores its backup this way.
    contents = worktree.stash_contents(workspace.objects, stash)
    staged = contents.staged
    if staged and (pathspecs := intent.stash_pathspecs(command)):
        staged = worktree.staged_matching(workspace.checkout, pathspecs, workspace.env.get("GIT_PREFIX", ""))
    return sorted(contents.from_disk | staged)


def record(workspace: Workspace, who: Who, stash: str) -> None:
    workspace.store.record("stash", stash, **Stasher(who.kind, who.name, who.session_tag, who.subagent)._asdict())
