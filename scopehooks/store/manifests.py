"""Manifests. Each is in a note before its commit lands or, where it cannot be yet, in a file that waits for that."""

import contextlib
from functools import cached_property

from scopehooks.git import history, notes
from scopehooks.git.checkout import Checkout, GitFailed
from scopehooks.git.objects import Objects
from scopehooks.model import manifest
from scopehooks.model.manifest import Manifest, UnreadableManifest
from scopehooks.store import database
from scopehooks.store.files import turn_taken, write_whole


class Manifests:
    def __init__(self, checkout: Checkout, objects: Objects) -> None:
        self._checkout = checkout
        self._objects = objects
        self._pending = database.directory(checkout.common_dir) / "pending"
        self._last_tip = database.directory(checkout.common_dir) / "last-notes"
        self.unsaved: dict[str, Manifest] = {}

    @cached_property
    def tip(self) -> str | None:
        return self._checkout.resolve(notes.REF)

    def content(self, commit: str) -> bytes | None:
        # Read in the order that they are written, so that one on its way from file to note is not missed.
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            return (self._pending / commit).read_bytes()
        return notes.read(self._objects, self.tip, commit)

    def read(self, commit: str) -> Manifest | None:
        content = self.content(commit)
        return None if content is None else manifest.decode(content)

    def of(self, commit: str) -> Manifest | None:
        """None also where the note is unreadable, or was copied from another commit."""
        with contextlib.suppress(UnreadableManifest):
            found = self.read(commit)
            return found if found and found.commit == commit else None
        return None

    def save(self, record: Manifest) -> None:
        self.unsaved[record.commit] = record

    def secure(self, may_publish: bool) -> None:
        """Put new manifests where a crash cannot lose them. This must come before their commits land."""
        waiting = {commit: record.encode() for commit, record in self.unsaved.items()}
        if not waiting:
            return
        with database.explained(self._pending), self.turn():
            self.unsaved.clear()
            self.__dict__.pop("tip", None)
            if may_publish:
                with contextlib.suppress(GitFailed):
                    self._write_notes(waiting)
                    return
            self._pending.mkdir(exist_ok=True)
            for commit, content in waiting.items():
                write_whole(self._pending / commit, content)

    def publish(self) -> None:
        """Move every waiting manifest into the notes, including any that a crash left behind."""
        self.secure(may_publish=True)
        if self._pending.is_dir() or self._displaced_tip():
            with self.turn():
                self._write_notes({})

    def turn(self) -> contextlib.AbstractContextManager[None]:
        return turn_taken(self._checkout.common_dir / "scopehooks-notes.turn", database.PATIENCE)

    def _displaced_tip(self) -> str | None:
        """The notes as we left them, if they have moved since. A forced or pruning fetch drops what was not synced."""
        last = self._last_tip.read_text() if self._last_tip.exists() else None
        if not last or last == (now := self._checkout.resolve(notes.REF)) or not self._objects.has(last):
            return None
        # With no such refspec, the ref was deleted on purpose.
        return last if now or "refs/notes/" in self._checkout.setting("--get-regexp", r"^remote\..*\.fetch$") else None

    def _write_notes(self, fresh: dict[str, bytes]) -> None:
        files = list(self._pending.iterdir()) if self._pending.is_dir() else None
        waiting = {file.name: file.read_bytes() for file in files or () if not file.name.startswith(".")} | fresh
        if (last := self._displaced_tip()) and not history.is_ancestor(self._checkout, last, notes.REF):
            notes.merge(self._checkout, self._objects, last, prefer=lambda present, earlier: True)
        if waiting:
            notes.write(self._checkout, self._objects, waiting)
        self.__dict__.pop("tip", None)
        if self.tip:
            write_whole(self._last_tip, self.tip.encode())
        for file in files or ():
            file.unlink()
        if files is not None:
            self._pending.rmdir()  # which is how the sh hooks know that nothing waits
