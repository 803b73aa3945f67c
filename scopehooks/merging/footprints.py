"""The symbols and files that a task has declared, or has really changed."""

import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from scopehooks.git import history, worktree
from scopehooks.git.objects import blob_id
from scopehooks.guard.copying import read_file
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.change import Change
from scopehooks.model.claims import Claims
from scopehooks.model.notice import Topic
from scopehooks.model.symbols import SEPARATOR, is_within, split, whole
from scopehooks.model.task import Task
from scopehooks.rules.ownership import Board
from scopehooks.symbols.cache import Cache, key_of
from scopehooks.symbols.changes import touched
from scopehooks.symbols.graph import Graph, graph_of, source_files
from scopehooks.symbols.languages import extension_of

QUICK = 100  # files that can be parsed without showing progress


class Footprint(NamedTuple):
    task: str
    symbols: frozenset[str]
    files: frozenset[str]
    whole_files: frozenset[str]  # changed, and not readable by symbol
    overlay: dict[str, str | None]  # its version of each source file that it changed


class Atlas:
    """The graph of one commit, as it is and with any task's changes laid over it."""

    def __init__(self, workspace: Workspace, commit: str | None) -> None:
        self._workspace, self._commit = workspace, commit
        self._files = source_files(workspace.checkout, commit)
        self._cache = Cache(workspace.checkout.common_dir)
        self._uncommitted: dict[str, bytes] = {}

    @property
    def unparsed(self) -> int:
        return len({key_of(*item) for item in self._files.items()} - set(self._cache.keys.values()))

    @cached_property
    def base(self) -> Graph:
        return self._graph(self._files)

    def over(self, footprint: Footprint) -> Graph:
        merged = {**self._files, **footprint.overlay}
        return self._graph({path: blob for path, blob in merged.items() if blob}) if footprint.overlay else self.base

    def declared(self, name: str, write: Sequence[str]) -> Footprint:
        entire, starts = whole(write), tuple(patterns.roots(write))
        files = {path for path in self._files if path.startswith(starts) and patterns.covers(entire, path)}
        symbols = {symbol for path in files for symbol in self.base.symbols_in(path)}
        for text in (text for text in write if SEPARATOR in text):
            path = patterns.compiled(text).prefix
            symbols.update(s for s in self.base.symbols_in(path) if is_within(s, path + SEPARATOR + split(text)[1]))
        return Footprint(name, frozenset(symbols), frozenset(files), frozenset(), {})

    def changed(
        self, name: str, changes: Iterable[Change], on_disk: dict[str, bytes | None] | None = None
    ) -> Footprint:
        objects = self._workspace.objects
        versions = {c.path: (objects.content(c.old), objects.content(c.new) if c.new else None) for c in changes}
        for path, content in (on_disk or {}).items():
            versions[path] = (
                versions[path][0] if path in versions else objects.content(objects.entry(self._commit, path)),
                content,
            )
        symbols, unread, overlay = set[str](), set(), dict[str, str | None]()
        for path, (old, new) in versions.items():
            found = touched(path, old, new or b"")
            if extension_of(path):
                overlay[path] = None if new is None else blob_id(new)
                self._uncommitted[overlay[path] or ""] = new or b""
            if found.whole_because:
                unread.add(path)
                symbols.update(self.base.symbols_in(path))
                if extension_of(path):
                    self._workspace.tell(Topic.WHOLE_FILE, f"{path} {found.whole_because}")
            symbols.update(path + SEPARATOR + symbol for symbol in found.changed + found.added)
        return Footprint(name, frozenset(symbols), frozenset(versions), frozenset(unread), overlay)

    def actual(self, claims: Claims, task: Task) -> Footprint:
        """Its commits that this commit lacks or that it made here, and its uncommitted work."""
        workspace, objects = self._workspace, self._workspace.objects
        changes: dict[str, Change] = {}
        on_disk: dict[str, bytes | None] = {}
        for checkout in (c for c in workspace.checkout.siblings() if c.id in task.checkouts):
            tip, board = checkout.resolve("HEAD"), Board(claims.tasks.values(), checkout.id)
            for commit in (
                history.between(checkout, tip, [task.base], "--no-merges", "--reverse", "--max-count=1000")
                if tip
                else ()
            ):
                manifest = workspace.manifests.of(commit)
                for change in (
                    objects.changes(objects.commit(commit).parent, commit)
                    if manifest and manifest.task == task.name
                    else ()
                ):
                    changes[change.path] = change._replace(old=changes.get(change.path, change).old)
            for path in worktree.dirty_paths(checkout, patterns.roots(task.declaration.write)):
                if board.owner(path) is task:
                    on_disk[path] = found[1] if (found := read_file(checkout.root / path)) else None
                    changes.setdefault(path, Change(path, objects.entry(tip, path), None))
        return self.changed(task.name, changes.values(), on_disk)

    def _graph(self, files: dict[str, str]) -> Graph:
        workspace, shown = self._workspace, []

        def progress(done: int, total: int) -> None:
            if total > QUICK:
                shown.append(total)
                print(f"\rReading symbols: {done:,} of {total:,} files", end="", file=sys.stderr, flush=True)

        graph = graph_of(workspace.checkout, workspace.objects, files, progress, self._uncommitted, self._cache)
        if shown:
            print(f"\rReading symbols: {shown[0]:,} of {shown[0]:,} files, done.", file=sys.stderr)
        return graph
