"""Notices when the files that a task relies on change under it."""

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import blob_id
from scopehooks.guard.disk import read_file
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.change import Entry
from scopehooks.model.notice import Topic
from scopehooks.model.symbols import Unparsed, is_within, whole
from scopehooks.model.task import Task
from scopehooks.rules.symbols import held_in
lazy from scopehooks.symbols.changes import digests


def note_start(workspace: Workspace, task: Task, added: tuple[str, ...]) -> None:
    """What had changed before the task said that it relied on it is no news."""
    already = {
        path: now for path, now in _changed(workspace, task, workspace.checkout).items() if patterns.covers(added, path)
    }
    task.read_start, task.read_told = already | task.read_start, already | task.read_told


def tell_of_changes(workspace: Workspace, task: Task) -> None:
    """Once for each change."""
    now = _changed(workspace, task, workspace.checkout)
    if fresh := sorted(path for path in now if task.read_told.get(path) != now[path]):
        workspace.tell(Topic.READ_SET_CHANGED, task.name, *fresh)
        with workspace.store.editing() as claims:
            claims.tasks.get(task.name, task).read_told = now


def changed_since_claim(workspace: Workspace, task: Task) -> list[str]:
    places = (
        [checkout for checkout in workspace.checkout.siblings() if checkout.id in task.checkouts]
        if task.declaration.read
        else []
    )
    states = [_changed(workspace, task, checkout) for checkout in places]
    return sorted({path for now in states for path in now if task.read_start.get(path) != now[path]})


def _changed(workspace: Workspace, task: Task, checkout: Checkout) -> dict[str, str]:
    """Each file's new content: on the branch that the task came from, then at HEAD, then on the disk."""
    declared, objects = task.declaration, workspace.objects
    if not declared.read:
        return {}
    base, head = task.base if task.base and objects.has(task.base) else None, checkout.resolve("HEAD")
    origin = checkout.resolve(task.base_branch) if task.base_branch else None
    now = {
        c.path: c.blob
        for tip in dict.fromkeys(filter(None, (origin, head)))
        if base
        for c in objects.changes(base, tip)
    }
    dirty = [
        path
        for path in worktree.dirty_paths(checkout, workspace.spelling(checkout).all_of(patterns.roots(declared.read)))
        if patterns.covers(declared.read, path)
    ]
    now |= worktree.disk_blobs(checkout, dirty)
    own = whole(declared.write + declared.shared)
    for path in [
        path for path in now if not patterns.covers(whole(declared.read), path) and held_in(declared.read, path)
    ]:
        on_disk = read_file(checkout.root / path) if path in dirty else None
        content = on_disk[1] if on_disk else objects.content(Entry(0, blob) if (blob := now[path]) else None)
        before, after = (
            _digest(path, text, held_in(declared.read, path))
            for text in (objects.content(objects.entry(base, path)), content)
        )
        now[path] = after
        if before == after:
            del now[path]
    return {
        path: blob or ""
        for path, blob in now.items()
        if patterns.covers(declared.read, path) and not patterns.covers(own, path)
    }


def _digest(path: str, content: bytes, symbols: list[str]) -> str:
    try:
        return " ".join(
            digest for name, digest in digests(path, content).items() if any(is_within(name, s) for s in symbols)
        )
    except Unparsed:
        return blob_id(content)
