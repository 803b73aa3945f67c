"""Collects the actor's work into a private index, for `commit`, `verify` and `status --diff`."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from scopehooks.git import index, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.operation import current as operation_in
from scopehooks.guard import commits, reads
from scopehooks.guard.decisions import decide, enforce
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.scene import Scene
from scopehooks.model import patterns
from scopehooks.model.change import Change
from scopehooks.model.effect import Decision, Gather, MakeCommit
from scopehooks.model.errors import SELF, BadInput, Declined
from scopehooks.model.finding import Rule, Why
from scopehooks.model.notice import Topic
from scopehooks.model.operation import Operation
from scopehooks.model.who import Who
from scopehooks.ownership import relabel, weave

SETTLINGS = {"take": relabel.taken, "leave": relabel.left}


class Gathered(NamedTuple):
    effect: Gather
    decision: Decision
    parts: dict[str, bytes]  # the actor's version of each file that holds others' lines too

    def is_outdated(self, staged: Decision) -> bool:
        """A file that was all the actor's has gained another's lines by the time that it was read from the disk."""
        whole = {change.path for change in self.decision.authored}.difference(self.parts, self._refused)
        return any(finding.rule == Rule.CONCURRENT and finding.path in whole for finding in staged.findings)

    @property
    def _refused(self) -> set[str | None]:
        return {finding.path for finding in self.decision.findings}


def gather(
    scene: Scene, requested: Sequence[str], in_passing: bool, unsure: str | None = None, amends: bool = False
) -> Gathered:
    """`requested` holds paths and wildcards relative to the root. Empty means all that is the actor's."""
    wanted = [_as_pattern(scene, path) for path in requested]
    if wanted or scene.who.is_person or scene.who.is_untraced:
        scene.look(patterns.roots(wanted) if wanted else None)
    else:
        scene.look_for(scene.who.tasks)
    named = scene.status.keys() & set(requested)
    for path in (path for path in requested if path not in named and not scene.who.unknown_task):
        _check_inexact(scene, path)
    dirty = sorted(path for path in scene.status if not wanted or path in named or patterns.covers(wanted, path))
    if unsure:
        scene.relabel(SETTLINGS[unsure](scene.who), [p for p in dirty if scene.ownership.is_in_doubt(scene.who, p)])
    facts = LiveFacts(scene)
    operation = Operation() if requested and facts.paused().is_untraced else facts.carried(in_passing)
    effect = Gather(dirty, named, bool(requested), operation, in_passing, amends=amends)
    decision = decide(scene, effect, facts)
    if decision.left:
        scene.workspace.tell(Topic.LEFT_OUT, "", *(f"{finding.path} [{finding.rule}]" for finding in decision.left))
    parts = {c.path: facts.content(c) for c in decision.authored if facts.is_part(c)}
    if changed := [
        path for path in parts if weave.is_overwritten(facts.lines(path), scene.ownership.own(scene.who, path))
    ]:
        scene.workspace.tell(Topic.LINES_CHANGED, "", *changed)
    reads.tell_of_losses(scene)
    return Gathered(effect, decision, parts)


