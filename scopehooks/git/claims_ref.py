"""Fetching and pushing the claims ref. Neither asks the user anything, and each gives up in time."""

import contextlib
import math
import os
import re
import time
from collections.abc import Sequence

from scopehooks.git import unattended
from scopehooks.git.checkout import Checkout, GitFailed
from scopehooks.model.team_claims import REF

FETCHED = "refs/scopehooks/team"  # this clone's copy of the ref
SLOWER, LONGEST = 6, 600.0  # a fetch or push may take this many times as long as any so far, up to these seconds
MAX_SAID = 300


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
        self.patience = min(most, float(given if re.fullmatch(r"\d{1,4}(\.\d+)?", given) else 0) or unattended.PATIENCE)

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
        began = time.monotonic()
        status, _, said = unattended.run(self._checkout, args, self.patience, self._ssh_in_batch_mode())
        if status is None:
            raise TooSlow(f"no answer in {self.patience:.3g} s")
        # A remote that answers slowly is busy, and not gone. To give up now would leave a claim unshared.
        self.patience = min(max(self.patience, SLOWER * (time.monotonic() - began)), self._most, LONGEST)
        return status, said

    def _ssh_in_batch_mode(self) -> dict[str, str]:
        """With no terminal, ssh would go on to try empty passwords. Another program may not know the option."""
        env = self._checkout.env
        command = env.get("GIT_SSH_COMMAND") or self._settings.get("core.sshcommand") or env.get("GIT_SSH") or "ssh"
        return {"GIT_SSH_COMMAND": f"{command} -o BatchMode=yes"} if command.split()[:1] == ["ssh"] else {}


def _cause(said: str) -> str:
    """The first lines say what went wrong, and the rest is advice that does not fit this ref."""
    lines = [line.strip() for line in said.splitlines() if line.strip() and not line.startswith(("hint:", "To "))]
    lines = [line.removeprefix("fatal: ") for line in lines if not line.startswith("error: failed to push")]
    return re.sub(r"\s+", " ", " ".join(lines[:2]))[:MAX_SAID].removesuffix(".") or "git failed"
