"""Decides what to hide from a hook that may take unstaged edits off the disk. `hooks/common` does the hiding."""

import re

from scopehooks.git import worktree
from scopehooks.git.checkout import nul_joined
from scopehooks.guard import judging
from scopehooks.guard import scene as acting
from scopehooks.guard.copies import read_file
from scopehooks.guard.workspace import Workspace

# lint-staged overlooks a config file that is hidden, and then silently checks nothing.
_LINT_STAGED_CONFIG = re.compile(r"(^|/)(package\.ya?ml|\.lintstagedrc[^/]*|lint-staged\.config\.[^/]*)$")


def is_alone(workspace: Workspace, list_file: str | None = None) -> bool:
    """Whether a stash could take nobody's edits but the actor's. If not, the paths to hide go into `list_file`."""
    with acting.claims_settled(workspace) as claims:
        actor, _, board = acting.scene_of(workspace, claims)
    has_unused_plans = bool(workspace.plans.task_files.keys() - claims.tasks.keys())

    def is_own(path: str) -> bool:
        if actor.is_person:
            return not (has_unused_plans or board.owner_at_work(path))
        return actor.task is not None and board.owner(path) is actor.task

    def owns_all_dirty() -> bool:
        return bool(actor.task) and all(map(is_own, worktree.dirty_paths(workspace.checkout, untracked=False)))

    has_company = has_unused_plans or any(task is not actor.task for task in board.at_work())
    if not has_company and (actor.is_person or owns_all_dirty()):
        return True
    if list_file:
        tracked = worktree.tracked_paths(judging.index_in_use(workspace))
        hidden = (path for path in tracked if not is_own(path) and not _is_lint_staged_config(workspace, path))
        (workspace.invocation.cwd / list_file).write_bytes(nul_joined(hidden))
    return False


def _is_lint_staged_config(workspace: Workspace, path: str) -> bool:
    if not path.endswith("package.json"):
        return bool(_LINT_STAGED_CONFIG.search(path))
    found = read_file(workspace.checkout.root / path)
    return bool(found and re.search(rb'"lint-staged"\s*:\s*\{', found[1]))