def fill(scene: Scene, private: Checkout, gathered: Gathered) -> tuple[MakeCommit, Decision]:
    """Make the private index hold HEAD, what is carried, and the gathered files."""
    workspace, head, operation = scene.workspace, scene.workspace.head, gathered.effect.operation
    mine = {change.path: change for change in gathered.decision.authored}
    staged = commits.effect_of(scene, head, worktree.staged_changes(private, head), operation)
    split = staged.split
    scene.look_at_staged([change.path for change in split.edited])
    slipped = decide(scene, staged._replace(from_checkout=False)).authored if split.edited else split.authored
    others = {c.path: split.clean.get(c.path, c.old) for c in slipped} | {p: split.clean[p] for p in split.dropped}
    index.set_entries(private, {path: entry for path, entry in others.items() if path not in mine})
    _stage(scene, private, list(mine.values()), gathered.parts)

    def judged() -> tuple[MakeCommit, Decision]:
        changes = worktree.staged_changes(private, head)
        effect = commits.proposed(scene, head, changes, operation, named=gathered.effect.named, is_gathered=True)
        return effect, decide(scene, effect)

    effect, decision = judged()
    unchanged = mine.keys() - {change.path for change in effect.changes}
    if still_there := sorted(path for path in unchanged if scene.status[path].is_untracked):
        workspace.tell(Topic.STILL_ON_DISK, "", *still_there)
    # A file that is merely out of date holds no work of the actor's.
    behind = {f.path or "" for f in decision.findings if f.why in (Why.MOVED_BASE, Why.STALE_INDEX)}.difference(
        effect.named
    )
    if not behind:
        return effect, decision
    index.set_entries(private, {change.path: change.old for change in effect.changes if change.path in behind})
    workspace.tell(Topic.LEFT_BEHIND, "", *sorted(behind))
    return judged()


def tree_of_work(scene: Scene, action: str) -> tuple[Who, str]:
    """What `commit` would commit, and as whom. Work that awaits approval or a wider scope is in it too."""
    gathered = gather(scene, [""] if scene.who.is_person else [], in_passing=False)
    decision = gathered.decision
    if not all(finding.path for finding in decision.findings):
        enforce(scene, action, decision)
    require_resolved(scene.checkout)
    taken = {change.path for change in decision.authored}
    if missing := [f"{finding.path} [{finding.rule}]" for finding in decision.findings if finding.path not in taken]:
        scene.workspace.tell(Topic.LEFT_OUT, "", *missing)
    scene.who = decision.who
    with index.private_index(scene.checkout, f"scopehooks-tree.{os.urandom(4).hex()}") as private:
        fill(scene, private, gathered)
        return decision.who, private.git("write-tree").strip()


def require_resolved(checkout: Checkout) -> None:
    if unmerged := worktree.unmerged_paths(checkout):
        paused = operation_in(checkout).name or "stash pop"
        raise Declined(
            f"a {paused} is in progress in this checkout, and some files are still in conflict",
            *unmerged[:20],
            "If you did not start it, leave those files alone, and commit once it is over.",
            "If you did, resolve each, mark it with `git add`, and commit again.",
            next_command=("git", "status"),
        )


def _stage(scene: Scene, private: Checkout, changes: Sequence[Change], parts: dict[str, bytes]) -> None:
    """Staged files are read from the disk too, since a neighbour's reset may have unstaged them by now."""
    for content in parts.values():
        scene.workspace.objects.write(content)
    direct = {c.path: c.new for c in changes if c.path in parts or not c.new}
    index.set_entries(private, direct)
    rest = (scene.status[change.path] for change in changes if change.path not in direct)
    index.stage(
        private, [file.path for file in rest if file.differs_from_index or os.path.lexists(private.root / file.path)]
    )


def _as_pattern(scene: Scene, path: str) -> str:
    is_wildcard = ("*" in path or "?" in path) and not os.path.lexists(scene.checkout.root / path)
    return patterns.canonical(path) if is_wildcard else patterns.literal(path) or "**"


def _check_inexact(scene: Scene, path: str) -> None:
    """A requested path that is not itself a dirty file."""
    file, head, objects = scene.checkout.root / path, scene.workspace.head, scene.workspace.objects
    if file.is_dir() or objects.is_directory(head, path) or _as_pattern(scene, path) != patterns.literal(path):
        if scene.who.is_untraced:
            raise BadInput(
                f"{path or '.'} is a directory or a wildcard, and may take in other agents' files",
                "A session with no task names each file that it changed.",
                next_command=(SELF, "commit", "-m", "<message>", "--", "<each file>"),
            )
    elif not objects.entry(head, path):
        if os.path.lexists(file):
            raise Declined(f"{path} is ignored by git", "To commit it all the same, stage it first with `git add -f`.")
        raise BadInput(f"{path} is not a file here, nor in the last commit")
