"""The sh process that waits for one job."""

import contextlib
import os
import shlex
import signal
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from scopehooks.githooks import exchange
from scopehooks.guard import leases
from scopehooks.install.layout import without_git_shim
from scopehooks.model.answer import Answer
from scopehooks.model.environment import LOCATION_VARIABLES
from scopehooks.model.errors import Declined

SUFFIXES = ("", ".beat", ".done", ".out", ".err", ".run", ".ran")


class Client:
    def __init__(self, box: Path, pid: int, timer: int) -> None:
        self.pid, self._timer = pid, timer
        self.job = box / f"{pid}.{timer}"

    def reply(self, result: Answer | None) -> None:
        with contextlib.suppress(OSError):
            exchange.reply(self.job, result)
        self._wake()

    def run(self, command: Sequence[str], cwd: Path, env: Mapping[str, str], errors: Path | None) -> int:
        """Has the client run it, with these variables on top of its own. What it prints goes to stderr, or `errors`."""
        settings = (f"{name}={value}" for name, value in without_git_shim(env).items())
        script = f"cd {shlex.quote(str(cwd))} || exit\nunset {' '.join(LOCATION_VARIABLES)}\n"
        script += f"export {shlex.join(settings)}\nexec {shlex.join(command)} "
        script += f">{shlex.quote(str(errors))} 2>&1\n" if errors else ">&2\n"
        Path(f"{self.job}.run").write_bytes(os.fsencode(script))
        (ran := Path(f"{self.job}.ran")).write_bytes(b"")
        Path(f"{self.job}.done").write_bytes(b"run small\n")
        self._wake()
        since = checked = time.monotonic()
        while not (said := ran.read_bytes()).endswith(b"\n"):
            exchange.pause(since)
            if time.monotonic() - checked > exchange.BEAT:
                if not leases.is_alive(self.pid):
                    raise Declined("the command was interrupted")
                checked = time.monotonic()
        status, self._timer = map(int, said.split())
        return status

    def _wake(self) -> None:
        with contextlib.suppress(OSError):
            if parent_of(self._timer) == self.pid:  # and not some later process with the same id
                os.kill(self._timer, signal.SIGKILL)


def parent_of(pid: int) -> int | None:
    try:
        return psutil.Process(pid).ppid()
    except psutil.Error, OSError:
        return None
