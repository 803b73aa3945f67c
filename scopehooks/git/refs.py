"""Loose refs, read and swapped without starting git, which would cost more than all else in a hook.

Whatever is not a plain file (a packed ref, reftable) is left to git.
"""

import os
import re
from pathlib import Path

ZERO = "0" * 40  # the id that git gives a ref which is not there

_ID = re.compile(rb"(?!0{40})[0-9a-f]{40}\n")  # a worktree that is being added has zeros


def read(git_dir: Path, common_dir: Path, name: str) -> str | None:
    """None where git must be asked."""
    if name != "HEAD" and not name.startswith(("refs/heads/", "refs/notes/")):
        return None
    try:
        with open(f"{git_dir if name == 'HEAD' else common_dir}/{name}", "rb") as stream:
            content = stream.read()
    except OSError, ValueError:
        return None
    if name == "HEAD" and content.startswith(b"ref: "):
        return read(git_dir, common_dir, os.fsdecode(content[5:].strip()))
    return content[:40].decode() if _ID.fullmatch(content) else None


def swap(common_dir: Path, name: str, old: str, new: str) -> bool:
    """By git's own locking protocol. It writes no reflog."""
    lock = f"{common_dir}/{name}.lock"
    try:
        stream = open(lock, "xb")  # noqa: SIM115 (only a lock that we made may be removed)
    except FileExistsError, FileNotFoundError:
        return False
    try:
        with stream:
            stream.write(f"{new}\n".encode())
        if read(common_dir, common_dir, name) == old:
            os.replace(lock, f"{common_dir}/{name}")
            return True
    except BaseException:
        os.unlink(lock)
        raise
    os.unlink(lock)
    return False
