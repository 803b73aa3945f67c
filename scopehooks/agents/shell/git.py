"""One git command line, taken apart."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from scopehooks.agents.shell.reader import Call, joined
from scopehooks.git.intent import GLOBAL_OPTIONS_WITH_VALUE

READ_ONLY = frozenset(
    """status diff log show rev-parse rev-list ls-files ls-tree ls-remote cat-file grep blame describe shortlog version
    help merge-base for-each-ref show-ref name-rev check-ignore diff-tree diff-index diff-files var count-objects fsck
    cherry range-diff whatchanged fetch push remote tag notes gc""".split()  # noqa: SIM905
)


class GitCall(NamedTuple):
    name: str
    arguments: list[str]
    cwd: Path | None
    settings: dict[str, str]  # from -c, by lower-case key
    changed: dict[str, str]
    content_of: Callable[[str], str]  # a file as typed, or `-`


def git_call(call: Call) -> GitCall:
    words, cwd, settings, changed = call.words[1:], call.cwd, {}, dict(call.changed)
    while words and words[0].startswith("-"):
        option, equals, value = words.pop(0).partition("=")
        if not equals and option in GLOBAL_OPTIONS_WITH_VALUE and words:
            value = words.pop(0)
        if option == "-C":
            cwd = joined(cwd, value)
        elif option in ("-c", "--config-env"):
            key, equals, setting = value.partition("=")
            settings[key.lower()] = changed.get(setting, "") if option != "-c" else setting if equals else "true"
        elif option in ("--git-dir", "--work-tree"):
            changed["GIT_DIR" if option == "--git-dir" else "GIT_WORK_TREE"] = value
    count = changed.get("GIT_CONFIG_COUNT", "")
    for number in range(min(int(count), 100) if count.isdecimal() else 0):
        key, value = (changed.get(f"GIT_CONFIG_{part}_{number}", "") for part in ("KEY", "VALUE"))
        settings.setdefault(key.lower(), value)
    settings.pop("", None)
    if tree := changed.get("GIT_WORK_TREE"):
        cwd = joined(cwd, tree)
    elif directory := changed.get("GIT_DIR"):
        # With no work tree named, git takes the current directory for one. Only the ordinary case is followed.
        cwd = cwd if cwd and joined(cwd, directory) == cwd / ".git" else None
    return GitCall(words[0] if words else "help", words[1:], cwd, settings, changed, call._replace(cwd=cwd).content_of)
