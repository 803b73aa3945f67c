"""Starts and stops the worker, and hands it a command. This loads before every cold call, so it imports little."""

import os
import sys
lazy import contextlib
lazy import subprocess
lazy import time

lazy import psutil

from scopehooks.git.discovery import first_line, installed_around

SWITCH_VARIABLE = "SCOPEHOOKS_WORKER"  # 0 turns it off. The sh entry points set it to `missed` or `hung`.
MODULE = "scopehooks.worker"
WATCH_ORDERS, WATCHER_LOCK = "watch", "watcher.lock"
WARM_COMMANDS = ("status", "check", "claim", "commit", "overlap", "agent-hook")


def mailbox(common_dir: str | os.PathLike[str]) -> str:
    return os.path.join(common_dir, "scopehooks", "worker")


def hand_over(arguments: list[str]) -> None:
    """Becomes the sh launcher, which knows how to reach the worker. Returns if there is none to reach."""
    is_wanted = arguments and arguments[0] in WARM_COMMANDS and sys.platform != "win32"
    if is_wanted and SWITCH_VARIABLE not in os.environ and (found := installed_around(os.getcwd())):
        home = os.path.join(found[2], "scopehooks-hooks")
        try:
            if first_line(os.path.join(home, "python")) == sys.executable and os.path.exists(
                f"{mailbox(found[2])}/pid"
            ):
                os.execv(f"{home}/scopehooks", [f"{home}/scopehooks", *arguments])
        except OSError:
            return


def start_for_next_time(directory: str | None = None) -> None:
    """From a cold call, whose own answer never waits for it."""
    state = os.environ.pop(SWITCH_VARIABLE) if os.environ.get(SWITCH_VARIABLE) in ("missed", "hung") else None
    if (
        sys.platform == "win32"
        or os.environ.get(SWITCH_VARIABLE) == "0"
        or not (found := installed_around(directory or os.getcwd()))
    ):
        return
    with contextlib.suppress(OSError):  # a read-only .git, say
        if state == "hung":
            stop(found[2], patience=0)
        if first_line(os.path.join(found[2], "scopehooks-hooks", "python")) == sys.executable and not is_running(
            found[2]
        ):
            start(MODULE, found[2], dict(os.environ))


def start(module: str, common_dir: str, env: dict[str, str]) -> None:
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    command = [sys.executable, "-E", "-P", "-m", module, common_dir]
    subprocess.Popen(command, cwd="/", env=env, start_new_session=True, **quiet)  # type: ignore[call-overload]


def stop(common_dir: str | os.PathLike[str], patience: float = 3) -> None:
    box, deadline = mailbox(common_dir), time.monotonic() + patience
    with contextlib.suppress(OSError, ValueError, psutil.Error):
        number, _, *named = first_line(f"{box}/pid").split(" ", 2)
        pid, fifo = int(number), named[0] if named else f"{box}/in"
        pipe = os.open(fifo, os.O_RDWR | os.O_NONBLOCK)
        os.unlink(fifo)  # which the worker takes for its notice
        os.write(pipe, b"\n")
        os.close(pipe)
        process = psutil.Process(pid)
        if pid != os.getpid() and MODULE in process.cmdline():
            while is_running(common_dir):
                if time.monotonic() >= deadline:
                    process.kill()
                time.sleep(0.01)


def take_lock(common_dir: str | os.PathLike[str], name: str = "lock") -> int | None:
    """Held by the one worker, or watcher, for as long as it lives."""
    if sys.platform == "win32":
        return None
    import fcntl

    if not os.path.isdir(box := mailbox(common_dir)):
        os.mkdir(box, 0o700)
    lock = os.open(f"{box}/{name}", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(lock)
        return None
    return lock


def is_running(common_dir: str | os.PathLike[str], name: str = "lock") -> bool:
    if (lock := take_lock(common_dir, name)) is not None:
        os.close(lock)
    return lock is None
