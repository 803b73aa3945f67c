import argparse
import os
import re

from scopehooks.cli.common import Reply, add_task_option, open_store, path_argument
from scopehooks.git import committing
from scopehooks.git.operation import current
from scopehooks.guard.identity import identify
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
    source.add_argument("--fixup", metavar="COMMIT", help="a message for `git rebase --autosquash`")
    parser.add_argument("--amend", action="store_true", help="replace the last commit, where `git commit` may")
    parser.add_argument("--no-edit", action="store_true", help="keep its message")
    parser.add_argument("-s", "--signoff", action="store_true", help="add a Signed-off-by trailer")
    parser.add_argument("--trailer", action="append", default=[], metavar="KEY:VALUE", help="add a trailer (repeats)")
    parser.add_argument("-S", "--gpg-sign", action="store_true", help="sign the commit")
    parser.add_argument("--author", metavar="'NAME <EMAIL>'", help="name someone else as its author")
    parser.add_argument("-a", "--all", action="store_true", help="changes nothing: all of yours is the default")
    parser.add_argument("-q", "--quiet", action="store_true", help="do not list what was committed")
    parser.add_argument("--unsure", choices=SETTLINGS, help="say whether the changes that are in doubt are yours")
    parser.add_argument("paths", nargs="*", default=[], metavar="FILE", help="commit only these")
    add_task_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    checkout, paths = workspace.checkout, [path_argument(workspace, path) for path in args.paths]
    if args.amend and not workspace.head:
        raise BadInput("there is no commit to amend")
    open_store(workspace)
    message, author = _message(args, workspace), _author(args.author)
    if message is not None and not message.strip():
        raise BadInput("the commit message is empty")
    committer = checkout.git("var", "GIT_COMMITTER_IDENT").rsplit(" ", 2)[0] if args.signoff else None
    trailers = [*([f"Signed-off-by: {committer}"] if committer else []), *args.trailer]
    if message and trailers:
        message = committing.with_trailers(checkout, committing.cleaned(checkout, message), trailers)
    request = Request(message, paths, args.unsure, workspace.head if args.amend else None, author, args.gpg_sign)
    hook_files = [name for name in committing.HOOKS if health.has_other_hook(workspace, name)]
    made, who, changes = commit(workspace, request, hook_files)
    workspace.look_again()
    installer.follow_config(workspace)
    data = {"ok": True, "commit": made.id, "task": who.name, "files": [change.path for change in changes]}
    return Reply([] if args.quiet else tasks.committed(made, who, changes), data)


def _message(args: argparse.Namespace, workspace: Workspace) -> bytes | None:
    if args.fixup:
        if not (target := workspace.checkout.resolve(args.fixup)):
            raise BadInput(f"{args.fixup} is not a commit")
        return os.fsencode(f"fixup! {workspace.objects.commit(target).subject}")
    if args.file is None:
        return os.fsencode("\n\n".join(args.message)) if args.message else _unspoken(args, workspace)
    workspace.need_caller()  # it may be a pipe, or /dev/stdin
    try:
        return (
            bytes(args.read_input()) if args.file == "-" else bytes((workspace.invocation.cwd / args.file).read_bytes())
        )
    except OSError as error:
        raise BadInput(f"cannot read {args.file}: {error.strerror}") from None


def _unspoken(args: argparse.Namespace, workspace: Workspace) -> bytes | None:
    """An agent has no editor, and a merge has a message of its own."""
    checkout, head = workspace.checkout, workspace.head
    earlier = os.fsencode(workspace.objects.commit(head).message) if args.amend and head else None
    if args.no_edit or current(checkout).is_carrying or not identify(workspace, workspace.store.read()).is_person:
        return earlier
    workspace.need_caller()
    return committing.edited(checkout, earlier or b"\n# The message for your changes. An empty one stops the commit.\n")


def _author(typed: str | None) -> dict[str, str]:
    if typed is None:
        return {}
    if not (found := re.fullmatch(r"\s*([^<>]+?)\s*<([^<>]*)>\s*", typed)):
        raise BadInput(f"--author {typed} is not NAME <EMAIL>")
    return {"GIT_AUTHOR_NAME": found[1], "GIT_AUTHOR_EMAIL": found[2]}
