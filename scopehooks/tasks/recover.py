"""Lists copies of uncommitted work, and brings them back."""

import os
import stat
from collections.abc import Mapping, Sequence

from scopehooks.git import merge, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import blob_id
from scopehooks.guard import copies
from scopehooks.guard.disk import read_file
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.copy import Copy
from scopehooks.model.errors import SELF, BadInput, Declined
from scopehooks.model.layer import UNSEEN, Layer, Work, Writer
from scopehooks.model.notice import Topic
from scopehooks.ownership import relabel, weave
from scopehooks.ownership.work import contents_needed
from scopehooks.store.copies import file_in, opened
from scopehooks.store.dirty_files import Fate
from scopehooks.store.files import write_whole

RECENT_COMMITS = 50


def listing(workspace: Workspace, paths: Sequence[str], everything: bool) -> list[tuple[Copy, str]]:
    """Each copy with its state: lost, on disk, committed, or an older version."""
    found = _under(workspace, paths)
    latest, roots = (
        set(_latest(workspace, found)),
        {checkout.id: checkout for checkout in workspace.checkout.siblings()},
    )
    objects = workspace.objects
    heads = {key: checkout.resolve("HEAD") for key, checkout in roots.items()}
    recent = {key: list(objects.first_parents(head, RECENT_COMMITS)) for key, head in heads.items() if head}

    def state(copy: Copy) -> str:
        place = roots.get(copy.checkout, workspace.checkout)
        entries = (objects.entry(commit, copy.path) for commit in recent.get(place.id, ()))
        if any(entry and entry.blob == copy.blob for entry in entries):
            return "committed"
        if _is_on_disk(place, copy):
            return "on disk"
        return "lost" if copy in latest else "older"

    states = [(copy, state(copy)) for copy in found if everything or copy in latest]
    return [(copy, word) for copy, word in states if everything or word != "committed"]


def choose(workspace: Workspace, scene: Scene, paths: Sequence[str], copy_id: int | None) -> list[Copy]:
    """For each file, the actor's own latest copy, or else the latest that is not what the disk holds now."""
    found = _under(workspace, paths)
    if copy_id is not None:
        if not (exact := [copy for copy in found if copy.id == copy_id]):
            raise BadInput(f"there is no copy {copy_id}", next_command=(SELF, "recover", "--all"))
        return exact
    if missing := [path for path in paths if not any(_is_under(copy, [path]) for copy in found)]:
        raise Declined(
            f"there is no copy of {missing[0]}",
            "Secrets, ignored files and very large files are never copied.",
            next_command=(SELF, "recover"),
        )
    scene.look_at({copy.path for copy in found})
    own, here = {scene.who.name, *(task.name for task in scene.who.tasks)} - {None}, workspace.checkout
    states = dict(listing(workspace, paths, everything=True))

    def preference(copy: Copy) -> tuple[bool, ...]:
        is_spent = copy.reason == "recover" or states.get(copy) == "committed"
        return is_spent, copy.owner not in own, _is_on_disk(here, copy), copy.checkout != here.id

    def is_wanted(copy: Copy) -> bool:
        """A directory stands only for what is lost, and that nobody has worked on since."""
        return copy.path in paths or (
            states.get(copy) == "lost" and not _taken_by(scene, copy) and not _is_overtaken(workspace, copy, states)
        )

    best: dict[str, Copy] = {}
    for copy in sorted(filter(is_wanted, _latest(workspace, found)), key=preference):
        best.setdefault(copy.path, copy)
    for path, copy in best.items():
        # A script that spoiled a file has had its result copied too.
        if copy.reason in ("command", "save") and _is_on_disk(here, copy):
            best[path] = next((older for older in found if older.path == path and older.blob != copy.blob), copy)
    if not best:
        raise Declined("nothing there is lost", next_command=(SELF, "recover", "--all"))
    return sorted(best.values(), key=lambda copy: copy.path)


def _is_on_disk(checkout: Checkout, copy: Copy) -> bool:
    now = read_file(checkout.root / copy.path)
    return now is not None and blob_id(now[1]) == copy.blob


def _taken_by(scene: Scene, copy: Copy) -> str | None:
    """Another agent that has work in the file now, beyond having changed the lines that are being brought back."""
    ownership, work = scene.ownership, scene.files.get(copy.path)
    names = [ownership.name_of(layer.writer) for layer in ownership.layers(copy.path)]
    rightful = ownership.own(scene.who, copy.path).union(n for n, name in enumerate(names) if name == copy.owner)
    others = (n for n, name in enumerate(names) if name and n not in rightful)
    return next((names[n] for n in others if not (work and weave.foundations(work.lines, {n}) & rightful)), None)


def _is_overtaken(workspace: Workspace, copy: Copy, states: Mapping[Copy, str]) -> bool:
    """Whether a later version of the file has been committed."""
    objects, head = workspace.objects, workspace.head
    if any(c.path == copy.path and c.id > copy.id and state == "committed" for c, state in states.items()):
        return True
    recent = map(objects.commit, objects.first_parents(head, RECENT_COMMITS)) if head else ()
    then = next((commit.id for commit in recent if commit.author_time <= copy.time), None)
    return then is not None and objects.entry(then, copy.path) != objects.entry(head, copy.path)


