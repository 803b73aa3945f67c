"""A checkout of any tree, away from everyone's. It is kept between uses, so that only what differs is written."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from scopehooks.git.checkout import Checkout
from scopehooks.model.errors import CannotCheck


def folder_for(checkout: Checkout, name: str = "") -> Path:
    """Outside the repository, where tools that look in parent directories would find neighbours' files."""
    user = "" if sys.platform == "win32" else f"-{os.geteuid()}"
    top = Path(tempfile.gettempdir(), f"scopehooks{user}")
    top.mkdir(mode=0o700, exist_ok=True)
    if user and (top.lstat().st_uid != os.geteuid() or top.lstat().st_mode & 0o077):
        raise CannotCheck(f"{top} is not private to this user", "Remove it, or set TMPDIR.")
    return top / hashlib.sha256(os.fsencode(checkout.common_dir)).hexdigest()[:12] / name


def bring_up(source: Checkout, folder: Path, head: str | None, tree: str, links: Sequence[str]) -> None:
    copy = Checkout(folder, folder / ".git", folder / ".git", False, source.env)
    # A cleaner of temporary files may have taken any part of it.
    if not (folder / ".git/HEAD").exists() or copy.attempt("rev-parse", "--git-dir").returncode:
        discard(folder)
        folder.mkdir(parents=True)
        copy.git("init", "--quiet", "--template=", env={"GIT_DEFAULT_HASH": "sha1"})
    # It is a repository of its own, so a check that runs git cannot reach the real one.
    (copy.git_dir / "objects/info").mkdir(parents=True, exist_ok=True)
    (copy.git_dir / "objects/info/alternates").write_bytes(os.fsencode(source.common_dir / "objects") + b"\n")
    if (shallow := source.common_dir / "shallow").exists():
        shutil.copy(shallow, copy.git_dir)
    (copy.git_dir / "index.lock").unlink(missing_ok=True)
    if head:
        copy.git("update-ref", "--no-deref", "HEAD", head)
    copy.git("read-tree", "--reset", "-u", tree)
    copy.git("clean", "-qffdx")  # a link is removed, and never followed
    for path in links:
        if os.path.lexists(source.root / path) and not os.path.lexists(folder / path):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).symlink_to(source.root / path, target_is_directory=(source.root / path).is_dir())


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
