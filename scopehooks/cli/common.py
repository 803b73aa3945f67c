"""What the commands share."""

import argparse
import math
import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from scopehooks.guard.workspace import Workspace
from scopehooks.harnesses.known import without_git_hooks
from scopehooks.install import health, installer
from scopehooks.install.layout import Layout
from scopehooks.install.reader import reader
from scopehooks.model import patterns
from scopehooks.model.errors import SELF, BadInput
from scopehooks.model.notice import Topic
from scopehooks.model.task import Task
from scopehooks.store import database

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_LONGEST = 365 * 86400


class Reply(NamedTuple):
    text: Iterable[str]
    data: dict[str, Any] | None  # for --format json
    status: int = 0


def add_task_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--task", dest="acting_task", metavar="TASK", help="act as this task, as SCOPEHOOKS_TASK does")
    add_session_option(parser)


def add_session_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session", metavar="ID", help="act as this session, where the harness exports no id")


def ensure_store(workspace: Workspace) -> None:
    if not Layout(workspace.checkout.common_dir).home.exists():
        database.create(workspace.checkout.common_dir)  # once installed, a missing store is damage


def open_store(workspace: Workspace) -> None:
    """Finish what a crash left undone, and say so if the hooks are not guarding this checkout."""
    checkout = workspace.checkout
    layout = Layout(checkout.common_dir)
    ensure_store(workspace)
    workspace.publish_manifests()
    # A hooks path that is no directory is someone switching hooks off. Any other is a new hook manager.
    was_moved = workspace.hooks_directory.name == layout.home.name and workspace.hooks_directory != layout.home
    if was_moved or (installer.needs_healing(layout) and workspace.hooks_directory.is_dir()):
        installer.heal(checkout)
        del workspace.hooks_directory
    installer.follow_config(workspace)
    settings = layout.settings()
    has_adapter = settings and without_git_hooks(workspace.env) in settings.agents
    if not has_adapter and (problem := health.why_off(checkout, workspace.hooks_directory)):
        workspace.tell(
            Topic.HOOKS_OFF, problem.cause, reader(workspace).shell(problem.next_command or (SELF, "doctor"))
        )


def path_argument(workspace: Workspace, typed: str) -> str:
    """A path as git takes it, made relative to the root. The root itself is the empty string."""
    path = posixpath.normpath(posixpath.join(workspace.directory, _from_here(workspace, typed).replace(os.sep, "/")))
    if not typed or path.split("/")[0] == "..":
        raise BadInput(f"{typed or 'an empty path'} is outside the repository")
    return "" if path == "." else workspace.spelling().of_argument(path)


def pattern_argument(workspace: Workspace, typed: str) -> str:
    negation = "!" if typed.startswith("!") else ""
    text = patterns.canonical(negation + _from_here(workspace, typed.removeprefix(negation)), workspace.directory)
    return patterns.respelled(text, workspace.spelling().of_argument)


def _from_here(workspace: Workspace, typed: str) -> str:
    if not os.path.isabs(typed):
        return typed
    whole = Path(typed).resolve() if os.path.isdir(typed) else Path(typed).parent.resolve() / Path(typed).name
    if (inside := workspace.checkout.inside(whole)) is None:
        raise BadInput(f"{typed} is outside the repository", "Paths are relative to the current directory, as in git.")
    return posixpath.relpath(f"/{inside}", f"/{workspace.directory}") + ("/" if typed.endswith("/") else "")


def worktree_of(workspace: Workspace, task: Task) -> str | None:
    here = workspace.checkout
    places = [] if not task.worktree else [here] if task.worktree == here.id else here.siblings()
    return next((str(checkout.root) for checkout in places if checkout.id == task.worktree), None)


def seconds(typed: str, flag: str) -> float:
    text = typed.lower().replace(" ", "")
    part = r"(\d+(?:\.\d+)?)(s|min|m|h|d)"
    total = math.fsum(float(number) * _SECONDS[unit] for number, unit in re.findall(part, text))
    if not re.fullmatch(f"(?:{part})+", text) or not 0 < total <= _LONGEST:
        raise BadInput(
            f"{flag} {typed} is not a length of time, up to a year",
            "Give a number above 0 and a unit, as in 90s, 30m, 2h or 1d.",
        )
    return total
