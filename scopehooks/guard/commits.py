"""Turns a commit, whether it is made already or only staged, into an effect."""

from collections.abc import Collection, Sequence
from typing import Any

from scopehooks.git import cached_tree, carried, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.guard import paused, reach
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import config, patterns
from scopehooks.model.change import Change
from scopehooks.model.declaration import parse_task_file
from scopehooks.model.effect import MakeCommit
from scopehooks.model.errors import BadInput
from scopehooks.model.generated import is_for_packages, is_member
from scopehooks.model.operation import Operation
from scopehooks.rules.wrong_place import carried_by


def effect_of(
    scene: Scene, head: str | None, changes: Sequence[Change], operation: Operation, **more: Any
) -> MakeCommit:
    """`more` has the effect's other fields."""
    objects, operation = scene.workspace.objects, carried_by(scene.who, operation)
    sources = carried.sources_of(scene.checkout, objects, head, operation, changes)
    return MakeCommit(
        head, changes, operation, carried.split(objects, head, changes, sources, operation.conflicts), **more
    )


def proposed(
    scene: Scene, head: str | None, changes: Sequence[Change], operation: Operation, **more: Any
) -> MakeCommit:
    """It also looks at each file that the judge will ask about."""
    commit = effect_of(scene, head, changes, operation, **more)
    split = commit.split
    _require_settings(scene, split.authored)
    if commit.amends and not operation.rewrites_last:
        plans = scene.workspace.plans.unused(scene.ledger.tasks, lambda _: None).values()
        tasks = (task for task in scene.ledger.tasks.values() if scene.checkout.id in task.checkouts)
        scene.look_for(tasks, patterns.roots(text for plan in plans for text in plan.write))
    if not (operation.is_unattended and split.sources):
        scene.look_at_staged([change.path for change in (*split.authored, *split.edited)])
        _keep_lockfiles_left_out(scene, {change.path for change in split.authored})
    return commit


def staged(scene: Scene, index: Checkout, **more: Any) -> MakeCommit:
    head = scene.workspace.head
    operation = paused.current(scene.workspace, index, scene.ledger)
    objects, tree = scene.workspace.objects, cached_tree.of(index)
    changes = objects.changes(head, tree) if tree and objects.has(tree) else worktree.staged_changes(index, head)
    return proposed(scene, head, changes, operation, **more)


def index_in_use(workspace: Workspace) -> Checkout:
    """`commit -a` and `commit -- path` use another index, and may name it by a relative path."""
    named = workspace.env.get("GIT_INDEX_FILE")
    return workspace.checkout.using(workspace.checkout.root / named if named else None)


def _keep_lockfiles_left_out(scene: Scene, committed: Collection[str]) -> None:
    """A lockfile's writer is presumed from a member's changed manifest, which is about to be clean."""
    manifests = list(filter(is_for_packages, committed)) if scene.ledger.tasks else []
    left_out = reach.lockfiles_above(scene.checkout, manifests).difference(committed)
    if lockfiles := [path for path in left_out if any(is_member(one, path, committed) for one in manifests)]:
        scene.look_at(lockfiles, keep=True)


def _require_settings(scene: Scene, changes: Sequence[Change]) -> None:
    """A person cannot commit a broken settings file, and can always commit the mend for one."""
    workspace = scene.workspace
    settings = [c for c in changes if c.path.startswith(config.DIRECTORY + "/")] if scene.who.is_person else []
    for change in settings:
        if change.new and change.path in config.CONFIG_FILES:
            config.parse_config(change.path, workspace.objects.content(change.new))
        elif change.new and (name := config.task_named_by(change.path)):
            parse_task_file(change.path, workspace.objects.content(change.new), name)
    try:
        workspace.plans.config()
    except BadInput as problem:
        if not any(change.path in config.CONFIG_FILES for change in settings):
            raise BadInput(problem.cause, *problem.hints, "A person must mend that file and commit it.") from None
