"""Judges writes and removals before they happen."""

import itertools
import os
import posixpath
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from scopehooks.agents.checkouts import Place, Places, real
from scopehooks.agents.shell import bypass
from scopehooks.git import worktree
from scopehooks.guard import copies, signatures
from scopehooks.guard.hazards import hazards_in
from scopehooks.guard.judging import Judgement
from scopehooks.guard.refusals import enforce
from scopehooks.guard.scene import Scene
from scopehooks.guard.symbol_scopes import on_disk
from scopehooks.harnesses.event import Replacement
from scopehooks.model.change import Change, Entry
from scopehooks.model.finding import Finding, Rule
from scopehooks.model.symbols import Touched
from scopehooks.rules import ahead
from scopehooks.rules.ownership import Board
from scopehooks.rules.place import judge_worktree


def grouped(places: Places, paths: Iterable[Path], follows_link: bool = True) -> dict[Place, list[str]]:
    """Relative paths by checkout. What is outside every guarded checkout is free."""
    found: dict[Place, list[str]] = {}
    for path in (real(path, follows_link) for path in paths):
        if (place := places.around(path)) and (relative := place.relative(path)) is not None:
            found.setdefault(place, []).append(relative)
    return found


def not_ignored(place: Place, paths: Sequence[str]) -> list[str]:
    ignored = copies.ignored_among(place.workspace, list(filter(None, paths)))
    return [path for path in paths if path and path not in ignored]


def forbid_bypass(places: Places, paths: Iterable[Path]) -> None:
    for path in (real(path, follows_link=False) for path in paths):
        if (place := places.around(path)) and (how := bypass.by_file(place.checkout, path)):
            refuse(place, "command", [Finding(Rule.BYPASS, detail=how)])


def judge_write(
    place: Place, paths: Sequence[str], content: str, replacements: Sequence[tuple[Path, Replacement]]
) -> None:
    """By an edit tool, which is denied wherever a commit would be."""
    refuse(place, "write", write_findings(place, paths, content, replacements))


def write_findings(
    place: Place, paths: Sequence[str], content: str = "", replacements: Sequence[tuple[Path, Replacement]] = ()
) -> list[Finding]:
    workspace, (actor, _, board) = place.workspace, place.scene
    changes = [Change(path, None, Entry(0o100644, "")) for path in without_carried(place, paths)]
    board = _with_edited_symbols(place, board, changes, content, replacements)
    hazards = hazards_in(place.checkout, workspace.objects, None, changes, lambda _: os.fsencode(content))
    dirty = [path for path in paths if place.is_dirty(path)]
    findings = (
        [Finding(Rule.NO_TASK)] if actor.unknown_task else ahead.judge_write(actor, changes, dirty, board, hazards)
    )
    if actor.task and changes:
        findings += judge_worktree(actor.task, place.checkout.id)
    return findings


def _with_edited_symbols(
    place: Place,
    board: Board,
    changes: Sequence[Change],
    content: str,
    replacements: Sequence[tuple[Path, Replacement]],
) -> Board:
    """What this edit changes and leaves different from HEAD, so that undoing a stray edit is allowed."""
    objects, present = place.workspace.objects, on_disk(place.checkout)
    split = [
        c._replace(old=objects.entry(place.workspace.head, c.path)) for c in changes if c.path in board.split_files
    ]

    def edited(change: Change) -> bytes:
        text = os.fsdecode(present(change)).replace("\r\n", "\n")
        for file, replacement in replacements:
            text = replacement.applied_to(text) if file == place.checkout.root / change.path else text
        return os.fsencode(content or text)

    found = {}
    for change in split:
        from scopehooks.symbols.changes import touched

        now, then = (
            touched(change.path, old, edited(change)) for old in (present(change), objects.content(change.old))
        )
        # Half-way through a change a file need not parse. Its commit is judged all the same.
        if not then.whole_because:
            changed, added = (tuple(filter(now.hits, names)) for names in (then.changed, then.added))
            found[change.path] = Touched(changed, added)
    return board.knowing(found) if found else board


def judge_touch(
    place: Place, action: str, paths: Collection[str], rule: Rule | None = None, named: Collection[str] | None = None
) -> None:
    """By a command, which is denied only if someone else's work would suffer.

    `named` is given for one that discards: a parent and its subagents may discard each other's files, but only by name.
    """
    touched = without_carried(place, sorted(set(paths) - place.will_write))
    if not touched:
        return
    scene = place.scene if named is None else place.scene_apart_from_kin()
    by_name = set(touched).intersection(named or ())
    findings = ahead.judge_touch(place.scene.actor, sorted(by_name), place.dirty, place.scene.board)
    findings += ahead.judge_touch(scene.actor, [p for p in touched if p not in by_name], place.dirty, scene.board)
    # Staging loses nothing, so any claim just before it gets the benefit of the doubt.
    findings = (
        place.still_standing(findings)
        if action == "add"
        else [f for f in findings if f.path not in place.will_adopt or f.rule == Rule.FOREIGN]
    )
    refused = {finding.path for finding in findings}
    own = [place.dirty[path] for path in touched if path in place.dirty and path not in refused]
    refuse(
        place,
        action,
        [finding._replace(rule=rule or finding.rule) for finding in findings],
        [file.path for file in own],
        scene,
    )


def judge_overwrite(places: Places, files: Iterable[Path]) -> None:
    for place, paths in grouped(places, files).items():
        judge_removed(place, not_ignored(place, paths))


def judge_removal(places: Places, paths: Iterable[Path], only: Callable[[Path], bool] | None = None) -> None:
    targets = [real(path, follows_link=False) for path in paths]
    # A directory may hold whole checkouts, as `..` and a folder of worktrees do.
    folders = list(filter(os.path.isdir, targets))
    known = [checkout.root for place in places.reached() for checkout in place.checkout.siblings()] if folders else []
    roots = [root for root in known if any(map(root.is_relative_to, folders))]
    for place, inside in grouped(places, [*targets, *roots], follows_link=False).items():
        if "" in inside and place is not (home := places.reached()[0]):
            place.look_as(home)
        wanted, root = set(inside), place.checkout.root
        files = {*worktree.tracked_paths(place.checkout, inside), *worktree.dirty_paths(place.checkout, inside)}
        under = (f for f in files if not wanted.isdisjoint(["", *itertools.accumulate(f.split("/"), posixpath.join)]))
        judge_removed(place, [f for f in under if (not only or only(root / f)) and os.path.lexists(root / f)], wanted)


def judge_removed(place: Place, paths: Collection[str], named: Collection[str] | None = None) -> None:
    judge_touch(place, "command", paths, named=named)
    place.will_write.update(paths)


def without_carried(place: Place, paths: Sequence[str]) -> list[str]:
    """Whoever is finishing a merge or pick may work on what it brought in."""
    state = place.operation
    if not state.is_carrying or signatures.judge_paused(place.workspace, place.scene, state):
        return list(paths)
    return [path for path in paths if path not in state.conflicts and not _is_merged_in(place, path)]


def refuse(
    place: Place, action: str, findings: list[Finding], own: Sequence[str] | None = (), scene: Scene | None = None
) -> None:
    if findings:
        scene = scene or place.scene
        enforce(place.workspace, scene, action, Judgement(scene.actor, findings), own=own)


def _is_merged_in(place: Place, path: str) -> bool:
    file = place.dirty.get(path)
    if not file or place.scene.board.other_writers(path):
        return False
    return "U" in file.code or file.code in ("AA", "DD") or (not file.differs_from_index and path in place.carried)
