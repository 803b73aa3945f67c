"""The hook that decides. It sees the real commit, and nothing short of turning hooks off skips it."""

import contextlib
from typing import NamedTuple

from scopehooks.git import committing, history, index, intent, operation, worktree
from scopehooks.git.refs import ZERO
from scopehooks.githooks import branch_move, message_turn
from scopehooks.githooks.branch_move import Move
from scopehooks.githooks.pre_commit import named_in
from scopehooks.guard import actions, copies, stashes
from scopehooks.guard.decisions import require
from scopehooks.guard.workspace import Workspace
from scopehooks.install import framework
from scopehooks.model import config
from scopehooks.model.change import Commit
from scopehooks.model.effect import Disturb, How, TakeStash
from scopehooks.model.errors import Problem
from scopehooks.model.operation import Operation
from scopehooks.model.refusal import Refusal

_SETTINGS_FILES = frozenset((*config.CONFIG_FILES, *framework.CONFIG_FILES))
_ONLY_TRANSFERS = ("fetch", "receive-pack", "clone", "remote", "pack-refs", "refs", "gc", "maintenance", "worktree")
_MOVES_FILES_FIRST = ("reset", "merge", "revert", "cherry-pick", "am", "checkout", "switch")


class Update(NamedTuple):
    old: str
    new: str
    ref: str


def prepared(workspace: Workspace, stdin: str) -> None:
    if workspace.caller.name in _ONLY_TRANSFERS:
        return
    updates = _updates(stdin)
    deleted = [update.ref for update in updates if update.new == ZERO and update.ref != "refs/stash"]
    if deleted and intent.deletes_branches(workspace.caller):
        branch_move.judge_deletion(workspace, deleted)
    for update in updates:
        if update.ref == "refs/stash":
            _stash(workspace, update.new)
        elif update.new != ZERO and (move := _describe(workspace, update)):
            try:
                if move.by_commit:
                    message_turn.end(workspace, move.tip.message)
                branch_move.judge(workspace, move)
                workspace.manifests.secure(may_publish=_needs_no_second_call(workspace))
            except Exception as error:
                _undo_early_work(workspace, move, error)
                raise


def committed(workspace: Workspace) -> None:
    workspace.publish_manifests()
    with contextlib.suppress(Problem):  # too late to matter, and the next commit will tell
        actions.look_for_clean(workspace)


def _needs_no_second_call(workspace: Workspace) -> bool:
    """Reftable locks every ref until the commit lands. And a change to our settings takes effect once it has."""
    paths = (file.path for record in workspace.manifests.unsaved.values() for file in record.files)
    return workspace.checkout.has_loose_refs and _SETTINGS_FILES.isdisjoint(paths)


def _updates(stdin: str) -> list[Update]:
    updates = [Update(*line.split(" ", 2)) for line in stdin.split("\n") if line]
    # Older git reports HEAD beside the branch that it points at.
    on_branches = {update.new for update in updates if update.ref != "HEAD"}
    return [update for update in updates if update.ref != "HEAD" or update.new not in on_branches]


def _stash(workspace: Workspace, stash: str) -> None:
    if stash == ZERO:
        # Git reports a pop or drop only after the entry is gone.
        if workspace.caller.arguments[:1] == ("clear",):
            require(actions.act(workspace), "stash clear", TakeStash(worktree.stash_entries(workspace.checkout)))
    elif workspace.caller.arguments[:1] not in (("drop",), ("pop",)):
        scene, taken = actions.act(workspace), stashes.paths_taken(workspace, stash)
        scene.look_at(taken, keep=True)  # so that the work has its writers when it comes back
        require(scene, "stash", Disturb(How.STASH, taken, named_in(workspace)))
        copies.copy_files(workspace, scene.checkout, scene.ownership, taken, "stash")
        stashes.record(workspace, scene.who, stash)


