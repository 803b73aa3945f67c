"""Answers the signs' questions from git's objects, and from the commits that the audit has read already."""

import contextlib
from collections.abc import Iterable, Iterator
from functools import lru_cache

from scopehooks.git.checkout import GitFailed
from scopehooks.git.ignore_files import IgnoreFiles
from scopehooks.git.objects import Objects
from scopehooks.model.audit import Logged
from scopehooks.model.change import GITLINK, Change, Commit, Entry
from scopehooks.model.past import Earlier, Past

MAX_TEXT_BYTES = 500_000
_KEPT_FILES = 16  # one commit's old version is the next one's new


class GitPast(Past):
    """It fetches no file that a partial clone lacks, but for `.gitignore`: a sign is not worth a request for each."""

    def __init__(self, objects: Objects) -> None:
        self._objects, self._ignore_files = objects, IgnoreFiles(objects)
        self._nearby: dict[str, Earlier | None] = {}
        self._text = lru_cache(_KEPT_FILES)(self._read_text)
        self._lines = lru_cache(_KEPT_FILES)(lambda entry: frozenset(self.text(entry).splitlines()))

    def move_to(self, batch: Iterable[Logged]) -> None:
        self._nearby = {logged.commit.id: _earlier(logged.commit, logged.changes) for logged in batch}

    def before(self, commit: Commit) -> Iterator[Earlier]:
        while commit.parents:
            parent = commit.parents[0]
            if parent not in self._nearby:
                self._nearby[parent] = self._read(parent)
            if not (earlier := self._nearby[parent]):
                return
            yield earlier
            commit = earlier.commit

    def size(self, entry: Entry | None) -> int:
        if entry and entry.mode != GITLINK:
            with contextlib.suppress(KeyError):
                return int(self._objects.repository.odb.read_header(entry.blob)[1])
        return 0

    def text(self, entry: Entry | None) -> bytes:
        return self._text(entry)

    def lines(self, entry: Entry | None) -> frozenset[bytes]:
        return self._lines(entry)

    def ignoring(self, revision: str | None, path: str) -> str | None:
        with contextlib.suppress(GitFailed):
            return self._ignore_files.pattern_for(revision, path)
        return None

    def is_directory(self, revision: str | None, path: str) -> bool:
        return self._objects.is_directory(revision, path)

    def _read_text(self, entry: Entry | None) -> bytes:
        content = self._objects.content(entry) if 0 < self.size(entry) <= MAX_TEXT_BYTES else b""
        return b"" if b"\0" in content else content

    def _read(self, commit_id: str) -> Earlier | None:
        commit = self._objects.commit(commit_id)
        if not commit.parent or not self._objects.has(commit.parent):
            return None
        return _earlier(commit, self._objects.changes(commit.parent, commit_id))


def _earlier(commit: Commit, changes: Iterable[Change]) -> Earlier | None:
    """What a first commit adds is no recent work."""
    return Earlier(commit, {change.path: change for change in changes}) if commit.parents else None
