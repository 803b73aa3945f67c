"""Living behind one entry of the pre-commit framework, or of prek."""

import contextlib
import os
import re
import shlex
import signal
import sys
from pathlib import Path

from scopehooks.git import hook_config
from scopehooks.git.checkout import Checkout
from scopehooks.guard import leases
from scopehooks.guard.workspace import Workspace
from scopehooks.install import installer, scripts
from scopehooks.install.layout import Layout, Settings
from scopehooks.model.notice import Topic

CONFIG_FILES = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")
_ANY_ENTRY = re.compile(rb"""^[^#\n]*?\bid["']?\s*[:=]\s*["']?""", re.M)
_ENTRY = re.compile(_ANY_ENTRY.pattern + rb"scopehooks\b", re.M)


def settings_here(workspace: Workspace) -> Settings:
    """For an installation that the framework is making, from its private environment."""
    return Settings(sys.executable, _manager(workspace), file_with_entry(workspace.checkout) or "")


def file_with_entry(checkout: Checkout) -> str | None:
    return next((name for name in CONFIG_FILES if _ENTRY.search(scripts.content_of(checkout.root / name))), None)


def runs_hooks_after_ours(checkout: Checkout) -> bool:
    return bool(
        _ANY_ENTRY.search(_ENTRY.split(scripts.content_of(checkout.root / (file_with_entry(checkout) or "")))[-1])
    )


def entry_is_gone(workspace: Workspace) -> bool:
    """From every checkout, on the disk and at HEAD: an uncommitted edit, or one old branch, is not enough."""
    here = workspace.checkout
    settings = Layout(here.common_dir).settings()
    if not settings or not settings.manager_config:
        return False

    def committed(checkout: Checkout) -> bool:
        head, objects = checkout.resolve("HEAD"), workspace.objects
        return any(_ENTRY.search(objects.content(objects.entry(head, name))) for name in CONFIG_FILES)

    if file_with_entry(here) or (here.git_dir / "rebase-merge").exists() or not here.branch():
        return False  # a rebase or a bisect only passes through old commits
    return not any(file_with_entry(checkout) or committed(checkout) for checkout in here.siblings())


def remove_if_unwanted(workspace: Workspace) -> None:
    if entry_is_gone(workspace) and installer.uninstall(workspace.checkout):
        workspace.tell(Topic.HOOKS_REMOVED)


def stashing_manager(workspace: Workspace) -> int | None:
    """The framework's process, if it has taken unstaged edits off the disk. It loses any made before it ends."""
    env, parent = workspace.env, os.getppid()
    cache = Path(env.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    patches = (
        Path(env.get("PRE_COMMIT_HOME") or cache / "pre-commit").glob(f"patch*-{parent}"),
        Path(env.get("PREK_HOME") or cache / "prek").glob(f"patches/*-{parent}.patch"),
    )
    start = leases.started_at(parent) or 0
    return parent if any(file.stat().st_mtime >= start - 2 for found in patches for file in found) else None


def stop(manager: int, reason: str) -> None:
    """It then puts the edits back. It shows nothing that a hook printed, so the reason goes to its own stderr."""
    with contextlib.suppress(OSError), open(f"/proc/{manager}/fd/2", "a") as stream:
        stream.write(f"\n{reason}")
    os.kill(manager, signal.SIGINT)


def _manager(workspace: Workspace) -> str:
    """The framework's command, as its own hook script gives it."""
    layout = Layout(workspace.checkout.common_dir)
    commands = hook_config.read(workspace.checkout, layout.git_config).commands.get("pre-commit", {})
    files = [
        file for file in (layout.default_hooks / "pre-commit", layout.kept / "pre-commit") if scripts.is_framework(file)
    ]
    script = commands.get(f"{hook_config.PREK_HOOK}pre-commit") or (
        scripts.content_of(files[0]).decode(errors="replace") if files else ""
    )
    if found := re.search(r"^(INSTALL_PYTHON|PREK)=((?:'[^']*'|\"[^\"]*\"|[^\s;])+)", script, re.M):
        program = shlex.quote(shlex.split(found[2])[0])
        return program if found[1] == "PREK" else f"{program} -m pre_commit"
    return "prek" if "prek" in script else "pre-commit"
