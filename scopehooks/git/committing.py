"""The steps of `git commit`, taken one by one.

`git commit` passes every message in a checkout through one file, so two at once can swap messages.
"""

import os
import subprocess
import tempfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scopehooks.git.checkout import Checkout, GitFailed, Runner, without_location
from scopehooks.model import trailer
from scopehooks.model.change import Commit
from scopehooks.model.who import TASK_VARIABLE

# Tells our own hooks that this commit is judged by the command that makes it.
JUDGED_VARIABLE = "SCOPEHOOKS_JUDGED"
HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "reference-transaction", "post-commit")


class Extras(NamedTuple):
    """The user's own programs that a commit runs."""

    hooks: Collection[str]
    signs: bool
    has_filters: bool


def extras(checkout: Checkout, hook_files: Collection[str]) -> Extras:
    wanted = r"^(hook\..*\.command|commit\.gpgsign|filter\..*\.(clean|process))$"
    settings = checkout.setting("--type=bool-or-str", "--get-regexp", wanted).splitlines()
    signing = [line for line in settings if line.startswith("commit.gpgsign")]
    return Extras(
        HOOKS if any(line.startswith("hook.") for line in settings) else hook_files,
        signing[-1:] == ["commit.gpgsign true"],
        # git-lfs is set up on most machines, gives the same content to every caller, and fails loudly.
        any(line.startswith("filter.") and not line.startswith("filter.lfs.") for line in settings),
    )


class UserHooks(NamedTuple):
    """They need the caller's variables and terminal, so the worker has its client run them."""

    names: Collection[str]
    env: Mapping[str, str]
    client: Runner | None

    def run(self, checkout: Checkout, name: str, *arguments: str) -> bool:
        command = ("hook", "run", "--ignore-missing", name, "--", *arguments)
        env = {JUDGED_VARIABLE: "soon", "GIT_EDITOR": ":"}
        return name not in self.names or not self.git(checkout, command, env).returncode

    def git(
        self, checkout: Checkout, args: Sequence[str], env: Mapping[str, str], capture: bool = False
    ) -> subprocess.CompletedProcess[bytes]:
        if not self.client:
            return checkout.as_user(*args, env=env, capture=capture)
        index = {"GIT_INDEX_FILE": str(checkout.index)} if checkout.index else {}
        env, errors = {**without_location(self.env), **index, **env}, checkout.git_dir / "scopehooks-errors"
        try:
            status = self.client(("git", *args), checkout.root, env, errors if capture else None)
            return subprocess.CompletedProcess(args, status, b"", errors.read_bytes() if capture else b"")
        finally:
            errors.unlink(missing_ok=True)


def cleaned(checkout: Checkout, message: bytes, strip_comments: bool = False) -> bytes:
    if message.strip() and not strip_comments and message.splitlines() == [message.strip()]:
        return message.rstrip() + b"\n"  # one tidy line, which is not worth a process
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


def advance_head(checkout: Checkout, commit: Commit, old: str | None, hooks: UserHooks) -> bool:
    """False if another commit landed first, or is landing."""
    reason = f"commit{' (amend)' if old != commit.parent else '' if old else ' (initial)'}: {commit.subject}"
    update = ("update-ref", "-m", reason, "HEAD", commit.id, old or "")
    done = (
        hooks.git(checkout, update, {JUDGED_VARIABLE: commit.id}, capture=True)
        if "reference-transaction" in hooks.names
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
