"""Puts our hooks into a harness's settings file, beside the user's own, and takes them out."""

import contextlib
import functools
import os
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.harnesses import formats
from scopehooks.harnesses.adapter import Switch
from scopehooks.harnesses.event import Moment
from scopehooks.harnesses.known import HARNESSES
from scopehooks.install.hook_command import command, for_either_shell
from scopehooks.install.layout import Layout
from scopehooks.install.scripts import content_of
from scopehooks.model.errors import BadInput
from scopehooks.store.files import write_whole

_EXCLUDE_NOTE = "# scopehooks"
_USERS = "scopehooks-repositories"


def in_use(checkout: Checkout, env: Mapping[str, str]) -> list[str]:
    def is_used(name: str) -> bool:
        shell, folders = HARNESSES[name].shell, HARNESSES[name].setup.folders
        return any(_located(checkout, name, one).is_dir() for one in folders) or bool(env.get(shell.id or shell.sign))

    return [] if checkout.is_bare else list(filter(is_used, HARNESSES))


def found(checkout: Checkout, env: Mapping[str, str]) -> list[str]:
    """The harnesses in use here whose settings can take our hooks, with no tracked file changed, and none outside."""
    return [name for name in in_use(checkout, env) if not _obstacle(checkout, name)]


def left_to_the_user(checkout: Checkout, env: Mapping[str, str]) -> dict[str, str]:
    """The harnesses in use that have no hooks of ours and get them only with `--agent`, each with the reason."""
    unguarded = (name for name in in_use(checkout, env) if not is_installed(checkout, name))
    return {name: obstacle for name in unguarded if (obstacle := _obstacle(checkout, name))}


def _obstacle(checkout: Checkout, name: str) -> str | None:
    setup = HARNESSES[name].setup
    if setup.is_per_user:
        return None if is_installed(checkout, name) else "it takes hooks only from your own settings"
    try:
        require_readable(checkout, name)
    except BadInput as problem:
        return problem.cause
    if off := switched_off_by(checkout, name):
        return f"`{off[1].key}` in {off[0]} turns its hooks off"
    return f"{setup.file} is tracked" if worktree.tracked_paths(checkout, [setup.file]) else None


def file_of(checkout: Checkout, name: str, shared: bool = False) -> Path:
    return _located(checkout, name, _path(name, shared))


def holding_ours(root: Path, name: str, env: Mapping[str, str]) -> str | None:
    """The settings file that has our hooks, whether we put them there or a teammate committed them."""
    paths = (_path(name, shared) for shared in (False, True))
    return next((path for path in paths if _has_ours(_under(root, name, path, env))), None)


def is_installed(checkout: Checkout, name: str) -> bool:
    return bool(holding_ours(checkout.root, name, checkout.env))


def is_missing(checkout: Checkout, name: str) -> bool:
    """Whether a file of the checkout's is to be made again."""
    is_there = HARNESSES[name].setup.is_per_user or file_of(checkout, name).exists()
    return not is_there and not is_installed(checkout, name)


def guarded(checkout: Checkout) -> list[str]:
    return [name for name in HARNESSES if is_installed(checkout, name)]


def reminders(checkout: Checkout, guarded_before: Collection[str]) -> dict[str, str | None]:
    """Each settings file that has our hooks, with what its user must do if they are new."""
    return {
        path: None if name in guarded_before else harness.setup.reminder
        for name, harness in HARNESSES.items()
        if (path := holding_ours(checkout.root, name, checkout.env))
    }


def switched_off_by(checkout: Checkout, name: str) -> tuple[Path, Switch] | None:
    """The file and the setting that stop all of the harness's hooks."""
    for switch in HARNESSES[name].setup.switches:
        files = (_located(checkout, name, path) for path in switch.files)
        values = ((file, value) for file in files if (value := _setting(file, switch.key)) is not None)
        if (first := next(values, None)) and switch.off in (None, first[1]):
            return first[0], switch
    return None


def hooks_for(name: str, shared: bool = False) -> list[formats.Hook]:
    """On Windows a harness may use either shell, and so may a team that shares its settings."""
    setup, hooks = HARNESSES[name].setup, []
    for event, moment in HARNESSES[name].moments.items():
        greets = moment == Moment.SESSION_START and not setup.is_per_user  # or every repository would hear of us
        seconds = 3 if moment == Moment.SESSION_END else 60  # a harness that is closing may allow no more
        sh, powershell = command(name, greets), command(name, greets, "powershell")
        line = for_either_shell(name, greets) if shared or sys.platform == "win32" else sh
        hooks.append(formats.Hook(event, line, seconds, sh, powershell))
    return hooks


def require_readable(checkout: Checkout, name: str, shared: bool = False) -> None:
    if shared and HARNESSES[name].setup.is_per_user:
        raise BadInput(f"{HARNESSES[name].title} reads hooks only from a user's own settings, so they cannot be shared")
    _with_ours(file_of(checkout, name, shared), name)


