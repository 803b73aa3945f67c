"""The worker's loop. `hooks/common` is its client.

A client starts a timer (`sleep`), writes its request to a file named for itself and that timer, and sends both process
ids down a FIFO, which lies outside the repository, where it would hang whatever reads every file.
We write the answer beside the request, and end the timer. So a client never waits on us without limit.
Where processes cannot be seen, as on Linux with no /proc, we end none, and leave a file that tells clients to poll.
"""

import contextlib
import gc
import importlib
import os
import pkgutil
import resource
import select
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import psutil

import scopehooks
from scopehooks.git.private_copy import temporary_folder
from scopehooks.githooks import exchange
from scopehooks.githooks.exchange import BEAT
from scopehooks.guard import leases
from scopehooks.install import worker_control
from scopehooks.install.layout import Layout
from scopehooks.model.ledger import Ledger
from scopehooks.store import copies, database
from scopehooks.store.files import write_whole
from scopehooks.store.ledger import Store
from scopehooks.worker import jobs
from scopehooks.worker.client import SUFFIXES, Client, parent_of
from scopehooks.worker.kept_open import KeptOpen
from scopehooks.worker.watch_orders import WatchOrders

IDLE_LIMIT = 60.0  # with no task or session live
REST = 3.0  # seconds between rounds, once that limit has passed
MAX_MEMORY = 60_000_000  # Python seldom gives memory back, so after a large job a new worker is cheaper
MAX_GROWTH = 1.4  # of the memory at the start, on a system where Python alone takes most of that
MAX_AT_ONCE = 256


class Server:
    def __init__(self, common_dir: str, idle_limit: float = IDLE_LIMIT) -> None:
        self._common_dir, self._idle_limit = Path(common_dir), idle_limit
        self._box = Path(worker_control.mailbox(common_dir))
        self._fifo = temporary_folder() / f"worker-{os.getpid()}-{os.urandom(4).hex()}"
        self._env = jobs.own_environment()
        self._orders, self._followed = WatchOrders(self._common_dir, self._env), -1
        self._active: dict[str, Future[None]] = {}
        self._answered: dict[str, int] = {}
        self._store = KeptOpen(database.file_in(self._common_dir), lambda: contextlib.closing(Store(self._common_dir)))
        self._copies = KeptOpen(copies.file_in(self._common_dir), lambda: copies.opened(self._common_dir))

    def serve(self) -> bool:
        """Returns whether a new worker should take over."""
        self._sources = _load_everything()
        memory_limit = max(MAX_MEMORY, MAX_GROWTH * _memory())
        pipe = self._open_mailbox()
        last_job = last_round = last_needed = time.monotonic()
        with ThreadPoolExecutor(MAX_AT_ONCE) as pool:
            while True:
                wait = REST if last_round - last_job > self._idle_limit else BEAT
                lines = os.read(pipe, 1 << 16).split(b"\n")[:-1] if select.select([pipe], [], [], wait)[0] else []
                now, calls = time.monotonic(), _calls(lines)
                is_due = now - last_round >= BEAT or b"" in lines
                if calls or self._active:
                    last_job = last_needed = now
                is_checked = now - last_needed > self._idle_limit
                if is_due and (not self._owns(pipe) or ((calls or is_checked) and not self._is_current())):
                    break
                if is_checked:
                    if not self._is_needed():
                        break
                    last_needed = now
                for client, timer in calls:
                    self._active[f"{client}.{timer}"] = pool.submit(self._job, Client(self._box, client, timer))
                if is_due:
                    self._keep_house()
                    last_round = now
                    if wait == BEAT and not self._active and _memory() > memory_limit:
                        self._close_mailbox(pipe, [])
                        return self._is_needed()
            self._close_mailbox(pipe, lines)
        return False

    def _open_mailbox(self) -> int:
        for leftover in self._box.iterdir():
            if leftover.name not in ("lock", worker_control.WATCH_ORDERS, worker_control.WATCHER_LOCK):
                leftover.unlink()
        (self._box / "umask").touch()  # a caller's request has the same mode if it has the same umask
        self._mode = (self._box / "umask").stat().st_mode
        if parent_of(os.getpid()) is None:
            (self._box / "poll").touch()
        os.mkfifo(self._fifo, 0o600)
        pipe = os.open(self._fifo, os.O_RDWR | os.O_NONBLOCK)  # read and write, so that it never reports its end
        write_whole(self._box / "pid", os.fsencode(f"{os.getpid()} {pipe} {self._fifo}\n"))
        self._keep_house()
        return pipe

    def _close_mailbox(self, pipe: int, unread: list[bytes]) -> None:
        """The FIFO goes last. Without it a waiting client takes us for dead, and does its job a second time."""
        (self._box / "pid").unlink(missing_ok=True)
        while self._active:
            time.sleep(0.05)
            self._keep_house()
        self._fifo.unlink(missing_ok=True)
        with contextlib.suppress(BlockingIOError):
            unread += os.read(pipe, 1 << 16).split(b"\n")
        for client, timer in _calls(unread):
            Client(self._box, client, timer).reply(None)

    def _owns(self, pipe: int) -> bool:
        """Not once we are uninstalled, or the repository is gone."""
        try:
            is_ours = (self._box / "pid").read_bytes().split()[:1] == [b"%d" % os.getpid()]
            is_installed = Layout(self._common_dir).launcher.exists()  # we may have started as it was removed
            return is_ours and is_installed and os.path.samestat(os.fstat(pipe), os.stat(self._fifo))
        except OSError:
            return False

    def _is_current(self) -> bool:
        try:
            return all(os.stat(file).st_mtime_ns == mtime for file, mtime in self._sources.items())
        except OSError:
            return False

    def _is_needed(self) -> bool:
        with contextlib.suppress(Exception):  # the calls themselves report a damaged store
            if store := self._store.held:
                return _has_live_agent(store.read())
        return False

    def _keep_house(self) -> None:
        for name, future in list(self._active.items()):
            with contextlib.suppress(OSError):
                if future.done():
                    self._answered[name] = int(name.partition(".")[0])
                    del self._active[name]
                else:
                    exchange.beat(self._box / name)
        for name in [name for name, client in self._answered.items() if not leases.is_alive(client)]:
            del self._answered[name]
            for suffix in SUFFIXES:
                with contextlib.suppress(OSError):
                    os.unlink(f"{self._box}/{name}{suffix}")
        self._store.follow()
        self._copies.follow()
        with contextlib.suppress(Exception):  # the calls themselves report a damaged store
            if (store := self._store.held) and (version := store.version()) != self._followed:
                self._followed = version
                self._orders.follow(store.read())

    def _job(self, client: Client) -> None:
        result = None
        try:
            mode, request = client.job.stat().st_mode, exchange.Request.taken_from(client.job)
            result = jobs.answer(request, self._env, client) if mode == self._mode else None
        finally:
            client.reply(result)


