"""Puts the pre-receive hook into a bare repository, beside the hooks that are there."""

import contextlib
import os
import re
import shlex
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scopehooks.git import hook_config
from scopehooks.git.checkout import Checkout
from scopehooks.install import chain, scripts
from scopehooks.model.errors import SELF, BadInput, CannotCheck, Declined
from scopehooks.store.files import write_whole

HOOK = "pre-receive"
PROBE_REPLY = "scopehooks: the server's hook fires"
_KEPT = "hooks.before-scopehooks-server"  # beside `hooks`, so that a moved hook keeps its name and its relative paths
_MARK = b"# Written by `scopehooks install --server`, which `scopehooks uninstall` undoes. Do not edit.\n"
_INSTALL = (SELF, "install", "--server")


class Place(NamedTuple):
    file: Path
    is_one_of_many: bool  # the server runs each file in its folder


def place(checkout: Checkout) -> Place:
    """Where this server would run our hook from."""
    git_dir = checkout.common_dir
    if (git_dir / "custom_hooks").is_dir() or {"@hashed", "@cluster"}.intersection(git_dir.parts):  # GitLab
        return Place(git_dir / "custom_hooks" / f"{HOOK}.d" / "scopehooks", True)
    hooks = hook_config.hooks_directory(checkout)
    if not hooks.resolve().is_relative_to(git_dir.resolve()):
        raise Declined(
            f"git runs this repository's hooks from {hooks.resolve()}, which other repositories may share",
            "Give it a hooks folder of its own, with links to the hooks that it still needs, and install again.",
        )
    runner = hooks / HOOK
    if (hooks / f"{HOOK}.d").is_dir() and re.search(rb"\.d\b", scripts.content_of(runner)) and not _is_ours(runner):
        return Place(hooks / f"{HOOK}.d" / "scopehooks", True)  # Gitea
    return Place(runner, False)


def is_installed(checkout: Checkout) -> bool:
    return checkout.is_bare and (bool(_ours(checkout)) or (checkout.common_dir / _KEPT).exists())


def install(checkout: Checkout, python: str) -> Path:
    if not checkout.is_bare:
        raise BadInput("--server is for the bare repository that clones push to, and this is a checkout")
    file, is_one_of_many = place(checkout)
    kept, earlier = checkout.common_dir / _KEPT, _ours(checkout)
    dates = (int(date) for one in earlier for date in re.findall(rb"^since=(\d+)$", one.read_bytes(), re.M))
    values = {"python": Path(python).as_posix(), "since": str(min(dates, default=int(time.time())))}
    values["earlier"] = "" if is_one_of_many else f"./{_KEPT}/{HOOK}"  # git runs it from the git directory
    header = os.fsencode("".join(f"{name}={shlex.quote(value)}\n" for name, value in values.items()))
    with _changing():
        file.parent.mkdir(parents=True, exist_ok=True)
        if not is_one_of_many and os.path.lexists(file) and file not in earlier:
            if os.path.lexists(kept / HOOK):
                raise Declined(
                    f"{file} has replaced our hook, and {kept / HOOK} is the one from before",
                    "Merge the two, or delete one, and install again.",
                )
            kept.mkdir(exist_ok=True)
            file.rename(kept / HOOK)
            chain.link_siblings(file.parent, kept)
        write_whole(file, b"#!/bin/sh\n" + _MARK + header + scripts.source("server").read_bytes(), executable=True)
        for other in set(earlier) - {file}:
            other.unlink()
    return file


def uninstall(checkout: Checkout) -> None:
    with _changing():
        folder = checkout.common_dir / "hooks"
        for file in _ours(checkout):
            file.unlink()
            folder = file.parent if file.name == HOOK else folder
        chain.restore(folder, checkout.common_dir / _KEPT)


def probe(checkout: Checkout) -> None:
    file, is_one_of_many = place(checkout)
    if not (_is_ours(file) and os.access(file, os.X_OK)):
        raise CannotCheck(f"{file} is missing, replaced or not executable", next_command=_INSTALL)
    runner = file.parent.with_name(HOOK)
    if is_one_of_many and runner.parent.name != "custom_hooks" and not os.access(runner, os.X_OK):
        raise CannotCheck(
            f"{runner}, which runs our hook, is not executable", next_command=("chmod", "+x", str(runner))
        )
    env = {**checkout.env, "SCOPEHOOKS_PROBE": "1"}
    done = subprocess.run(["sh", file], cwd=checkout.common_dir, env=env, input=b"", capture_output=True)
    if PROBE_REPLY not in (said := os.fsdecode(done.stderr)):
        raise CannotCheck("it did not answer", *said.splitlines()[:-2][-3:], next_command=_INSTALL)


def _ours(checkout: Checkout) -> list[Path]:
    git_dir = checkout.common_dir
    folders = dict.fromkeys((hook_config.hooks_directory(checkout), git_dir / "hooks", git_dir / "custom_hooks"))
    return [file for one in folders for file in (one / HOOK, one / f"{HOOK}.d" / "scopehooks") if _is_ours(file)]


def _is_ours(file: Path) -> bool:
    return _MARK in scripts.content_of(file)


@contextlib.contextmanager
def _changing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotCheck(
            f"cannot change the hooks: {error}", "Run this as the user who owns the repository."
        ) from error
