"""Saves are still copied where the folders cannot be watched."""

import json
import subprocess
import sys
import time

import pytest

from scopehooks.install import worker_control


@pytest.mark.parametrize("obstacle", ["MAX_FOLDERS = 1", "watchfiles.watch = refuse"])
def test_it_looks_instead(plain, obstacle):
    plain.env["SCOPEHOOKS_WORKER"] = "0"  # so that no other watcher makes the copy
    plain.person("scopehooks install; scopehooks claim web web/; echo saved > web/cart.js")
    orders = plain.root / worker_control.mailbox(".git") / worker_control.WATCH_ORDERS
    orders.parent.mkdir(exist_ok=True)
    orders.write_text(json.dumps({"until": time.time() + 600, "roots": [str(plain.root)]}))
    # It runs apart, in the sealed environment, and is called off at its first pause.
    script = f"""import os, time, types
from scopehooks.worker import watcher
def refuse(*folders, **options): raise OSError("OS file watch limit reached")
watcher.{obstacle}
watcher.time = types.SimpleNamespace(time=time.time, monotonic=time.monotonic, sleep=lambda _: os.unlink({str(orders)!r}))
watcher.Watcher({str(plain.root / ".git")!r}).run()"""
    subprocess.run([sys.executable, "-c", script], env=plain.env, check=True, timeout=60)
    assert [copy["path"] for copy in plain.person.json("recover")["copies"]] == ["web/cart.js"]