def install(checkout: Checkout, name: str, originals: Path) -> None:
    setup, file = HARNESSES[name].setup, file_of(checkout, name)
    if setup.is_per_user:
        _keep_users(file, {*_users(file), checkout.common_dir})
    if setup.shared_file and _has_ours(file_of(checkout, name, shared=True)):
        # A harness that loads both files would call us twice.
        return _take_out(file, name, _original(originals, checkout, name))
    if content_of(file) in (content := _with_ours(file, name), _with_ours(file, name, shared=True)):
        return None
    if file.exists() and not _has_ours(file) and not setup.is_per_user:  # a user's own may hold keys
        originals.mkdir(exist_ok=True)
        write_whole(_original(originals, checkout, name), file.read_bytes(), like=file)
    if not file.exists() and not setup.is_per_user and not worktree.ignored(checkout, [setup.file]):
        _exclude(checkout, setup.file)  # or it would be dirty, and nobody's
    return _save(file, content)


def share(checkout: Checkout, name: str) -> str:
    """Writes the hooks where they can be committed, and returns that path."""
    file = file_of(checkout, name, shared=True)
    _save(file, _with_ours(file, name, shared=True))
    _stop_excluding(checkout, _path(name, shared=True))
    return _path(name, shared=True)


def uninstall(checkout: Checkout, name: str, originals: Path) -> None:
    """Hooks that were committed are the team's, and those of a user's may serve other repositories too."""
    file, original = file_of(checkout, name), _original(originals, checkout, name)
    if HARNESSES[name].setup.is_per_user:
        others = _users(file) - {checkout.common_dir}
        _keep_users(file, others)
        if not others:
            _take_out(file, name, original)
        return
    for path in dict.fromkeys((_path(name), _path(name, shared=True))):
        if not _is_committed(checkout, path):
            _take_out(checkout.root / path, name, original)
    original.unlink(missing_ok=True)
    for folder in (*(checkout.root / one for one in Path(_path(name)).parents[:-1]), originals):
        with contextlib.suppress(OSError):  # it holds something else
            folder.rmdir()
    _stop_excluding(checkout, _path(name))


def _is_committed(checkout: Checkout, path: str) -> bool:
    return (
        _has_ours(checkout.root / path)
        and formats.SIGN.encode() in checkout.attempt("cat-file", "blob", f"HEAD:{path}").stdout
    )


def _users(file: Path) -> set[Path]:
    """The git directories of the guarded repositories that rely on a user's settings file."""
    listed = map(Path, os.fsdecode(content_of(file.with_name(_USERS))).splitlines())
    return {one for one in listed if Layout(one).launcher.exists()}


def _keep_users(file: Path, users: Collection[Path]) -> None:
    if users:
        _save(file.with_name(_USERS), os.fsencode("".join(f"{one}\n" for one in sorted(users))))
    else:
        file.with_name(_USERS).unlink(missing_ok=True)


def _take_out(file: Path, name: str, original: Path) -> None:
    if _has_ours(file):
        without_ours = HARNESSES[name].setup.format.without_ours
        with _explained(file):
            left = without_ours(file.read_bytes())
            if original.exists() and without_ours(original.read_bytes()) == left:
                left = original.read_bytes()
        if left or original.exists():
            _save(file, left)
        else:
            file.resolve().unlink()
    original.unlink(missing_ok=True)


def _path(name: str, shared: bool = False) -> str:
    setup = HARNESSES[name].setup
    return (shared and setup.shared_file) or setup.file


def _located(checkout: Checkout, name: str, path: str) -> Path:
    return _under(checkout.root, name, path, checkout.env)


def _under(root: Path, name: str, path: str, env: Mapping[str, str]) -> Path:
    folder, variable = HARNESSES[name].setup.home
    if env.get(variable) and path.startswith(folder):
        return Path(env[variable] + path.removeprefix(folder))
    return Path(env.get("HOME") or Path.home(), path[2:]) if path.startswith("~/") else root / path


def _has_ours(file: Path) -> bool:
    with contextlib.suppress(OSError):  # then the harness cannot read it either
        return formats.SIGN.encode() in content_of(file)
    return False


def _with_ours(file: Path, name: str, shared: bool = False) -> bytes:
    with _explained(file):
        return HARNESSES[name].setup.format.with_ours(content_of(file), hooks_for(name, shared))


def _setting(file: Path, key: str) -> Any:
    parsed = formats.parsed_toml if file.suffix == ".toml" else formats.parsed
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        return functools.reduce(lambda inner, part: inner[part], key.split("."), parsed(content_of(file)))
    return None


@contextlib.contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise BadInput(f"{file} was left as it is: {error}") from None


def _save(file: Path, content: bytes) -> None:
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, content, like=file)


def _original(originals: Path, checkout: Checkout, name: str) -> Path:
    return originals / f"{name}-{checkout.git_dir.name}.json"


def _exclusion(path: str) -> bytes:
    return f"\n{_EXCLUDE_NOTE}\n/{path}\n".encode()


def _exclude(checkout: Checkout, path: str) -> None:
    file = checkout.common_dir / "info/exclude"
    file.parent.mkdir(exist_ok=True)
    with file.open("ab") as stream:
        stream.write(_exclusion(path))


def _stop_excluding(checkout: Checkout, path: str) -> None:
    file = checkout.common_dir / "info/exclude"
    if (entry := _exclusion(path)) in content_of(file):
        write_whole(file, file.read_bytes().replace(entry, b""))
