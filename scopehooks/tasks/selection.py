"""Chooses the dirty files that `scopehooks commit` takes."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.worktree import DirtyFile
from scopehooks.guard import companions
from scopehooks.guard.hazards import sketch
from scopehooks.guard.judging import Judgement
from scopehooks.guard.refusals import enforce
from scopehooks.guard.scene import Scene
from scopehooks.guard.symbol_scopes import on_disk, with_symbols
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.change import EMPTY_BLOB, Change
from scopehooks.model.errors import SELF, BadInput, Declined
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.generated import is_member, lockfile_at, manifests_beside
from scopehooks.model.notice import Topic
from scopehooks.model.task import Task
from scopehooks.model.who import Who
from scopehooks.rules import commits
from scopehooks.rules import paths as rules
from scopehooks.rules.ownership import Board


class Selection(NamedTuple):
    actor: Who
    files: list[DirtyFile]
    named: set[str]  # asked for one by one, so they are refused rather than left out


def select(workspace: Workspace, scene: Scene, requested: Sequence[str]) -> Selection:
    """`requested` holds paths and wildcards relative to the root. Empty means all that is the actor's."""
    actor = scene.actor
    if actor.unknown_task or (not requested and commits.judge_identity(actor)):
        enforce(workspace, scene, "commit", Judgement(actor, [Finding(Rule.NO_TASK)]))
    declared = [text for task in actor.tasks for text in task.declaration.write + task.declaration.shared]
    declared += [text for task in actor.tasks for text in _companions(workspace, scene, task)]
    wanted = [_as_pattern(workspace, path) for path in requested]
    dirty = worktree.dirty_files(workspace.checkout, patterns.roots(wanted or declared or ["**"]))
    named = {file.path for file in dirty}.intersection(requested)
    for path in requested:
        if path not in named:
            _check_inexact(workspace, actor, path)
    dirty = [file for file in dirty if file.path in named or patterns.covers(wanted or declared or ["**"], file.path)]
    if not (actor.is_person or actor.tasks):
        return Selection(actor, dirty, named)

    candidates = [actor._replace(tasks=(task,)) for task in actor.tasks] or [actor]
    choices = [Selection(one, _own(workspace, scene, one, dirty, named), named) for one in candidates]
    having = [choice for choice in choices if any(file.path not in named for file in choice.files)]
    if len(having) > 1:
        enforce(workspace, scene, "commit", Judgement(actor, [Finding(Rule.NO_TASK, why=Why.SEVERAL_TASKS)]))
    return having[0] if having else choices[0]._replace(actor=actor)


def _companions(workspace: Workspace, scene: Scene, task: Task) -> Iterator[str]:
    yield from companions.outputs(scene.board.config, task.declaration.write)
    for path in companions.lockfiles(workspace, task.declaration.write):
        # With the manifests beside it, since a change to those makes it someone else's.
        yield from map(patterns.literal, [path, *manifests_beside(path)])


def _lockfiles_of_others(checkout: Checkout, board: Board, actor: Who, changed: set[str]) -> dict[str, str]:
    """Those that were changed along with another task's workspace member, and with no manifest of the actor's."""
    found = {}
    for lock in (path for path in changed if lockfile_at(path) and changed.isdisjoint(manifests_beside(path))):
        if not any(is_member(path, lock) for path in changed):
            for path in worktree.dirty_paths(checkout, [posixpath.dirname(lock)]):
                if is_member(path, lock) and (owner := board.owner(path)) and not actor.holds(owner.name):
                    found[lock] = f"goes with task {owner.name}'s {path}"
    return found


