"""With no worker, the Python that pre-commit started answers that commit's other hooks too, and ends with it.

It needs only files, so it works on Windows and in sandboxes. A hook that gets no answer starts its own Python.
"""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from scopehooks.git.discovery import installed_around
from scopehooks.githooks import dispatch, exchange
from scopehooks.guard import leases
from scopehooks.guard.workspace import Invocation
from scopehooks.harnesses.known import FORWARDED_VARIABLES
from scopehooks.install.layout import ESCORTS
from scopehooks.model.answer import Answer
from scopehooks.store import database
from scopehooks.store.ledger import WATCHING

LONGEST_WAIT = 60.0  # for the next hook. After a longer one, nobody notices Python start.
BLIND_WAIT = 3.0  # where git's process cannot be seen
_LEFTOVER = 600.0


def report_and_stay(git_dir: Path, invocation: Invocation, result: Answer) -> None:
    """Our status goes to the hook, which then ends without us."""
    escort = None
    with contextlib.suppress(OSError):  # a read-only .git, say
        escort = Escort(git_dir.resolve(), invocation) if result.status == dispatch.GO else None
    with contextlib.suppress(OSError):  # the hook was killed, and git ends too
        os.write(1, b"%d\n" % result.status)
    for stream in (1, 2):  # whoever runs git reads until these close
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    if escort:
        with contextlib.suppress(OSError):
            escort.serve()


class Escort:
    def __init__(self, git_dir: Path, invocation: Invocation) -> None:
        self._invocation = invocation
        self._box = git_dir / ESCORTS
        self._sign = self._box / str(invocation.git_pid)
        self._name = os.urandom(6).hex()  # in sandboxes, two gits can have one id
        self._box.mkdir(exist_ok=True)
        for file in self._box.iterdir():
            with contextlib.suppress(FileNotFoundError):
                if file == self._sign or file.stat().st_mtime < time.time() - _LEFTOVER:
                    file.unlink()
        self._held = self._sign.open("xb", buffering=0)
        self._held.write(f"{os.getpid()} {self._held.fileno()} {self._name}\n".encode())

    def serve(self) -> None:
        os.chdir(self._invocation.cwd.anchor)  # Windows cannot remove a folder that a process is in
        for job in self._jobs():
            request = exchange.Request.taken_from(job)
            with _beating(job):
                result = self._answer(request)
            for name in self._files(".done", ".err", ".beat"):  # each was read before this request was made
                (self._box / name).unlink()
            exchange.reply(job, result)
            if self._is_last(request.call, result):
                break
        self._leave()

    def _jobs(self) -> Iterator[Path]:
        pid = self._invocation.git_pid or 0
        is_seen = pid > 1 and leases.is_alive(pid)  # the sh of Git for Windows gives 1
        since = time.monotonic()
        while (waited := time.monotonic() - since) < (LONGEST_WAIT if is_seen else BLIND_WAIT):
            if asked := next(iter(self._files(".ask")), None):
                (self._box / asked).unlink()
                yield self._box / asked.removesuffix(".ask")
                since = time.monotonic()
            elif is_seen and waited > 0.01 and not leases.is_alive(pid):
                return
            else:
                exchange.pause(since)

    def _files(self, *suffixes: str) -> list[str]:
        return [name for name in os.listdir(self._box) if name.startswith(self._name) and name.endswith(suffixes)]

    def _answer(self, request: exchange.Request) -> Answer | None:
        first = self._invocation
        if request.call not in dispatch.WARM_CALLS:
            return None
        env = {name: value for name, value in first.env.items() if name not in FORWARDED_VARIABLES} | request.env
        if sys.platform == "win32":  # its sh spells these paths in its own way, and converts them for a program
            env |= {name: first.env[name] for name in ("PATH", "HOME", "SHELL") if name in first.env}
        result = dispatch.answer(
            first._replace(env=env), request.version, request.call, request.arguments, request.stdin
        )
        return result if result.is_certain else None

    def _is_last(self, call: str, result: Answer | None) -> bool:
        if not result or call == "committed" or (result.status != dispatch.GO and call != "alone"):
            return True
        found = installed_around(str(self._invocation.cwd)) if call == "prepared" else None
        # Else `committed` follows, as it also does with reftable, where manifests wait for it.
        store = found and database.directory(Path(found[2]))
        return bool(store and not any((store / name).exists() for name in (WATCHING, "pending")))

    def _leave(self) -> None:
        """Our last answer may not have been read yet, so a later escort clears it away."""
        self._held.close()
        with contextlib.suppress(OSError):
            if self._name in self._sign.read_text():
                self._sign.unlink()


@contextlib.contextmanager
def _beating(job: Path) -> Iterator[None]:
    def beat() -> None:
        with contextlib.suppress(OSError):
            while not is_over.wait(exchange.BEAT):
                exchange.beat(job)

    is_over = threading.Event()
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
