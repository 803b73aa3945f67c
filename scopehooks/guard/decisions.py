"""Asks the judge, records what it decided, and refuses unless a person overrides."""

from collections.abc import Sequence

from scopehooks.git import operation, worktree
from scopehooks.guard import actions, copies
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.scene import Scene
from scopehooks.model.effect import Bypass, Decision, DropCommits, Effect, Gather, SwitchBranch, TakeStash
from scopehooks.model.finding import Why
from scopehooks.model.refusal import Refusal, WayBack
from scopehooks.ownership import relabel
from scopehooks.rules.dropped_commits import made_by
from scopehooks.rules.judge import judge

MAX_SUBJECTS = 50
_ADVISES_A_COMMIT = ("commit", "amend", "stash", "add")


def decide(scene: Scene, effect: Effect, facts: LiveFacts | None = None) -> Decision:
    return judge(scene.who, effect, scene.ownership, facts or LiveFacts(scene))


def require(scene: Scene, action: str, effect: Effect, in_progress: str | None = None) -> Decision:
    return enforce(scene, action, decide(scene, effect), in_progress, effect)


def enforce(
    scene: Scene, action: str, decision: Decision, in_progress: str | None = None, effect: Effect | None = None
) -> Decision:
    if decision.taken:
        scene.relabel(relabel.taken(decision.who), decision.taken)
    if decision.accepts_branch:
        actions.work_on_this_branch(scene, [task.name for task in decision.who.tasks])
    if decision.findings and not decision.who.override:
        raise _refusal(scene, action, decision, in_progress, effect)
    return decision


def copy_dirty(scene: Scene, reason: str) -> None:
    scene.look()
    copies.copy_files(scene.workspace, scene.checkout, scene.ownership, scene.status, reason)


def _refusal(scene: Scene, action: str, decision: Decision, in_progress: str | None, effect: Effect | None) -> Refusal:
    workspace = scene.workspace
    named = dict.fromkeys(finding.commit for finding in decision.findings)
    commits = [commit for commit in named if commit and workspace.objects.has(commit)]
    copy_dirty(scene, "refusal")
    advises_a_commit = action in _ADVISES_A_COMMIT or isinstance(effect, Bypass)
    own, is_held_back = _own(scene, decision) if advises_a_commit else (decision.own, False)
    elsewhere = [finding.detail or "" for finding in decision.findings if finding.why == Why.WORKTREE]
    return Refusal(
        action,
        scene.checkout.id,
        scene.who,
        decision.findings,
        scene.ledger,
        own,
        is_held_back,
        {commit: workspace.objects.commit(commit).subject for commit in commits[:MAX_SUBJECTS]},
        in_progress,
        _way_back(scene, effect.ref if isinstance(effect, DropCommits) else "HEAD") if action == "rebase" else None,
        effect,
        _own_entries(scene, effect),
        bool(decide(scene, SwitchBranch(None)).findings),
        next((str(there.checkout.root) for there in scene.wherever(elsewhere)), None),
    )


def _own_entries(scene: Scene, effect: Effect | None) -> list[str]:
    if isinstance(effect, TakeStash):
        entries = enumerate(worktree.stash_entries(scene.checkout))
        return [f"stash@{{{n}}}" for n, entry in entries if not decide(scene, TakeStash([entry])).findings]
    if not isinstance(effect, DropCommits) or effect.ref != (scene.checkout.branch() or "HEAD"):
        return []
    plain = (c for c in effect.commits[:MAX_SUBJECTS] if len(scene.workspace.objects.commit(c).parents) == 1)
    return [commit for commit in plain if made_by(scene.who, scene.workspace.manifests.of(commit))]


def _own(scene: Scene, decision: Decision) -> tuple[Sequence[str], bool]:
    """What the actor could commit now, and whether more of its work is held back. A person's is what they staged."""
    if scene.who.is_person:
        return decision.own, False
    facts = LiveFacts(scene)
    gathered = judge(decision.who, Gather(sorted(scene.files), operation=facts.carried()), scene.ownership, facts)
    return gathered.own, bool(gathered.findings)


def _way_back(scene: Scene, branch: str) -> WayBack:
    """`branch` is the one that a refused rebase was about to move, which git may not have written down."""
    checkout, objects = scene.checkout, scene.workspace.objects
    picking = operation.current(checkout).picking
    picked = {change.path for change in objects.changes(objects.commit(picking).parent, picking)} if picking else set()
    staged = [c.path for c in worktree.staged_changes(checkout, scene.workspace.head) if c.path in picked]
    found = operation.way_back(checkout)
    return WayBack(found.start if branch == "HEAD" else branch.removeprefix("refs/heads/"), found.has_autostash, staged)