def _describe(workspace: Workspace, update: Update) -> Move | None:
    """None where there is nothing to decide."""
    checkout, objects, command = workspace.checkout, workspace.objects, workspace.caller.name
    # Zeros do not mean "new": `branch -f` sends them for a branch that exists.
    old = checkout.resolve(update.ref) if update.old == ZERO or update.old.startswith("ref:") else update.old
    if old == update.new:
        return None
    tip = objects.commit(update.new)
    replaces = bool(old) and tip.parent != old and tip.parents == objects.commit(old or "").parents
    builds_on = replaces or tip.parent == old
    if builds_on and _is_being_committed(workspace, tip):
        return Move(update.ref, old, tip, [tip], True, replaces, by_commit=True)
    if tip.parent == old and _is_being_picked(workspace, update.ref, tip):
        return Move(update.ref, old, tip, [tip], True, False, by_commit=True)
    only_checks_out = update.ref == "HEAD" and command != "reset"
    if only_checks_out and not builds_on:
        return None
    only_switches = command in ("checkout", "switch") and (old is None or update.ref == "HEAD")
    unseen = [] if only_switches else history.new_commits(checkout, tip.id)
    fresh = [commit for commit in unseen if not workspace.manifests.of(commit)]
    is_checked_out = update.ref in ("HEAD", checkout.branch())
    # Off the checked-out branch, new commits may be a fetch. And the paths of a split-off subtree are not ours.
    if fresh and not is_checked_out and not (command and history.merge_bases(checkout, "HEAD", tip.id)):
        return None
    if not fresh and (old is None or only_checks_out):
        return None
    commits = [commit for commit in map(objects.commit, fresh) if not _is_subtree_squash(commit)]
    return Move(update.ref, old, tip, commits, is_checked_out, replaces and bool(fresh))


def _is_subtree_squash(commit: Commit) -> bool:
    return len(commit.parents) < 2 and "\ngit-subtree-dir: " in commit.message and commit.message.startswith("Squashed")


def _is_being_picked(workspace: Workspace, ref: str, commit: Commit) -> bool:
    """Known to be new without searching the reflogs, which for a long rebase is most of the work."""
    checkout = workspace.checkout
    if workspace.caller.name != "rebase" or ref != "HEAD" or not (picking := operation.current(checkout).picking):
        return False
    return picking != commit.id and branch_move.identity_of(
        workspace.objects.commit(picking)
    ) == branch_move.identity_of(commit)


def _is_being_committed(workspace: Workspace, commit: Commit) -> bool:
    command = workspace.caller.name
    return command == "commit" if command else workspace.env.get("GIT_AUTHOR_DATE") == committing.git_date(commit)


def _undo_early_work(workspace: Workspace, move: Move, error: Exception) -> None:
    """Git asks about a reset, revert or pick only after it has moved the index and the files."""
    checkout, command = workspace.checkout, workspace.caller
    state = operation.current(checkout)
    if _is_clean_revert(workspace, state):
        (checkout.git_dir / "MERGE_MSG").unlink(missing_ok=True)
    elif command.name is None:
        if move.fresh or not move.is_checked_out:
            return
    elif command.name not in _MOVES_FILES_FIRST or "--soft" in command.arguments or state.merging:
        return
    is_mixed = command.name == "reset" and {"--hard", "--keep", "--merge"}.isdisjoint(command.arguments)
    # A new commit that these commands move to was made with plumbing, likely from files that were dirty already.
    keeps_files = is_mixed or (bool(move.fresh) and command.name in ("reset", "merge", "checkout", "switch"))
    had_files = index.put_back(checkout, workspace.objects, workspace.head, move.tip.id, files_too=not keeps_files)
    if isinstance(error, Refusal):
        error.put_back, error.staging_is_lost = True, is_mixed
        error.files_are_left = keeps_files
        error.edits_may_be_lost = "--hard" in command.arguments or (command.name is None and had_files)
        if state.reverting:
            error.in_progress = "revert" if (checkout.git_dir / "sequencer").exists() else None
        elif command.name == "am":
            error.in_progress = "am"


def _is_clean_revert(workspace: Workspace, state: Operation) -> bool:
    """With an editor, `git revert` runs `git commit`. After conflicts, the files hold the user's resolution."""
    by_revert = workspace.caller.name == "revert" or workspace.env.get("GIT_REFLOG_ACTION", "").startswith("revert")
    return state.reverting and by_revert and not workspace.checkout.resolve("REVERT_HEAD")
