"""Making and removing linked worktrees."""

import json
import os
import posixpath
import shutil
from collections.abc import Iterator
from pathlib import Path

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout, GitFailed, locate
from scopehooks.git.objects import file_id
from scopehooks.model.secrets import is_secret

INCLUDE_FILE = ".worktreeinclude"
_AS_COPIED = "scopehooks-included"  # in the worktree's git directory
_LOCK_REASON = "held by scopehooks task "
_SEARCHED_DEPTH = 3
_INSTALLED = ("node_modules", "vendor", "Pods")
_MADE_BY_A_TOOL = frozenset(("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta"))


def is_branch_name(checkout: Checkout, name: str) -> bool:
    return checkout.attempt("check-ref-format", "--branch", name).returncode == 0


def branch_in_the_way(checkout: Checkout, name: str) -> str | None:
    """A branch of that name, or one under it, as `name/x` is."""
    return (
        checkout.git("for-each-ref", "--count=1", "--format=%(refname:lstrip=2)", f"refs/heads/{name}").strip() or None
    )


def add(checkout: Checkout, folder: Path, branch: str, is_new: bool, start: str = "HEAD") -> Checkout:
    """The user's post-checkout hook runs, as it may be what sets a new worktree up."""
    arguments = ("-b", branch, str(folder), start) if is_new else (str(folder), branch)
    done = checkout.as_user("worktree", "add", "--quiet", *arguments, capture=True)
    if done.returncode:
        said = os.fsdecode(done.stderr)
        mend = ("git", "worktree", "prune") if "'prune'" in said else ()  # its folder was deleted by hand
        raise GitFailed("could not make the worktree", *said.splitlines(), next_command=mend)
    made, paths = locate(folder, checkout.env), _included(checkout, checkout)
    for path in paths:
        if not os.path.lexists(folder / path):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(checkout.root / path, folder / path, follow_symlinks=False)
    (made.git_dir / _AS_COPIED).write_text(json.dumps({path: _fingerprint(folder / path) for path in paths}))
    return made


def lock(checkout: Checkout, task: str) -> None:
    """Or a `git worktree prune` from where its folder cannot be seen, as in a container, would end it."""
    checkout.attempt("worktree", "lock", "--reason", _LOCK_REASON + task, str(checkout.root))


def unlock(git_dir: Path) -> None:
    if (file := git_dir / "locked").is_file() and file.read_bytes().startswith(_LOCK_REASON.encode()):
        file.unlink()


def forget(checkout: Checkout, gone: str) -> None:
    """A worktree whose folder was deleted."""
    unlock(checkout.common_dir / gone)
    folder = Path((checkout.common_dir / gone / "gitdir").read_text().strip()).parent
    checkout.attempt("worktree", "remove", str(checkout.common_dir / gone / folder))


def own_settings(checkout: Checkout, main: Checkout) -> list[str]:
    """Included files and ignored secrets that are neither as they were copied nor as the main checkout has them."""
    copied = json.loads(checkout.state_file(_AS_COPIED) or "{}")
    paths = {*copied, *ignored_secrets(checkout), *_included(checkout, checkout), *_included(checkout, main)}
    return sorted(
        path
        for path in paths
        if _fingerprint(checkout.root / path) not in (None, copied.get(path), _fingerprint(main.root / path))
    )


def ignored_secrets(checkout: Checkout) -> list[str]:
    root = checkout.root
    files = (file for path in worktree.ignored_entries(checkout) for file in _near_the_top(root, path, _SEARCHED_DEPTH))
    return [path for path in files if (root / path).is_file() and is_secret(path, (root / path).read_bytes)]


def _near_the_top(root: Path, path: str, depth: int) -> Iterator[str]:
    """Without installed packages and caches, which come with test keys of their own."""
    found = root / path
    if not os.access(found, os.R_OK):
        return
    if found.is_symlink() or not found.is_dir():
        yield path
    elif depth and found.name not in _INSTALLED and _MADE_BY_A_TOOL.isdisjoint(names := os.listdir(found)):
        for name in names:
            yield from _near_the_top(root, posixpath.join(path, name), depth - 1)


def _included(checkout: Checkout, listed_in: Checkout) -> list[str]:
    """The ignored files that `.worktreeinclude` lists."""
    if not (file := listed_in.root / INCLUDE_FILE).is_file():
        return []
    listed = checkout.git("ls-files", "-z", "--others", "--ignored", f"--exclude-from={file}").split("\0")[:-1]
    return sorted(path for path in worktree.ignored(checkout, listed) if not path.endswith("/")) if listed else []


def _fingerprint(file: Path) -> str | None:
    return os.readlink(file) if file.is_symlink() else file_id(file)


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
