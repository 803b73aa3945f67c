"""Running git against a remote where nobody could answer a question, or wait for long."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Sequence
from typing import Any

import psutil

from scopehooks.git.checkout import Checkout

PATIENCE = 15.0
_NO_QUESTIONS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


def output(checkout: Checkout, args: Sequence[str]) -> str:
    """What git printed before it ended, or its time was up."""
    # In a session of its own it has no terminal. A pipe could be held open by an ssh that stays behind.
    with tempfile.TemporaryFile() as out:
        launch: dict[str, Any] = checkout.launch(args, _NO_QUESTIONS) | {
            "stdin": subprocess.DEVNULL,
            "stdout": out,
            "stderr": subprocess.DEVNULL,
        }
        with subprocess.Popen(**launch, start_new_session=True) as git:
            try:
                git.wait(PATIENCE)
            except subprocess.TimeoutExpired:
                with contextlib.suppress(psutil.Error):
                    for helper in psutil.Process(git.pid).children(recursive=True):
                        helper.terminate()
                git.terminate()
        out.seek(0)
        return os.fsdecode(out.read())
