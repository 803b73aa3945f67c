"""Running git against a remote where nobody could answer a question, or wait for long."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scopehooks.git.checkout import Checkout

PATIENCE = 20.0
_NO_QUESTIONS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",  # which also turns off core.askPass
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}


class Outcome(NamedTuple):
    status: int | None  # None where its time was up
    out: str
    err: str


def run(
    checkout: Checkout, args: Sequence[str], patience: float = PATIENCE, env: Mapping[str, str] | None = None
) -> Outcome:
    # In a session of its own it has no terminal to ask at. A pipe could be held open by an ssh that stays behind.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        launch = checkout.launch(args, _NO_QUESTIONS | dict(env or {}))
        launch |= {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
        no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        process, status = subprocess.Popen(**launch, start_new_session=True, creationflags=no_console), None
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                status = process.wait(patience)
        finally:
            _end(process)
        out.seek(0)
        err.seek(0)
        return Outcome(status, os.fsdecode(out.read()), err.read(1 << 16).decode(errors="replace"))


def _end(process: subprocess.Popen[bytes]) -> None:
    """With the helpers that it started. Git removes its locks when it is asked to end."""
    if process.poll() is not None:
        return
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        return
    for how in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(OSError):
            os.killpg(process.pid, how)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(1)
