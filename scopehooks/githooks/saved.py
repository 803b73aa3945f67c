"""Copies the files that the watcher has seen saved."""

import json

from scopehooks.guard import copies
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace


def run(workspace: Workspace, stdin: str) -> None:
    """Nothing is recorded of who wrote them, since git may be half-way through moving files."""
    scene, paths = Scene(workspace, workspace.store.read()), json.loads(stdin)
    scene.files.update(dict.fromkeys(paths) | workspace.store.files.of(scene.checkout.id, paths))
    copies.copy_files(workspace, scene.checkout, scene.ownership, paths, "save")
