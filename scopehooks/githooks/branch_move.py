"""Judges one move of a branch: the commits that it adds, and those that it drops."""

import contextlib
from typing import NamedTuple

from scopehooks.audit import manifest_writer
from scopehooks.git import history, operation
from scopehooks.git.operation import Operation
from scopehooks.guard import dropped_commits, judging, stale_files
from scopehooks.guard import scene as acting
from scopehooks.guard.judging import Judgement, Proposal
from scopehooks.guard.refusals import enforce
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.change import Commit
from scopehooks.model.errors import CannotCheck
from scopehooks.model.notice import Topic
from scopehooks.model.refusal import Refusal
from scopehooks.model.who import IDENTITY_VARIABLES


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
        scene = acting.act(workspace)
        # `git replay` and `git history` copy commits with no trace but their author and message.
        originals = {identity_of(workspace.objects.commit(commit)): commit for commit in (lost if move.fresh else ())}
        judged = [(c, *_judge_commit(workspace, scene, move, c, originals.get(identity_of(c)))) for c in move.fresh]
        if old and lost:
            _judge_dropped(workspace, scene, move, old, lost)
        for commit, proposal, judgement in judged:
            manifest_writer.record(workspace, scene, commit, proposal, judgement)
    # `git commit` keeps its own checkout in step, unless it was given another index.
    in_step = move.by_commit and not workspace.env.get("GIT_INDEX_FILE") and not workspace.checkout.shares(move.ref)
    if old and not in_step and (move.ref != "HEAD" or workspace.caller.name == "reset"):
        with contextlib.suppress(CannotCheck):  # a pull must work with a damaged store
            if any(map(workspace.env.get, IDENTITY_VARIABLES)) or any(workspace.store.read()):
                stale_files.note_left_behind(workspace, move.ref, old, tip.id)


def identity_of(commit: Commit) -> tuple[int, str, str]:
    return commit.author_time, commit.email, commit.message


def _judge_commit(
    workspace: Workspace, scene: Scene, move: Move, commit: Commit, original: str | None
) -> tuple[Proposal, Judgement]:
    is_tip = commit is move.fresh[-1]
    from_checkout = is_tip and move.is_checked_out and (move.amends or commit.parent == move.old)
    state = operation.current(workspace.checkout) if from_checkout else Operation("rebase", picking=original)
    command = workspace.caller
    if command.name in ("merge", "cherry-pick", "rebase") and "--continue" not in command.arguments:
        state = state._replace(is_unattended=from_checkout and bool(state.merging or state.picking))
    amends = is_tip and move.amends and move.old != state.placeholder
    if amends and not state.folds:
        state = state._replace(picking=None)  # the commit being amended already holds it
    state = state._replace(merging=() if amends else commit.parents[1:])
    head = move.old if amends else commit.parent
    changes = workspace.objects.changes(head, commit.id)
    proposal = Proposal(head, changes, state, commit.message, amends, from_checkout)
    judgement = judging.judge(workspace, scene, proposal)
    if amends:
        judgement.findings.extend(dropped_commits.judge_amend(workspace, scene, proposal))
    action = ("rebase" if state.rewrites_last else "amend") if amends else "revert" if state.reverting else "commit"
    enforce(workspace, scene, action, judgement, state.name if from_checkout else None)
    return proposal, judgement


def _judge_dropped(workspace: Workspace, scene: Scene, move: Move, old: str, lost: list[str]) -> None:
    actor, command = scene.actor, workspace.caller.name
    findings = dropped_commits.judge_dropped(workspace, scene, move.ref, old, move.tip.id, lost)
    action = command if command in ("reset", "rebase") else "branch move"
    try:
        enforce(workspace, scene, action, Judgement(actor, findings), "rebase" if command == "rebase" else None)
    except Refusal as refusal:
        if refusal.way_back and move.ref != "HEAD":  # `rebase --apply` may not have written the name down
            refusal.way_back = refusal.way_back._replace(start=move.ref.removeprefix("refs/heads/"))
        raise
    if findings and actor.override:
        workspace.tell(Topic.OVERRIDDEN, actor.override)
    facts = {"actor": actor.kind, "task": actor.name, "override": actor.override if findings else None}
    with workspace.store.editing():
        for commit in lost:
            workspace.store.record("drop", commit, how=action, ref=move.ref, into=move.tip.id, **facts)
