"""Answers the judge's questions from the checkout as it is now."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from scopehooks.git import worktree
from scopehooks.git.objects import blob_id
from scopehooks.guard import actions, disk, moves, paused, reads, stale_files
from scopehooks.guard.content_facts import ContentFacts
from scopehooks.guard.look import texts_of
from scopehooks.guard.makers import Makers
from scopehooks.guard.scene import Scene
from scopehooks.guard.survival import Survival
from scopehooks.model.change import GITLINK, Change, Entry
from scopehooks.model.declaration import Declaration
from scopehooks.model.effect import DropCommits
from scopehooks.model.facts import Reversal, Stasher, Switch
from scopehooks.model.layer import Line, Work
from scopehooks.model.manifest import Manifest
from scopehooks.model.notice import Topic
from scopehooks.model.operation import Operation
from scopehooks.model.symbols import Touched
from scopehooks.ownership import text, weave, work
from scopehooks.ownership.edit import Editor, edited
from scopehooks.rules.wrong_place import carried_by
lazy from scopehooks.symbols.changes import touched
lazy from scopehooks.symbols.syntax import is_well_formed


class LiveFacts(ContentFacts):
    """A change with an empty blob is to the file as it is on the disk. Nothing here writes to git's objects."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene.checkout, scene.workspace.objects, scene.checkout.resolve("HEAD"))
        self._scene, self._workspace = scene, scene.workspace
        self.unwritten: dict[str, bytes] = {}  # by blob id
        self._texts: dict[str, disk.FileTexts] = {}
        self._parts: set[Change] = set()
        self._survivals: dict[tuple[str, str], Survival] = {}

    def content(self, change: Change) -> bytes:
        if change.new and change.new.blob in self.unwritten:
            return self.unwritten[change.new.blob]
        if change.blob == "":
            return found[1] if (found := disk.read_file(self._checkout.root / change.path)) else b""
        return super().content(change)

    def planned(self, path: str, content: bytes | None) -> Change:
        """The change that writing these bytes would make. None where they are not known."""
        old, blob = self._objects.entry(self._parent, path), "" if content is None else blob_id(content)
        if content is not None:
            self.unwritten[blob] = self.texts(path).fresh[blob] = content
        seen = disk.sight(self._checkout.root, path, may_read=False).entry
        return Change(path, old, Entry(seen.mode if seen else 0o100644, blob))

    def newly_touched(self, change: Change) -> Touched | None:
        """So that undoing a stray edit is allowed. Half-way through a change a file need not parse."""
        now = touched(change.path, self.content(change._replace(new=Entry(0, ""))), self.content(change))
        then = self.touched(change)
        if not then or then.whole_because:
            return None
        return Touched(tuple(filter(now.hits, then.changed)), tuple(filter(now.hits, then.added)))

    def text(self, change: Change) -> Sequence[bytes] | None:
        if not change.new:
            return []
        return None if change.blob == "" else self.texts(change.path).as_lines(change.new, self.content(change))

    def digest(self, change: Change) -> str | None:
        texts, new = self.texts(change.path), self.text(change)
        if new is None:
            return None
        old = texts.committed(change.old)
        hunks = texts.diff(old, new)
        sides = (
            (line for h in hunks for line in old[h.start : h.end]),
            (line for h in hunks for line in new[h.new_start : h.new_end]),
        )
        return blob_id(b"\0\0".join(b"".join(sorted(side)) for side in sides))

    def lines(self, path: str) -> Sequence[Line]:
        if found := self._scene.files.get(path):
            return work.weave_of(found, self.texts(path))
        texts, now = self.texts(path), disk.sight(self._checkout.root, path, may_read=True)
        if now.entry and now.content is not None:
            texts.fresh[now.entry.blob] = now.content
        return work.weave_of(Work((), self._objects.entry(self._parent, path), now.entry), texts)

    def lines_after(self, change: Change) -> Sequence[Line] | None:
        if change.blob == "":
            return None
        texts, editor = self.texts(change.path), Editor(len(self._scene.ownership.layers(change.path)))
        return edited(self.lines(change.path), texts.seen(change.new), editor, texts.diff)

    def version(self, path: str, layers: Collection[int] | None) -> Change | None:
        status = self._scene.status.get(path)
        old = None if status and status.is_untracked else self._objects.entry(self._parent, path)
        if layers is None and not any(path in task.approvals for task in self._scene.who.tasks):
            file = f"{self._checkout.root}/{path}"
            mode = GITLINK if os.path.exists(f"{file}/.git") else 0o100644
            is_there = os.path.lexists(file) and not (status and "D" in status.code)
            return Change(path, old, Entry(mode, "") if is_there else None)
        found = self.exact_version(path, layers)
        self._parts.update([found] if found and layers is not None else ())
        return found

    def is_part(self, change: Change) -> bool:
        """Whether it was made from some layers of its file, and so is not what the disk holds."""
        return change in self._parts

    def exact_version(self, path: str, layers: Collection[int] | None) -> Change | None:
        old = self._objects.entry(self._parent, path)
        if not (found := text.version_of(weave.version(self.lines(path), layers))):
            return Change(path, old, None)
        content = self.texts(path).content(found.blob) if found.blob else found.content
        if content is None:
            blob = worktree.disk_blobs(self._checkout, [path])[path] if layers is None else None
            return Change(path, old, Entry(found.mode, self._note(blob, path))) if blob else None
        self.unwritten[blob := blob_id(content)] = content
        return Change(path, old, Entry(found.mode, blob))

    def parses(self, change: Change) -> bool:
        return is_well_formed(change.path, self.content(change))

    def whole_because(self, path: str) -> str | None:
        if not any(text.blob_in(line.text) for line in self.lines(path) if line.added is not None):
            return None
        found = disk.read_file(self._checkout.root / path)
        if found and not disk.may_keep(path, found[1]):
            return "looks like a secret"
        if found and b"\0" in found[1]:
            return "is binary"
        return "could not be followed line by line" if found and text.is_text(found[1]) else "is too large"

    def has_seen(self, path: str) -> bool | None:
        return reads.has_seen(self._workspace, self._checkout, self._scene.who, path)

    def moves(self, changes: Sequence[Change]) -> Iterable[tuple[Change, Change]]:
        return moves.other_ends(self._scene, changes, self.content)

    def takes_everything(self, changes: Sequence[Change]) -> bool:
        return worktree.dirty_paths(self._checkout, untracked=False) <= {change.path for change in changes}

    def ignored(self, paths: Collection[str]) -> Collection[str]:
        return worktree.ignored(self._checkout, paths)

    def was_added_by_name(self, path: str) -> bool:
        """The sh hook keeps the words of the last `git add`, run together."""
        return path.rpartition("/")[2] in (self._checkout.state_file("scopehooks-added") or "")

    def reversals(self, head: str, changes: Sequence[Change], refused: Collection[str]) -> Iterable[Reversal]:
        return stale_files.reversals(self._scene, head, changes, refused)

    def message(self, commit: str) -> str:
        return self._objects.commit(commit).message

    def manifest(self, commit: str) -> Manifest | None:
        return self._makers.of(commit)

    @cached_property
    def _makers(self) -> Makers:
        return Makers(self._workspace)

    def is_kept(self, commit: str, move: DropCommits) -> bool:
        return self._survival(move).is_kept(commit)

    def survives(self, commit: str, maker: Manifest | None, move: DropCommits) -> bool:
        return self._survival(move).survives(commit, maker)

    def paused(self) -> Operation:
        return self._paused

    def carried(self, in_passing: bool = False) -> Operation:
        return carried_by(self._scene.who, self._paused, in_passing)

    def switched_from(self, branch: str) -> Switch | None:
        if (now_on := actions.branch_name(self._checkout)) == branch:
            return None
        is_gone = branch != "HEAD" and not self._checkout.resolve(f"refs/heads/{branch}")
        return Switch(
            now_on, paused.signer(self._workspace, self._checkout, self._scene.ledger, paused.SWITCHER), is_gone
        )

    def stasher(self, stash: str) -> Stasher | None:
        events = self._workspace.store.events_of("stash", stash)
        return Stasher(*(events[-1].data[field] for field in Stasher._fields)) if events else None

    def unused_plans(self) -> Mapping[str, Declaration]:
        def tell(cause: str) -> None:
            self._workspace.tell(Topic.UNREADABLE_PLAN, cause)

        return self._workspace.plans.unused(self._scene.ledger.tasks, tell)

    def texts(self, path: str) -> disk.FileTexts:
        if path not in self._texts:
            base = self._objects.entry(self._parent, path)
            self._texts[path] = texts_of(self._workspace, self._checkout, self._scene.ownership, path, base)
        return self._texts[path]

    def _note(self, blob: str, path: str) -> str:
        """The id of a file that is read from the disk if its content is asked for."""
        self.unwritten[blob] = self.content(Change(path, None, Entry(0, "")))
        return blob

    @cached_property
    def _paused(self) -> Operation:
        return paused.current(self._workspace, self._checkout, self._scene.ledger)

    def _survival(self, move: DropCommits) -> Survival:
        if (key := (move.ref, move.new)) not in self._survivals:
            self._survivals[key] = Survival(self._workspace, move)
        return self._survivals[key]
