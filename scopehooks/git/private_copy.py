"""A checkout of any tree, away from everyone's. It is kept between uses, so that only what differs is written."""

import hashlib
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from scopehooks.git.checkout import Checkout
from scopehooks.model.errors import CannotCheck

_OFF = ("sparseCheckout", "splitIndex", "fsmonitor", "untrackedCache", "ignoreStat")
_WHOLE_AND_PLAIN = [word for setting in _OFF for word in ("-c", f"core.{setting}=false")]


def folder_for(checkout: Checkout, name: str = "") -> Path:
    """Outside the repository, where tools that look in parent directories would find neighbours' files."""
    user = "" if sys.platform == "win32" else f"-{os.geteuid()}"
    top = Path(tempfile.gettempdir(), f"scopehooks{user}")
    top.mkdir(mode=0o700, exist_ok=True)
    if user and (top.lstat().st_uid != os.geteuid() or top.lstat().st_mode & 0o077):
        raise CannotCheck(f"{top} is not private to this user", "Remove it, or set TMPDIR.")
    return top / hashlib.sha256(os.fsencode(checkout.common_dir)).hexdigest()[:12] / name


def bring_up(source: Checkout, folder: Path, head: str | None, tree: str) -> None:
    git_dir = folder / ".git"
    _make_repository(source, git_dir, head)
    # The real repository writes the files, so that they go through its filters as in any checkout.
    writer = replace(source, root=folder, is_bare=False, index=git_dir / "index")
    writer.git(*_WHOLE_AND_PLAIN, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
    writer.git(*_WHOLE_AND_PLAIN, "clean", "-qffdx")  # a link is removed, and never followed


def _make_repository(source: Checkout, git_dir: Path, head: str | None) -> None:
    """One of its own, so that a check that runs git cannot reach the real one. Only its index outlives a check."""
    for leftover in git_dir.iterdir() if git_dir.is_dir() else ():
        if leftover.is_dir():
            discard(leftover)
        elif leftover.name != "index":
            leftover.unlink()
    for folder in ("objects/info", "refs"):
        (git_dir / folder).mkdir(parents=True, exist_ok=True)
    (git_dir / "HEAD").write_text(f"{head or 'ref: refs/heads/main'}\n")
    (git_dir / "objects/info/alternates").write_bytes(os.fsencode(source.common_dir / "objects") + b"\n")
    refs = source.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
    (git_dir / "packed-refs").write_bytes(os.fsencode(refs))
    if (shallow := source.common_dir / "shallow").exists():
        shutil.copy(shallow, git_dir)


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
