"""The guarded checkouts that one tool call reaches, each with what the call would have done to it so far."""

import contextlib
import os
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from scopehooks.git import operation, worktree
from scopehooks.git.carried import Source, sources_of
from scopehooks.git.dirt import dirty_among
from scopehooks.git.operation import Operation
from scopehooks.git.worktree import DirtyFile
from scopehooks.guard import judging, stashes
from scopehooks.guard import scene as acting
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Invocation, Workspace
from scopehooks.model.errors import Problem
from scopehooks.model.finding import Finding, Rule
from scopehooks.model.who import CODEX_ROOT_VARIABLE, SUBAGENT_VARIABLE, TASK_VARIABLE
from scopehooks.rules import sessions
from scopehooks.store import database

_SETTLED_BY_A_CLAIM = (Rule.NO_TASK, Rule.OUT_OF_SCOPE, Rule.PRE_EXISTING, Rule.CONCURRENT, Rule.WRONG_PLACE)


class Place:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.checkout = workspace.checkout
        self.will_stage: set[str] = set()
        self.will_unstage: set[str] = set()
        self.will_write: set[str] = set()
        self.will_adopt: set[str | None] = set()
        self.moves_head = False  # after which what HEAD will be is not known
        self.will_claim = False

    def still_standing(self, findings: Sequence[Finding]) -> list[Finding]:
        """Without those that an earlier part of the same command line may settle. The git hooks see the outcome."""
        settled = _SETTLED_BY_A_CLAIM if self.will_claim else (Rule.WRONG_PLACE,) if self.moves_head else ()
        left = [finding for finding in findings if finding.rule not in settled]
        return [] if settled and all(finding.rule == Rule.SWEEP and not finding.why for finding in left) else left

    @cached_property
    def scene(self) -> Scene:
        return acting.act(self.workspace)

    @cached_property
    def dirty(self) -> dict[str, DirtyFile]:
        return {file.path: file for file in worktree.dirty_files(self.checkout)}

    @cached_property
    def stashes(self) -> list[str | None]:
        """As the list will be by now. None is an entry that this command line makes."""
        return list(stashes.entries(self.workspace))

    @cached_property
    def operation(self) -> Operation:
        return operation.current(self.checkout)

    @cached_property
    def carried(self) -> set[str]:
        """The staged files that a paused merge or pick brought in."""
        workspace, staged = self.workspace, judging.staged(self.workspace, self.checkout)
        sources = sources_of(self.checkout, workspace.objects, staged.head, staged.operation, staged.changes)
        if staged.operation.reverting and (reverted := self.checkout.resolve("REVERT_HEAD")):
            sources += [Source(parent, [reverted]) for parent in workspace.objects.commit(reverted).parents]
        slipped, _, _ = judging.not_carried(workspace, self.scene, staged, sources)
        return {change.path for change in staged.changes}.difference(change.path for change in slipped)

    def is_dirty(self, path: str) -> bool:
        return (
            path in self.dirty
            if "dirty" in self.__dict__
            else bool(dirty_among(self.checkout, self.workspace.objects, [path]))
        )

    def dirty_if_known(self) -> Collection[str] | None:
        return self.dirty if "dirty" in self.__dict__ else None

    def act_as(self, task: str) -> None:
        self.workspace.env = {**self.workspace.env, TASK_VARIABLE: task}
        self.__dict__.pop("scene", None)

    def look_as(self, other: "Place") -> None:
        """For a command that reaches in from another checkout, and so does not act as the task bound here."""
        with acting.claims_settled(self.workspace) as claims:
            actor = acting.identify(other.workspace, claims)
            actor, board = sessions.seen_by(
                actor, claims, self.checkout.id, self.workspace.now, self.workspace.plans.config_or_default()
            )
        self.scene = Scene(actor, claims, board)

    def scene_apart_from_kin(self) -> Scene:
        """With a parent and its subagents kept apart, where the harness has said which of them is acting."""
        workspace, (actor, claims, _) = self.workspace, self.scene
        has_kin = any(e.subagent for edits in claims.edits.get(self.checkout.id, {}).values() for e in edits)
        is_known = SUBAGENT_VARIABLE in workspace.env or CODEX_ROOT_VARIABLE in workspace.env
        if not (is_known and actor.session and (has_kin or actor.session.subagent)):
            return self.scene
        return acting.scene_of(workspace, claims, kin_apart=True)

    def relative(self, path: Path) -> str | None:
        """The root is the empty string. None for what is outside the checkout, or in git's own directory."""
        parts = path.relative_to(self.checkout.root).parts if path.is_relative_to(self.checkout.root) else (".git",)
        return None if ".git" in parts else "/".join(parts)


class Places:
    def __init__(self, invocation: Invocation) -> None:
        self.invocation = invocation
        self._by_root: dict[Path, Place | None] = {}
        self.on_open: Callable[[Place], None] = lambda _: None
        self._open = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def reached(self) -> list[Place]:
        return [place for place in self._by_root.values() if place]

    def around(self, path: Path | None) -> Place | None:
        """The checkout that holds this real path, if scopehooks is in use there."""
        folders = (path, *path.parents) if path else ()
        root = next((folder for folder in folders if os.path.exists(folder / ".git")), None)
        if root and root not in self._by_root:
            place = self._by_root[root] = self._opened(root)
            if place:
                self.on_open(place)
        return self._by_root[root] if root else None

    def _opened(self, root: Path) -> Place | None:
        workspace = self._open.enter_context(Workspace(self.invocation._replace(cwd=root)))
        try:
            return Place(workspace) if database.directory(workspace.checkout.common_dir).exists() else None
        except Problem:  # no repository that we can read, so none that we were installed in
            return None


def real(path: Path, follows_link: bool = True) -> Path:
    """Writing goes through a link. Removing takes the link itself."""
    return Path(os.path.realpath(path)) if follows_link else Path(os.path.realpath(path.parent), path.name)
