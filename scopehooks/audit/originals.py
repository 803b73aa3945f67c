"""A forge's rebase or squash makes new commits, and leaves their manifests on the old ones."""

import sys
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

from scopehooks.git import history
from scopehooks.guard.workspace import Workspace
from scopehooks.model import trailer
from scopehooks.model.audit import Logged
from scopehooks.model.change import Change
from scopehooks.model.manifest import FileClass, Manifest
from scopehooks.rules.audit import judge_fit

MAX_CANDIDATES = 50  # for one content, such as the empty file


class Originals:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._manifest_of = lru_cache(maxsize=64)(workspace.manifests.of)

    def manifest_for(self, logged: Logged) -> Manifest | None:
        """One that lists exactly this commit's changes, for the task that it names or with an override."""
        commit, names = logged.commit, trailer.tasks_named(logged.commit.message)
        blob = next((change.blob for change in logged.changes if change.blob), None)
        may_be_copy = names or logged.made_at != commit.author_time
        if not (blob and may_be_copy and self._workspace.manifests.tip):
            return None
        for found in self._listing(blob):
            is_theirs = names == [found.task] or (found.override and not names)
            if is_theirs and not any(judge_fit(commit._replace(id=found.commit), logged.changes, found)):
                return found
        return None

    def by_path(self, logged: Logged, changes: Sequence[Change], names: Sequence[str]) -> dict[str, Manifest]:
        """For each file of a squash, the manifest that recorded its content, cut down to that file."""
        checkout, squash, found = self._workspace.checkout, logged.commit.id, {}

        @cache
        def is_in_line(commit: str) -> bool:
            """An earlier or later commit with the same content was not replaced by this one."""
            return history.is_ancestor(checkout, commit, squash) or history.is_ancestor(checkout, squash, commit)

        for change in changes if self._workspace.manifests.tip else ():
            for manifest in sorted(self._listing(change.blob) if change.blob else (), key=lambda m: m.task in names):
                files = tuple(f for f in manifest.files if (f.path, f.blob) == (change.path, change.blob))
                is_author = files and files[0].file_class != FileClass.CARRIED and manifest.actor != "unknown"
                if is_author and not is_in_line(manifest.commit):
                    inherited = tuple(data for data in manifest.inherited if data.get("path") in (None, change.path))
                    found[change.path] = manifest._replace(files=files, inherited=inherited)
        return found

    def _listing(self, blob: str) -> Iterator[Manifest]:
        commits = self._by_blob.get(int(blob[:12], 16), "").split()
        return filter(None, map(self._manifest_of, dict.fromkeys(commits)))

    @cached_property
    def _by_blob(self) -> dict[int, str]:
        """Commit ids joined by spaces, which takes the least memory."""
        index: dict[int, str] = {}
        for commit, text in self._workspace.manifests.matches('"blob": "[0-9a-f]{12}'):
            if len(known := index.get(key := int(text[-12:], 16), "")) < 41 * MAX_CANDIDATES:
                index[key] = f"{known} {commit}" if known else sys.intern(commit)
        return index
