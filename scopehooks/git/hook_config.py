"""The parts of git's config that decide which hooks run."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from scopehooks.git.checkout import Checkout

PREK_HOOK = "prek-managed-"


class HookConfig(NamedTuple):
    hooks_path: str | None
    prek_commands: dict[str, str]  # event -> shell command. On git 2.54 and later, prek writes no script.


def read(checkout: Checkout, ours: Path) -> HookConfig:
    """As the user's own config files have it: without our included file, or this command's `-c` options."""
    query = ("-z", "--show-scope", "--show-origin", "--get-regexp", r"^(core\.hookspath|hook\.)")
    fields = os.fsdecode(checkout.attempt("config", *query).stdout).split("\0")
    values = {}
    for scope, origin, record in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        key, _, value = record.partition("\n")
        if scope not in ("command", "worktree") and not origin.endswith(_relative(ours)):
            values[key] = value
    keys = (re.fullmatch(rf"hook\.{PREK_HOOK}(.+)\.command", key) for key in values)
    enabled = [key for key in keys if key and values.get(f"hook.{PREK_HOOK}{key[1]}.enabled") != "false"]
    path = values.get("core.hookspath")
    return HookConfig(path and os.path.expanduser(path), {key[1]: values[key[0]] for key in enabled})


def hooks_directory(checkout: Checkout) -> Path:
    """Where git looks for hooks in this checkout, for this caller."""
    found = checkout.as_user("rev-parse", "--path-format=absolute", "--git-path", "hooks", capture=True).stdout
    return Path(os.fsdecode(found).rstrip("\n"))


def text(hooks_path: Path | None, disabled_events: list[str]) -> bytes:
    quoted = re.sub(r'["\\]', r"\\\g<0>", hooks_path.as_posix()) if hooks_path else ""
    lines = [f'[core]\n\thooksPath = "{quoted}"\n'] if hooks_path else []
    lines += [f'[hook "{PREK_HOOK}{event}"]\n\tenabled = false\n' for event in disabled_events]
    return os.fsencode("".join(lines))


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
