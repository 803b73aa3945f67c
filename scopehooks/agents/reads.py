"""Files that a session read are its readSet. It is told, once, when another changes one."""

from collections.abc import Collection

from scopehooks.git.objects import file_id
from scopehooks.guard.edits import stamp
from scopehooks.guard.workspace import Workspace
from scopehooks.model.notice import Topic
from scopehooks.model.who import Session

MAX_READS = 500  # the latest


def remember(workspace: Workspace, session: Session, paths: Collection[str], only_if_read: bool = False) -> None:
    name, root = _name(workspace, session), workspace.checkout.root
    seen = workspace.store.scratch(name) or {}
    for path in paths:
        if seen.pop(path, None) or not only_if_read:
            seen[path] = [stamp(root / path), file_id(root / path)]
    if paths:
        workspace.store.keep_scratch(name, dict(list(seen.items())[-MAX_READS:]))


def tell_of_changes(workspace: Workspace, session: Session, about_to_read: Collection[str] = ()) -> None:
    root = workspace.checkout.root
    seen = workspace.store.scratch(_name(workspace, session)) or {}
    touched = [path for path, (was, _) in seen.items() if stamp(root / path) != was]
    if changed := [path for path in touched if file_id(root / path) != seen[path][1] and path not in about_to_read]:
        workspace.tell(Topic.READ_CHANGED, "", *changed)
    remember(workspace, session, touched)


def _name(workspace: Workspace, session: Session) -> str:
    return f"reads:{workspace.checkout.id}:{session.root}:{session.subagent}"
