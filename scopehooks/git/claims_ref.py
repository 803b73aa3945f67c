"""Fetching and pushing the claims ref. Neither asks the user anything, and each gives up in time."""

import contextlib
import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence

from scopehooks.git.checkout import Checkout, GitFailed
from scopehooks.model.team_claims import REF

FETCHED = "refs/scopehooks/team"  # this clone's copy of the ref
PATIENCE = 20.0  # seconds for one fetch or push, unless `scopehooks.timeout` in git's config says otherwise
SLOWER, LONGEST = 6, 600.0  # the next may take this many times as long as any so far, up to these seconds
MAX_SAID = 300
_NO_QUESTIONS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",  # which also turns off core.askPass
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}


class NoContact(GitFailed):
    pass


class TooSlow(NoContact):
    pass


class ClaimsRef:
    """One process at a time may use it in a clone."""

    def __init__(self, checkout: Checkout, remote: str, most: float = math.inf) -> None:
        self._checkout, self.remote = checkout, remote
        records = os.fsdecode(checkout.attempt("config", "--list", "-z").stdout).split("\0")
        self._settings = dict(record.partition("\n")[::2] for record in records)
        given = self._settings.get("scopehooks.timeout", "")
        self._most = most
        self.patience = min(most, float(given if re.fullmatch(r"\d{1,4}(\.\d+)?", given) else 0) or PATIENCE)

    def fetch(self) -> str | None:
        """What the remote's ref points at, or None if it has none."""
        if f"remote.{self.remote}.url" not in self._settings:  # or git would take the name for a path
            raise NoContact("this clone has no such remote")
        with contextlib.suppress(OSError):
            (self._checkout.common_dir / f"{FETCHED}.lock").unlink()  # from a fetch that was killed
        alone = ("--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", "--no-prune")
        status, said = self._run(("fetch", "-q", *alone, "--no-filter", "--refmap="), f"+{REF}:{FETCHED}")
        if not status:
            return self._checkout.git("rev-parse", "--verify", FETCHED).strip()
        if "couldn't find remote ref" not in said:
            raise NoContact(_cause(said))
        if self._checkout.resolve(FETCHED):
            self._checkout.attempt("update-ref", "-d", FETCHED)
        return None

    def push(self, commit: str, replacing: str | None = None) -> str | None:
        """Why it failed, if it did. With `replacing`, it starts a new history, provided that the ref is still there."""
        alone = ("--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no")
        lease = [f"--force-with-lease={REF}:{replacing}", "--no-force-if-includes"] if replacing else []
        status, said = self._run(("push", "-q", *alone, *lease), f"{commit}:{REF}")
        if not status:
            self._checkout.attempt("update-ref", FETCHED, commit)  # `audit` reads the claims from there
        return _cause(said) if status else None

    def _run(self, command: Sequence[str], refspec: str) -> tuple[int, str]:
        settings = ("credential.interactive=false", f"remote.{self.remote}.mirror=false", "push.pushOption=")
        args = (*(word for setting in settings for word in ("-c", setting)), *command, "--", self.remote, refspec)
        launch = self._checkout.launch(args, _NO_QUESTIONS | self._ssh_in_batch_mode())
        # In a session of its own it has no terminal to ask at. A pipe could be held open by an ssh that stays behind.
        with tempfile.TemporaryFile() as errors:
            launch |= {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": errors}
            no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
            process = subprocess.Popen(**launch, start_new_session=True, creationflags=no_console)
            began = time.monotonic()
            try:
                status = process.wait(self.patience)
                # A remote that answers slowly is busy, and not gone. To give up now would leave a claim unshared.
                self.patience = min(max(self.patience, SLOWER * (time.monotonic() - began)), self._most, LONGEST)
            except subprocess.TimeoutExpired:
                raise TooSlow(f"no answer in {self.patience:.3g} s") from None
            finally:
                _end(process)
            errors.seek(0)
            return status, errors.read(1 << 16).decode(errors="replace")

    def _ssh_in_batch_mode(self) -> dict[str, str]:
        """With no terminal, ssh would go on to try empty passwords. Another program may not know the option."""
        env = self._checkout.env
        command = env.get("GIT_SSH_COMMAND") or self._settings.get("core.sshcommand") or env.get("GIT_SSH") or "ssh"
        return {"GIT_SSH_COMMAND": f"{command} -o BatchMode=yes"} if command.split()[:1] == ["ssh"] else {}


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


def _cause(said: str) -> str:
    """The first lines say what went wrong, and the rest is advice that does not fit this ref."""
    lines = [line.strip() for line in said.splitlines() if line.strip() and not line.startswith(("hint:", "To "))]
    lines = [line.removeprefix("fatal: ") for line in lines if not line.startswith("error: failed to push")]
    return re.sub(r"\s+", " ", " ".join(lines[:2]))[:MAX_SAID].removesuffix(".") or "git failed"
