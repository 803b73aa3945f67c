"""Whose each path is, seen from one checkout."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from scopehooks.model import patterns
from scopehooks.model.config import Config
from scopehooks.model.generated import Generated, manifests_beside
from scopehooks.model.symbols import SEPARATOR, Touched, whole
from scopehooks.model.task import Task

Writers = Mapping[str, Sequence[Task | None]]  # each dirty file's sessions, first writer first. None is the actor.


class Board:
    """All claims at one moment. Make a new one after a task changes."""

    def __init__(
        self, tasks: Iterable[Task], checkout: str, writers: Writers | None = None, own: Task | None = None
    ) -> None:
        self.tasks = {task.name: task for task in sorted(tasks, key=lambda task: task.claimed_at)}
        self.checkout = checkout
        self._writers = writers or {}
        self._own = own  # the actor's implicit task
        self.config = Config()
        self.touched: Mapping[str, Touched] = {}
        self._source_owners: dict[Generated, list[Task]] = {}
        self.declared = {name: task.declaration for name, task in self.tasks.items()}
        self._pre_existing = {name: set(task.pre_existing.get(checkout, ())) for name, task in self.tasks.items()}
        self._kept = {path: task for task in self.tasks.values() for paths in task.kept.values() for path in paths}
        # Indexed by top directory, so that a sweep of many files does not try each against every task.
        self._by_top: dict[str, list[Task]] = defaultdict(list)
        for task in self.tasks.values():
            if not task.lapsed and not task.is_implicit:
                for top in {root.partition("/")[0] for root in patterns.roots(self.declared[task.name].write)}:
                    self._by_top[top].append(task)

    def under(self, config: Config) -> "Board":
        """Ownership needs no settings, so a broken settings file stops only what does need them."""
        board = copy.copy(self)
        board.config = config
        board.__dict__.pop("split_files", None)
        return board

    def knowing(self, touched: Mapping[str, Touched]) -> "Board":
        board = copy.copy(self)
        board.touched = touched
        return board

    @cached_property
    def split_files(self) -> set[str]:
        """The files in which some set names a symbol."""
        sets = [
            self.config.protected,
            *(texts for d in self.declared.values() for texts in (d.write, d.shared, d.protected)),
        ]
        return {patterns.compiled(text).prefix for texts in sets for text in texts if SEPARATOR in text}

    def owner(self, path: str) -> Task | None:
        if path in self._kept:
            return self._kept[path]
        if self.config.generated and (generated := self.generated(path)) and (owners := self.source_owners(generated)):
            return None if self.is_pre_existing(owners[0], path) else owners[0]
        for manifest in manifests_beside(path):
            if (owner := self.owner(manifest)) and not owner.is_implicit and not self.is_pre_existing(owner, path):
                return owner
        candidates = self._by_top.get(path.partition("/")[0], []) + self._by_top.get("", [])
        claimants = [task for task in candidates if self._claims(task, path)]
        if len(claimants) > 1:
            names = {task.name for task in claimants}
            claimants.sort(
                key=lambda task: (
                    not names.isdisjoint(task.yields_to),
                    self.checkout not in task.checkouts,
                    task.claimed_at,
                )
            )
        if claimants:
            return claimants[0]
        return self._writers[path][0] or self._own if path in self._writers else None

    def generated(self, path: str) -> Generated | None:
        return next((entry for entry in self.config.generated if patterns.covers(entry.paths, path)), None)

    def source_owners(self, generated: Generated) -> list[Task]:
        if generated not in self._source_owners:
            live = (task for task in self.tasks.values() if not task.lapsed)
            self._source_owners[generated] = [t for t in live if generated.has_source_in(self.declared[t.name].write)]
        return self._source_owners[generated]

    def other_writers(self, path: str) -> list[Task]:
        """Other sessions with recorded edits in the file."""
        return [task for task in self._writers[path] if task] if path in self._writers else []

    def was_written_by_actor(self, path: str) -> bool:
        return None in self._writers.get(path, ())

    def last_writer(self, path: str) -> str | None:
        writer = (self._writers[path][-1] or self._own if path in self._writers else None) or self.owner(path)
        return writer.name if writer else None

    def owner_at_work(self, path: str) -> Task | None:
        """The owner, if it works in this checkout."""
        owner = self.owner(path)
        return owner if owner and owner.is_at_work(self.checkout) else None

    def at_work(self) -> list[Task]:
        return [task for task in self.tasks.values() if task.is_at_work(self.checkout)]

    def is_pre_existing(self, task: Task, path: str) -> bool:
        return path in self._pre_existing.get(task.name, ())

    def _claims(self, task: Task, path: str) -> bool:
        declared = self.declared[task.name]
        return (
            patterns.covers(declared.write, path)
            and not self.is_pre_existing(task, path)
            and not (declared.protected and patterns.covers(whole(declared.protected), path))
        )
