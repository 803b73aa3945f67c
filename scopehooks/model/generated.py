"""Files that are made from others, and so go with their source."""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from scopehooks.model.intersection import first_overlap


class Generated(NamedTuple):
    paths: tuple[str, ...]
    sources: tuple[str, ...]
    by: str | None = None  # the command that makes them

    def has_source_in(self, write: Sequence[str]) -> bool:
        return bool(first_overlap(write, self.sources, lambda _: False))

    def to_json(self) -> dict[str, Any]:
        return {"paths": self.paths, "from": self.sources}


class Lockfile(NamedTuple):
    manifests: tuple[str, ...]
    by: str


_NODE, _PYTHON = ("package.json",), ("pyproject.toml",)
LOCKFILES: Mapping[str, Lockfile] = {
    "package-lock.json": Lockfile(_NODE, "npm install"),
    "npm-shrinkwrap.json": Lockfile(_NODE, "npm install"),
    "yarn.lock": Lockfile(_NODE, "yarn install"),
    "pnpm-lock.yaml": Lockfile((*_NODE, "pnpm-workspace.yaml"), "pnpm install"),
    "bun.lock": Lockfile(_NODE, "bun install"),
    "bun.lockb": Lockfile(_NODE, "bun install"),
    "deno.lock": Lockfile(("deno.json", "deno.jsonc", *_NODE), "deno install"),
    "uv.lock": Lockfile(_PYTHON, "uv lock"),
    "poetry.lock": Lockfile(_PYTHON, "poetry lock"),
    "pdm.lock": Lockfile(_PYTHON, "pdm lock"),
    "pixi.lock": Lockfile(("pixi.toml", *_PYTHON), "pixi install"),
    "Pipfile.lock": Lockfile(("Pipfile",), "pipenv lock"),
    "Cargo.lock": Lockfile(("Cargo.toml",), "cargo check"),
    "go.sum": Lockfile(("go.mod",), "go mod tidy"),
    "go.work.sum": Lockfile(("go.work", "go.mod"), "go work sync"),
    "Gemfile.lock": Lockfile(("Gemfile",), "bundle install"),
    "composer.lock": Lockfile(("composer.json",), "composer update"),
    "mix.lock": Lockfile(("mix.exs",), "mix deps.get"),
    "pubspec.lock": Lockfile(("pubspec.yaml",), "dart pub get"),
    "Podfile.lock": Lockfile(("Podfile",), "pod install"),
    "Package.resolved": Lockfile(("Package.swift",), "swift package resolve"),
    "gradle.lockfile": Lockfile(("build.gradle", "build.gradle.kts"), "gradle dependencies --write-locks"),
    "flake.lock": Lockfile(("flake.nix",), "nix flake lock"),
}
_PACKAGE_FILES = {*LOCKFILES, *(name for lockfile in LOCKFILES.values() for name in lockfile.manifests)}
PACKAGE_MANAGERS = frozenset(lockfile.by.split()[0] for lockfile in LOCKFILES.values())


def lockfile_at(path: str) -> Lockfile | None:
    return LOCKFILES.get(path.rpartition("/")[2])


def manifests_beside(path: str) -> list[str]:
    lockfile = lockfile_at(path)
    return [posixpath.join(posixpath.dirname(path), name) for name in lockfile.manifests] if lockfile else []


def is_member(manifest: str, lock_path: str, changed: Collection[str]) -> bool:
    """A workspace member's manifest is in a folder below the lockfile. With a changed one of its own, it is apart."""
    lockfile, (top, lock_name), (folder, name) = lockfile_at(lock_path), *map(posixpath.split, (lock_path, manifest))
    is_below = folder != top and folder.startswith(top and top + "/")
    return bool(lockfile and name in lockfile.manifests and is_below and f"{folder}/{lock_name}" not in changed)


def is_for_packages(path: str) -> bool:
    """A manifest or a lockfile."""
    return path.rpartition("/")[2] in _PACKAGE_FILES
