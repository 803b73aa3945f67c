"""Judges one commit, whether it is made already or only staged."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from scopehooks.git import carried, operation, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.operation import Operation
from scopehooks.guard import signatures, stale_files
from scopehooks.guard.hazards import hazards_in
from scopehooks.guard.scene import Scene
from scopehooks.guard.symbol_scopes import judge_merge, with_symbols
from scopehooks.guard.workspace import Workspace
from scopehooks.model import config
from scopehooks.model.change import Change, Entry
from scopehooks.model.config import Config
from scopehooks.model.declaration import parse_task_file
from scopehooks.model.errors import BadInput
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.who import Who
from scopehooks.rules import commits, paths


class Proposal(NamedTuple):
    head: str | None  # what it builds on: its first parent, or the commit that it amends
    changes: Sequence[Change]  # from `head`
    operation: Operation
    message: str | None = None
    amends: bool = False
    from_checkout: bool = True  # made from this checkout's files, so their state says something about it
    named: Collection[str] | None = None  # given to `scopehooks commit`, which never sweeps


class Judgement(NamedTuple):
    actor: Who
    findings: list[Finding]
    authored: Sequence[Change] = ()
    guessed: tuple[str, ...] = ()  # the commits that a `cherry-pick -n` seems to have brought in


def staged(workspace: Workspace, index: Checkout) -> Proposal:
    return Proposal(workspace.head, worktree.staged_changes(index, workspace.head), operation.current(index))


def index_in_use(workspace: Workspace) -> Checkout:
    """`commit -a` and `commit -- path` use another index, and may name it by a relative path."""
    named = workspace.env.get("GIT_INDEX_FILE")
    return workspace.checkout.using(workspace.checkout.root / named if named else None)


def judge(workspace: Workspace, scene: Scene, proposal: Proposal) -> Judgement:
    checkout, objects, head = workspace.checkout, workspace.objects, proposal.head
    proposal = proposal._replace(operation=signatures.without_their_squash(workspace, scene, proposal.operation))
    sources = carried.sources_of(checkout, objects, head, proposal.operation, proposal.changes)
    authored, clean, dropped = not_carried(workspace, scene, proposal, sources)
    board = scene.board.under(_config(workspace, scene.actor, authored))
    board = board if scene.actor.is_person else with_symbols(board, objects, authored)
    hazards = hazards_in(checkout, objects, head, authored)
    actor = paths.best_fit(scene.actor, authored, board, hazards)

    findings = paths.judge_paths(actor, authored, board, hazards)
    if proposal.named and not actor.has_declared:  # naming a file declares it
        findings = [f for f in findings if f.rule != Rule.OUT_OF_SCOPE or f.path not in proposal.named]
    if actor.is_person and findings and (proposal.named or workspace.commits_by_path):
        # A person who names a file that was changed after its task's lease ran out is taken at their word.
        in_doubt = {path for task in board.tasks.values() for path in task.in_doubt.get(checkout.id, ())}
        findings = [finding for finding in findings if finding.path not in in_doubt]
    findings += paths.judge_rename_targets(authored, findings)
    if proposal.named is None:
        is_empty = proposal.message is not None and not sources and not proposal.operation.step and not actor.tasks
        if authored or is_empty:
            findings = commits.judge_identity(actor) + findings
        if proposal.from_checkout:
            takes_all = partial(_takes_everything, checkout, proposal.changes)
            ignored = partial(worktree.ignored, checkout)
            findings = commits.judge_sweep(actor, authored, findings, hazards, board, takes_all, ignored) + findings
    if not actor.is_person:
        if proposal.from_checkout:
            findings += signatures.judge(workspace, scene._replace(actor=actor), proposal.operation, bool(authored))
        if head and proposal.from_checkout:
            refused = {finding.path for finding in findings if finding.path}
            findings += stale_files.undone_work(workspace, scene._replace(actor=actor), head, authored, refused)
        if actor.task and head and len(sources) == 1 and len(sources[0].bases) == 1:
            findings += judge_merge(objects, actor.task, board, head, sources[0], proposal.changes)
        for path, source in dropped.items():
            if not actor.task or paths.judge_for_task(actor.task, [Change(path, None, clean[path])], board, {}):
                findings.append(Finding(Rule.UNDOES_WORK, path, commit=source, why=Why.DROPPED_FROM_MERGE))
    if proposal.message is not None:
        quoted = [source.commit for source in sources] + ([head] if head and proposal.operation.step else [])
        findings += commits.judge_trailers(actor, proposal.message, [objects.commit(c).message for c in quoted])
    return Judgement(actor, findings, authored, tuple(source.commit for source in sources if source.is_guess))


def not_carried(
    workspace: Workspace, scene: Scene, proposal: Proposal, sources: Sequence[carried.Source]
) -> tuple[list[Change], dict[str, Entry | None], dict[str, str]]:
    """A mend to a cleanly merged file counts as carried, unless the owner is here and may have made it."""
    split = carried.split(workspace.objects, proposal.head, proposal.changes, sources, proposal.operation.conflicts)
    owners = ((change, scene.board.owner_at_work(change.path)) for change in split.edited)
    theirs = [change for change, owner in owners if owner and not scene.actor.holds(owner.name)]
    return [] if proposal.operation.is_unattended and sources else split.authored + theirs, split.clean, split.dropped


def _takes_everything(checkout: Checkout, changes: Sequence[Change]) -> bool:
    return worktree.dirty_paths(checkout, untracked=False) <= {change.path for change in changes}


def _config(workspace: Workspace, actor: Who, changes: Sequence[Change]) -> Config:
    """A person cannot commit a broken settings file, and can always commit the mend for one."""
    settings = [c for c in changes if actor.is_person and c.path.startswith(config.DIRECTORY + "/")]
    for change in settings:
        if change.new and change.path in config.CONFIG_FILES:
            config.parse_config(change.path, workspace.objects.content(change.new))
        elif change.new and (name := config.task_named_by(change.path)):
            parse_task_file(change.path, workspace.objects.content(change.new), name)
    try:
        return workspace.plans.config()
    except BadInput as problem:
        if any(change.path in config.CONFIG_FILES for change in settings):
            return Config()
        raise BadInput(problem.cause, *problem.hints, "A person must mend that file and commit it.") from None
