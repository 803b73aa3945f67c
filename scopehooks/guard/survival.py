"""Whether a commit that a branch loses is still to be found: on another branch, or by its changes in the new tip."""

from collections.abc import Iterator
from functools import cached_property

from scopehooks.git import history
from scopehooks.guard.workspace import Workspace
from scopehooks.model.effect import DropCommits
from scopehooks.model.manifest import Manifest

MAX_TIPS = 100


class Survival:
    def __init__(self, workspace: Workspace, move: DropCommits) -> None:
        self._workspace, self._move = workspace, move

    def is_kept(self, commit: str) -> bool:
        checkout, move = self._workspace.checkout, self._move
        if self._workspace.objects.find_commit(commit) != commit:
            return False
        if move.kept_by is None:
            return history.is_on_a_branch(checkout, commit, move.ref, move.new)
        return not history.between(checkout, commit, [move.new, *move.kept_by], "--max-count=1")

    def survives(self, commit: str, maker: Manifest | None) -> bool:
        objects, old = self._workspace.objects, self._move.old
        if not objects.has(commit) or (self._workspace.caller.name == "history" and commit in self._rewritten):
            return False
        if commit in self._copied or any(map(self.is_kept, _copied_from(maker))):
            return True
        may_be_rebased = self._workspace.caller.name == "rebase" or self._move.kept_by is not None
        if may_be_rebased and len(objects.commit(commit).parents) > 1:
            return True  # a rebase flattens merges
        # Upstream may have edited the same lines since its squash, so the tip alone does not show it.
        tips = dict.fromkeys([*self._gained[:1], *self._gained[-MAX_TIPS:]])
        return bool(tips) and (
            commit in self._same_patch or any(history.changes_are_in(objects, commit, self._base, old, t) for t in tips)
        )

    @cached_property
    def _rewritten(self) -> list[str]:
        """`git history` changes the oldest commit that it replaces, and only copies the rest."""
        return history.between(self._workspace.checkout, self._move.old, [self._move.new])[-1:]

    @cached_property
    def _gained(self) -> list[str]:
        return history.between(self._workspace.checkout, self._move.new, [self._move.old])

    @cached_property
    def _copied(self) -> set[str]:
        manifests = filter(None, map(self._workspace.manifests.of, self._gained))
        return {commit for manifest in manifests for rewrite in manifest.rewrites for commit in rewrite.commits}

    @cached_property
    def _same_patch(self) -> set[str]:
        return history.with_equal_patch(self._workspace.checkout, self._move.old, self._move.new)

    @cached_property
    def _base(self) -> str | None:
        return next(iter(history.merge_bases(self._workspace.checkout, self._move.old, self._move.new)), None)


def _copied_from(manifest: Manifest | None) -> Iterator[str]:
    """The commits that this is a plain copy of."""
    for rewrite in reversed(manifest.rewrites if manifest else ()):
        if rewrite.how == "amend" or len(rewrite.commits) != 1:
            return
        yield rewrite.commits[0]
