"""Manifests. Each is saved to a file before its commit lands, and moves into a note afterwards."""

import contextlib
import os
from functools import cached_property

from scopehooks.git import notes
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.model import manifest
from scopehooks.model.manifest import Manifest, UnreadableManifest
from scopehooks.store import database
from scopehooks.store.files import write_whole


class Manifests:
    def __init__(self, checkout: Checkout, objects: Objects) -> None:
        self._checkout = checkout
        self._objects = objects
        self._pending = database.directory(checkout.common_dir) / "pending"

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
        with database.explained(self._pending):
            self._pending.mkdir(parents=True, exist_ok=True)
            write_whole(self._pending / record.commit, record.encode())

    def publish(self) -> None:
        """Move every saved manifest into the notes, including any that a crash left behind."""
        waiting = {}
        for name in os.listdir(self._pending) if self._pending.is_dir() else ():
            with contextlib.suppress(FileNotFoundError):  # another process published it
                if len(name) == 40 and not name.startswith("."):
                    waiting[name] = (self._pending / name).read_bytes()
        if waiting:
            notes.write(self._checkout, self._objects, waiting)
            self.__dict__.pop("tip", None)
            for name in waiting:
                (self._pending / name).unlink(missing_ok=True)
