"""Turns findings into a refusal, unless a person overrides them."""

from collections.abc import Sequence

from scopehooks.git import operation, worktree
from scopehooks.guard import copies
from scopehooks.guard.judging import Judgement
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.finding import Finding, Rule
from scopehooks.model.refusal import Refusal, WayBack

MAX_SUBJECTS = 50


def enforce(
    workspace: Workspace,
    scene: Scene,
    action: str,
    judgement: Judgement,
    in_progress: str | None = None,
    own: Sequence[str] | None = None,
) -> None:
    if not judgement.findings or judgement.actor.override:
        return
    commits = list(dict.fromkeys(finding.commit for finding in judgement.findings if finding.commit))
    subjects = {commit: workspace.objects.commit(commit).subject for commit in commits[:MAX_SUBJECTS]}
    own = _own_paths(workspace, scene, judgement) if own is None else own
    copies.copy_dirty(workspace, scene.board, "refusal")
    way_back = _way_back(workspace) if action == "rebase" else None
    raise Refusal(
        action,
        workspace.checkout.id,
        scene.actor,
        judgement.findings,
        scene.board.tasks,
        own,
        subjects,
        in_progress,
        way_back,
    )


def _way_back(workspace: Workspace) -> WayBack:
    checkout, objects = workspace.checkout, workspace.objects
    picking = operation.current(checkout).picking
    picked = {change.path for change in objects.changes(objects.commit(picking).parent, picking)} if picking else set()
    staged = [change.path for change in worktree.staged_changes(checkout, workspace.head) if change.path in picked]
    return operation.way_back(checkout)._replace(half_applied=staged)


def _own_paths(workspace: Workspace, scene: Scene, judgement: Judgement) -> list[str]:
    refused = _refused_paths(judgement.findings)
    own = [change.path for change in judgement.authored if change.path not in refused]
    if own or not (task := judgement.actor.task):
        return own
    dirty = worktree.dirty_paths(workspace.checkout, patterns.roots(task.declaration.write)) - refused
    return sorted(path for path in dirty if scene.board.owner(path) is task)


def _refused_paths(findings: Sequence[Finding]) -> set[str | None]:
    return {finding.path for finding in findings if finding.rule != Rule.AMEND_WIP}
