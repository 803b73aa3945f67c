"""Who is acting in one checkout, and what has been seen there so far in this call."""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.guard import reach
from scopehooks.guard.identity import identify
from scopehooks.guard.look import Look, Undo
from scopehooks.guard.workspace import Workspace
from scopehooks.model import folding
from scopehooks.model.layer import Work
from scopehooks.model.ledger import Ledger
from scopehooks.model.session import Call
from scopehooks.model.task import Task
from scopehooks.model.who import Who
from scopehooks.ownership.attribution import call_by
from scopehooks.ownership.ownership import Ownership
from scopehooks.ownership.relabel import Relabel


class Scene:
    def __init__(
        self, workspace: Workspace, ledger: Ledger, checkout: Checkout | None = None, who: Who | None = None
    ) -> None:
        self.workspace, self.ledger, self.checkout = workspace, ledger, checkout or workspace.checkout
        self.who = who or identify(workspace, ledger)
        self.files: dict[str, Work | None] = {}
        self.status: dict[str, worktree.DirtyFile] = {}  # of those that git was asked about
        self.has_seen_all = False

    @cached_property
    def ownership(self) -> Ownership:
        config = self.workspace.plans.config_or_default()
        return Ownership(self.ledger, self.checkout.id, config, self.workspace.now, self.files)

    def at(self, checkout: Checkout) -> Scene:
        """The same actor, looking into another checkout."""
        return self if checkout.id == self.checkout.id else Scene(self.workspace, self.ledger, checkout, self.who)

    def wherever(self, ids: Collection[str]) -> list[Scene]:
        here = self.workspace.checkout
        checkouts = here.siblings() if set(ids) - {here.id} else [here]
        return [self.at(checkout) for checkout in checkouts if checkout.id in ids]

    def has_changed(self) -> None:
        """After a change to the ledger."""
        self.__dict__.pop("ownership", None)

    @contextlib.contextmanager
    def editing(self) -> Iterator[Ledger]:
        """Under the store's lock, with the ledger as it is by now."""
        with folding.in_force(self.checkout.folding), self.workspace.store.editing() as self.ledger:
            self.has_changed()
            yield self.ledger
        self.has_changed()

    def look(self, within: Collection[str] | None = None, keep: bool = False) -> list[str]:
        """Brings the files at or under these paths up to date, and returns those that had changed.

        A change whose writer can be presumed is not recorded, unless `keep` says that the presumption is about to end.
        """
        with self.editing():
            within = within and set(self.workspace.spelling(self.checkout).all_of(within))
            found = worktree.dirty_files(self.checkout, within)
            self.has_seen_all |= within is None
            self.status |= (dirty := {file.path: file for file in found if reach.is_under(file.path, within)})
            known = {
                p: w for p, w in self.workspace.store.files.of(self.checkout.id).items() if reach.is_under(p, within)
            }
            return self._update(dirty, known, [p for p in self.files if reach.is_under(p, within)], keep)

    def look_at(self, paths: Collection[str], keep: bool = False, undo: Mapping[str, Undo] | None = None) -> list[str]:
        """The same for single files."""
        with self.editing():
            known = self.workspace.store.files.of(self.checkout.id, paths)
            same = Look(self.workspace, self.checkout, self.ownership).as_recorded(known)
            asked = set(paths) - same
            self.status |= (found := {f.path: f for f in worktree.dirty_files(self.checkout, asked) if f.path in asked})
            return self._update([*same, *found], known, paths, keep, undo)

    def look_at_own_writes(self, paths: Collection[str]) -> None:
        """Files that were looked at under the same lock, and that have since been changed for the actor."""
        with self.editing():
            known = self.workspace.store.files.of(self.checkout.id, paths)
            dirty = worktree.dirty_paths(self.checkout, paths) if paths else set()
            self._update(dirty, known, paths, True, own_call=call_by(self.who, self.checkout.id, paths))

    def look_at_staged(self, paths: Collection[str]) -> None:
        """They differ from HEAD in an index or a commit, so git need not be asked."""
        files, look = self.workspace.store.files, Look(self.workspace, self.checkout, self.ownership)
        if not paths or not (files.of(self.checkout.id, paths) or look.must_record(paths)):
            self._add(dict.fromkeys(paths))
            return
        with self.editing():
            self._update(paths, files.of(self.checkout.id, paths), paths, False)

    def look_for(self, tasks: Iterable[Task], more: Iterable[str] = ()) -> None:
        """Everywhere that these tasks, or any session, can have work."""
        tasks = list(tasks)
        if any(task.worktree == self.checkout.id for task in tasks) or any(c.is_command for c in self.ownership.calls):
            self.look()
        else:
            config, known = self.ownership.config, self.workspace.store.files.of(self.checkout.id)
            self.look(
                {*more, *known, *(p for task in tasks for p in reach.of(self.checkout, config, task.declaration))}
            )

    def unsettled(self, who: Who, checkouts: Collection[str]) -> Iterator[tuple[Scene, list[str]]]:
        """An agent's uncommitted work in each of these."""
        for there in self.wherever(checkouts):
            there.look_for(who.tasks)
            yield there, there.ownership.unsettled(who)

    def relabel(self, change: Relabel, paths: Collection[str] | None = None) -> None:
        """The named files must have been looked at. With none named, it applies to every record here."""
        if paths is None or paths:
            with self.editing():
                self._add(Look(self.workspace, self.checkout, self.ownership).relabel(change, paths))

    def _update(
        self,
        dirty: Collection[str],
        known: Mapping[str, Work],
        asked: Iterable[str],
        keep: bool,
        undo: Mapping[str, Undo] | None = None,
        own_call: Call | None = None,
    ) -> list[str]:
        for path in set(asked).difference(dirty):
            self.files.pop(path, None)
            self.status.pop(path, None)
        self._add({path: known.get(path) for path in dirty})
        self.ownership.calls += [own_call] if own_call else []
        look = Look(self.workspace, self.checkout, self.ownership, self.status, undo or {})
        changed = look.update(self.files, dirty, known, keep)
        self.has_changed()
        return changed

    def _add(self, files: Mapping[str, Work | None]) -> None:
        """A lockfile's writer is presumed from the manifests that have changed with it."""
        self.files.update(files)
        folders = reach.folders_of_lockfiles(path for path, work in files.items() if not work)
        if manifests := reach.changed_manifests(self.checkout, folders) - self.files.keys() if folders else set():
            known = self.workspace.store.files.of(self.checkout.id, manifests)
            self.files.update({path: known.get(path) for path in manifests})
        self.has_changed()
