"""Whose each dirty file is, in one checkout at one moment."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, lru_cache

from scopehooks.model.config import Config
from scopehooks.model.folding import Paths
from scopehooks.model.generated import is_for_packages, is_member, lockfile_at, manifests_beside
from scopehooks.model.layer import PERSON, PERSON_NAME, Layer, Origin, Work, Writer
from scopehooks.model.ledger import Ledger
from scopehooks.model.session import Call
from scopehooks.model.task import Task
from scopehooks.model.waiter import Waiter
from scopehooks.model.who import Who
from scopehooks.ownership.holders import Holders


def wrote(who: Who, writer: Writer, kin_apart: bool = False) -> bool:
    """A subagent's work is its own against its siblings. With `kin_apart`, it and its parent are strangers too."""
    if who.is_person:
        return writer == PERSON
    is_same_session = writer.session is not None and writer.session == who.session_id
    if not (who.holds(writer.task) if writer.task else is_same_session):
        return False
    if not is_same_session or writer.subagent == who.subagent:
        return True
    return not (writer.subagent and who.subagent) and not (kin_apart and who.session and who.session.is_exact)


def is_unsure(who: Who, layer: Layer) -> bool:
    return any(wrote(who, writer) for writer in layer.unsure_for)


@lru_cache(maxsize=1024)
def _plain(task: str) -> Layer:
    """Made once, since a sweep may ask about many thousands of files."""
    return Layer(Writer(task))


