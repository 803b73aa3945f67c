"""The guarded checkouts that one tool call reaches, each with what the call would have done to it so far."""

import contextlib
import os
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from typing import Self

from scopehooks.git import worktree
from scopehooks.git.spelling import Spelling
from scopehooks.git.worktree import DirtyFile
from scopehooks.guard import actions
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Invocation, Workspace
from scopehooks.harnesses.known import without_git_hooks
from scopehooks.model import folding
from scopehooks.model.effect import SwitchBranch
from scopehooks.model.errors import Problem
from scopehooks.model.who import TASK_VARIABLE
from scopehooks.store import database


class Place:
    def __init__(self, workspace: Workspace, keeps: bool) -> None:
        self.workspace, self.checkout, self._keeps = workspace, workspace.checkout, keeps
        self.will_stage: set[str] = set()
        self.will_unstage: set[str] = set()
        self.will_write: set[str] = set()
        self.will_adopt: set[str] = set()
        self.moves_head = False  # after which what HEAD will be is not known
        self.will_point_at: dict[str, str] = {}  # branches that are reset, by their full names
        self.will_switch: SwitchBranch | None = None
        self.will_take_in: set[str] = set()  # what is pulled, merged or rebased onto, as typed
        self.will_claim = False
        self._has_looked = False

    @cached_property
    def scene(self) -> Scene:
        return actions.act(self.workspace)

    @property
    def dirty(self) -> dict[str, DirtyFile]:
        self.look()
        return self.scene.status

    @cached_property
    def stashes(self) -> list[str | None]:
        """As the list will be by now. None is an entry that this command line makes."""
        return list(worktree.stash_entries(self.checkout))

    def look(self) -> None:
        if not self._has_looked:
            self.scene.look(keep=self._keeps)
            self._has_looked = True

    def look_at(self, paths: Collection[str]) -> None:
        if not self._has_looked:
            self.scene.look_at(paths, self._keeps)

    def act_as(self, task: str) -> None:
        self.workspace.env = {**self.workspace.env, TASK_VARIABLE: task}
        self.scene, self._has_looked = actions.act(self.workspace), False

    def look_as(self, other: Place) -> None:
        """For a command that reaches in from another checkout, and so does not act as the task bound here."""
        self.scene, self._has_looked = actions.observe(self.workspace), False
        self.scene.who = other.scene.who

    def relative(self, path: Path) -> str | None:
        """The root is the empty string. None for what is outside the checkout, or in git's own directory."""
        inside = self.checkout.inside(path)
        is_ours = inside is not None and ".git" not in self.checkout.folding.key(inside).split("/")
        return self._spelling.of(inside or "") if is_ours else None

    def respelled(self, path: Path) -> Path:
        inside = self.checkout.inside(path)
        return path if inside is None else self.checkout.root / self._spelling.of(inside)

    @cached_property
    def _spelling(self) -> Spelling:
        return self.workspace.spelling()


class Places:
    def __init__(self, invocation: Invocation, keeps: bool) -> None:
        """`keeps` records every dirty file that is looked at, so that what the call changes can be told from it."""
        self.invocation, self._keeps = invocation, keeps
        self.runs_git_hooks = not without_git_hooks(invocation.env)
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
        if not root:
            return None
        if root not in self._by_root:  # it may be there in another spelling
            root = next((known for known in self._by_root if os.path.samefile(known, root)), root)
        is_new = root not in self._by_root
        if is_new:
            self._by_root[root] = self._opened(root)
        if place := self._by_root[root]:
            folding.use(place.checkout.folding)
            if is_new:
                self.on_open(place)
        return place

    def _opened(self, root: Path) -> Place | None:
        workspace = self._open.enter_context(Workspace(self.invocation._replace(cwd=root)))
        try:
            return Place(workspace, self._keeps) if database.directory(workspace.checkout.common_dir).exists() else None
        except Problem:  # no repository that we can read, so none that we were installed in
            return None


def real(path: Path, follows_link: bool = True) -> Path:
    """Writing goes through a link. Removing takes the link itself."""
    return Path(os.path.realpath(path)) if follows_link else Path(os.path.realpath(path.parent), path.name)
