"""Lends a private copy the ignored files that a check needs, without leading it back into a real checkout."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path


class Lender:
    def __init__(self, roots: Sequence[Path], folder: Path, links: Sequence[str]) -> None:
        """`roots` are the real checkouts, in the order in which to look for a link's target."""
        self._roots, self._folder = [root.resolve() for root in roots], folder
        found = ((path, root / path) for path in links for root in reversed(self._roots))
        self._targets = {path: target for path, target in found if os.path.lexists(target)}

    def lend(self) -> None:
        for path, target in self._targets.items():
            if not os.path.lexists(self._folder / path):
                (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
                self._link(self._folder / path, target)

    def variables(self, env: Mapping[str, str]) -> dict[str, str]:
        """An editable Python install names a real checkout, so the same place in the copy goes ahead of it."""
        places = [*self._targets.values(), *([Path(env["VIRTUAL_ENV"])] if env.get("VIRTUAL_ENV") else [])]
        layouts = ("lib/python*/site-packages/*.pth", "Lib/site-packages/*.pth")
        files = (file for place in places for layout in layouts for file in place.glob(layout))
        lines = [line for file in files for line in os.fsdecode(file.read_bytes()).splitlines()]
        ahead = [found for line in lines if os.path.isabs(line) and (found := self._in_copy(Path(line)))]
        ahead += [self._folder for line in lines if line.startswith("import __editable__")]  # setuptools, flat layout
        path = dict.fromkeys(filter(None, [*map(str, ahead), env.get("PYTHONPATH")]))
        return {"PYTHONPATH": os.pathsep.join(path)} if ahead else {}

    def _link(self, link: Path, target: Path) -> None:
        if target.name == "node_modules" and target.is_dir():
            self._link_each(link, target)
        else:
            _point(link, target, target.is_dir())

    def _link_each(self, folder: Path, packages: Path) -> None:
        """So that `npm ci` empties only the copy's folder, and a workspace's own packages lead to the copy's."""
        folder.mkdir()
        for entry in packages.iterdir():
            if _is_group(entry):
                self._link_each(folder / entry.name, entry)
            else:
                _point(folder / entry.name, self._member(entry) or entry, entry.is_dir())

    def _member(self, entry: Path) -> Path | None:
        return self._in_copy(entry) if entry.is_symlink() else None

    def _in_copy(self, path: Path) -> Path | None:
        """The same place in the copy, for a place in a real checkout that is not itself lent."""
        real = Path(os.path.realpath(path))
        homes = [root for root in self._roots if real.is_relative_to(root)]
        if not homes or "node_modules" in real.parts or any(map(real.is_relative_to, self._targets.values())):
            return None
        return self._folder / real.relative_to(max(homes, key=lambda root: len(root.parts)))


def _point(link: Path, target: Path, is_directory: bool) -> None:
    try:
        link.symlink_to(target, target_is_directory=is_directory)
    except OSError:
        if sys.platform == "win32" and is_directory:  # it allows links only to some users, and junctions to all
            import _winapi

            _winapi.CreateJunction(str(target), str(link))
        elif target.is_file():
            shutil.copy(target, link)
        else:
            raise


def _is_group(entry: Path) -> bool:
    return (entry.name.startswith("@") or entry.name == ".bin") and entry.is_dir()