class Ownership(Holders):
    """`files` has the dirty files that were looked at. One that the ledger has no record of is None."""

    def __init__(
        self, ledger: Ledger, checkout: str, config: Config, now: float, files: Mapping[str, Work | None]
    ) -> None:
        super().__init__(ledger, checkout, config)
        self.ledger, self.sessions, self.now, self.files = ledger, ledger.sessions, now, files
        self.calls = ledger.calls_in(checkout, now)
        self._stale = ledger.stale.get(checkout, {})
        self._presumed: dict[str, Layer] = {}
        self._tasks_of: dict[object, list[Task]] = {}

    def layers(self, path: str) -> Sequence[Layer]:
        if work := self.files.get(path):
            return work.layers
        if path in self.files and path not in self._presumed:
            self._presumed[path] = self.presumed(path)
        return (self._presumed[path],) if path in self.files else ()

    def own(self, who: Who, path: str, named: Collection[str] = ()) -> set[int]:
        """The positions of the layers that are `who`'s to commit. A file that it named to `git add` stays named."""
        layers = self.layers(path)
        is_named = path in named or (who.is_untraced and any(wrote(who, layer.writer) for layer in layers))
        return {n for n, layer in enumerate(layers) if self.is_own(who, layer, is_named)}

    def is_own(self, who: Who, layer: Layer, is_named: bool = False, kin_apart: bool = False) -> bool:
        """Naming a file settles a doubt about it. It is also all that an agent with no record can do."""
        if layer.origin == Origin.CARRIED:
            return False
        if who.is_person:
            is_open = layer.unsure_for == (layer.writer,) or self.is_idle(layer.writer)
            return not self.is_closed_to_people(layer.writer) or (is_named and is_open)
        if is_named and (is_unsure(who, layer) or (who.is_untraced and layer.writer == PERSON)):
            return True
        return not layer.unsure_for and wrote(who, layer.writer, kin_apart and not is_named)

    def is_all_own(self, who: Who, path: str) -> bool:
        """For a clean file, whether a change that turned up in it would be."""
        return all(self.is_own(who, layer) for layer in self.layers(path) or [self.presumed(path)])

    def work_of(self, who: Who) -> list[str]:
        return sorted(path for path in self.files if self.own(who, path))

    def unsure_of(self, who: Who) -> list[str]:
        return sorted(path for path in self.files if self.is_in_doubt(who, path))

    def unsettled(self, who: Who) -> list[str]:
        """Its work, and what is in doubt that nobody else is likelier to have made."""

        def is_likely(layer: Layer) -> bool:
            return is_unsure(who, layer) and (layer.writer == PERSON or wrote(who, layer.writer))

        return sorted(path for path in self.files if self.own(who, path) or any(map(is_likely, self.layers(path))))

    def is_in_doubt(self, who: Who, path: str) -> bool:
        return any(is_unsure(who, layer) for layer in self.layers(path))

    def owner(self, path: str) -> str | None:
        """The first agent among its writers."""
        return next(filter(None, (self.name_of(layer.writer) for layer in self.layers(path))), None)

    def name_of(self, writer: Writer, reader: Who | None = None) -> str | None:
        """None for a person. To its own session, a writer is a subagent or the parent."""
        record = self.sessions.get(writer.session or "")
        name = writer.task or (record.name if record else writer.session and "a session")
        is_kin = (
            reader and writer.session and writer.session == reader.session_id and writer.subagent != reader.subagent
        )
        return f"{name}/{(writer.subagent or 'parent')[:8]}" if is_kin else name

    def writers(self, layers: Sequence[Layer]) -> list[str]:
        names = ((*layer.adopted_from, self.name_of(layer.writer) or PERSON_NAME) for layer in layers)
        return list(dict.fromkeys(name for group in names for name in group))

    @cached_property
    def announced(self) -> list[tuple[Call, Paths]]:
        """Each running call, with the files that it is to write."""
        return [(call, Paths(call.writes)) for call in self.calls]

    @cached_property
    def at_work(self) -> list[str]:
        """The names of the tasks and sessions that are here now."""
        present = (s for s in self.sessions.open.values() if self.checkout in s.branches and s.is_present(self.now))
        return [
            *(name for name, task in self.tasks.items() if task.is_at_work(self.checkout)),
            *(s.name for s in present),
        ]

    @cached_property
    def waiting_elsewhere(self) -> list[Waiter]:
        return self.ledger.team.waiters() if self.config.team else []

    @cached_property
    def busy(self) -> list[str]:
        """Those of them whose commits and stashes a person must leave alone."""
        idle = {record.name for record in self.sessions.open.values() if record.is_idle}
        return [name for name in self.at_work if name not in idle]

    def presumed(self, path: str, earlier: Sequence[Layer] = (), changed_at: float = 0) -> Layer:
        """For a change that no tool call accounts for. Only a task that has no harness hooks makes those."""
        holder = self.holder(path)
        is_here = holder and self.checkout in holder.checkouts
        likely = self._members_writers(path) or ([holder] if holder and is_here else self._finishing(path, holder))
        rivals = [
            task
            for task in self._roaming_near(path)
            if task not in likely and self._may_have_changed(task, path, likely)
        ]
        if len(likely) == 1 and not (earlier or changed_at or rivals):
            return _plain(likely[0].name)
        if len(likely) != 1:
            return Layer(PERSON, tuple(Writer(task.name) for task in likely + rivals))
        task = likely[0]
        if any(layer.writer == PERSON and layer.origin != Origin.CARRIED for layer in earlier):
            # The person may be going on with their work.
            return Layer(PERSON, tuple(Writer(one.name) for one in (task, *rivals) if one in self._unwatched))
        is_in_doubt = rivals or changed_at > task.expires_at
        return Layer(Writer(task.name), tuple(Writer(one.name) for one in (task, *rivals)) if is_in_doubt else ())

    def _finishing(self, path: str, holder: Task | None) -> list[Task]:
        """The tasks that had begun on this file when a holder that works elsewhere took it from them."""
        if not holder or not (work := self.files.get(path)):
            return []
        writers = {layer.writer.task for layer in work.layers}
        return [t for t in self.tasks.values() if t.name in writers and holder.name in t.yields_to and not t.lapsed]

    def _may_have_changed(self, task: Task, path: str, likely: Sequence[Task]) -> bool:
        if self.shares(task, path) or (task.lapsed and not likely and self.would_hold(task, path)):
            return True
        if task.lapsed and (work := self.files.get(path)) and any(one.writer.task == task.name for one in work.layers):
            return True
        return task.worktree == self.checkout and not likely and path not in self._stale

    @cached_property
    def _unwatched(self) -> list[Task]:
        """The tasks here whose edits no harness reports."""
        watched = {key for key, s in self.sessions.open.items() if self.checkout in s.branches and not s.ended}
        return [
            task
            for task in self.tasks.values()
            if self.checkout in task.checkouts and task.session not in watched and not (task.worktree and watched)
        ]

    @cached_property
    def _roaming(self) -> dict[str, int]:
        """Those of them that may change a path which they do not hold, each with its place in their order."""
        tasks = (task for task in self._unwatched if task.lapsed or task.worktree or self.declared[task.name].shared)
        return {task.name: place for place, task in enumerate(tasks)}

    @cached_property
    def _bound_here(self) -> list[str]:
        return [task.name for task in self.tasks.values() if task.worktree == self.checkout]

    def _roaming_near(self, path: str) -> list[Task]:
        """At least those that may have changed this path."""
        if not self._roaming:
            return []
        work = self.files.get(path)
        writers = (layer.writer.task or "" for layer in (work.layers if work else ()))
        names = self._roaming.keys() & {*self.concerned(path), *writers, *self._bound_here}
        return [self.tasks[name] for name in sorted(names, key=self._roaming.__getitem__)]

    def _members_writers(self, path: str) -> list[Task]:
        """A lockfile that changed with a workspace member's manifest, and with none beside it, goes with that."""
        if not lockfile_at(path) or any(manifest in self.files for manifest in manifests_beside(path)):
            return []
        members = (other for other in self._manifests if is_member(other, path, self.files))
        names = {layer.writer.task for member in members for layer in self.layers(member)}
        return [task for name, task in self.tasks.items() if name in names]

    @cached_property
    def _manifests(self) -> list[str]:
        return list(filter(is_for_packages, self.files))

    def tasks_of(self, call: Call) -> list[Task]:
        """The call's own command may have claimed a task since it began."""
        ids = (call.session, call.subagent or call.session)
        if (key := (ids, call.checkout, *call.tasks)) not in self._tasks_of:
            self._tasks_of[key] = [task for name, task in self.tasks.items() if name in call.tasks] or [
                task for task in self.tasks.values() if task.session in ids and task.worktree in (None, call.checkout)
            ]
        return self._tasks_of[key]

    def is_closed_to_people(self, writer: Writer) -> bool:
        """A task's, or that of a session which has not ended."""
        record = self.sessions.get(writer.session or "")
        return bool(writer.task or (record and not record.ended))

    def is_idle(self, writer: Writer) -> bool:
        """Its session waits for the user, who may review its work and commit it."""
        record = self.sessions.get(writer.session or "")
        return bool(record and not writer.task and (record.is_idle or not record.is_present(self.now)))
