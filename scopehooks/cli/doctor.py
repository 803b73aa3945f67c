import argparse
import contextlib
import os
import sys

from scopehooks.cli.common import Reply
from scopehooks.guard.workspace import Workspace
from scopehooks.install import health, installer, server, worker_control
from scopehooks.install.layout import Layout, Settings
from scopehooks.install.reader import reader
from scopehooks.report import setup
from scopehooks.store import database
from scopehooks.store.ledger import Store


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repair", action="store_true", help="install the hooks again, and replace a damaged store")


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    set_aside = _repair(workspace) if args.repair else None
    checks = list(health.checks(workspace))
    data = [{"check": subject, "ok": not problem, "problem": problem and problem.cause} for subject, problem in checks]
    is_healthy = not any(problem for _, problem in checks)
    text = setup.checked(checks, set_aside, reader(workspace))
    return Reply(text, {"ok": is_healthy, "checks": data, "setAside": set_aside}, 0 if is_healthy else 1)


def _repair(workspace: Workspace) -> str | None:
    checkout, set_aside = workspace.checkout, None
    if health.is_server(checkout):
        server.install(checkout, sys.executable)
    if health.is_only_a_server(checkout):
        return None
    worker_control.stop(checkout.common_dir)
    try:
        with contextlib.closing(Store(checkout.common_dir)) as store:
            store.verify()
    except database.DamagedStore:
        set_aside = str(database.set_aside(checkout.common_dir))
    earlier = Layout(checkout.common_dir).settings()
    installer.install(checkout, earlier if earlier and os.path.exists(earlier.python) else Settings(sys.executable))
    return set_aside if set_aside and os.path.exists(set_aside) else None
