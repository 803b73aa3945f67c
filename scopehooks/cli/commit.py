import argparse
import os

from scopehooks.cli.common import Reply, add_task_option, open_store, path_argument
from scopehooks.guard.workspace import Workspace
from scopehooks.install import health, installer
from scopehooks.model.errors import BadInput
from scopehooks.report import tasks
from scopehooks.tasks.commit import Request, commit
from scopehooks.tasks.gathering import SETTLINGS


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("-m", "--message", action="append", help="the message; each further -m is a paragraph")
    source.add_argument("-F", "--file", help="read the message from a file, or from standard input with -")
    parser.add_argument("-a", "--all", action="store_true", help="changes nothing: all of yours is the default")
    parser.add_argument("-q", "--quiet", action="store_true", help="do not list what was committed")
    parser.add_argument("--unsure", choices=SETTLINGS, help="say whether the changes that are in doubt are yours")
    parser.add_argument("paths", nargs="*", default=[], metavar="FILE", help="commit only these")
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    message, paths = _message(args, workspace), [path_argument(workspace, path) for path in args.paths]
    if message is not None and not message.strip():
        raise BadInput("the commit message is empty")
    open_store(workspace)
    made, task, changes = commit(workspace, Request(message, paths, args.unsure), health.has_other_hooks(workspace))
    workspace.look_again()
    installer.follow_config(workspace)
    data = {"ok": True, "commit": made.id, "task": task, "files": [change.path for change in changes]}
    return Reply([] if args.quiet else tasks.committed(made, task, changes), data)


def _message(args: argparse.Namespace, workspace: Workspace) -> bytes | None:
    if args.file is None:
        return os.fsencode("\n\n".join(args.message)) if args.message else None
    workspace.need_caller()  # it may be a pipe, or /dev/stdin
    try:
        return (
            bytes(args.read_input()) if args.file == "-" else bytes((workspace.invocation.cwd / args.file).read_bytes())
        )
    except OSError as error:
        raise BadInput(f"cannot read {args.file}: {error.strerror}") from None
