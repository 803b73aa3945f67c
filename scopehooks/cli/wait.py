import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store, path_argument, seconds
from scopehooks.guard.workspace import Workspace
from scopehooks.install.reader import reader
from scopehooks.model.errors import BadInput
from scopehooks.report import tasks
from scopehooks.tasks.wait import wait, wait_for_pause


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", default=[], metavar="PATH", help="files or directories (default: a paused merge or rebase)"
    )
    parser.add_argument("--timeout", default="100s", metavar="TIME", help="give up after this long (default: 100s)")
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    workspace.need_caller()
    open_store(workspace)
    paths = [path_argument(workspace, typed) for typed in args.paths]
    if not paths:
        wait_for_pause(workspace, seconds(args.timeout, "--timeout"))
        return Reply(["No merge or rebase is paused here."], {"ok": True, "paths": [], "holders": []})
    if not all(paths):
        raise BadInput("name the files or directories to wait for")
    waiter = wait(workspace, paths, seconds(args.timeout, "--timeout"))
    data = {"ok": not waiter.holders, "paths": waiter.paths, "holders": waiter.holders}
    return Reply(tasks.waited(waiter, args.acting_task, reader(workspace)), data, int(bool(waiter.holders)))
