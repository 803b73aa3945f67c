"""The symbols and files that a task has declared, or has really changed."""

import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from scopehooks.git import history
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import blob_id
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import folding, patterns
from scopehooks.model.change import Change, Entry
from scopehooks.model.notice import Topic
from scopehooks.model.symbols import SEPARATOR, TOP_LEVEL, is_within, split, whole
from scopehooks.model.task import Task
from scopehooks.model.who import Who
from scopehooks.symbols.cache import Cache, key_of
from scopehooks.symbols.changes import differs_outside_symbols, touched
from scopehooks.symbols.graph import Graph, graph_of, source_files
from scopehooks.symbols.languages import extension_of

QUICK = 100  # files that can be parsed without showing progress


class Footprint(NamedTuple):
    task: str
    symbols: frozenset[str]
    files: frozenset[str]
    whole_files: frozenset[str]  # changed, and not readable by symbol
    overlay: dict[str, str | None]  # its version of each source file that it changed
    before: dict[str, str | None]  # those files as it found them

    @property
    def named(self) -> frozenset[str]:
        """Without the code outside any symbol, which is open to all."""
        return frozenset(symbol for symbol in self.symbols if not symbol.endswith(TOP_LEVEL))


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

    def over(self, overlay: Mapping[str, str | None]) -> Graph:
        if all(self._files.get(path) == blob for path, blob in overlay.items()):
            return self.base
        return self._graph({path: blob for path, blob in {**self._files, **overlay}.items() if blob})

    def with_removed(self, footprints: Iterable[Footprint]) -> dict[str, str | None]:
        """The old versions of files whose changes are in this commit, where a symbol may be gone that others call."""
        return {
            path: blob
            for footprint in footprints
            for path, blob in footprint.before.items()
            if blob and self._files.get(path) != blob
        }

    def declared(self, name: str, write: Sequence[str]) -> Footprint:
        entire, starts = whole(write), tuple(map(folding.key, patterns.roots(write)))
        files = {path for path in self._files if folding.key(path).startswith(starts) and patterns.covers(entire, path)}
        symbols = {symbol for path in files for symbol in self.base.symbols_in(path)}
        for text in (text for text in write if SEPARATOR in text):
            path = patterns.compiled(text).prefix
            symbols.update(s for s in self.base.symbols_in(path) if is_within(s, path + SEPARATOR + split(text)[1]))
        return Footprint(name, frozenset(symbols), frozenset(files), frozenset(), {}, {})

    def changed(self, name: str, changes: Iterable[Change]) -> Footprint:
        """The changes come in order, so the last for a file gives the task's version of it."""
        symbols, files, unread, overlay = set[str](), set(), set(), dict[str, str | None]()
        before: dict[str, str | None] = {}
        for change in changes:
            path, is_source = change.path, bool(extension_of(change.path))
            old, new = (self._content(entry if is_source else None) for entry in (change.old, change.new))
            found = touched(path, old, new)
            files.add(path)
            if is_source:
                overlay[path] = change.blob
                before.setdefault(path, change.old.blob if change.old else None)
            if found.whole_because:
                unread.add(path)
                symbols.update(self.base.symbols_in(path) if is_source else ())
                if is_source:
                    self._workspace.tell(Topic.WHOLE_FILE, f"{path} {found.whole_because}")
            elif differs_outside_symbols(path, old, new):
                symbols.add(path + SEPARATOR + TOP_LEVEL)
            symbols.update(path + SEPARATOR + symbol for symbol in found.changed + found.added)
        return Footprint(name, frozenset(symbols), frozenset(files), frozenset(unread), overlay, before)

    def actual(self, scene: Scene, who: Who, checkouts: Collection[str]) -> Footprint:
        """A task's commits since its claim, and any agent's uncommitted work."""
        steps: list[Change] = []
        for there, paths in scene.unsettled(who, checkouts):
            steps += self._committed(there.checkout, who.task) if who.task else ()
            steps += filter(None, (self._not_committed(there, who, path) for path in paths))
        return self.changed(who.name or "", _joined(steps))

    def _committed(self, checkout: Checkout, task: Task) -> Iterator[Change]:
        objects, tip = self._workspace.objects, checkout.resolve("HEAD")
        if not tip or tip == task.base:
            return
        for commit in history.between(checkout, tip, [task.base], "--no-merges", "--reverse"):
            if (manifest := self._workspace.manifests.of(commit)) and manifest.task == task.name:
                yield from objects.changes(objects.commit(commit).parent, commit)

    def _not_committed(self, scene: Scene, who: Who, path: str) -> Change | None:
        facts, own = LiveFacts(scene), scene.ownership.own(who, path)
        change = facts.version(path, own if 0 < len(own) < len(scene.ownership.layers(path)) else None)
        if not change or not change.new:
            return change
        content = facts.content(change)
        self._uncommitted[blob := blob_id(content)] = content
        return change._replace(new=Entry(change.new.mode, blob))

    def _content(self, entry: Entry | None) -> bytes:
        if entry and entry.blob in self._uncommitted:
            return self._uncommitted[entry.blob]
        return self._workspace.objects.content(entry)

    def _graph(self, files: dict[str, str]) -> Graph:
        workspace, shown = self._workspace, []

        def progress(done: int, total: int) -> None:
            if total > QUICK:
                workspace.need_caller()
                shown.append(total)
                print(f"\rReading symbols: {done:,} of {total:,} files", end="", file=sys.stderr, flush=True)

        graph = graph_of(workspace.checkout, workspace.objects, files, progress, self._uncommitted, self._cache)
        if shown:
            print(f"\rReading symbols: {shown[0]:,} of {shown[0]:,} files, done.", file=sys.stderr)
        return graph


def _joined(steps: Iterable[Change]) -> list[Change]:
    """Steps that follow each other become one. What others did to the file between two steps is left out."""
    runs: dict[str, list[Change]] = {}
    for step in steps:
        earlier = runs.setdefault(step.path, [])
        is_next = earlier and earlier[-1].new == step.old
        earlier.append(step._replace(old=earlier.pop().old) if is_next else step)
    return [run for found in runs.values() for run in found if run.old != run.new]
