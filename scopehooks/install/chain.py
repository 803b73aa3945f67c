"""Stands our scripts in a hooks directory, and keeps the hooks that were there running behind them."""

import contextlib
import itertools
import os
from collections.abc import Mapping
from pathlib import Path

from scopehooks.install import scripts
from scopehooks.store.files import write_whole

PREK_SUFFIX = ".prek"


def take_over(directory: Path, kept: Path, wanted: Mapping[str, bytes]) -> None:
    for name in scripts.ALL:
        file = directory / name
        if name not in wanted:
            _give_back(directory, kept, name)
            continue
        if scripts.is_ours(file):
            _keep_appended(file, kept)
        elif os.path.lexists(file):
            _keep(directory, kept, name)
        if scripts.content_of(file) != wanted[name] or not os.access(file, os.X_OK):
            write_whole(file, wanted[name], executable=True)
    link_siblings(directory, kept)


def has_ours(directory: Path) -> bool:
    return any(scripts.is_ours(file) for file in directory.glob("*") if file.name.partition(".")[0] in scripts.ALL)


def hand_back(directory: Path, kept: Path) -> None:
    if not has_ours(directory):
        return
    _unlink_siblings(kept)
    for name in scripts.ALL:
        if os.path.lexists(directory / name) and not scripts.is_ours(directory / name) and _displaced(directory, name):
            _keep(directory, kept, name)  # another manager has stood in front of us since
        _give_back(directory, kept, name)


def restore(directory: Path, kept: Path) -> None:
    """Move back whatever is still kept, without overwriting anything."""
    _unlink_siblings(kept)
    for file in sorted(kept.glob("*")):
        if file.suffix == PREK_SUFFIX:
            file.unlink()
        else:
            directory.mkdir(exist_ok=True)
            file.rename(_free_name(directory / file.name))
    with contextlib.suppress(OSError):
        kept.rmdir()


def _give_back(directory: Path, kept: Path, name: str) -> None:
    file = directory / name
    if scripts.is_ours(file):
        _keep_appended(file, kept)
        file.unlink()
    for held in (name, name + ".legacy"):
        if os.path.lexists(kept / held) and not os.path.lexists(directory / held) and not _is_link(kept, held):
            (kept / held).rename(directory / held)


def _keep(directory: Path, kept: Path, name: str) -> None:
    kept.mkdir(exist_ok=True)
    _unlink_siblings(kept)
    new, earlier = directory / name, kept / name
    displaced = _displaced(directory, name)
    if os.path.lexists(earlier):
        if scripts.is_framework(earlier) and scripts.is_framework(new):
            earlier.unlink()
        else:
            # Where the newcomer moved our script, it would have moved the earlier hook.
            earlier.rename(_free_name(kept / displaced[0].name if displaced else earlier))
    for copy in displaced:
        copy.unlink()
    legacy = directory / f"{name}.legacy"
    if scripts.is_framework(new) and os.path.lexists(legacy):
        legacy.rename(_free_name(kept / legacy.name))  # installing the framework again would overwrite it
    new.rename(earlier)


def _displaced(directory: Path, name: str) -> list[Path]:
    return [file for file in directory.glob(f"{name}.*") if scripts.is_ours(file)]


def _keep_appended(file: Path, kept: Path) -> None:
    if lines := scripts.appended_to(file):
        kept.mkdir(exist_ok=True)
        earlier = scripts.content_of(kept / file.name) or b"#!/bin/sh\n"
        write_whole(kept / file.name, earlier + lines + b"\n", executable=True)


def link_siblings(directory: Path, kept: Path) -> None:
    """A moved hook may look for helpers beside itself."""
    if not kept.is_dir() or directory.name != "hooks":
        return
    helpers = [f.name for f in directory.iterdir() if f.suffix != ".sample" and f.name not in scripts.ALL]
    missing = [name for name in helpers if not os.path.lexists(kept / name)]
    for name in missing:
        with contextlib.suppress(OSError):  # Windows allows links only to some users
            (kept / name).symlink_to(Path("..", directory.name, name))


def _is_link(kept: Path, name: str) -> bool:
    return (kept / name).is_symlink() and Path(os.readlink(kept / name)) == Path("..", "hooks", name)


def _unlink_siblings(kept: Path) -> None:
    for name in os.listdir(kept) if kept.is_dir() else ():
        if _is_link(kept, name):
            (kept / name).unlink()


def _free_name(file: Path) -> Path:
    names = itertools.chain([file], (file.with_name(f"{file.name}.replaced-{n}") for n in itertools.count(1)))
    return next(name for name in names if not os.path.lexists(name))
