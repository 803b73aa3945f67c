import argparse

from scopehooks.cli.common import Reply, add_task_option, open_store
from scopehooks.guard.workspace import Workspace
from scopehooks.install.reader import reader
from scopehooks.report.text import listed
from scopehooks.tasks.switch import switch


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("branch", metavar="BRANCH")
    parser.add_argument("start", nargs="?", metavar="START", help="where a new branch starts (default: HEAD)")
    parser.add_argument("-c", "--create", action="store_true", help="make the branch")
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    folder, moved = switch(workspace, args.branch, args.create, args.start)
    text = [
        f"{args.branch} is checked out in {folder}",
        *([f"Your uncommitted work has moved there: {listed(moved)}"] if moved else []),
        "Edit and commit in that folder from now on.",
        f"next: {reader(workspace).shell(('cd', str(folder)))}",
    ]
    return Reply(text, {"ok": True, "branch": args.branch, "worktree": str(folder), "files": moved})