def _calls(lines: list[bytes]) -> list[tuple[int, int]]:
    """Each client, with its timer."""
    return [(int(ids[0]), int(ids[1])) for line in lines if len(ids := line.split()) == 2]


def _has_live_agent(ledger: Ledger) -> bool:
    """A harness that is still open may go on after any pause."""
    now, tasks = time.time(), ledger.tasks.values()
    sessions = [session for session in ledger.sessions.open.values() if not session.ended]
    seen = [s for s in sessions if s.seen_running and s.seen_running[2] == leases.namespace()]
    processes = [*(run for task in tasks for run in task.runs), *(session.seen_running[:2] for session in seen)]
    return (
        any(task.expires_at > now for task in tasks)
        or any(session.is_present(now) for session in sessions if session not in seen)
        or any(leases.is_running(*process) for process in processes)
    )


def _memory() -> int:
    try:
        return int(psutil.Process().memory_info().rss)
    except psutil.Error, OSError:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024  # the peak, which Linux gives in kilobytes


def _load_everything() -> dict[str, int]:
    """Now, so that an upgrade cannot leave us half old and half new. Returns each source file's time."""
    for module in pkgutil.walk_packages(scopehooks.__path__, "scopehooks."):
        if not module.name.endswith("__main__") and not module.name.startswith(
            ("scopehooks.report.audit", "scopehooks.cli.", "scopehooks.worker.watcher")
        ):
            importlib.import_module(module.name)
    for command in worker_control.WARM_COMMANDS:
        importlib.import_module(f"scopehooks.cli.{command.replace('-', '_')}")
    gc.freeze()
    files = (module.__file__ for name, module in sys.modules.items() if name.startswith("scopehooks"))
    return {file: os.stat(file).st_mtime_ns for file in files if file}
