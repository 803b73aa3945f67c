"""Approving one task's change to a shared path."""

from collections.abc import Sequence

from scopehooks.guard import actions, leases
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.errors import SELF, BadInput, Declined, asking
from scopehooks.model.ledger import Ledger
from scopehooks.model.task import Approval, Task
from scopehooks.model.who import Who
from scopehooks.ownership import relabel
from scopehooks.rules.claims import approver_needed


def approve(workspace: Workspace, name: str, paths: Sequence[str]) -> dict[str, str | None]:
    """Accept the task's lines as they are now, in the checkout where it works."""
    with actions.settled(workspace) as scene:
        task = existing(scene.ledger, name)
        for path in paths:
            if not patterns.covers(task.declaration.shared, path):
                listed = " ".join(task.declaration.shared) or "nothing"
                raise BadInput(f"{path} is not in the sharedSet of task {name}, which holds {listed}")
        places = scene.wherever(task.checkouts) or [scene]
        places.sort(key=lambda there: (there.checkout.id != task.worktree, there is not scene))
        for there in places:
            there.look_at(paths)
        for path in paths:
            task.approvals[path] = _approval(next((p for p in places if path in p.files), places[0]), task, path)
        for own in scene.who.tasks:
            leases.renew(scene, own)
        blobs = {path: task.approvals[path].blob for path in paths}
        workspace.store.record("approve", name, by=scene.who.name or scene.who.kind, blobs=blobs)
    return blobs


def existing(ledger: Ledger, name: str) -> Task:
    if name not in ledger.tasks:
        raise BadInput(f"there is no task {name}", next_command=(SELF, "status"))
    return ledger.tasks[name]


def _approval(scene: Scene, task: Task, path: str) -> Approval:
    who, asker, facts = scene.who, Who((task,)), LiveFacts(scene)
    whole = facts.version(path, None)
    touched = facts.touched(whole) if whole and path in scene.ownership.split_files else None
    if needed := approver_needed(who, task, path, touched, scene.ownership):
        raise Declined(f"only {needed} can approve {path} for task {task.name}", next_command=asking(needed))
    if path in scene.files:
        scene.relabel(relabel.approved(asker, who, scene.ownership, path), [path])
    if not (own := scene.ownership.own(asker, path)):
        raise Declined(f"task {task.name} has no uncommitted change to {path}, so there is nothing to approve")
    facts = LiveFacts(scene)
    if not (change := facts.exact_version(path, own if len(own) < len(scene.ownership.layers(path)) else None)):
        raise Declined(
            f"{path} {facts.whole_because(path)}, and others have changed it too",
            next_command=(SELF, "wait", "--task", task.name, path),
        )
    return Approval(who.name or who.kind, change.blob, facts.digest(change))
