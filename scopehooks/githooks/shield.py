"""Decides what to hide from a hook that may take unstaged edits off the disk. `hooks/common` does the hiding."""

import re

from scopehooks.git import worktree
from scopehooks.git.checkout import nul_joined
from scopehooks.guard import actions, commits
from scopehooks.guard.decisions import decide
from scopehooks.guard.disk import read_file
from scopehooks.guard.workspace import Workspace
from scopehooks.model.effect import Disturb, How
from scopehooks.store.ledger import is_watching

# lint-staged overlooks a config file that is hidden, and then silently checks nothing.
_LINT_STAGED_CONFIG = re.compile(r"(^|/)(package\.ya?ml|\.lintstagedrc[^/]*|lint-staged\.config\.[^/]*)$")


def is_alone(workspace: Workspace, list_file: str | None = None) -> bool:
    """Whether a stash could take nobody's edits but the actor's. If not, the paths to hide go into `list_file`."""
    scene = actions.observe(workspace)
    who, ownership = scene.who, scene.ownership
    has_unused_plans = bool(workspace.plans.task_files.keys() - scene.ledger.tasks.keys())
    has_company = has_unused_plans or any(name not in (who.name, who.session_name) for name in ownership.at_work)
    if who.is_person and not has_company and not is_watching(workspace.checkout.common_dir):
        return True
    tracked = worktree.tracked_paths(commits.index_in_use(workspace)) if list_file else []
    scene.look_at_staged(dirty := sorted(worktree.dirty_paths(workspace.checkout, untracked=False)))
    if not has_company and not decide(scene, Disturb(How.STASH, dirty)).findings:
        return True
    if list_file:
        open_to_all = has_unused_plans and who.is_person
        hidden = (
            p
            for p in tracked
            if (open_to_all or not scene.ownership.is_all_own(who, p)) and not _is_lint_staged_config(workspace, p)
        )
        (workspace.invocation.cwd / list_file).write_bytes(nul_joined(hidden))
    return False


def _is_lint_staged_config(workspace: Workspace, path: str) -> bool:
    if not path.endswith("package.json"):
        return bool(_LINT_STAGED_CONFIG.search(path))
    found = read_file(workspace.checkout.root / path)
    return bool(found and re.search(rb'"lint-staged"\s*:\s*\{', found[1]))
