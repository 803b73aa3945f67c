"""Finds a guarded checkout without starting git. This loads before every cold call, so it imports little."""

import os
import sys


def installed_around(directory: str) -> tuple[str, str, str] | None:
    """The root, git directory and common directory of a checkout that is the user's, and has our hooks."""
    while not os.path.lexists(git_dir := os.path.join(directory, ".git")):
        if os.path.basename(directory) == ".git" or directory == os.path.dirname(directory):
            return None
        directory = os.path.dirname(directory)
    try:
        is_theirs = sys.platform != "win32" and os.stat(git_dir).st_uid != os.geteuid()
        if os.path.isfile(git_dir):
            git_dir = os.path.join(directory, first_line(git_dir).removeprefix("gitdir: "))
        pointer = os.path.join(git_dir, "commondir")
        common_dir = os.path.join(git_dir, first_line(pointer)) if os.path.exists(pointer) else git_dir
    except OSError:
        return None
    if is_theirs or not os.path.isdir(os.path.join(common_dir, "scopehooks-hooks")):
        return None
    return directory, os.path.realpath(git_dir), os.path.realpath(common_dir)


def first_line(file: str) -> str:
    with open(file, "rb") as stream:
        return os.fsdecode(stream.readline().rstrip(b"\r\n"))
