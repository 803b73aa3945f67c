"""Where on the disk a declaration reaches, so that git is asked about no more than that."""

import itertools
import os
import posixpath
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.model import patterns
from scopehooks.model.config import Config
from scopehooks.model.declaration import Declaration
from scopehooks.model.generated import LOCKFILES, is_for_packages, lockfile_at


def of(checkout: Checkout, config: Config, declared: Declaration) -> set[str]:
    """Its own paths, what is generated from them, and the lockfiles further up."""
    lockfiles = lockfiles_above(checkout, patterns.roots(declared.write))
    return patterns.roots([*declared.write, *declared.shared, *outputs(config, declared.write)]) | lockfiles


def lockfiles_above(checkout: Checkout, paths: Iterable[str]) -> set[str]:
    folders = {parent for path in paths for parent in PurePosixPath(path).parents}
    present = ((f, name) for f in folders if (checkout.root / f).is_dir() for name in os.listdir(checkout.root / f))
    return {(folder / name).as_posix() for folder, name in present if name in LOCKFILES}


def outputs(config: Config, write: Sequence[str]) -> list[str]:
    """As patterns."""
    made = (generated for generated in config.generated if generated.has_source_in(write))
    return [text for generated in made for text in generated.paths if not text.startswith("!")]


def is_under(path: str, places: Collection[str] | None) -> bool:
    """The root is the empty string."""
    return (
        places is None
        or "" in places
        or any(map(places.__contains__, itertools.accumulate(path.split("/"), posixpath.join)))
    )


def folders_of_lockfiles(paths: Iterable[str]) -> set[str]:
    return {posixpath.dirname(path) for path in paths if lockfile_at(path)}


def changed_manifests(checkout: Checkout, folders: Collection[str]) -> set[str]:
    return set(filter(is_for_packages, worktree.dirty_paths(checkout, folders)))
