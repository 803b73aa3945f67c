"""Runs one of the user's hooks on a private copy of what is staged, where others' work cannot be hidden from it.

A hook manager would otherwise take that work off the disk while it runs. What the hook mends is brought back.
"""

import os
import shutil
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path

from scopehooks.git import filters, index, worktree
from scopehooks.git.checkout import Checkout, without_location
from scopehooks.git.copy_links import Lender
from scopehooks.git.objects import blob_id
from scopehooks.guard import actions, commits, disk
from scopehooks.guard.copy_turns import copy_for
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model.change import Entry
from scopehooks.model.environment import NESTED_VARIABLE
from scopehooks.model.errors import SELF, Declined
from scopehooks.model.layer import Line
from scopehooks.ownership import text, weave
from scopehooks.ownership.edit import Editor, edited
from scopehooks.store.files import write_whole


def run(workspace: Workspace, script: str, arguments: Sequence[str]) -> bool:
    real, scene = commits.index_in_use(workspace), actions.observe(workspace)
    tree = real.git("write-tree").strip()
    with copy_for(workspace, f"hooks@{blob_id(os.fsencode(real.id))[:8]}") as private:
        private.bring_up(workspace.head, tree)
        copy = private.like_its_source()
        lender = Lender([real.root], copy.root, lent := worktree.ignored_entries(real))
        lender.lend()
        _copy_untracked(scene, copy.root)
        env = without_location(workspace.env) | {NESTED_VARIABLE: "1", "PWD": str(copy.root)}
        command = ["sh", "-c", '"$0" "$@"', str(real.root / script)]  # it may have no #! line
        done = subprocess.run([*command, *arguments], cwd=copy.root, env=env | lender.variables(env))
        _bring_back(scene, real, copy, tree, lent)
    return done.returncode == 0


def _copy_untracked(scene: Scene, folder: Path) -> None:
    """A hook's own settings may not be committed yet. What another agent has made stays out."""
    scene.look()
    ownership = scene.ownership
    for path in [file.path for file in scene.status.values() if file.is_untracked][: disk.MAX_FILES_AT_ONCE]:
        is_open = ownership.is_all_own(scene.who, path) or not ownership.owner(path)
        if is_open and (scene.checkout.root / path).is_file() and not os.path.lexists(folder / path):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(scene.checkout.root / path, folder / path, follow_symlinks=False)


def _bring_back(scene: Scene, real: Checkout, copy: Checkout, tree: str, lent: Collection[str]) -> None:
    objects = scene.workspace.objects

    def entries() -> dict[str, Entry | None]:
        changes = [change for change in worktree.staged_changes(copy, tree) if change.path not in lent]
        for entry in (change.new for change in changes if change.new and not objects.has(change.new.blob)):
            objects.write(copy.attempt("cat-file", "blob", entry.blob).stdout)
        return {change.path: change.new for change in changes}

    staged = entries()
    copy.git("add", "--update")
    mended = entries()
    scene.look_at(mended)
    if cut := [
        path for path, entry in mended.items() if _cuts_common_lines(scene, path, objects.entry(tree, path), entry)
    ]:
        raise Declined(
            "a hook would delete committed lines that others' uncommitted lines, which it cannot see, may need",
            *cut,
            "Nothing was changed. Delete them yourself if they are unused on the disk too, or wait for the others:",
            next_command=(SELF, "wait", *cut),
        )
    with scene.editing():
        scene.look_at(mended, keep=True)
        for path, entry in mended.items():
            _mend(scene, path, objects.entry(tree, path), entry)
        scene.look_at_own_writes(mended)
    index.set_entries(real, staged)


def _cuts_common_lines(scene: Scene, path: str, before: Entry | None, after: Entry | None) -> bool:
    """As when it removes an import that only a neighbour's lines use."""
    if len(scene.ownership.layers(path)) < 2:
        return False
    texts, workspace = LiveFacts(scene).texts(path), scene.workspace
    old, new = texts.committed(before), texts.committed(after)
    cut = {line for h in texts.diff(old, new) if h.new_start == h.new_end for line in old[h.start : h.end]}
    committed = texts.committed(workspace.objects.entry(workspace.head, path))
    return any(line.strip() and not text.is_mark(line) for line in cut.intersection(committed).difference(new))


def _mend(scene: Scene, path: str, before: Entry | None, after: Entry | None) -> None:
    """Makes the same change on the disk, around the lines that the hook did not see."""
    facts, file = LiveFacts(scene), scene.checkout.root / path
    texts = facts.texts(path)
    on_disk = weave.version(facts.lines(path))
    if list(texts.committed(after)) == on_disk:
        return
    lines = edited([Line(line) for line in texts.committed(before)], on_disk, Editor(0), texts.diff)
    result = text.version_of(weave.version(edited(lines, texts.committed(after), Editor(1, sees=()), texts.diff)))
    if list(texts.committed(before)) == on_disk:
        result = after and text.Version(after.mode, scene.workspace.objects.content(after))
        if not result:
            file.unlink(missing_ok=True)
    if result and result.content is not None and not file.is_symlink():
        file.parent.mkdir(parents=True, exist_ok=True)
        content = filters.smudged(scene.checkout, path, scene.workspace.objects.write(result.content))
        write_whole(file, content, executable=bool(result.mode & 0o100), like=file)
