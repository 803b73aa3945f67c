import argparse
import json
import sys
import time

from scopehooks.cli.common import Reply, add_task_option, open_store
from scopehooks.guard.workspace import Workspace
from scopehooks.report import status
from scopehooks.report.text import lines
from scopehooks.tasks.status import overview, own_diff

WATCH_INTERVAL = 1.0
_CLEAR_SCREEN = "\x1b[H\x1b[2J"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--watch", action="store_true", help="keep it up to date, until interrupted")
    parser.add_argument("--diff", action="store_true", help="show what `scopehooks commit` would commit")
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    if args.diff:
        patch = own_diff(workspace)
        return Reply(patch.expandtabs().split("\n")[:-1] or ["You have nothing to commit."], {"diff": patch})
    shown = None
    while args.watch:
        workspace.need_caller()
        workspace.look_again()
        seen = overview(workspace)
        data, is_screen = status.data(seen), args.format == "text" and sys.stdout.isatty()
        if is_screen or data != shown:  # a pipe gets a new report only when something has changed
            report = (
                json.dumps({"version": 1} | data) if args.format == "json" else lines(status.text(seen, workspace.now))
            )
            sys.stdout.buffer.write(f"{_CLEAR_SCREEN if is_screen else ''}{report}\n".encode())
            sys.stdout.flush()
        shown = data
        time.sleep(WATCH_INTERVAL)
    seen = overview(workspace)
    return Reply(status.text(seen, workspace.now), status.data(seen))
