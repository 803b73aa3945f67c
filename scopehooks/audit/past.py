"""Answers the signs' questions from git's objects, and from the commits that the audit has read already."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from scopehooks.git import log
from scopehooks.git.checkout import Checkout, GitFailed
from scopehooks.git.ignore_files import NAME, IgnoreFiles
from scopehooks.git.objects import Objects
from scopehooks.model.audit import Logged
from scopehooks.model.change import GITLINK, Commit, Entry
from scopehooks.model.past import Earlier, Past

MAX_TEXT_BYTES = 500_000
_READ_TOGETHER = 21
_KEPT_FILES = 16  # one commit's old version is the next one's new


class GitPast(Past):
    """It fetches no file that a partial clone lacks, but for `.gitignore`: a sign is not worth a request for each."""

    def __init__(self, checkout: Checkout, objects: Objects) -> None:
        self._checkout, self._objects = checkout, objects
        self._ignore_files: dict[str, IgnoreFiles] = {}
        self._nearby: dict[str, Earlier | None] = {}
        self._text = lru_cache(_KEPT_FILES)(self._read_text)
        self._lines = lru_cache(_KEPT_FILES)(lambda entry: frozenset(self.text(entry).splitlines()))

    def move_to(self, batch: Sequence[Logged]) -> None:
        self._nearby = _by_id(batch)
        self._ignore_files = {}
        for commit, changes in ((logged.commit, logged.changes) for logged in batch):
            files = self._ignore_files_of(commit)
            if commit.parents and not any(change.path.endswith(NAME) for change in changes):
                self._ignore_files[commit.parents[0]] = files

    def before(self, commit: Commit) -> Iterator[Earlier]:
        while commit.parents:
            parent = commit.parents[0]
            if parent not in self._nearby:
                self._read_from(parent)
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

    def ignoring(self, commit: Commit, path: str) -> str | None:
        with contextlib.suppress(GitFailed):
            return self._ignore_files_of(commit).pattern_for(path)
        return None

    def is_directory(self, revision: str | None, path: str) -> bool:
        return self._objects.is_directory(revision, path)

    def _ignore_files_of(self, commit: Commit) -> IgnoreFiles:
        if commit.id not in self._ignore_files:
            self._ignore_files[commit.id] = IgnoreFiles(self._objects, commit.id)
        return self._ignore_files[commit.id]

    def _read_text(self, entry: Entry | None) -> bytes:
        content = self._objects.content(entry) if 0 < self.size(entry) <= MAX_TEXT_BYTES else b""
        return b"" if b"\0" in content else content

    def _read_from(self, commit_id: str) -> None:
        """Several at once, since git compares large trees many times faster than we can."""
        ids = list(self._objects.first_parents(commit_id, _READ_TOGETHER))
        self._nearby |= dict.fromkeys([commit_id, *ids]) | _by_id(log.read(self._checkout, ids, count_lines=False))


def _by_id(batch: Iterable[Logged]) -> dict[str, Earlier | None]:
    """What a first commit adds is no recent work."""
    return {
        commit.id: Earlier(commit, {change.path: change for change in changes}) if commit.parents else None
        for commit, changes in ((logged.commit, logged.changes) for logged in batch)
    }
