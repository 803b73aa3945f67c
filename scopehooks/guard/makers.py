"""Who made a commit. A forge that rebases a pull request makes copies, and leaves the manifests on the originals."""

from functools import cached_property

from scopehooks.git import history
from scopehooks.guard.workspace import Workspace
from scopehooks.model import trailer
from scopehooks.model.change import Commit
from scopehooks.model.manifest import Manifest


class Makers:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def of(self, commit_id: str) -> Manifest | None:
        """Its own manifest, or that of the task's commit which has the same author, date, message and patch."""
        checkout, objects, manifests = self._workspace.checkout, self._workspace.objects, self._workspace.manifests
        if (own := manifests.of(commit_id)) or not objects.has(commit_id):
            return own
        commit = objects.commit(commit_id)
        named = (other for name in trailer.tasks_named(commit.message) for other in self._by_task.get(name, ()))
        for other in filter(objects.has, named):
            is_alike = _as_written(objects.commit(other)) == _as_written(commit)
            if is_alike and commit_id in history.with_equal_patch(checkout, commit_id, other):
                return manifests.of(other)
        return None

    @cached_property
    def _by_task(self) -> dict[str, list[str]]:
        by_task: dict[str, list[str]] = {}
        for commit, text in self._workspace.manifests.matches('"task": "[^"]*'):
            by_task.setdefault(text.rpartition('"')[2], []).append(commit)
        return by_task


def _as_written(commit: Commit) -> tuple[str, int, str]:
    return commit.email, commit.author_time, commit.message.strip()
