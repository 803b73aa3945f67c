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
import signal
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import psutil

import scopehooks
from scopehooks.git.private_copy import temporary_folder
from scopehooks.guard import leases
from scopehooks.install import worker_control
from scopehooks.model.answer import Answer
from scopehooks.store import database
from scopehooks.store.files import write_whole
from scopehooks.store.ledger import Store
from scopehooks.worker import jobs
from scopehooks.worker.watch_orders import WatchOrders

IDLE_LIMIT = 300.0
BEAT = 0.5
MAX_MEMORY = 60_000_000  # Python seldom gives memory back, so after a large job a new worker is cheaper
MAX_GROWTH = 1.4  # of the memory at the start, on a system where Python alone takes most of that
MAX_AT_ONCE = 64
SMALL = 2000  # bytes that sh copies faster than it can start `cat`


class Server:
    def __init__(self, common_dir: str) -> None:
        self._common_dir = Path(common_dir)
        self._box = Path(worker_control.mailbox(common_dir))
        self._fifo = temporary_folder() / f"worker-{os.getpid()}-{os.urandom(4).hex()}"
        self._env = jobs.own_environment()
        self._orders, self._followed = WatchOrders(self._common_dir, self._env), -1
        self._active: dict[str, Future[None]] = {}
        self._answered: dict[str, int] = {}
        self._kept_open: tuple[object, Store | None] = (None, None)

    def serve(self) -> None:
        self._sources = _load_everything()
        self._memory_limit = max(MAX_MEMORY, MAX_GROWTH * _memory())
        pipe = self._open_mailbox()
        last_job = last_round = time.monotonic()
        with ThreadPoolExecutor(MAX_AT_ONCE) as pool:
            while True:
                lines = os.read(pipe, 1 << 16).split(b"\n")[:-1] if select.select([pipe], [], [], BEAT)[0] else []
                now = time.monotonic()
                is_due = now - last_round >= BEAT or b"" in lines
                if is_due and (now - last_job > IDLE_LIMIT or not self._is_wanted(pipe, is_idle=not self._active)):
                    break
                for client, timer in (map(int, ids) for line in lines if len(ids := line.split()) == 2):
                    self._active[f"{client}.{timer}"] = pool.submit(self._job, client, timer)
                    last_job = now
                if is_due:
                    self._keep_house()
                    last_round = now
            self._close_mailbox(pipe, lines)

    def _open_mailbox(self) -> int:
        for leftover in self._box.iterdir():
            if leftover.name not in ("lock", worker_control.WATCH_ORDERS, worker_control.WATCHER_LOCK):
                leftover.unlink()
        (self._box / "umask").touch()  # a caller's request has the same mode if it has the same umask
        self._mode = (self._box / "umask").stat().st_mode
        if _parent_of(os.getpid()) is None:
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
        for client, timer in (map(int, ids) for line in unread if len(ids := line.split()) == 2):
            self._reply(client, timer, None)

    def _owns(self, pipe: int) -> bool:
        is_ours = (self._box / "pid").read_bytes().split()[:1] == [b"%d" % os.getpid()]
        return is_ours and os.path.samestat(os.fstat(pipe), os.stat(self._fifo))

    def _is_wanted(self, pipe: int, is_idle: bool) -> bool:
        """Not once we are uninstalled or upgraded, or the repository is gone."""
        try:
            is_current = all(os.stat(file).st_mtime_ns == mtime for file, mtime in self._sources.items())
            return self._owns(pipe) and is_current and not (is_idle and _memory() > self._memory_limit)
        except OSError:
            return False

    def _keep_house(self) -> None:
        for name, future in list(self._active.items()):
            with contextlib.suppress(OSError):
                if future.done():
                    self._answered[name] = int(name.partition(".")[0])
                    del self._active[name]
                else:
                    write_whole(self._box / f"{name}.beat", f"{time.monotonic()}\n".encode())
        for name in [name for name, client in self._answered.items() if not leases.is_alive(client)]:
            del self._answered[name]
            for suffix in ("", ".beat", ".done", ".out", ".err"):
                with contextlib.suppress(OSError):
                    os.unlink(f"{self._box}/{name}{suffix}")
        self._hold_store_open()
        with contextlib.suppress(Exception):  # the calls themselves report a damaged store
            if (store := self._kept_open[1]) and (version := store.version()) != self._followed:
                self._followed = version
                self._orders.follow(store.read())

    def _hold_store_open(self) -> None:
        """SQLite syncs and deletes its log when the last connection closes, which would otherwise be in every call."""
        known, store = self._kept_open
        with contextlib.suppress(Exception):  # the calls themselves report a damaged store
            identity = database.file_in(self._common_dir).stat().st_ino
            if identity != known:
                if store:
                    store.close()
                self._kept_open = identity, Store(self._common_dir)

    def _job(self, client: int, timer: int) -> None:
        result = None
        try:
            file = self._box / f"{client}.{timer}"
            request, mode = file.read_bytes(), file.stat().st_mode
            file.unlink()  # it may hold the content of an edit
            result = jobs.answer(request, self._env, client) if mode == self._mode else None
        finally:
            self._reply(client, timer, result)

    def _reply(self, client: int, timer: int, result: Answer | None) -> None:
        name = f"{self._box}/{client}.{timer}"
        with contextlib.suppress(OSError):
            streams = {"out": result.out, "err": result.err} if result else {}
            for suffix, text in streams.items():
                if text:
                    Path(f"{name}.{suffix}").write_bytes(text.encode())
            size = "small" if sum(map(len, streams.values())) < SMALL else "large"
            Path(f"{name}.done").write_bytes(f"{result.status if result else 'cold'} {size}\n".encode())
        with contextlib.suppress(OSError):
            if _parent_of(timer) == client:  # and not some later process with the same id
                os.kill(timer, signal.SIGKILL)


def _parent_of(pid: int) -> int | None:
    try:
        return psutil.Process(pid).ppid()
    except psutil.Error, OSError:
        return None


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
