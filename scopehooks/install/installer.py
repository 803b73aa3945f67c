"""Puts the hooks in, keeps them in front of other hook managers, and takes them out."""

import contextlib
import itertools
import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
lazy import shutil

from scopehooks import __version__
from scopehooks.git import hook_config, private_copy
from scopehooks.git.checkout import Checkout
from scopehooks.guard.workspace import Workspace
from scopehooks.install import agent_settings, chain, scripts, worker_control
from scopehooks.install.layout import ESCORTS, Layout, Settings
from scopehooks.model.errors import SELF, BadInput, CannotCheck
from scopehooks.store import clone, database
from scopehooks.store.files import turn_taken, write_whole

# What the hooks leave in each checkout's git directory. Once they are gone, nothing would keep these true.
_HOOK_NOTES = ("scopehooks-added", "scopehooks-foreseen", "scopehooks-merger", "scopehooks-switcher")


def install(checkout: Checkout, settings: Settings, agents: Sequence[str] = ()) -> Path:
    """Safe to repeat. Returns the directory that the hooks are in."""
    layout = Layout(checkout.common_dir)
    for name in agents:
        agent_settings.require_readable(checkout, name)  # a bad file stops it before any change
    database.create(checkout.common_dir)
    with _changing(layout):
        return _install(checkout, layout, settings, agents)


def heal(checkout: Checkout) -> None:
    layout = Layout(checkout.common_dir)
    with _changing(layout):
        if settings := layout.settings():
            _install(checkout, layout, settings)


def restore_agent_settings(checkout: Checkout, written: Collection[Path]) -> None:
    """After an agent's call has written over them or deleted them. After an upgrade, the scripts are renewed too."""
    settings = Layout(checkout.common_dir).settings()
    for name in settings.agents if settings else ():
        if agent_settings.file_of(checkout, name) in written:
            with contextlib.suppress(BadInput):  # the harness cannot read it either, and says so
                agent_settings.install(checkout, name, Layout(checkout.common_dir).agent_originals)
    is_missing = settings and any(agent_settings.is_missing(checkout, name) for name in settings.agents)
    if is_missing or (settings and settings.version != __version__):
        heal(checkout)


def follow_config(workspace: Workspace) -> None:
    """The pre-push hook starts Python to send manifests only once the config asks for it."""
    settings = Layout(workspace.checkout.common_dir).settings()
    with contextlib.suppress(BadInput):  # whatever needs the broken file will say so
        if settings and not settings.syncs_on_push and workspace.plans.config().sync == "on-push":
            install(workspace.checkout, settings._replace(syncs_on_push=True))


def install_git_shim(checkout: Checkout) -> Path:
    """Returns the directory to put in front of PATH."""
    layout, folder = Layout(checkout.common_dir), database.directory(checkout.common_dir) / "bin"
    if not (settings := layout.settings()):
        raise CannotCheck("the hooks are not installed", next_command=(SELF, "install"))
    folder.mkdir(exist_ok=True)
    _update(folder / "git", scripts.script("git", settings.manager, ""), executable=True)
    return folder


def needs_healing(layout: Layout) -> bool:
    """As the post-index-change hook asks, for commands that do not set it off."""
    hooks = layout.default_hooks
    watched = (hooks, hooks / "pre-commit", hooks / "pre-push", layout.common_dir / "config")
    stamp = layout.settings_file
    return stamp.exists() and any(file.exists() and file.stat().st_mtime > stamp.stat().st_mtime for file in watched)


def uninstall(checkout: Checkout) -> bool:
    """Manifests and the store stay. Returns whether there was anything to remove."""
    layout = Layout(checkout.common_dir)
    if not layout.home.exists() and not chain.has_ours(layout.default_hooks):
        return False
    worker_control.stop(checkout.common_dir)
    private_copy.discard(private_copy.folder_for(checkout))
    with _changing(layout):
        settings = layout.settings()
        for name, sibling in itertools.product(settings.agents if settings else (), checkout.siblings()):
            agent_settings.uninstall(sibling, name, layout.agent_originals)
        hook_config.include(checkout, layout.git_config, wanted=False)
        for directory in (layout.default_hooks, layout.home):
            chain.hand_back(directory, layout.kept)
        chain.restore(layout.default_hooks, layout.kept)
        for file in (
            layout.launcher,
            *hook_config.texts(layout.git_config, None, ()),
            layout.home / "python",
            layout.settings_file,
        ):
            file.unlink(missing_ok=True)
        for sibling in checkout.siblings():
            _clear_hook_notes(sibling)
        for directory in (layout.home, *([layout.default_hooks] if settings and settings.made_hooks_directory else [])):
            with contextlib.suppress(OSError):  # it holds something that is not ours
                directory.rmdir()
    return True


