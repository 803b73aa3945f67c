"""Making and removing linked worktrees."""

import os
import shutil
from pathlib import Path

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout, GitFailed, locate

INCLUDE_FILE = ".worktreeinclude"


def is_branch_name(checkout: Checkout, name: str) -> bool:
    return checkout.attempt("check-ref-format", "--branch", name).returncode == 0


def add(checkout: Checkout, folder: Path, branch: str) -> Checkout:
    """The user's post-checkout hook runs, as it may be what sets a new worktree up."""
    done = checkout.as_user("worktree", "add", "--quiet", "-b", branch, str(folder), "HEAD", capture=True)
    if done.returncode:
        raise GitFailed("could not make the worktree", *os.fsdecode(done.stderr).splitlines())
    made = locate(folder, checkout.env)
    for path in included(checkout):
        if not os.path.lexists(folder / path):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(checkout.root / path, folder / path, follow_symlinks=False)
    return made


def included(checkout: Checkout) -> list[str]:
    """The ignored files that `.worktreeinclude` lists."""
    if not (checkout.root / INCLUDE_FILE).is_file():
        return []
    listed = checkout.git("ls-files", "-z", "--others", "--ignored", f"--exclude-from={INCLUDE_FILE}").split("\0")[:-1]
    return sorted(path for path in worktree.ignored(checkout, listed) if not path.endswith("/")) if listed else []


def remove(checkout: Checkout, folder: Path, branch: str | None, force: bool = False) -> str | None:
    """What git said, if it would not."""
    done = checkout.attempt("worktree", "remove", *(["--force"] if force else []), str(folder))
    if branch and not folder.exists():
        checkout.attempt("branch", "-D", branch)
    if (
        not os.path.exists(folder)
        and folder.parent.is_dir()
        and not os.listdir(folder.parent)
        and folder.parent.suffix == ".worktrees"
    ):
        folder.parent.rmdir()
    return os.fsdecode(done.stderr).strip().partition("\n")[0] if done.returncode else None
