"""What git and find would print for another command. Only dirty files are listed, as only they can be lost."""

import os
from pathlib import Path

from scopehooks.agents.checkouts import Place, Places, real
from scopehooks.agents.shell import options
from scopehooks.agents.shell.files import effect_of
from scopehooks.agents.shell.git import GitCall, git_call
from scopehooks.agents.shell.reader import Call
from scopehooks.agents.shell.words import UNKNOWN
from scopehooks.git import worktree
from scopehooks.git.worktree import DirtyFile


def names_printed(places: Places, call: Call) -> list[str] | None:
    git = git_call(call) if call.program == "git" else None
    cwd = git.cwd if git else call.cwd
    if not cwd or UNKNOWN in "".join(call.words) or not (git or call.program == "find"):
        return None
    if not os.path.isdir(cwd) or not (place := places.around(real(cwd))):
        return None
    return _by_git(place, git, real(cwd)) if git else _by_find(place, call, real(cwd))


def _by_find(place: Place, call: Call, cwd: Path) -> list[str] | None:
    effect = effect_of(call._replace(words=[*(w for w in call.words if w not in ("-print", "-print0")), "-delete"]))
    files = (place.checkout.root / path for path in place.dirty)
    inside = [file for file in files if any(file.is_relative_to(real(top)) for top in effect.removes)]
    return [os.path.relpath(file, cwd) for file in inside if effect.only(file)] if effect.only else None


def _by_git(place: Place, git: GitCall, cwd: Path) -> list[str] | None:
    given, prefix = options.parse(git.arguments), place.relative(cwd) or ""
    flags = given.flags.keys() - {"-z", "--exclude-standard", "--binary"}
    pathspecs = [word for word in given.all_operands if word != "HEAD"]

    def dirty(untracked: bool) -> list[DirtyFile]:
        found = (
            worktree.dirty_matching(place.checkout, pathspecs, prefix, untracked) if pathspecs else place.dirty.values()
        )
        return [file for file in found if file.is_untracked == untracked]

    if git.name == "ls-files" and flags in ({"-m"}, {"--modified"}, {"-o"}, {"--others"}):
        files = (place.checkout.root / file.path for file in dirty(given.has("-o", "--others")))
        return [file.relative_to(cwd).as_posix() for file in files if file.is_relative_to(cwd)]
    if git.name != "diff" or flags - {"--name-only", "--diff-filter"}:
        return None
    if any(not os.path.lexists(cwd / word) and "*" not in word for word in given.operands if word != "HEAD"):
        return None  # between commits
    paths = [file.path for file in dirty(False) if _passes(file, given.value("--diff-filter") or "")]
    return paths if given.has("--name-only") else [f"--- a/{path}\n+++ b/{path}" for path in paths]


def _passes(file: DirtyFile, diff_filter: str) -> bool:
    wanted = set(filter(str.isupper, diff_filter))
    return set(file.code.lower()).isdisjoint(diff_filter) and not (wanted and wanted.isdisjoint(file.code))
