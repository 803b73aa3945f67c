"""Gathers the facts for amends, dropped commits and stashes."""

from scopehooks.git import caller, history, worktree
from scopehooks.guard.acting import Scene
from scopehooks.guard.judging import Proposal
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import BadInput
from scopehooks.model.finding import Finding
from scopehooks.model.notice import Topic
from scopehooks.rules import history as rules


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


def judge_dropped(workspace: Workspace, scene: Scene, old: str, new: str, lost: list[str]) -> list[Finding]:
    """Of the commits that a move leaves on no branch, those of others whose changes are not in the new tip."""
    checkout, objects = workspace.checkout, workspace.objects
    findings = rules.judge_dropped(
        scene.actor, {commit: workspace.manifests.of(commit) for commit in lost}, scene.board
    )
    if not findings:
        return []
    gained = history.between(checkout, new, [old])
    manifests = filter(None, map(workspace.manifests.of, gained))
    copied = {commit for manifest in manifests for rewrite in manifest.rewrites for commit in rewrite.commits}
    findings = [finding for finding in findings if finding.commit not in copied]
    if not findings or not gained:
        return findings
    same_patch = history.with_equal_patch(checkout, old, new)
    base = next(iter(history.merge_bases(checkout, old, new)), None)
    rebasing = workspace.caller.name == "rebase"

    def survives(commit: str) -> bool:
        flattened = rebasing and len(objects.commit(commit).parents) > 1
        return flattened or commit in same_patch or history.changes_are_in(objects, commit, base, old, new)

    return [finding for finding in findings if finding.commit and not survives(finding.commit)]


def paths_taken_by_stash(workspace: Workspace, stash: str) -> list[str]:
    command = workspace.caller
    if command.name not in (None, "stash") or command.arguments[:1] in (("store",), ("drop",), ("pop",), ("import",)):
        return []  # nothing leaves the disk. lint-staged stores its backup this way.
    contents = worktree.stash_contents(workspace.objects, stash)
    staged = contents.staged
    if staged and (pathspecs := caller.stash_pathspecs(command)):
        staged = worktree.staged_matching(workspace.checkout, pathspecs, workspace.env.get("GIT_PREFIX", ""))
    return sorted(contents.from_disk | staged)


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
