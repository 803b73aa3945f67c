"""Finds the scopehooks processes of one scratch repository, and kills one in the middle of its work."""

import contextlib
import time
from pathlib import Path

import psutil

WORKER = "scopehooks.worker"


def words_of(process):
    """Empty once it has ended."""
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def worker_of(repo):
    with contextlib.suppress(OSError, psutil.Error):
        process = psutil.Process(int(repo.read(".git/scopehooks/worker/pid").split()[0]))
        if (words := words_of(process)) and WORKER in words and Path(words[-1]).is_relative_to(repo.root):
            return process
    return None


def escorts_of(repo):
    """They have left the hook that started them."""
    for sign in repo.root.glob(".git/scopehooks-escorts/*"):
        with contextlib.suppress(OSError, IndexError, psutil.Error):
            if sign.name.isdigit() and psutil.pid_exists(int(sign.name)):
                yield psutil.Process(int(sign.read_text().split()[0]))


def descendants(process):
    try:
        return [
            child
            for child in process.children(recursive=True)
            if not {WORKER, f"{WORKER}.watcher"} & {*words_of(child)}
        ]
    except psutil.Error:
        return []


def is_ours(process):
    """A hook, a command or the worker. Never git, and never the shell that stands for the user."""
    words = words_of(process)
    if not words or not Path(words[0]).name.startswith(("sh", "python")):
        return False
    return any("scopehooks" in word or ".git/hooks/" in word for word in words[1:5])


def kill_if_ours(process):
    """None if it was no longer a live process of ours. Otherwise the children that it leaves."""
    try:
        # Frozen first, so that it can neither end nor become git between the look and the kill.
        process.suspend()
        while process.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE, psutil.STATUS_DISK_SLEEP):
            time.sleep(0.001)
        if not is_ours(process):
            process.resume()
            return None
        orphans = descendants(process)
        process.kill()
    except psutil.NoSuchProcess:
        return None
    return orphans


def see_out(orphans):
    for orphan in orphans:
        with contextlib.suppress(psutil.NoSuchProcess):
            if words_of(orphan)[:1] == ["sleep"]:  # a dead client's timer
                orphan.kill()
        while orphan.is_running() and words_of(orphan):
            time.sleep(0.005)
