"""The parts of git's config that decide which hooks run."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from scopehooks.git.checkout import Checkout, version_of

PREK_HOOK = "prek-managed-"
LINKED_SUFFIX = "-linked"


class HookConfig(NamedTuple):
    hooks_path: str | None
    commands: dict[str, dict[str, str]]  # event -> name -> shell command, for the config hooks that must run behind us


def read(checkout: Checkout, ours: Path) -> HookConfig:
    """As the user's own config files have it: without our included file, or this command's `-c` options."""
    query = ("-z", "--show-scope", "--show-origin", "--get-regexp", r"^(core\.hookspath|hook\.)")
    fields = os.fsdecode(checkout.attempt("config", *query).stdout).split("\0")
    values, events = {}, defaultdict[str, list[str]](list)
    for scope, origin, record in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        key, _, value = record.partition("\n")
        if scope not in ("command", "worktree") and not origin.removesuffix(LINKED_SUFFIX).endswith(_relative(ours)):
            values[key] = value
            events[key] += [value] if scope == "local" else [""]
    commands: dict[str, dict[str, str]] = {}
    for name in (found[1] for key in values if (found := re.fullmatch(r"hook\.(.+)\.command", key))):
        # Any hook ahead of a commit may take edits off the disk. On git 2.54 and later, prek writes no script.
        is_early = events[f"hook.{name}.event"] == ["pre-commit"] and version_of(checkout) >= (2, 54)
        if values.get(f"hook.{name}.enabled") != "false" and (is_early or name.startswith(PREK_HOOK)):
            event = "pre-commit" if is_early else name.removeprefix(PREK_HOOK)
            commands.setdefault(event, {})[name] = values[f"hook.{name}.command"]
    path = values.get("core.hookspath")
    return HookConfig(path and os.path.expanduser(path), commands)


def hooks_directory(checkout: Checkout) -> Path:
    """Where git looks for hooks in this checkout, for this caller."""
    found = checkout.as_user("rev-parse", "--path-format=absolute", "--git-path", "hooks", capture=True).stdout
    return Path(os.fsdecode(found).rstrip("\n"))


def texts(ours: Path, hooks_path: Path | None, disabled: Iterable[str]) -> dict[Path, bytes]:
    """The main checkout's path is relative, so that it holds when the repository is moved."""

    def setting(path: str) -> str:
        return f"[core]\n\thooksPath = {_quoted(path)}\n"

    lines, linked = [f"[hook {_quoted(name)}]\n\tenabled = false\n" for name in disabled], ""
    if hooks_path and hooks_path.parent.name == ".git":
        lines += [setting(f".git/{hooks_path.name}"), '[includeIf "gitdir:**/.git/worktrees/*"]\n']
        lines, linked = [*lines, f"\tpath = {ours.name}{LINKED_SUFFIX}\n"], setting(hooks_path.as_posix())
    elif hooks_path:
        lines.append(setting(hooks_path.as_posix()))
    return {ours: os.fsencode("".join(lines)), ours.with_name(ours.name + LINKED_SUFFIX): os.fsencode(linked)}


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def include(checkout: Checkout, ours: Path, wanted: bool) -> None:
    """An include at the end of the config wins even after husky sets `core.hooksPath` again."""
    local, value = ("config", "--file", str(checkout.common_dir / "config")), _relative(ours)
    present = value in checkout.setting(*local[1:], "--get-all", "include.path").splitlines()
    if wanted and not present:
        checkout.git(*local, "--add", "include.path", value)
    elif present and not wanted:
        checkout.git(*local, "--fixed-value", "--unset-all", "include.path", value)


def _relative(ours: Path) -> str:
    return f"{ours.parent.name}/{ours.name}"
