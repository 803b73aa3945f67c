"""Turns writes and removals into effects before they happen."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from scopehooks.agents.checkouts import Place, Places, real
from scopehooks.agents.shell import bypass
from scopehooks.git import worktree
from scopehooks.guard import copies, reach
from scopehooks.guard.decisions import require
from scopehooks.guard.scene import Scene
from scopehooks.model.effect import Bypass, Disturb, How


def grouped(places: Places, paths: Iterable[Path], follows_link: bool = True) -> dict[Place, list[str]]:
    """Relative paths by checkout. What is outside every guarded checkout is free."""
    found: dict[Place, list[str]] = {}
    for path in (real(path, follows_link) for path in paths):
        if (place := places.around(path)) and (relative := place.relative(path)) is not None:
            found.setdefault(place, []).append(relative)
    return found


def not_ignored(place: Place, paths: Sequence[str]) -> list[str]:
    ignored = copies.ignored_among(place.workspace, place.checkout, list(filter(None, paths)))
    return [path for path in paths if path and path not in ignored]


def forbid_bypass(places: Places, paths: Iterable[Path]) -> None:
    for path in (real(path, follows_link=False) for path in paths):
        if (place := places.around(path)) and (how := bypass.by_file(place.checkout, place.respelled(path))):
            require(place.scene, "command", Bypass(how))


def disturb(place: Place, action: str, how: How, paths: Collection[str], named: Collection[str] = ()) -> None:
    """What an earlier part of the command line writes was judged there."""
    if left := sorted(path for path in paths if path not in place.will_write or _is_in_company(place, path)):
        place.look_at(left)
        # Staging loses nothing, so any claim just before it gets the benefit of the doubt.
        adopted = left if place.will_claim and how == How.STAGE else place.will_adopt
        require(place.scene, action, Disturb(how, left, named, set(adopted)))


def _is_in_company(place: Place, path: str) -> bool:
    """An append leaves others' lines where they are, for a later part of the line to harm."""
    return bool(place.scene.files.get(path)) and not place.scene.ownership.is_all_own(place.scene.who, path)


def overwrite(places: Places, files: Iterable[Path], how: How = How.OVERWRITE) -> None:
    for place, paths in grouped(places, files).items():
        change(place, how, not_ignored(place, paths), paths)


def remove(places: Places, paths: Iterable[Path], only: Callable[[Path], bool] | None = None) -> None:
    targets = [real(path, follows_link=False) for path in paths]
    # A directory may hold whole checkouts, as `..` and a folder of worktrees do.
    folders = list(filter(os.path.isdir, targets))
    known = [checkout for place in places.reached() for checkout in place.checkout.siblings()] if folders else []
    roots = [checkout.root for checkout in known if any(map(checkout.lies_in, folders))]
    for place, inside in grouped(places, [*targets, *roots], follows_link=False).items():
        if "" in inside and place is not (home := places.reached()[0]):
            place.look_as(home)
        wanted, root = set(inside), place.checkout.root
        files = {*worktree.tracked_paths(place.checkout, inside), *worktree.dirty_paths(place.checkout, inside)}
        under = (file for file in files if reach.is_under(file, wanted) and os.path.lexists(root / file))
        change(place, How.DISCARD, [file for file in under if not only or only(root / file)], wanted)


def change(place: Place, how: How, paths: Collection[str], named: Collection[str]) -> None:
    disturb(place, "command", how, paths, named)
    place.will_write.update(paths)


def discard_ignored(place: Place, action: str, paths: Collection[str]) -> None:
    """No writer is recorded for an ignored file, and no copy is kept of one."""
    scene = Scene(place.workspace, place.scene.ledger, who=place.scene.who)
    scene.files.update(dict.fromkeys(paths))
    require(scene, action, Disturb(How.DISCARD, sorted(paths)))
