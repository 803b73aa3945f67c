"""Tells the watcher which checkouts have agents at work, and starts it."""

import json
import time
from collections.abc import Mapping
from pathlib import Path

from scopehooks.git.checkout import locate
from scopehooks.install import worker_control
from scopehooks.model.ledger import Ledger
from scopehooks.model.task import DEFAULT_TTL
from scopehooks.store.files import write_whole


class WatchOrders:
    def __init__(self, common_dir: Path, env: Mapping[str, str]) -> None:
        self._common_dir, self._env = common_dir, env
        self._roots: dict[str, str] = {}  # by checkout id
        self._given: object = None

    def follow(self, ledger: Ledger) -> None:
        now = time.time()
        live = [(task.expires_at, task.checkouts) for task in ledger.tasks.values() if task.expires_at > now]
        live += [(s.active_at + DEFAULT_TTL, [*s.branches]) for s in ledger.sessions.open.values() if s.is_present(now)]
        ids = {key for _, keys in live for key in keys}
        if ids != self._roots.keys():
            found = {one.id: str(one.root) for one in locate(self._common_dir, self._env).siblings()}
            self._roots = {key: found.get(key, "") for key in sorted(ids)}
        minutes = -(-max((until for until, _ in live), default=0) // 60)
        orders = {"until": minutes * 60, "roots": list(filter(None, self._roots.values()))}
        if orders != self._given:
            box = Path(worker_control.mailbox(self._common_dir))
            write_whole(box / worker_control.WATCH_ORDERS, json.dumps(orders).encode())
            self._given = orders
        if live and not worker_control.is_running(self._common_dir, worker_control.WATCHER_LOCK):
            worker_control.start(f"{worker_control.MODULE}.watcher", str(self._common_dir), dict(self._env))
