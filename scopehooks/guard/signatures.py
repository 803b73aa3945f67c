"""Gathers the facts for `wrong-place`: where a task works, and who moved the checkout."""

import os
from pathlib import Path

from scopehooks.git.checkout import Checkout
from scopehooks.git.operation import Operation
from scopehooks.guard import scene as acting
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.finding import Finding
from scopehooks.model.who import IDENTITY_VARIABLES, Who
from scopehooks.rules import place as rules
from scopehooks.store.files import write_whole

# The sh hooks write the actor's variables to these, in the checkout's git directory, without starting Python.
SWITCHER = "scopehooks-switcher"
MERGER = "scopehooks-merger"
REBASERS = ("rebase-merge/scopehooks-starter", "rebase-apply/scopehooks-starter")


def judge(workspace: Workspace, scene: Scene, operation: Operation, has_authored: bool) -> list[Finding]:
    actor, checkout = scene.actor, workspace.checkout
    if actor.is_person:
        return []
    if paused := judge_paused(workspace, scene, operation):
        return paused
    if not actor.task or operation.name == "rebase" or (operation.is_carrying and not has_authored):
        return []
    if astray := rules.judge_worktree(actor.task, checkout.id):
        return astray
    now_on = acting.branch_name(checkout)
    works_on = actor.task.branches.get(checkout.id, now_on)
    if works_on == now_on:
        return []
    was_renamed_or_deleted = works_on != "HEAD" and not checkout.resolve(f"refs/heads/{works_on}")
    findings = (
        [] if was_renamed_or_deleted else rules.judge_branch(actor, works_on, now_on, _who(workspace, scene, SWITCHER))
    )
    if not findings:
        with workspace.store.editing() as claims:
            acting.work_on_this_branch(workspace, claims, actor)
    return findings


def judge_paused(workspace: Workspace, scene: Scene, operation: Operation) -> list[Finding]:
    is_signed = operation.name in ("rebase", "merge") or operation.picking
    if not operation.name or not is_signed or operation.is_unattended:
        return []
    starters = (_who(workspace, scene, name) for name in (REBASERS if operation.name == "rebase" else (MERGER,)))
    return rules.judge_paused(scene.actor, operation.name, next(filter(None, starters), None))


def without_their_squash(workspace: Workspace, scene: Scene, operation: Operation) -> Operation:
    """Git has no record of a squash being given up, so another's stops no one. It only excuses nothing."""
    if not operation.squashing or not rules.judge_paused(scene.actor, "squash", _who(workspace, scene, MERGER)):
        return operation
    signed, squashed = ((workspace.checkout.git_dir / name).stat().st_mtime_ns for name in (MERGER, "SQUASH_MSG"))
    return operation if signed > squashed else Operation()  # a later pull signs too, even one that does nothing


def sign(workspace: Workspace, *names: str) -> None:
    """As the sh hooks do, for a harness that turns them off, or an agent that takes an operation over."""
    variables = "".join(f"{name}={workspace.env.get(name, '')}\n" for name in IDENTITY_VARIABLES)
    for file in _files(workspace.checkout, names):
        write_whole(file, os.fsencode(variables))


def _files(checkout: Checkout, names: tuple[str, ...]) -> list[Path]:
    return [checkout.git_dir / name for name in names if (checkout.git_dir / name).parent.is_dir()]


def _who(workspace: Workspace, scene: Scene, name: str) -> Who | None:
    if not (text := workspace.checkout.state_file(name)):
        return None
    return acting.identify(workspace, scene.claims, dict(line.partition("=")[::2] for line in text.splitlines()))
