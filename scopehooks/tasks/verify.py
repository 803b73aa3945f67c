"""Runs checks on a private copy of HEAD plus the actor's changes, and keeps the result as evidence."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scopehooks.audit import manifest_writer
from scopehooks.git.checkout import MAIN, without_location
from scopehooks.git.copy_links import Lender
from scopehooks.git.objects import EMPTY_TREE, blob_id
from scopehooks.git.operation import current
from scopehooks.guard import actions, leases, resources
from scopehooks.guard.copy_turns import copy_for
from scopehooks.guard.decisions import require
from scopehooks.guard.workspace import Workspace
from scopehooks.model import evidence
from scopehooks.model.effect import Check
from scopehooks.model.errors import SELF, BadInput, Declined
from scopehooks.model.task import Task
from scopehooks.tasks import gathering


def verify(workspace: Workspace, typed: Sequence[str], without_mine: bool) -> dict[str, Any]:
    command = list(typed) or workspace.plans.config().verify_run
    if not command:
        hint = "Or set `verify: {run: ...}` in .scopehooks/config.yaml."
        raise BadInput("there is no check to run", hint, next_command=(SELF, "verify", "--", "<command>"))
    with workspace.store.editing():
        scene = actions.act(workspace)
        for task in scene.who.tasks:
            leases.keep_alive(task)
    require(scene, "verify", Check(with_work=not without_mine))
    with copy_for(workspace, scene.who.name or scene.who.kind) as copy:
        workspace.look_again()
        head, who = workspace.head, scene.who
        at_head = workspace.objects.commit(head) if head else None
        tree = at_head.tree if at_head else EMPTY_TREE
        if not without_mine:
            who, tree = gathering.tree_of_work(scene, "verify")
        if not who.task and any(task.resources for task in who.tasks):
            cause = "this session holds several tasks, and the check needs the resources of one"
            raise Declined(cause, next_command=(SELF, "verify", "--task", "<your task>", "<the same arguments>"))
        is_head = at_head is not None and tree == at_head.tree
        merged = len(at_head.parents) > 1 if at_head and is_head else bool(current(workspace.checkout).merging)
        copy.bring_up(head, tree)
        passed = run_in(workspace, copy.folder, who.task, command)
    if without_mine:
        return {"command": evidence.shareable(command, str(workspace.checkout.root)), "passed": passed, "tree": tree}
    return keep_evidence(workspace, command, passed, tree, merged, head if is_head else None)


def keep_evidence(
    workspace: Workspace, command: list[str] | str, passed: bool, tree: str, merged: bool, commit: str | None
) -> dict[str, Any]:
    """For any later commit of this tree, and for `commit` if it has a manifest already."""
    result = {
        "command": evidence.shareable(command, str(workspace.checkout.root)),
        "passed": passed,
        "tree": tree,
        "merged": merged,
    }
    # Two commands may read the same once scrubbed. The digest that tells them apart stays in this clone.
    workspace.store.record("evidence", tree, result=result, check=blob_id(os.fsencode(repr(command))))
    if commit and (manifest := workspace.manifests.of(commit)):
        workspace.manifests.save(
            manifest._replace(evidence=manifest_writer.evidence_for(workspace, tree, manifest.evidence))
        )
        workspace.publish_manifests()
    return result


def run_in(workspace: Workspace, folder: Path, task: Task | None, command: list[str] | str, output: int = 2) -> bool:
    checkout, is_typed = workspace.checkout, not isinstance(command, str)
    others = [other.root for other in checkout.siblings()] if checkout.id != MAIN else []
    lender = Lender([checkout.root, *others[:1]], folder, workspace.plans.config().verify_links)
    lender.lend()
    # A typed command runs where it was typed. The configured one runs at the root.
    cwd = folder / workspace.directory if is_typed and (folder / workspace.directory).is_dir() else folder
    env = without_location(resources.environment(workspace, task))
    env |= lender.variables(env) | {"PWD": str(cwd)}
    try:
        return subprocess.call(command, shell=not is_typed, cwd=cwd, env=env, stdout=output, stderr=output) == 0
    except OSError as error:
        raise BadInput(f"cannot run {command[0]}: {error.strerror}") from None
