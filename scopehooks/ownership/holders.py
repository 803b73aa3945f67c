"""Which task has declared each path."""

from collections import defaultdict
from functools import cached_property

from scopehooks.model import folding, patterns
from scopehooks.model.config import Config
from scopehooks.model.generated import Generated, lockfile_at, manifests_beside
from scopehooks.model.ledger import Ledger
from scopehooks.model.symbols import SEPARATOR, whole
from scopehooks.model.task import Task


class Holders:
    def __init__(self, ledger: Ledger, checkout: str, config: Config) -> None:
        self.tasks = {task.name: task for task in sorted(ledger.tasks.values(), key=lambda task: task.claimed_at)}
        self.checkout, self.config = checkout, config
        self.declared = {name: task.declaration for name, task in self.tasks.items()}
        self._holders: dict[str, Task | None] = {}
        self._source_holders: dict[Generated, list[Task]] = {}

    @cached_property
    def split_files(self) -> folding.Paths:
        """The files in which some set names a symbol."""
        sets = [self.config.protected, *(t for d in self.declared.values() for t in (d.write, d.shared, d.protected))]
        return folding.Paths(patterns.compiled(text).prefix for texts in sets for text in texts if SEPARATOR in text)

    def holder(self, path: str) -> Task | None:
        """Generated output goes with its source, and a lockfile with the manifest beside it."""
        if path not in self._holders:
            self._holders[path] = self._find_holder(path)
        return self._holders[path]

    def _find_holder(self, path: str) -> Task | None:
        if (generated := self.generated(path)) and (holders := self.source_holders(generated)):
            return holders[0]
        if lockfile_at(path) and (beside := next(filter(None, map(self.holder, manifests_beside(path))), None)):
            return beside
        candidates = self._by_top.get(_top(path), []) + self._by_top.get("", [])
        claimants = [task for task in candidates if self._has_declared(task, path)]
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
    def _by_top(self) -> dict[str, list[Task]]:
        """By top directory, so that a sweep of many files does not try each against every task."""
        found = defaultdict(list)
        for task in (task for task in self.tasks.values() if not task.lapsed):
            for top in set(map(_top, patterns.roots(self.declared[task.name].write))):
                found[top].append(task)
        return found

    def _has_declared(self, task: Task, path: str) -> bool:
        declared = self.declared[task.name]
        is_protected = bool(declared.protected) and patterns.covers(whole(declared.protected), path)
        return patterns.covers(declared.write, path) and not is_protected


def _top(path: str) -> str:
    return folding.key(path.partition("/")[0])
