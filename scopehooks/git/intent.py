"""The git command that is running a hook. It explains effects that look alike, and never says who is acting."""

import re
from collections.abc import Sequence
from typing import NamedTuple

lazy import psutil

GLOBAL_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source")


class GitCommand(NamedTuple):
    name: str | None = None  # None where the process cannot be seen
    arguments: tuple[str, ...] = ()


def command_of(pid: int | None) -> GitCommand:
    try:
        program, *words = psutil.Process(pid).cmdline() if pid else [""]
    except psutil.Error, ValueError, OSError:
        return GitCommand()
    program = program.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    if program.startswith("git-"):
        return GitCommand(program.removeprefix("git-"), tuple(words))
    while words and words[0].startswith("-"):
        del words[: 2 if words[0] in GLOBAL_OPTIONS_WITH_VALUE else 1]
    return GitCommand(words[0], tuple(words[1:])) if program == "git" and words else GitCommand()


def running(name: str) -> list[tuple[str, ...]]:
    """The arguments of each git process on the machine that runs this command."""
    return [command.arguments for command in map(command_of, psutil.pids()) if command.name == name]


def messages(arguments: Sequence[str]) -> list[str]:
    """The paragraphs that `git commit` was given with -m."""
    flags = (re.fullmatch(r"(?:-[aeinoqsv]*m|--message=?)(.*)", word, re.S) for word in arguments)
    return [flag[1] or after for flag, after in zip(flags, [*arguments[1:], ""], strict=False) if flag]


def deletes_branches(command: GitCommand) -> bool:
    """A rename is reported as a deletion too, and git loses the branch if it is stopped half way."""
    return command.name == "update-ref" or (command.name == "branch" and _has(command, r"-\w*[dD]\w*|--de\w*"))


def stashes_everything(command: GitCommand) -> bool:
    is_partial = stash_pathspecs(command) or _has(command, r"-\w*[pS]\w*|--(pat|sta).*")
    return command.name == "stash" and not is_partial


def _has(command: GitCommand, option: str) -> bool:
    return any(re.fullmatch(option, word) for word in command.arguments)


def stash_pathspecs(command: GitCommand) -> list[str]:
    """Empty for a stash of everything, and where the command is not known."""
    words = list(command.arguments)
    if command.name != "stash" or not words or words[0] == "save":
        return []
    if "--" in words:
        return words[words.index("--") + 1 :]
    pathspecs = []
    while words:
        word = words.pop(0)
        if word in ("--message", "--pathspec-from-file") or (word[:1] == "-" and word[1:2] != "-" and word[-1] == "m"):
            del words[:1]
        elif not word.startswith("-"):
            pathspecs.append(word)
    return pathspecs[1:]  # the first word is `push`
