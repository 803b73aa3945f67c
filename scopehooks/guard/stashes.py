"""Gathers the facts about stashes: what one takes, and who made each."""

from scopehooks.git import intent, worktree
from scopehooks.guard.commits import index_in_use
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
    at_risk = _tracked_edits(workspace) if intent.stashes_everything(command) else set()
    return sorted(contents.from_disk | staged | at_risk)


def _tracked_edits(workspace: Workspace) -> set[str]:
    """Git resets them all, even one that was saved too late to be in the stash. It leaves submodules alone."""
    checkout = index_in_use(workspace)  # a hook's own index hides others' files from its stash
    edited = (file.path for file in worktree.dirty_files(checkout, None) if file.code[0] != "?")
    return {path for path in edited if not (checkout.root / path).is_dir()}


def record(workspace: Workspace, who: Who, stash: str) -> None:
    workspace.store.record("stash", stash, **Stasher(who.kind, who.name, who.session_tag, who.subagent)._asdict())