def _clear_hook_notes(checkout: Checkout) -> None:
    for name in _HOOK_NOTES:
        (checkout.git_dir / name).unlink(missing_ok=True)
    escorts = checkout.git_dir / ESCORTS
    # A file named for a process shows a commit under way, perhaps the one that removes us. Its answer goes there.
    if not any(file.name.isdecimal() for file in escorts.glob("*")):
        shutil.rmtree(escorts, ignore_errors=True)


def _install(checkout: Checkout, layout: Layout, settings: Settings, asked: Sequence[str] = ()) -> Path:
    config = hook_config.read(checkout, layout.git_config)
    forward = _forwarded_path(checkout, layout, config.hooks_path)
    directory, unused = (layout.default_hooks, layout.home) if forward is None else (layout.home, layout.default_hooks)
    earlier = layout.settings()
    made = not directory.exists() and forward is None
    agents = sorted({*asked, *(earlier.agents if earlier else ())})
    settings = settings._replace(
        made_hooks_directory=made or bool(earlier and earlier.made_hooks_directory), agents=agents, version=__version__
    )
    for needed in (layout.home, directory):
        needed.mkdir(exist_ok=True)
    _update(layout.home / "python", os.fsencode(Path(settings.python).as_posix() + "\n"))
    clone.give_id(layout.common_dir)
    chain.hand_back(unused, layout.kept)
    _update(layout.launcher, scripts.script("scopehooks", settings.manager, ""), executable=True)

    (shield := database.directory(layout.common_dir) / "shield").mkdir(exist_ok=True)
    _update(shield / "git", scripts.source("shielded-git").read_bytes(), executable=True)
    _keep_config_hooks(layout, config.commands)
    names = [*scripts.OWN, *config.commands]
    if forward is None:
        names += [n for n in scripts.PASSED_ON if any(scripts.is_framework(d / n) for d in (directory, layout.kept))]
    else:
        names += [*scripts.PASSED_ON, *(n for n in scripts.ONLY_IF_PRESENT if (checkout.root / forward / n).exists())]
    chain.take_over(directory, layout.kept, {n: scripts.script(n, settings.manager, forward or "") for n in names})

    disabled = [name for hooks in config.commands.values() for name in hooks]
    overrides = hook_config.texts(layout.git_config, None if forward is None else directory, disabled)
    for file, content in overrides.items():
        _update(file, content)
    hook_config.include(checkout, layout.git_config, wanted=any(overrides.values()))
    for name, sibling in itertools.product(agents, checkout.siblings() if agents else ()):
        # Where the file is there already, as when it is tracked, only `install --agent` may change it.
        if name in asked or agent_settings.is_missing(sibling, name):
            agent_settings.install(sibling, name, layout.agent_originals)
    _update(layout.settings_file, json.dumps(settings._asdict()).encode())
    layout.settings_file.touch()  # the hooks compare its time with the hooks directory's
    return directory


def _forwarded_path(checkout: Checkout, layout: Layout, hooks_path: str | None) -> str | None:
    """Where git runs hooks from, if that is not the git directory's own folder and so may be tracked or shared."""
    if hooks_path is None or (os.path.isabs(hooks_path) and Path(hooks_path).resolve() == layout.default_hooks):
        # The next `npm install` would have husky send git past hooks that are in the usual place.
        awaits_husky = re.search(rb'"prepare"\s*:.*husky', scripts.content_of(checkout.root / "package.json"))
        return layout.default_hooks.as_posix() if awaits_husky or layout.default_hooks.is_symlink() else None
    return "" if (checkout.root / hooks_path).resolve() == layout.home else hooks_path


def _keep_config_hooks(layout: Layout, commands: dict[str, dict[str, str]]) -> None:
    """Git runs config hooks ahead of ours, so these are switched off there and run from behind us."""
    for file in layout.kept.glob(f"*{chain.PREK_SUFFIX}"):
        if file.stem not in commands:
            file.unlink()
    for event, hooks in commands.items():
        lines = "".join(f'({command} "$@") || failed=1\n' for command in hooks.values())
        layout.kept.mkdir(exist_ok=True)
        _update(
            layout.kept / (event + chain.PREK_SUFFIX),
            os.fsencode(f"#!/bin/sh\nfailed=0\n{lines}exit $failed\n"),
            executable=True,
        )


def _update(file: Path, content: bytes, executable: bool = False) -> None:
    if not file.exists() or file.read_bytes() != content:
        write_whole(file, content, executable)


@contextlib.contextmanager
def _changing(layout: Layout) -> Iterator[None]:
    try:
        database.directory(layout.common_dir).mkdir(exist_ok=True)
        with turn_taken(database.directory(layout.common_dir) / "install.turn", database.PATIENCE):
            yield
    except OSError as error:
        raise CannotCheck(f"cannot change the hooks: {error}") from error
