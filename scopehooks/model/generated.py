"""Files that are made from others, and so go with their source."""

import posixpath
from collections.abc import Mapping
from typing import Any, NamedTuple


class Generated(NamedTuple):
    paths: tuple[str, ...]
    sources: tuple[str, ...]
    by: str | None = None  # the command that makes them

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


def lockfile_at(path: str) -> Lockfile | None:
    return LOCKFILES.get(path.rpartition("/")[2])


def manifests_beside(path: str) -> list[str]:
    lockfile = lockfile_at(path)
    return [posixpath.join(posixpath.dirname(path), name) for name in lockfile.manifests] if lockfile else []


def lockfiles_beside(path: str) -> list[str]:
    folder, name = posixpath.split(path)
    return [posixpath.join(folder, lock) for lock, lockfile in LOCKFILES.items() if name in lockfile.manifests]
