"""A forge's rebase makes new commits, and leaves their manifests on the old ones."""

from functools import cached_property

from scopehooks.git import notes
from scopehooks.guard.workspace import Workspace
from scopehooks.model import trailer
from scopehooks.model.audit import Logged
from scopehooks.model.manifest import Manifest
from scopehooks.rules.audit import judge_fit


class Originals:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def manifest_for(self, logged: Logged) -> Manifest | None:
        """One that lists exactly this commit's changes, for the task that it names or with an override."""
        commit, names = logged.commit, trailer.tasks_named(logged.commit.message)
        blob = next((change.blob for change in logged.changes if change.blob), None)
        may_be_copy = names or logged.made_at != commit.author_time
        if not (blob and may_be_copy and self._workspace.manifests.tip):
            return None
        for found in filter(None, map(self._workspace.manifests.of, self._by_first_blob.get(blob[:12], "").split())):
            is_theirs = names == [found.task] or (found.override and not names)
            if is_theirs and not any(judge_fit(commit._replace(id=found.commit), logged.changes, found)):
                return found
        return None

    @cached_property
    def _by_first_blob(self) -> dict[str, str]:
        index: dict[str, str] = {}
        for commit, text in notes.first_matches(self._workspace.checkout, '"blob": "[0-9a-f]{12}'):
            index[text[-12:]] = f"{index.get(text[-12:], '')} {commit}"
        return index
