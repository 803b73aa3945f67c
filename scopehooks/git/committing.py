"""The steps of `git commit`, taken one by one.

`git commit` passes every message in a checkout through one file, so two at once can swap messages.
"""

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scopehooks.git.checkout import Checkout, GitFailed
from scopehooks.model import trailer
from scopehooks.model.change import Commit
from scopehooks.model.who import TASK_VARIABLE

# Tells our own hooks that this commit is judged by the command that makes it.
JUDGED_VARIABLE = "SCOPEHOOKS_JUDGED"


class Extras(NamedTuple):
    """The user's own programs that a commit runs."""

    has_hooks: bool
    signs: bool
    has_filters: bool


def extras(checkout: Checkout, has_hook_files: bool) -> Extras:
    wanted = r"^(hook\..*\.command|commit\.gpgsign|filter\..*\.(clean|process))$"
    settings = checkout.setting("--type=bool-or-str", "--get-regexp", wanted).splitlines()
    signing = [line for line in settings if line.startswith("commit.gpgsign")]
    return Extras(
        has_hook_files or any(line.startswith("hook.") for line in settings),
        signing[-1:] == ["commit.gpgsign true"],
        # git-lfs is set up on most machines, gives the same content to every caller, and fails loudly.
        any(line.startswith("filter.") and not line.startswith("filter.lfs.") for line in settings),
    )


def run_hook(checkout: Checkout, name: str, *arguments: str) -> bool:
    env = {JUDGED_VARIABLE: "soon", "GIT_EDITOR": ":"}
    return checkout.as_user("hook", "run", "--ignore-missing", name, "--", *arguments, env=env).returncode == 0


def cleaned(checkout: Checkout, message: bytes, strip_comments: bool = False) -> bytes:
    return os.fsencode(checkout.git("stripspace", *(["--strip-comments"] if strip_comments else []), stdin=message))


def add_trailer(checkout: Checkout, file: Path, task: str, has_comments: bool = False) -> None:
    if not has_comments:  # git's own tool would take a subject such as "#12 Fix" for a comment
        file.write_bytes(trailer.appended(file.read_bytes(), task))
        return
    placement = ("--no-divider", "--where=end", "--if-exists=addIfDifferent", "--if-missing=add")
    checkout.git("interpret-trailers", "--in-place", *placement, f"--trailer={trailer.KEY}: {task}", str(file))


def commit_tree(
    checkout: Checkout,
    tree: str,
    parents: Sequence[str],
    message: bytes,
    signs: bool,
    env: Mapping[str, str] | None = None,
) -> str:
    options = [*(["-S"] if signs else []), *(word for parent in parents for word in ("-p", parent))]
    return checkout.git("commit-tree", *options, tree, stdin=message, env=env).strip()


def author_of(commit: Commit) -> dict[str, str]:
    return {"GIT_AUTHOR_NAME": commit.author, "GIT_AUTHOR_EMAIL": commit.email, "GIT_AUTHOR_DATE": git_date(commit)}


def with_trailers(checkout: Checkout, message: bytes, trailers: Sequence[str]) -> bytes:
    options = (f"--trailer={line}" for line in trailers)
    return os.fsencode(checkout.git("interpret-trailers", "--no-divider", *options, stdin=message))


def edited(checkout: Checkout, message: bytes) -> bytes:
    """In the user's editor."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "COMMIT_EDITMSG")).write_bytes(message)
        editor = checkout.git("var", "GIT_EDITOR").strip()
        if subprocess.run(["sh", "-c", f'{editor} "$@"', editor, file], env=dict(checkout.env)).returncode:
            raise GitFailed(f"the editor failed: {editor}")
        return cleaned(checkout, file.read_bytes(), strip_comments=True)


def advance_head(checkout: Checkout, commit: Commit, old: str | None, runs_hooks: bool) -> bool:
    """False if another commit landed first, or is landing."""
    reason = f"commit{' (amend)' if old != commit.parent else '' if old else ' (initial)'}: {commit.subject}"
    update = ("update-ref", "-m", reason, "HEAD", commit.id, old or "")
    done = (
        checkout.as_user(*update, env={JUDGED_VARIABLE: commit.id}, capture=True)
        if runs_hooks
        else checkout.attempt(*update)
    )
    if done.returncode and b".lock'" not in done.stderr and checkout.resolve("HEAD") == old:
        raise GitFailed("the branch could not be moved", *os.fsdecode(done.stderr).splitlines())
    return not done.returncode


def conclude_operation(checkout: Checkout, message_file: Path | None, picked: Commit | None, task: str | None) -> bool:
    """Only `git commit` knows how to finish a merge or a pick."""
    message = ["--file", str(message_file)] if message_file else ["--no-edit", "--cleanup=strip"]
    author = [f"--author={picked.author} <{picked.email}>", f"--date={git_date(picked)}"] if picked else []
    return checkout.as_user("commit", "--quiet", *message, *author, env={TASK_VARIABLE: task or ""}).returncode == 0


def git_date(commit: Commit) -> str:
    """The author date, as `git commit` exports it to its hooks."""
    return f"@{commit.author_time} {commit.zone}"
