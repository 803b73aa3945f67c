"""Commands that would turn the hooks off, or hide who is acting. `--no-verify` does neither."""

import re
from collections.abc import Mapping
from pathlib import Path

from scopehooks.agents.shell import options
from scopehooks.agents.shell.git import GitCall
from scopehooks.git.checkout import Checkout
from scopehooks.harnesses.known import IDENTITY_VARIABLES

_MOVES_REFS = (
    "commit",
    "merge",
    "rebase",
    "cherry-pick",
    "revert",
    "reset",
    "stash",
    "am",
    "pull",
    "update-ref",
    "branch",
)
_OUR_VARIABLES = ("SCOPEHOOKS_JUDGED", "SCOPEHOOKS_PROBE")
_HOOK_SETTING = re.compile(r"core\.hookspath|include\.path|include|core", re.I)
_OUR_FILES = re.compile(
    r"hooks(/(pre-commit|commit-msg|pre-push|reference-transaction))?|scopehooks(-hooks)?(/.*)?|config"
)


def by_git(git: GitCall, env: Mapping[str, str]) -> str | None:
    """What the command does, in a few words, if it gets round the hooks."""
    if git.name == "config":
        given = options.parse(git.arguments, ("-f", "--file", "--type"))
        verb, operands = (
            (given.operands[0], given.operands[1:])
            if given.operands[:1] in (["set"], ["unset"])
            else ("", given.operands)
        )
        writes = verb or len(operands) > 1 or given.has("--unset", "--unset-all", "--remove-section")
        is_query = given.has("--get", "--get-all", "--get-regexp")
        adds_include = operands[:1] == ["include.path"] and given.has("--add")
        is_bypass = operands and _HOOK_SETTING.fullmatch(operands[0]) and writes and not is_query and not adds_include
        return f"changes {operands[0]}" if is_bypass else None
    if git.name not in _MOVES_REFS:
        return None
    by_variable = any(
        "hookspath" in value.lower() for name, value in git.changed.items() if name.startswith("GIT_CONFIG")
    )
    if "core.hookspath" in git.settings or by_variable:
        return "sets core.hooksPath"
    if ours := [name for name in _OUR_VARIABLES if git.changed.get(name)]:
        return f"sets {ours[0]}"
    hidden = [name for name in IDENTITY_VARIABLES if env.get(name) and git.changed.get(name) == ""]
    return f"unsets {hidden[0]}" if hidden else None


def by_file(checkout: Checkout, path: Path) -> str | None:
    if not path.is_relative_to(checkout.common_dir):
        return None
    inside = path.relative_to(checkout.common_dir).as_posix()
    return f"changes {path}" if inside == "." or _OUR_FILES.fullmatch(inside) else None