def contents(workspace: Workspace, chosen: Sequence[Copy]) -> list[tuple[Copy, bytes, bytes]]:
    """What bringing each copy back would write, after what the disk holds now."""
    with opened(workspace.checkout.common_dir) as store:
        on_disk = (read_file(workspace.checkout.root / copy.path) for copy in chosen)
        found = [(copy, now[1] if now else b"", store.content(copy)) for copy, now in zip(chosen, on_disk, strict=True)]
    return [(copy, now, now if now == kept else _on_present_head(workspace, copy, kept)) for copy, now, kept in found]


def _on_present_head(workspace: Workspace, copy: Copy, content: bytes) -> bytes:
    """Written as it was, it would take back what has been committed since. A conflict is marked as git marks it."""
    checkout, objects = workspace.checkout, workspace.objects
    now = objects.entry(workspace.head, copy.path)
    if not (copy.base and now and now.blob != copy.base and objects.has(copy.base) and stat.S_ISREG(copy.mode)):
        return content
    merged, has_conflicts = merge.with_commit(checkout, copy.path, copy.base, now.blob, content)
    if has_conflicts:
        workspace.tell(Topic.RECOVERED_IN_CONFLICT, "", copy.path)
    return merged


def restore(workspace: Workspace, scene: Scene, chosen: Sequence[Copy]) -> list[str]:
    """Returns the paths whose newer work was copied first."""
    root = workspace.checkout.root
    scene.look_at([copy.path for copy in chosen])
    wanted = {
        copy.path: (copy, content)
        for copy, now, content in contents(workspace, chosen)
        if now != content or not os.path.lexists(root / copy.path)
    }
    for path, (copy, _) in wanted.items():
        if not scene.who.is_person and (holder := _taken_by(scene, copy)):
            raise Declined(
                f"{path} now holds uncommitted work of {holder} [foreign]",
                "Nothing was changed. Wait until that is committed, or ask the user. See what the copy holds:",
                next_command=(SELF, "recover", "--diff", "--id", str(copy.id)),
            )
        if not (root / path).parent.resolve().is_relative_to(root.resolve()):
            raise Declined(f"{path} now leads outside the checkout, through a link")
    present = [path for path in wanted if os.path.lexists(root / path)]
    dirty = worktree.dirty_paths(workspace.checkout, present)
    newer = [path for path in present if path in dirty or not workspace.objects.entry(workspace.head, path)]
    if unsaved := sorted(set(newer) - copies.copy_files(workspace, scene.checkout, scene.ownership, newer, "recover")):
        raise Declined(f"{unsaved[0]} holds newer work that cannot be copied first", "Move it away, and try again.")
    for path, (copy, content) in wanted.items():
        file = root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if stat.S_ISLNK(copy.mode):
            file.unlink(missing_ok=True)
            try:
                file.symlink_to(os.fsdecode(content))
            except OSError:  # where links are not allowed, git too writes a file that holds the target
                write_whole(file, content)
        else:
            write_whole(file, content)
            file.chmod(stat.S_IMODE(copy.mode))
    with scene.editing():
        files = workspace.store.files
        files.shelve(scene.checkout.id, dict.fromkeys(wanted, Fate.LOST))
        for path, (copy, _) in wanted.items():
            work = _as_it_was(scene, copy)
            files.keep(scene.checkout.id, path, work, contents_needed(work), {})
        scene.relabel(relabel.to_present(scene.ownership), wanted)
        scene.look_at(wanted)
    copies.copy_files(
        workspace, scene.checkout, scene.ownership, wanted, "edit"
    )  # so that a second call leaves them be
    return newer


def _as_it_was(scene: Scene, copy: Copy) -> Work:
    """With each line's writer where that was kept, and otherwise as the work of all those whose copy it is."""
    shelved = (one.work for one in scene.workspace.store.files.shelved([copy.path]))
    if found := next((work for work in shelved if work.seen and work.seen.blob == copy.blob), None):
        return found._replace(stamp=None)
    same = (
        c for c in reversed(_under(scene.workspace, [copy.path])) if (c.blob, c.checkout) == (copy.blob, copy.checkout)
    )
    sessions = scene.ledger.sessions
    names = dict.fromkeys(other.owner for other in same if abs(other.time - copy.time) < 1)
    writers = (Writer(name if name in scene.ledger.tasks else None, sessions.id_of(name or "")) for name in names)
    return Work(tuple(map(Layer, dict.fromkeys(writers))), seen=UNSEEN)


def _under(workspace: Workspace, paths: Sequence[str]) -> list[Copy]:
    if not file_in(workspace.checkout.common_dir).exists():
        return []
    with opened(workspace.checkout.common_dir) as store:
        return [copy for copy in store.all() if not paths or _is_under(copy, paths)]


def _is_under(copy: Copy, paths: Sequence[str]) -> bool:
    return patterns.covers([patterns.literal(path) or "**" for path in paths], copy.path)


def _latest(workspace: Workspace, found: Sequence[Copy]) -> list[Copy]:
    """Each owner's latest, and what was on the disk when its work was last lost, though it has gone on since."""
    losses = workspace.recall(lambda store: store.files.shelved({copy.path for copy in found}))
    last = {one.path: one.work.seen for one in reversed(losses) if one.fate == Fate.LOST}
    latest: dict[tuple[object, ...], Copy] = {}
    for copy in found:
        was_lost = (seen := last.get(copy.path)) is not None and seen.blob == copy.blob
        latest.setdefault((copy.checkout, copy.path, copy.owner), copy)
        latest.update({(copy.checkout, copy.path, copy.owner, copy.blob): copy} if was_lost else {})
    return list(dict.fromkeys(latest.values()))
