"""One move of a branch: the commits that it adds, and those that it drops."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from scopehooks.audit import manifest_writer
from scopehooks.git import history
from scopehooks.git.refs import ZERO
from scopehooks.githooks.pre_commit import as_typed
from scopehooks.guard import actions, commits, paused, stale_files
from scopehooks.guard.decisions import require
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.change import Commit
from scopehooks.model.effect import Decision, DropCommits, MakeCommit
from scopehooks.model.errors import CannotCheck
from scopehooks.model.notice import Topic
from scopehooks.model.operation import Operation


class Move(NamedTuple):
    ref: str
    old: str | None
    tip: Commit
    fresh: list[Commit]  # never seen before, oldest first
    is_checked_out: bool
    amends: bool
    by_commit: bool = False  # `git commit` is making it


def judge(workspace: Workspace, move: Move) -> None:
    old, tip = move.old, move.tip
    only_adds = old is None or old in tip.parents or move.amends
    lost = [] if only_adds or not old else history.left_on_no_branch(workspace.checkout, move.ref, old, tip.id)
    if move.fresh or lost:
        scene = actions.act(workspace)
        originals = _originals(workspace, move, lost) if move.fresh else {}
        judged = [(c, *_judge_commit(scene, move, c, originals.get(identity_of(c)))) for c in move.fresh]
        if old and lost:
            _judge_dropped(scene, DropCommits(move.ref, old, tip.id, lost))
        for commit, effect, decision in judged:
            manifest_writer.record(scene, commit, effect, decision)
    _note_left_behind(workspace, move)


def judge_deletion(workspace: Workspace, refs: Sequence[str]) -> None:
    """As a move to HEAD, since that is where a squash of the branch would be."""
    checkout = workspace.checkout
    head = (checkout.branch() not in refs and workspace.head) or ZERO
    for ref in refs:
        if not (old := checkout.resolve(ref)) or not (lost := history.held_only_by(checkout, refs, old, head)):
            continue
        # What `git subtree split` makes is a copy, which shares no history with us and which nobody committed.
        if history.merge_bases(checkout, old, "HEAD") or any(map(workspace.manifests.of, lost)):
            _judge_dropped(actions.act(workspace), DropCommits(ref, old, head, lost), is_deletion=True)


def identity_of(commit: Commit) -> tuple[int, str, str]:
    return commit.author_time, commit.email, commit.message


def _originals(workspace: Workspace, move: Move, lost: Sequence[str]) -> dict[tuple[int, str, str], str]:
    """`git replay` and `git history` copy commits with no trace but their author and message."""
    may_replay = workspace.caller.name in ("replay", "update-ref", None) and not (move.by_commit or move.amends)
    kept = history.by_same_authors(workspace.checkout, move.fresh, move.tip.id) if may_replay else []
    return {identity_of(workspace.objects.commit(commit)): commit for commit in (*kept, *lost)}


def _note_left_behind(workspace: Workspace, move: Move) -> None:
    """`git commit` keeps its own checkout in step, unless it was given another index."""
    in_step = move.by_commit and not workspace.env.get("GIT_INDEX_FILE") and not workspace.checkout.shares(move.ref)
    if move.old and not in_step and (move.ref != "HEAD" or workspace.caller.name == "reset"):
        with contextlib.suppress(CannotCheck):  # a pull must work with a damaged store
            is_agent = any(map(workspace.env.get, workspace.invocation.identities.variables))
            if is_agent or any(vars(workspace.store.read()).values()):
                stale_files.note_left_behind(workspace, move.ref, move.old, move.tip.id)


def _judge_commit(scene: Scene, move: Move, commit: Commit, original: str | None) -> tuple[MakeCommit, Decision]:
    workspace, is_tip = scene.workspace, commit is move.fresh[-1]
    from_checkout = is_tip and move.is_checked_out and not original and (move.amends or commit.parent == move.old)
    state = _operation(scene) if from_checkout else Operation("rebase", picking=original)
    amends = is_tip and move.amends and move.old != state.placeholder
    if amends and not state.folds:
        state = state._replace(picking=None)  # the commit being amended already holds it
    state = state._replace(merging=() if amends else commit.parents[1:])
    head = move.old if amends else commit.parent
    changes = workspace.objects.changes(head, commit.id)
    # What git itself has just written is its caller's.
    typed = (
        {"named": {change.path for change in changes}}
        if workspace.caller.name in ("revert", "am")
        else as_typed(workspace)
    )
    effect = commits.proposed(
        scene, head, changes, state, message=commit.message, amends=amends, from_checkout=from_checkout, **typed
    )
    action = ("rebase" if state.rewrites_last else "amend") if amends else "revert" if state.reverting else "commit"
    return effect, require(scene, action, effect, state.name if from_checkout else None)


def _operation(scene: Scene) -> Operation:
    state, command = paused.current(scene.workspace, scene.checkout, scene.ledger), scene.workspace.caller
    is_unbroken = command.name in ("merge", "cherry-pick", "rebase") and "--continue" not in command.arguments
    return state._replace(is_unattended=is_unbroken and bool(state.merging or state.picking))


def _judge_dropped(scene: Scene, drop: DropCommits, is_deletion: bool = False) -> None:
    workspace, who, command = scene.workspace, scene.who, scene.workspace.caller.name
    action = command if command in ("reset", "rebase") else "branch move"
    override = (
        who.override if require(scene, action, drop, "rebase" if command == "rebase" else None).findings else None
    )
    if override:
        workspace.tell(Topic.OVERRIDDEN, override)
    facts = {
        "how": "deletion" if is_deletion else action,
        "ref": drop.ref,
        "into": drop.old if drop.new == ZERO else drop.new,
        "actor": who.kind,
        "task": who.name,
        "override": override,
    }
    with workspace.store.editing():
        for commit in drop.commits:
            workspace.store.record("drop", commit, **facts)
