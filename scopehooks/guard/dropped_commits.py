"""Gathers the facts for amends and dropped commits."""

from collections.abc import Iterator
from functools import cache

from scopehooks.git import history, worktree
from scopehooks.guard.judging import Proposal
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import BadInput
from scopehooks.model.finding import Finding
from scopehooks.model.manifest import Manifest
from scopehooks.model.notice import Topic
from scopehooks.rules import history as rules

MAX_TIPS = 100


def judge_amend(workspace: Workspace, scene: Scene, proposal: Proposal) -> list[Finding]:
    """Judged as the whole actor, not its nearest task: subagents that share a session must say which they are."""
    actor, operation, amended = scene.actor, proposal.operation, proposal.head
    assert amended
    manifest = workspace.manifests.of(amended)
    folded = operation.picking if operation.folds else None
    # Folding someone's fixup into their own commit is only a rebase.
    is_theirs_alone = folded and rules.same_maker(manifest, workspace.manifests.of(folded))
    findings = [] if is_theirs_alone else rules.judge_dropped(actor, {amended: manifest}, scene.board)
    if operation.rewrites_last:
        return findings
    board = scene.board if actor.is_person else scene.board.under(workspace.plans.config())
    unused = _unused_plans(workspace, scene)
    others = [task.declaration for task in board.at_work() if task.name != actor.name] + list(unused.values())
    dirty = worktree.dirty_paths(workspace.checkout, patterns.roots(text for d in others for text in d.write))
    return findings + rules.judge_amend(actor, sorted(dirty), board, unused)


def judge_dropped(workspace: Workspace, scene: Scene, ref: str, old: str, new: str, lost: list[str]) -> list[Finding]:
    """Of the commits that a move leaves on no branch, those of others whose changes are not in the new tip."""
    checkout, objects = workspace.checkout, workspace.objects
    makers = {commit: _maker(workspace, scene, commit, ref, new) for commit in lost}
    findings = rules.judge_dropped(scene.actor, makers, scene.board)
    if not findings:
        return []
    gained = history.between(checkout, new, [old])
    manifests = filter(None, map(workspace.manifests.of, gained))
    copied = {commit for manifest in manifests for rewrite in manifest.rewrites for commit in rewrite.commits}
    same_patch = cache(lambda: history.with_equal_patch(checkout, old, new))
    base = next(iter(history.merge_bases(checkout, old, new)), None)

    def survives(commit: str) -> bool:
        if commit in copied or any(_is_kept(workspace, c, ref, new) for c in _copied_from(makers[commit])):
            return True
        if workspace.caller.name == "rebase" and len(objects.commit(commit).parents) > 1:
            return True  # a rebase flattens merges
        # Upstream may have edited the same lines since its squash, so the tip alone does not show it.
        tips = dict.fromkeys([*gained[:1], *gained[-MAX_TIPS:]])
        return bool(gained) and (
            commit in same_patch() or any(history.changes_are_in(objects, commit, base, old, tip) for tip in tips)
        )

    return [finding for finding in findings if finding.commit and not survives(finding.commit)]


def _maker(workspace: Workspace, scene: Scene, commit: str, ref: str, new: str) -> Manifest | None:
    """My commit counts as theirs if a rebase folded into it the only copy of theirs."""
    manifest = workspace.manifests.of(commit)
    for folded in (c for rewrite in (manifest.rewrites if manifest else ()) for c in rewrite.commits[1:]):
        theirs = workspace.manifests.of(folded)
        if rules.made_by(scene.actor, manifest) > rules.made_by(scene.actor, theirs) and not _is_kept(
            workspace, folded, ref, new
        ):
            return theirs and theirs._replace(rewrites=())
    return manifest


def _copied_from(manifest: Manifest | None) -> Iterator[str]:
    """The commits that this is a plain copy of."""
    for rewrite in reversed(manifest.rewrites if manifest else ()):
        if rewrite.how == "amend" or len(rewrite.commits) != 1:
            return
        yield rewrite.commits[0]


def _is_kept(workspace: Workspace, commit: str, ref: str, new: str) -> bool:
    return workspace.objects.find_commit(commit) == commit and history.is_on_a_branch(
        workspace.checkout, commit, ref, new
    )


def _unused_plans(workspace: Workspace, scene: Scene) -> dict[str, Declaration]:
    """Task files that were never used. Their agents may have started editing all the same."""
    plans = {}
    for name, file in () if scene.actor.is_person else workspace.plans.task_files.items():
        try:
            if name not in scene.claims.tasks:
                plans[name] = file.declaration()
        except BadInput as problem:
            workspace.tell(Topic.UNREADABLE_PLAN, problem.cause)
    return plans
