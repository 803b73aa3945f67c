"""Brings the ledger's record of dirty files up to date with the disk. `ownership` says whose each change is."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import blob_id
from scopehooks.guard import copies, disk, paused
from scopehooks.guard.disk import FileTexts, Sighting
from scopehooks.guard.workspace import Workspace
from scopehooks.model.change import Entry
from scopehooks.model.environment import NESTED_VARIABLE
from scopehooks.model.layer import UNSEEN, Layer, Origin, Work
from scopehooks.model.session import Call
from scopehooks.ownership import attribution, relabel
from scopehooks.ownership import work as layering
from scopehooks.ownership.ownership import Ownership
from scopehooks.ownership.relabel import Relabel
from scopehooks.ownership.work import Step
from scopehooks.store.dirty_files import Fate, Shelved

MAX_TOLD = 50
Undo = Callable[[bytes], bytes | None]  # a file as it was just before an edit tool changed it, where that can be told


def texts_of(
    workspace: Workspace, checkout: Checkout, ownership: Ownership, path: str, base: Entry | None
) -> FileTexts:
    return FileTexts(workspace, checkout, path, base, ownership.is_ordered(path))


class Look:
    """All that it records, it records under the store's lock."""

    def __init__(
        self,
        workspace: Workspace,
        checkout: Checkout,
        ownership: Ownership,
        status: Mapping[str, worktree.DirtyFile] | None = None,
        undo: Mapping[str, Undo] | None = None,
    ) -> None:
        self._workspace, self._checkout, self._ownership = workspace, checkout, ownership
        self._status, self._undo, self._records = status or {}, undo or {}, workspace.store.files
        self._files_left, self._bytes_left = disk.MAX_FILES_AT_ONCE, disk.MAX_BYTES_AT_ONCE

    def unchanged(self, known: Mapping[str, Work]) -> set[str]:
        """Neither on the disk nor in HEAD."""
        root = self._checkout.root
        return {
            p for p, work in known.items() if work.stamp == disk.stamp(f"{root}/{p}") and work.base == self._base(p)
        }

    def as_recorded(self, known: Mapping[str, Work]) -> set[str]:
        """Also those that were seen too soon after a write for their times to tell. Reading is quicker than git."""
        root = self._checkout.root
        recent = (p for p, work in known.items() if work.stamp is None and work.seen != work.base == self._base(p))
        return self.unchanged(known) | {p for p in recent if known[p].seen == disk.sight(root, p, True).entry}

    def must_record(self, paths: Collection[str]) -> Collection[str]:
        """Those whose writer cannot be presumed."""
        if any(call.is_command for call in self._ownership.calls):
            return paths
        written = {path for call in self._ownership.calls for path in call.writes}
        return (written | self._shelf(paths).keys() | self._brought.keys()).intersection(paths)

    def update(
        self, files: dict[str, Work | None], dirty: Collection[str], known: Mapping[str, Work], keep: bool
    ) -> list[str]:
        """`files` is what the ownership reads. Returns the paths that had changed."""
        if self._workspace.env.get(NESTED_VARIABLE) or self._workspace.env.get("PRE_COMMIT"):
            return []
        new = [path for path in dirty if path not in known]
        due = [path for path in known.keys() - self.unchanged(known) if path in files]
        due += sorted(new if keep else self.must_record(new), key=self._importance)
        due += [
            path
            for path, work in known.items()
            if keep and len(dirty) == 1 and path in files and not disk.was_read(work.seen)
        ]
        shelf, changed, gone = self._shelf(new) if due else {}, [], [path for path in known if path not in files]
        for path in dict.fromkeys(due):
            if not (work := self._refreshed(path, files, shelf.get(path, ()))):
                gone += [path] * (path in known)
            elif (path not in known or work.seen != known[path].seen) and not _is_only_carried(work):
                changed.append(path)
        # A file that a sandbox hides is still there for everyone else.
        self._shelve({path: known[path] for path in gone if not worktree.is_special(f"{self._checkout.root}/{path}")})
        is_command = any(call.is_command for call in self._ownership.calls) and not any(map(self._is_by_hand, changed))
        copies.copy_files(
            self._workspace, self._checkout, self._ownership, changed, "command" if is_command else "edit"
        )
        return changed

    def relabel(self, change: Relabel, paths: Collection[str] | None) -> dict[str, Work | None]:
        known = self._records.of(self._checkout.id, paths)
        for path in (path for path in paths or () if path not in known):
            known[path] = self._ownership.files.get(path) or Work(tuple(self._ownership.layers(path)), seen=UNSEEN)
        result: dict[str, Work | None] = {}
        for path, work in known.items():
            if tuple(map(change, work.layers)) != work.layers:
                texts = self._texts(path)
                work = (
                    self._first_sight(path, work, self._sight(path, texts, True), texts)
                    if work.seen == UNSEEN
                    else work
                )
                result[path] = self._keep(path, layering.relabelled(work, change, texts), texts)
        return result

    def _refreshed(self, path: str, files: dict[str, Work | None], shelf: Sequence[Shelved]) -> Work | None:
        known, base, texts = files[path], self._base(path), self._texts(path)
        now = self._sight(path, texts, known is not None and disk.was_read(known.seen))
        work = self._first_sight(path, known, now, texts) if known else self._unshelved(path, shelf, now, texts)
        if work and work.base != base:
            work = layering.on_new_base(work, base, self._layer(path, now), texts)
            files[path] = work if work.layers else None
        if not work or work.seen != now.entry:
            work = work or Work((), base)
            for step in self._steps(path, work, now, texts):
                work = layering.after(work, step, texts)
        files[path] = work._replace(stamp=now.stamp) if work.layers else None
        if work.layers and (known or not _is_only_carried(work)):
            if known and known.base == base:
                if not layering.has_survived(known, work):
                    self._records.shelve(self._checkout.id, {path: Fate.LOST})  # so that `recover` knows the writers
                self._note_loss(path, known.layers, work.layers)
            self._keep(path, work._replace(stamp=now.stamp), texts)
        return files[path]

    def _steps(self, path: str, work: Work, now: Sighting, texts: FileTexts) -> Iterator[Step]:
        if not work.layers and path in self._brought:
            layer, entry = self._brought[path]
            yield Step(layer, now.entry if self._is_as_brought(path) else entry, by_hand=True)
        layer = self._layer(path, now)
        before = self._undo[path](now.content) if path in self._undo and now.content is not None else None
        if before is not None and now.entry:
            earlier = Entry(now.entry.mode, blob_id(before))
            if earlier not in (work.seen, work.base):
                texts.fresh[earlier.blob] = before
                yield Step(Layer(unsure_for=(layer.writer,)), earlier)
        yield Step(layer, now.entry, self._is_by_hand(path))

    def _unshelved(self, path: str, shelf: Sequence[Shelved], now: Sighting, texts: FileTexts) -> Work | None:
        """The same change, back again. One from the stash may have been merged into a newer file."""
        if any(path in writes for _, writes in self._ownership.announced):
            return None
        if shelf and self._is_as_brought(path):
            return None  # the same lines, but they come from a commit
        for found in shelf:
            work = layering.relabelled(found.work, relabel.to_present(self._ownership), texts)
            if (work.base, work.seen) == (self._base(path), now.entry):
                return work
            if found.fate == Fate.STASHED and work.base != self._base(path):
                layer = self._layer(path, now)
                merged = layering.after(
                    layering.on_new_base(work, self._base(path), layer, texts), Step(layer, now.entry), texts
                )
                if layering.has_survived(work, merged):
                    return merged
        return None

    def _first_sight(self, path: str, work: Work, now: Sighting, texts: FileTexts) -> Work:
        """For a record that has writers and no content, where the file has not changed since."""
        if work.seen == UNSEEN:
            return layering.owned_whole(work.layers, self._base(path), now.entry, texts)
        is_same = (
            not disk.was_read(work.seen) and not work.lines and work.stamp == disk.stamp(self._checkout.root / path)
        )
        return work._replace(seen=now.entry) if is_same else work

    def _sight(self, path: str, texts: FileTexts, must_read: bool) -> Sighting:
        now = disk.sight(self._checkout.root, path, must_read or min(self._files_left, self._bytes_left) > 0)
        if now.entry and now.content is not None:
            texts.fresh[now.entry.blob] = now.content
            self._files_left, self._bytes_left = self._files_left - 1, self._bytes_left - len(now.content)
        return now

    def _keep(self, path: str, work: Work, texts: FileTexts) -> Work:
        self._records.keep(self._checkout.id, path, work, layering.contents_needed(work), texts.fresh)
        self._spend_approvals(path, work.layers)
        return work

    def _shelve(self, gone: Mapping[str, Work]) -> None:
        moved = {path for path, work in gone.items() if work.base != self._base(path)}
        stashed = (
            worktree.parked_paths(self._checkout, self._workspace.objects)
            if gone.keys() - moved or self._has_stash(gone)
            else ()
        )
        fates = {p: Fate.STASHED if p in stashed else Fate.COMMITTED if p in moved else Fate.LOST for p in gone}
        self._records.shelve(self._checkout.id, fates)
        for path in (path for path, fate in fates.items() if fate == Fate.LOST):
            self._note_loss(path, gone[path].layers, ())
        for path in moved:
            self._spend_approvals(path, ())

    def _note_loss(self, path: str, before: Sequence[Layer], after: Sequence[Layer]) -> None:
        """A session that has a call running may have undone its own work."""
        left = {layer.writer.session for layer in after}.union(call.session for call in self._ownership.calls)
        for key in {layer.writer.session for layer in before} - left:
            if (record := self._ownership.sessions.get(key or "")) and path not in record.lost:
                record.lost = [*record.lost, path][:MAX_TOLD]

    def _has_stash(self, gone: Mapping[str, Work]) -> bool:
        """HEAD moved, and not to these files as they were: they may have been put aside for that."""
        return any(work.seen != self._base(path) for path, work in gone.items())

    def _spend_approvals(self, path: str, layers: Sequence[Layer]) -> None:
        for task in self._ownership.tasks.values():
            if (
                path in task.approvals
                and self._checkout.id in task.checkouts
                and all(one.writer.task != task.name for one in layers)
            ):
                del task.approvals[path]

    def _layer(self, path: str, now: Sighting) -> Layer:
        return self._attribution.of(path, now.changed_at)

    def _is_by_hand(self, path: str) -> bool:
        return any(path in writes and not call.is_command for call, writes in self._ownership.announced)

    def _is_as_brought(self, path: str) -> bool:
        """As a paused merge or pick left it."""
        if path not in self._brought:
            return False
        _, entry = self._brought[path]
        return entry == UNSEEN or (path in self._status and self._is_as_staged(path, entry))

    def _is_as_staged(self, path: str, entry: Entry | None) -> bool:
        return not self._status[path].differs_from_index and self._staged.get(path, UNSEEN) == entry

    def _importance(self, path: str) -> tuple[bool, int]:
        """Past the limit on reading, an edit of a known file matters more than one file of a generated tree."""
        return path in self._status and self._status[path].code[0] in "A?", path.count("/")

    def _texts(self, path: str) -> FileTexts:
        return texts_of(self._workspace, self._checkout, self._ownership, path, self._base(path))

    def _base(self, path: str) -> Entry | None:
        return self._workspace.objects.entry(self._head, path)

    def _shelf(self, paths: Collection[str]) -> dict[str, list[Shelved]]:
        found = defaultdict(list)
        for one in self._records.shelved(paths) if paths else ():
            if one.fate != Fate.COMMITTED:
                found[one.path].append(one)
        return found

    @cached_property
    def _head(self) -> str | None:
        return self._checkout.resolve("HEAD")

    @cached_property
    def _staged(self) -> dict[str, Entry | None]:
        return {change.path: change.new for change in worktree.staged_changes(self._checkout, self._head)}

    @cached_property
    def _brought(self) -> Mapping[str, tuple[Layer, Entry | None]]:
        return paused.brought(self._workspace, self._checkout, self._ownership)

    @cached_property
    def _attribution(self) -> attribution.Attribution:
        """A command that has git turn commits into changes names each file that those commits change."""

        def with_names(call: Call) -> Call:
            moved = (change.path for change in self._workspace.objects.changes(call.head, self._head))
            return call._replace(names=(*call.names, *moved, *self._staged))

        calls = (with_names(call) if call.rewinds else call for call in self._ownership.calls)
        return attribution.Attribution(self._ownership, calls)


def _is_only_carried(work: Work) -> bool:
    return all(layer.origin == Origin.CARRIED for layer in work.layers)