def _own(workspace: Workspace, scene: Scene, actor: Who, dirty: list[DirtyFile], named: set[str]) -> list[DirtyFile]:
    checkout, board = (
        workspace.checkout,
        scene.board.under(workspace.plans.config() if actor.tasks else scene.board.config),
    )
    shared = [text for declared in board.declared.values() for text in declared.shared if not text.startswith("!")]
    blobs = worktree.disk_blobs(checkout, [file.path for file in dirty if patterns.covers(shared, file.path)])
    changes, hazards = sketch(checkout, workspace.objects, [file for file in dirty if file.path not in named], blobs)
    board = with_symbols(board, workspace.objects, changes, on_disk(checkout))
    findings = [f for f in rules.judge_paths(actor, changes, board, hazards) if not _is_own_stray(actor, board, f)]
    left: dict[str, str] = {finding.path or "": finding.rule for finding in findings}
    left |= {c.path: Rule.PROTECTED for c in changes if c.path in hazards and not c.old}
    left = _lockfiles_of_others(checkout, board, actor, {change.path for change in changes}) | left
    staged = cache(lambda: worktree.staged_changes(checkout, workspace.head))
    if any(file.code.startswith("A") for file in dirty):
        moved = rules.judge_rename_targets(
            staged(), rules.judge_paths(actor, [c for c in staged() if not c.new], board, {})
        )
        left |= {f.path: f"moved from task {f.owner}" for f in moved if f.path and f.path not in named}
    if removed := {file.path for file in dirty if file.code == "D "} - left.keys() - named:
        left |= _moved_out(staged(), removed, {file.path for file in dirty} - left.keys())
    if actor.task and (waiting := {path: blobs[path] for path, rule in left.items() if rule == Rule.SHARED_UNAPPROVED}):
        with workspace.store.editing() as claims:
            claims.tasks.get(actor.task.name, actor.task).offered |= waiting
    for lent in rules.lent_by_others(actor, changes, board):
        left[lent.path or ""] = f"task {lent.owner}'s edit; name the file if it is yours"
    plain = {
        (f.path, f.rule) for f in findings if f.rule in (Rule.FOREIGN, Rule.OUT_OF_SCOPE) and not f.is_about_a_part
    }
    if surprises := [f"{path} [{rule}]" for path, rule in left.items() if (path, rule) not in plain]:
        workspace.tell(Topic.LEFT_OUT, "", *surprises)
    return [file for file in dirty if file.path not in left]


def _moved_out(staged: Sequence[Change], removed: set[str], taken: set[str]) -> dict[str, str]:
    """Deletions that are half of a `git mv` whose other half is not taken, so that the content would leave HEAD."""
    kept = {EMPTY_BLOB, *(change.blob for change in staged if change.path in taken)}
    arrived = {change.blob: change.path for change in staged if not change.old and change.blob not in kept}
    return {
        change.path: f"moved to {arrived[change.old.blob]}, which is not yours; name the file to delete it"
        for change in staged
        if change.path in removed and change.old and change.old.blob in arrived
    }


def _is_own_stray(actor: Who, board: Board, finding: Finding) -> bool:
    """It is refused, since leaving the file out would hold back the rest of the task's work in it."""
    owner = board.owner(finding.path or "") if finding.is_about_a_part else None
    return bool(owner and actor.holds(owner.name)) and finding.rule != Rule.SHARED_UNAPPROVED


def _as_pattern(workspace: Workspace, path: str) -> str:
    is_wildcard = ("*" in path or "?" in path) and not os.path.lexists(workspace.checkout.root / path)
    return patterns.canonical(path) if is_wildcard else patterns.literal(path) or "**"


def _check_inexact(workspace: Workspace, actor: Who, path: str) -> None:
    """A requested path that is not itself a dirty file."""
    file, head = workspace.checkout.root / path, workspace.head
    is_directory = file.is_dir() or workspace.objects.is_directory(head, path)
    if is_directory or _as_pattern(workspace, path) != patterns.literal(path):
        if commits.judge_identity(actor):
            raise BadInput(
                f"{path or '.'} is a directory or a wildcard, and may take in other agents' files",
                "A session with no task names each file that it changed.",
                next_command=(SELF, "commit", "-m", "<message>", "--", "<each file>"),
            )
    elif not workspace.objects.entry(head, path):
        if os.path.lexists(file):
            raise Declined(f"{path} is ignored by git", "To commit it all the same, stage it first with `git add -f`.")
        raise BadInput(f"{path} is not a file here, nor in the last commit")
