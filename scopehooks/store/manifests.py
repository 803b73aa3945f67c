"""Manifests. Each is in a note before its commit lands or, where it cannot be yet, in a file that waits for that.

The notes ref holds what was exchanged with remotes, and on top of that one commit, which each new manifest replaces.
"""

import contextlib
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from scopehooks.git import history, notes
from scopehooks.git.checkout import Checkout, GitFailed
from scopehooks.git.objects import Objects
from scopehooks.model import manifest
from scopehooks.model.manifest import Manifest, UnreadableManifest
from scopehooks.store import database
from scopehooks.store.files import turn_taken, write_whole

MAX_EXCHANGED = 8  # remotes whose notes share no history
_ID = re.compile(rb"[0-9a-f]{40}")


class Manifests:
    def __init__(self, checkout: Checkout, objects: Objects) -> None:
        self._checkout = checkout
        self._objects = objects
        self._pending = database.directory(checkout.common_dir) / "pending"
        self._last_tip = database.directory(checkout.common_dir) / "last-notes"
        self._exchanged = database.directory(checkout.common_dir) / "exchanged-notes"
        self._purged = database.directory(checkout.common_dir) / "purged"  # manifests of commits that gc has deleted
        self._swept = database.directory(checkout.common_dir) / "swept-notes"
        self.unsaved: dict[str, Manifest] = {}

    @cached_property
    def tip(self) -> str | None:
        return self._checkout.resolve(notes.REF)

    def content(self, commit: str) -> bytes | None:
        # Read in the order that they are written, so that one on its way from file to note is not missed.
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            return (self._pending / commit).read_bytes()
        if (note := notes.read(self._objects, self.tip, commit)) is None:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                return (self._purged / commit).read_bytes()
        return note

    def matches(self, pattern: str) -> Iterator[tuple[str, str]]:
        """Each match, after the commit whose manifest has it. It reads them all."""
        yield from notes.matches(self._checkout, pattern) if self.tip else ()
        for file in self._purged.glob("[0-9a-f]*"):
            yield from ((file.name, text) for text in re.findall(pattern, file.read_text("utf-8", "replace")))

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
        if self._pending.is_dir() or self._displaced_tip() or (self._last_tip.exists() and self._new_gc()):
            with self.turn():
                self._write_notes({})

    def sweep(self) -> None:
        """Now, and not only after a gc."""
        if self._last_tip.exists():
            self._swept.unlink(missing_ok=True)
        self.publish()

    def take_in(self, theirs: str, prefer: notes.Preference) -> None:
        """A remote's notes. Ours go on top of them, and leave their own history behind."""
        objects = self._objects
        with self.turn():
            parents = self._add_exchanged(theirs)
            notes.update(
                self._checkout,
                lambda ours: notes.commit_with(objects, theirs, notes.to_keep(objects, theirs, ours, prefer), parents),
            )
            self._note_tip()

    def build_on(self, tip: str) -> None:
        """A commit of the notes that is leaving this clone, and so must stay in their history."""
        with database.explained(self._exchanged), self.turn():
            self._add_exchanged(tip)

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
            present = self._checkout.resolve(notes.REF)
            waiting = notes.to_keep(self._objects, present, last, prefer=lambda *_: False) | waiting
        parents, collected = self._parents(), self._new_gc()
        edits = (self._sweep(parents) if collected else {}) | waiting
        if edits:
            notes.write(self._checkout, self._objects, edits, parents)
        self._note_tip()
        if collected:
            write_whole(self._swept, collected)
        for file in files or ():
            file.unlink()
        if files is not None:
            self._pending.rmdir()  # which is how the sh hooks know that nothing waits

    def _note_tip(self) -> None:
        self.__dict__.pop("tip", None)
        if self.tip and self._last_tip.parent.is_dir():
            write_whole(self._last_tip, self.tip.encode())

    def _parents(self) -> list[str]:
        """For the next commit of the notes. A tip that we did not write was fetched, or pushed here."""
        if not (tip := self._checkout.resolve(notes.REF)):
            self._exchanged.unlink(missing_ok=True)
        elif tip.encode() != _read(self._last_tip) and self._objects.commit(tip).email == notes.AUTHOR_EMAIL:
            return self._add_exchanged(tip)
        return self._exchanged_tips()

    def _exchanged_tips(self) -> list[str]:
        return [tip for tip in map(bytes.decode, _ID.findall(_read(self._exchanged))) if self._objects.has(tip)]

    def _add_exchanged(self, tip: str) -> list[str]:
        others = (old for old in self._exchanged_tips() if not history.is_ancestor(self._checkout, old, tip))
        tips = [tip, *others][:MAX_EXCHANGED]
        if self._exchanged.parent.is_dir():  # a reviewer's clone has no store, and writes no manifests
            write_whole(self._exchanged, " ".join(tips).encode())
        return tips

    def _new_gc(self) -> bytes | None:
        """A sign of the latest gc, unless the notes were swept since. Each gc writes in this folder."""
        folder = self._checkout.common_dir / "objects" / "info"
        sign = b"%d" % (folder.stat().st_mtime_ns if folder.is_dir() else 0)
        return None if sign == _read(self._swept) else sign

    def _sweep(self, exchanged: list[str]) -> dict[str, bytes | None]:
        """The manifest of a deleted commit moves to a file, unless a remote has it. It returns if its commit does."""
        objects, tip = self._objects, self._checkout.resolve(notes.REF)
        back = (file for file in self._purged.glob("[0-9a-f]*") if objects.has(file.name))
        edits: dict[str, bytes | None] = {
            file.name: file.read_bytes() for file in back if notes.read(objects, tip, file.name) is None
        }
        for commit, note in notes.added(objects, next(iter(exchanged), None), tip).items():
            if not objects.has(commit) and all(notes.read(objects, sent, commit) is None for sent in exchanged):
                self._purged.mkdir(exist_ok=True)
                write_whole(self._purged / commit, objects.content(note))
                edits[commit] = None
        return edits


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return b""
