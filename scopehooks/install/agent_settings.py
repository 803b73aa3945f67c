"""Puts our hooks into a harness's settings file, beside the user's own, and takes them out."""

import contextlib
import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.harnesses.event import Moment
from scopehooks.harnesses.known import HARNESSES, SIGNS
from scopehooks.install.hook_command import command
from scopehooks.model.errors import BadInput
from scopehooks.store.files import write_whole

_SIGN = "scopehooks agent-hook"
_EXCLUDE_NOTE = "# scopehooks"


def found(checkout: Checkout, env: Mapping[str, str]) -> list[str]:
    """The harnesses in use here whose settings can take our hooks, with no tracked file changed."""

    def is_open(name: str) -> bool:
        file = HARNESSES[name].SETTINGS_FILE
        folders = (top / Path(file).parent for top in (checkout.root, Path(env.get("HOME") or Path.home())))
        is_used = any(folder.is_dir() for folder in folders) or env.get(SIGNS[name])
        with contextlib.suppress(BadInput):  # `--agent` says what is wrong with it
            return bool(
                is_used and not worktree.tracked_paths(checkout, [file]) and not switched_off_by(checkout, name)
            )
        return False

    return [] if checkout.is_bare else list(filter(is_open, HARNESSES))


def is_installed(checkout: Checkout, name: str) -> bool:
    file = checkout.root / HARNESSES[name].SETTINGS_FILE
    return file.is_file() and _SIGN.encode() in file.read_bytes()


def guarded(checkout: Checkout) -> list[str]:
    """The harnesses whose settings have our hooks, whether we put them there or a teammate committed them."""
    return [name for name in HARNESSES if is_installed(checkout, name)]


def reminders(checkout: Checkout, guarded_before: Collection[str]) -> dict[str, str | None]:
    """Each settings file that has our hooks, with what its user must do if they are new."""
    return {
        HARNESSES[name].SETTINGS_FILE: None if name in guarded_before else HARNESSES[name].AFTER_INSTALL
        for name in guarded(checkout)
    }


def switched_off_by(checkout: Checkout, name: str) -> str | None:
    """The setting in the same file that stops all of its hooks."""
    settings = load(checkout.root / HARNESSES[name].SETTINGS_FILE)
    if isinstance(config := settings.get("hooksConfig"), dict) and config.get("enabled") is False:
        return "hooksConfig.enabled"
    return "disableAllHooks" if settings.get("disableAllHooks") is True else None


def install(checkout: Checkout, name: str, originals: Path) -> None:
    harness = HARNESSES[name]
    file = (checkout.root / harness.SETTINGS_FILE).resolve()
    before = load(file)
    settings = _without_ours(before)
    for event, moment in harness.MOMENTS.items():
        seconds = 3 if moment == Moment.SESSION_END else 60  # the most that Codex allows there
        hook = {
            "type": "command",
            "command": command(name, moment == Moment.SESSION_START),
            "timeout": seconds * harness.SECOND,
        }
        settings.setdefault("hooks", {}).setdefault(event, []).append({"hooks": [hook]})
    if settings == before:
        return
    if file.exists() and not is_installed(checkout, name):
        originals.mkdir(exist_ok=True)
        write_whole(_original(originals, checkout, name), file.read_bytes(), like=file)
    file.parent.mkdir(exist_ok=True)
    if not file.exists() and not worktree.ignored(checkout, [harness.SETTINGS_FILE]):
        _exclude(checkout, harness.SETTINGS_FILE)  # or it would be dirty, and nobody's
    _save(file, settings)


def uninstall(checkout: Checkout, name: str, originals: Path) -> None:
    file, original = (checkout.root / HARNESSES[name].SETTINGS_FILE).resolve(), _original(originals, checkout, name)
    if is_installed(checkout, name):
        settings = _without_ours(load(file))
        if original.exists() and _without_ours(load(original)) == settings:
            write_whole(file, original.read_bytes(), like=file)
        elif settings:
            _save(file, settings)
        else:
            file.unlink()
    original.unlink(missing_ok=True)
    for directory in (file.parent, originals):
        with contextlib.suppress(OSError):  # it holds something else
            directory.rmdir()
    exclude = checkout.common_dir / "info/exclude"
    if exclude.exists() and (entry := _exclusion(HARNESSES[name].SETTINGS_FILE)) in exclude.read_bytes():
        write_whole(exclude, exclude.read_bytes().replace(entry, b""))


def load(file: Path) -> dict[str, Any]:
    content = file.read_bytes() if file.exists() else b""
    try:
        settings = json.loads(content) if content.strip() else {}
    except ValueError as error:
        hint = "Comments and trailing commas cannot be kept. Remove them, and run this again."
        raise BadInput(f"{file} is not plain JSON, so it was left as it is: {error}", hint) from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or any(
        event[:1].isupper() and not isinstance(hooks[event], list) for event in hooks
    ):
        raise BadInput(f"{file} was left as it is: its `hooks` should map each event to a list")
    return dict(settings)


def _without_ours(settings: dict[str, Any]) -> dict[str, Any]:
    hooks = {}
    for event, groups in settings.get("hooks", {}).items():
        kept = [left for group in groups if (left := _theirs(group))] if isinstance(groups, list) else groups
        if kept or kept == groups:
            hooks[event] = kept
    return settings | {"hooks": hooks} if hooks else {key: value for key, value in settings.items() if key != "hooks"}


def _theirs(group: Any) -> Any:
    if not isinstance(group, dict) or _SIGN not in str(group.get("hooks")):
        return group
    others = [hook for hook in group["hooks"] if _SIGN not in str(hook)]
    return group | {"hooks": others} if others else None


def _save(file: Path, settings: dict[str, Any]) -> None:
    write_whole(
        file, (json.dumps(settings, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace"), like=file
    )


def _original(originals: Path, checkout: Checkout, name: str) -> Path:
    return originals / f"{name}-{checkout.git_dir.name}.json"


def _exclusion(path: str) -> bytes:
    return f"\n{_EXCLUDE_NOTE}\n/{path}\n".encode()


def _exclude(checkout: Checkout, path: str) -> None:
    file = checkout.common_dir / "info/exclude"
    file.parent.mkdir(exist_ok=True)
    with file.open("ab") as stream:
        stream.write(_exclusion(path))
