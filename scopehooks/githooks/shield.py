"""Decides what to hide from a hook that may take unstaged edits off the disk. `hooks/common` does the hiding."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator

from scopehooks.git import worktree
from scopehooks.git.checkout import nul_joined
from scopehooks.guard import actions, commits, copies, reach
from scopehooks.guard.decisions import decide
from scopehooks.guard.disk import read_file
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.install import framework
from scopehooks.model.effect import Disturb, How
from scopehooks.model.notice import Topic
from scopehooks.store.ledger import is_watching

_LINT_STAGED_CONFIG = re.compile(r"(^|/)(package\.ya?ml|\.lintstagedrc[^/]*|lint-staged\.config\.[^/]*)$")
# Where one of these is at the root, a hook may reset any file that it can see.
_MANAGER_CONFIG = re.compile(r"\.?lefthook[.-]|\.lintstagedrc|lint-staged\.config\.")


def is_alone(workspace: Workspace, list_file: str | None = None) -> bool:
    """Whether a hook could take nobody's edits but the actor's.

    If not, the paths to hide go into `list_file`. Where hiding cannot work, a file beside it asks for a private copy.
    """
    scene = actions.observe(workspace)
    who, checkout, has_manager = scene.who, workspace.checkout, _has_manager(workspace)
    has_unused_plans = bool(workspace.plans.task_files.keys() - scene.ledger.tasks.keys())
    has_company = has_unused_plans or any(name not in (who.name, who.session_name) for name in scene.ownership.at_work)
    is_by_themselves = who.is_person and not has_company and not is_watching(checkout.common_dir)
    if is_by_themselves and not has_manager:
        return True
    files = worktree.dirty_files(checkout)
    scene.look_at_staged(dirty := [file.path for file in files])
    if has_manager:  # which can lose even the committer's own unstaged edits
        unstaged = [file.path for file in files if file.differs_from_index and not file.is_untracked]
        copies.copy_files(workspace, checkout, scene.ownership, unstaged, "hook")
    if not has_company and not decide(scene, Disturb(How.STASH, dirty)).findings and not _staged_in_part(scene):
        return True
    if list_file:
        hidden = list(_to_hide(scene, has_manager, open_to_all=has_unused_plans and who.is_person))
        if _staged_in_part(scene) or _hides_a_needed_config(workspace, hidden):
            (workspace.invocation.cwd / f"{list_file}.view").touch()
            return False
        (workspace.invocation.cwd / list_file).write_bytes(nul_joined(hidden))
        theirs = [f.path for f in files if f.is_untracked and not scene.ownership.is_all_own(who, f.path)]
        if has_manager and theirs:
            (workspace.invocation.cwd / f"{list_file}.ignore").write_bytes(worktree.excluding(checkout, theirs))
    return False


def tell_of_inputs(workspace: Workspace, staged: Collection[str]) -> None:
    """A hook reads the whole disk, so what it makes may hold work that is not committed."""
    scene = actions.observe(workspace)
    scene.look()
    if theirs := [path for path in sorted(scene.files) if not scene.ownership.is_all_own(scene.who, path)]:
        workspace.tell(Topic.MADE_BY_HOOK, ", ".join(sorted(staged)[:8]), *theirs)


def _to_hide(scene: Scene, has_manager: bool, open_to_all: bool) -> Iterator[str]:
    """Any other hook may make and stage a clean file that nobody holds."""
    workspace, who, ownership = scene.workspace, scene.who, scene.ownership
    has_sessions = any(record.name in ownership.at_work for record in ownership.sessions.open.values())
    for path in worktree.tracked_paths(commits.index_in_use(workspace)):
        is_free = path not in scene.files and not ownership.holder(path)
        is_at_risk = has_manager and (open_to_all or (is_free and has_sessions))
        is_theirs = not ownership.is_all_own(who, path) and (has_manager or not is_free)
        if is_at_risk or is_theirs:
            yield path


def _staged_in_part(scene: Scene) -> bool:
    """Whether a staged file holds others' lines too."""
    ownership = scene.ownership
    shared = [p for p in scene.files if 0 < len(ownership.own(scene.who, p)) < len(ownership.layers(p))]
    return _has_staged(scene.workspace, shared)


def _hides_a_needed_config(workspace: Workspace, hidden: Collection[str]) -> bool:
    """lint-staged overlooks a config that is hidden, and fails, or silently skips the files that it governs."""
    places = {posixpath.dirname(path) for path in hidden if _is_lint_staged_config(workspace, path)}
    return _has_staged(workspace, places if "" in places and _has_old_lint_staged(workspace) else places - {""})


def _has_old_lint_staged(workspace: Workspace) -> bool:
    """Version 17 finds the config at the root on the disk. Version 15 asks git."""
    package = read_file(workspace.checkout.root / "node_modules/lint-staged/package.json")
    version = re.search(rb'"version"\s*:\s*"(\d+)', package[1]) if package else None
    return bool(version and int(version[1]) < 17)


def _has_staged(workspace: Workspace, places: Collection[str]) -> bool:
    staged = worktree.staged_changes(commits.index_in_use(workspace), workspace.head) if places else ()
    return any(reach.is_under(change.path, places) for change in staged)


def _has_manager(workspace: Workspace) -> bool:
    root = workspace.checkout.root
    package = read_file(root / "package.json")
    has_config = any(name in framework.CONFIG_FILES or _MANAGER_CONFIG.match(name) for name in os.listdir(root))
    return has_config or bool(package and b'"lint-staged"' in package[1])


def _is_lint_staged_config(workspace: Workspace, path: str) -> bool:
    if not path.endswith("package.json"):
        return bool(_LINT_STAGED_CONFIG.search(path))
    found = read_file(workspace.checkout.root / path)
    return bool(found and re.search(rb'"lint-staged"\s*:\s*\{', found[1]))
