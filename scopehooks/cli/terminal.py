"""Colour, a pager and progress, as git has them."""

import contextlib
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import IO

from scopehooks.guard.workspace import Workspace

PROGRESS_DELAY = 1.0


def wants_colour(workspace: Workspace, choice: str | None) -> bool:
    if choice in ("always", "never"):
        return choice == "always"
    is_terminal = sys.stdout.isatty() and workspace.env.get("TERM") != "dumb" and not workspace.env.get("NO_COLOR")
    if choice == "auto":
        return is_terminal
    return workspace.checkout.setting("--get-colorbool", "color.diff", str(is_terminal).lower()) == "true"


@contextlib.contextmanager
def paged(workspace: Workspace, wanted: bool) -> Iterator[IO[bytes]]:
    pager = workspace.checkout.git("var", "GIT_PAGER").strip() if wanted and sys.stdout.isatty() else ""
    # Git's default is less, which not every machine has.
    if pager in ("", "cat") or (pager.isalpha() and not shutil.which(pager, path=workspace.env.get("PATH"))):
        yield sys.stdout.buffer
        return
    env = {"LESS": "FRX", "LV": "-c", **workspace.env}
    # Leaving the pager early is no failure.
    with (
        contextlib.suppress(BrokenPipeError),
        subprocess.Popen(pager, shell=True, stdin=subprocess.PIPE, env=env) as process,
    ):
        assert process.stdin
        # Ctrl-C is the pager's to handle, as when it stops a search.
        earlier = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            yield process.stdin
        finally:
            with contextlib.suppress(BrokenPipeError):
                process.stdin.close()
            process.wait()
            signal.signal(signal.SIGINT, earlier)


class Progress:
    """Shown only where the output itself is not there to be seen."""

    def __init__(self, forced: bool) -> None:
        is_wanted = sys.stderr.isatty() and not sys.stdout.isatty()
        self._due = 0.0 if forced else time.monotonic() + PROGRESS_DELAY if is_wanted else float("inf")
        self._line = ""

    def update(self, commits: int) -> None:
        if time.monotonic() >= self._due:
            self._line = f"\rAuditing commits: {commits:,}"
            print(self._line, end="", file=sys.stderr, flush=True)

    def finish(self) -> None:
        if self._line:
            print(f"{self._line}, done.", file=sys.stderr, flush=True)
