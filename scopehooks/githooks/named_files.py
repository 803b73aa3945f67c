"""With only the git hooks, a session declares a file by naming it to `git add`."""

from scopehooks.githooks.pre_commit import named_in
from scopehooks.guard import actions
from scopehooks.guard.workspace import Workspace
from scopehooks.model.layer import Origin
from scopehooks.ownership import relabel


def declare(workspace: Workspace) -> None:
    if workspace.caller.name not in ("add", "stage", "rm", "mv"):
        return
    scene = actions.observe(workspace)
    if scene.who.is_untraced and scene.who.session_id and not scene.who.unknown_task:
        scene.look_at(named := {path for path in named_in(workspace) if not path.startswith(("../", "/"))})
        dirty = named & scene.files.keys()
        held = {path for path in dirty if scene.ownership.is_held_apart(path)}
        scene.relabel(relabel.named(scene.who.session_id), dirty - held)
        scene.relabel(relabel.named(scene.who.session_id, Origin.INTRUDED), held)
