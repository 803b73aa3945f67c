"""A checkout of any tree, away from everyone's. It is kept between uses, so that only what differs is written."""

import hashlib
import os
import shutil
import sys
import tempfile
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from scopehooks.git.checkout import Checkout
from scopehooks.model.errors import CannotCheck

_INDEX_AS_LEFT = ".git/index-as-left"
_OFF = ("sparseCheckout", "splitIndex", "fsmonitor", "untrackedCache", "ignoreStat")
_WHOLE_AND_PLAIN = [word for setting in _OFF for word in ("-c", f"core.{setting}=false")]


def folder_for(checkout: Checkout, name: str = "") -> Path:
    """Outside the repository, where tools that look in parent directories would find neighbours' files."""
    return temporary_folder() / hashlib.sha256(os.fsencode(checkout.common_dir)).hexdigest()[:12] / name


def temporary_folder() -> Path:
    user = "" if sys.platform == "win32" else f"-{os.geteuid()}"
    top = Path(tempfile.gettempdir(), f"scopehooks{user}")
    top.mkdir(mode=0o700, exist_ok=True)
    if user and (top.lstat().st_uid != os.geteuid() or top.lstat().st_mode & 0o077):
        raise CannotCheck(f"{top} is not private to this user", "Remove it, or set TMPDIR.")
    return top


class PrivateCopy:
    """What the last check left behind is cleared by `background`, while the caller works out which tree it wants."""

    def __init__(self, source: Checkout, folder: Path, background: Executor) -> None:
        self.folder, self._source = folder, source
        # The real repository writes the files, so that they go through its filters as in any checkout.
        self._writer = replace(source, root=folder, is_bare=False, index=folder / ".git/index")
        self._was_untouched = background.submit(self._clear)

    def bring_up(self, head: str | None, tree: str) -> None:
        was_untouched = self._was_untouched.result()
        _make_repository(self._source, self.folder / ".git", head)
        reading = (*_WHOLE_AND_PLAIN, "read-tree", "-u", "--no-recurse-submodules")
        # Only --reset looks at every file again.
        if not was_untouched or self._writer.attempt(*reading, "-m", tree).returncode:
            self._writer.git(*reading, "--reset", tree)
        (self.folder / _INDEX_AS_LEFT).write_text(self._index_stamp())

    def like_its_source(self) -> Checkout:
        """On the same branch and with the same settings, as the user's hooks expect."""
        git_dir, source = self.folder / ".git", self._source
        copy = Checkout(self.folder, git_dir, git_dir, False, source.env)
        if branch := source.branch():
            (git_dir / "HEAD").write_bytes(os.fsencode(f"ref: {branch}\n"))
        if (info := source.common_dir / "info").is_dir():
            shutil.copytree(info, git_dir / "info", ignore=shutil.ignore_patterns("sparse-checkout", "refs"))
        settings = {"include.path": source.common_dir / "config", "lfs.storage": source.common_dir / "lfs"}
        for key, value in (settings | {"core.hooksPath": os.devnull}).items():
            copy.git("config", "--file", str(git_dir / "config"), key, str(value))
        return copy

    def _index_stamp(self) -> str:
        facts = (self.folder / ".git/index").stat()
        return f"{facts.st_ino} {facts.st_mtime_ns}"

    def _clear(self) -> bool:
        (git_dir := self.folder / ".git").mkdir(parents=True, exist_ok=True)
        try:  # a check may have told git to overlook a file
            has_same_index = (self.folder / _INDEX_AS_LEFT).read_text() == self._index_stamp()
        except FileNotFoundError:
            has_same_index = False
        for leftover in git_dir.iterdir():
            if leftover.is_dir():
                discard(leftover)
            elif leftover.name != "index":
                leftover.unlink()
        self._writer.git(*_WHOLE_AND_PLAIN, "clean", "-qffdx")  # a link is removed, and never followed
        return has_same_index and not self._writer.attempt(*_WHOLE_AND_PLAIN, "diff-files", "--quiet").returncode


def _make_repository(source: Checkout, git_dir: Path, head: str | None) -> None:
    """One of its own, so that a check that runs git cannot reach the real one. Only its index outlives a check."""
    for folder in ("objects/info", "refs"):
        (git_dir / folder).mkdir(parents=True, exist_ok=True)
    (git_dir / "HEAD").write_text(f"{head or 'ref: refs/heads/main'}\n")
    (git_dir / "objects/info/alternates").write_bytes(os.fsencode(source.common_dir / "objects") + b"\n")
    refs = source.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
    (git_dir / "packed-refs").write_bytes(os.fsencode(refs))
    if (shallow := source.common_dir / "shallow").exists():
        shutil.copy(shallow, git_dir)


def discard(folder: Path) -> None:
    if sys.platform == "win32":  # which deletes no read-only file, and git's objects are that
        for file in (folder / ".git/objects").rglob("*"):
            file.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)
