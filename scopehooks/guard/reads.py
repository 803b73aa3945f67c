"""What each session has seen of each file. It is told, once, when another changes one that it read."""

from collections.abc import Collection

from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import file_id
from scopehooks.guard.disk import stamp
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.notice import Topic
from scopehooks.model.who import Who

MAX_READS = 500  # the latest
# Each file has its stamp and id when the session was last told of it, the id that it saw, and whether it read it.
_STAMP, _TOLD, _SAW, _WAS_READ = range(4)


def remember(workspace: Workspace, who: Who, paths: Collection[str], by_reading: bool) -> None:
    name, root = _name(workspace.checkout, who), workspace.checkout.root
    seen = _seen(workspace, name) if paths else {}
    for path in list(dict.fromkeys(paths))[-MAX_READS:]:
        was_read = seen.pop(path, [False] * 4)[_WAS_READ]
        seen[path] = [stamp(root / path), blob := file_id(root / path), blob, by_reading or was_read]
    if paths:
        workspace.store.keep_scratch(name, dict(list(seen.items())[-MAX_READS:]))


def has_seen(workspace: Workspace, checkout: Checkout, who: Who, path: str) -> bool | None:
    seen, now = _seen(workspace, _name(checkout, who)), file_id(checkout.root / path)
    return seen[path][_SAW] == now if path in seen and now else None


def tell_of_changes(workspace: Workspace, who: Who, about_to_read: Collection[str] = ()) -> None:
    name, root = _name(workspace.checkout, who), workspace.checkout.root
    seen, changed = _seen(workspace, name), []
    touched = [path for path, facts in seen.items() if facts[_WAS_READ] and list(stamp(root / path)) != facts[_STAMP]]
    for path in touched:
        now = file_id(root / path)
        changed += [path] * (now != seen[path][_TOLD] and path not in about_to_read)
        seen[path][_STAMP], seen[path][_TOLD] = stamp(root / path), now
    if changed:
        workspace.tell(Topic.READ_CHANGED, "", *changed)
    if touched:
        workspace.store.keep_scratch(name, seen)


def _seen(workspace: Workspace, name: str) -> dict[str, list[object]]:
    return dict(workspace.store.scratch(name) or {})


def _name(checkout: Checkout, who: Who) -> str:
    return f"reads:{checkout.id}:{who.session_id}:{who.subagent}"


def tell_of_losses(scene: Scene) -> None:
    if (record := scene.ledger.sessions.get(key := scene.who.session_id or "")) and record.lost:
        with scene.editing() as ledger:
            lost, ledger.sessions[key].lost = ledger.sessions[key].lost, []
            scene.look_at(lost)
        if gone := [path for path in lost if not scene.ownership.own(scene.who, path)]:
            scene.workspace.tell(Topic.LINES_LOST, "", *gone)
