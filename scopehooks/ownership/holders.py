"""Which task has declared each path."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache

from scopehooks.model import folding, patterns
from scopehooks.model.config import Config
from scopehooks.model.declaration import Declaration
from scopehooks.model.generated import Generated, lockfile_at, manifests_beside
from scopehooks.model.ledger import Ledger
from scopehooks.model.symbols import SEPARATOR, whole
from scopehooks.model.task import Task


class Holders:
    def __init__(self, ledger: Ledger, checkout: str, config: Config) -> None:
        self.elsewhere = ledger.team.tasks() if config.team else {}
        self.tasks = ledger.tasks | self.elsewhere
        self.checkout, self.config = checkout, config
        self._holders: dict[str, Task | None] = {}
        self._source_holders: dict[Generated, list[Task]] = {}

    @cached_property
    def declared(self) -> dict[str, Declaration]:
        return {name: task.declaration for name, task in self.tasks.items()}

    @cached_property
    def split_files(self) -> folding.Paths:
        """The files in which some set names a symbol."""
        return folding.Paths([*_split_files(self.config.protected), *self._index.split_files])

    def holder(self, path: str) -> Task | None:
        """Generated output goes with its source, and a lockfile with the manifest beside it."""
        if path not in self._holders:
            self._holders[path] = self._find_holder(path)
        return self._holders[path]

    def is_held_apart(self, path: str) -> bool:
        """By a task of another worktree or clone. So a change to it here is not known to be older than that claim."""
        return (holder := self.holder(path)) is not None and self.checkout not in holder.checkouts

    def _find_holder(self, path: str) -> Task | None:
        if (generated := self.generated(path)) and (holders := self.source_holders(generated)):
            return holders[0]
        if lockfile_at(path) and (beside := next(filter(None, map(self.holder, manifests_beside(path))), None)):
            return beside
        candidates = (self.tasks[name] for name in self._index.near(path))
        claimants = [task for task in candidates if not task.lapsed and self._has_declared(task, path)]
        if len(claimants) < 2:
            return claimants[0] if claimants else None
        names = {task.name for task in claimants}
        return min(claimants, key=lambda t: (not names.isdisjoint(t.yields_to), self.checkout not in t.checkouts))

    def would_hold(self, task: Task, path: str) -> bool:
        """Were it live, and alone."""
        if (generated := self.generated(path)) and generated.has_source_in(self.declared[task.name].write):
            return True
        return any(self._has_declared(task, place) for place in (path, *manifests_beside(path)))

    def shares(self, task: Task, path: str) -> bool:
        return patterns.covers(self.declared[task.name].shared, path)

    def sharers(self, path: str) -> list[str]:
        return [name for name in self._index.near(path) if self.shares(self.tasks[name], path)]

    def concerned(self, path: str) -> Collection[str]:
        """At least the tasks that share it, or would hold it."""
        if self.generated(path):
            return self.tasks
        return {name for place in (path, *manifests_beside(path)) for name in self._index.near(place)}

    def is_ordered(self, path: str) -> bool:
        """A tool makes it whole from what was there before, so each layer builds on all the earlier ones."""
        return bool(lockfile_at(path) or self.generated(path))

    def generated(self, path: str) -> Generated | None:
        return next((entry for entry in self.config.generated if patterns.covers(entry.paths, path)), None)

    def source_holders(self, generated: Generated) -> list[Task]:
        if generated not in self._source_holders:
            live = (task for task in self.tasks.values() if not task.lapsed)
            self._source_holders[generated] = [t for t in live if generated.has_source_in(self.declared[t.name].write)]
        return self._source_holders[generated]

    @cached_property
    def _index(self) -> _Index:
        return _index(tuple(self.declared), tuple(self.declared.values()), folding.current())

    def _has_declared(self, task: Task, path: str) -> bool:
        declared = self.declared[task.name]
        is_protected = bool(declared.protected) and patterns.covers(whole(declared.protected), path)
        return patterns.covers(declared.write, path) and not is_protected


class _Index:
    """Of all declarations, so that no path is tried against every task."""

    def __init__(self, names: Sequence[str], declarations: Sequence[Declaration], fold: folding.Folding) -> None:
        self._names, self._key = names, fold.key
        self._by_root: dict[str, list[int]] = defaultdict(list)
        for place, declared in enumerate(declarations):
            for root in patterns.roots(declared.write + declared.shared):
                self._by_root[fold.key(root)].append(place)
        self.split_files = [
            path for one in declarations for path in _split_files(one.write + one.shared + one.protected)
        ]

    def near(self, path: str) -> list[str]:
        """The tasks whose writeSets or sharedSets may cover it, in their order."""
        root = self._key(path)
        places = {*self._by_root.get("", ())}
        while root:
            places.update(self._by_root.get(root, ()))
            root = root.rpartition("/")[0]
        return [self._names[place] for place in sorted(places)]


_index = lru_cache(maxsize=4)(_Index)


def _split_files(texts: Sequence[str]) -> list[str]:
    return [patterns.compiled(text).prefix for text in texts if SEPARATOR in text]
