import argparse
from functools import partial

from scopehooks.cli.common import (
    Reply,
    add_session_option,
    open_store,
    path_argument,
    pattern_argument,
    seconds,
    worktree_of,
)
from scopehooks.guard.identity import identify
from scopehooks.guard.workspace import Workspace
from scopehooks.install.reader import reader
from scopehooks.model import config, declaration, patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import SELF, BadInput
from scopehooks.model.ledger import Ledger
from scopehooks.model.symbols import SEPARATOR
from scopehooks.model.task import Task
from scopehooks.report import overlaps, status, tasks
from scopehooks.report.text import listed
from scopehooks.store.plans import read_limited
from scopehooks.tasks.claim import Request, claim, claim_for_session, left_to_others, take_over
from scopehooks.tasks.overlap import for_claim
from scopehooks.tasks.wait import claim_in_turn
from scopehooks.tasks.worktrees import claim_with_worktree


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", metavar="TASK", help="its name (default: the one in -f, or your own)")
    parser.add_argument("paths", nargs="*", default=[], metavar="PATTERN", help="paths that are the task's alone")
    parser.add_argument("-f", "--file", help="read the declaration from a YAML file")
    for flag, value, job in (
        ("--shared", "PATTERN", "paths that need their maintainer's approval"),
        ("--protect", "PATTERN", "paths that the task must never commit"),
        ("--read", "PATTERN", "paths that the task relies on"),
        ("--need", "NAME:MODE", "a resource: exclusive, partitioned, immutable or forbidden"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar=value, help=f"{job} (repeats)")
    adopting = "take on others' changes to these files, on the record"
    parser.add_argument("--adopt", action="extend", nargs="+", default=[], metavar="FILE", help=adopting)
    parser.add_argument(
        "--worktree", action="store_true", help="make a worktree and branch for the task, and bind them"
    )
    parser.add_argument("--wait", nargs="?", const="10m", metavar="TIME", help="wait for what is held (default: 10m)")
    parser.add_argument("--ttl", help="the lease, such as 90s, 30m or 1d (default: 2h)")
    parser.add_argument(
        "--resume", action="store_true", help="take over the task, an ended session's work, or a paused rebase"
    )
    add_session_option(parser)


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    open_store(workspace)
    ledger = workspace.store.read()
    who = identify(workspace, ledger)
    request = _request(args, workspace, who.name)
    is_anothers = request.name != who.session_name and ledger.sessions.id_of(request.name)
    takes_over = is_anothers and request.resume and who.session_name
    if takes_over or (not who.tasks and request.name == who.session_name):
        if any(request.declaration):
            raise BadInput(
                "paths need a task with a name of its own", next_command=(SELF, "claim", "<name>", "<paths>")
            )
        held = (
            take_over(workspace, request.name)
            if takes_over
            else claim_for_session(workspace, request.adopt, request.resume)
        )
        return Reply(
            tasks.claimed_for_session(who.session_name or "", held),
            {"task": who.session_name, "worktree": None, "live": True, "writeSet": held},
        )
    earlier = ledger.tasks.get(request.name)
    task = _claim(args, workspace, request, ledger)
    added = task.declaration.minus(earlier.declaration if earlier else Declaration()).write
    meetings = for_claim(workspace, task, added)
    clear = overlaps.clear_part(meetings, task.name, added)
    here, session, worktree = workspace.checkout, who.session, worktree_of(workspace, task)
    is_known = bool(task.worktree) or bool(session and session.id and task.session == session.id)
    waiting = left_to_others(workspace, task)
    data = status.task_data(task, worktree) | {
        "preExisting": waiting,
        "overlaps": [m.to_json() for m in meetings],
        "clear": clear,
    }
    elsewhere = worktree if task.worktree != here.id else None
    warnings = [
        *overlaps.text(meetings),
        *([f"Clear of every other task: {listed(clear)}"] if meetings and clear else []),
    ]
    return Reply([*tasks.claimed(task, waiting, is_known, elsewhere, reader(workspace)), *warnings], data)


def _claim(args: argparse.Namespace, workspace: Workspace, request: Request, ledger: Ledger) -> Task:
    # A symbol may need the whole graph, and its progress a terminal.
    declared = (request.declaration, *(task.declaration for task in ledger.tasks.values()))
    if args.worktree or args.wait or any(SEPARATOR in text for one in declared for text in one.write):
        workspace.need_caller()
    attempt = partial(claim_with_worktree if args.worktree else claim, workspace, request)
    return claim_in_turn(workspace, request, attempt, seconds(args.wait, "--wait")) if args.wait else attempt()


def _request(args: argparse.Namespace, workspace: Workspace, own_name: str | None) -> Request:
    def given(typed: list[str]) -> tuple[str, ...]:
        if len(typed) > patterns.MAX_PATTERNS:
            raise BadInput(f"more than {patterns.MAX_PATTERNS} patterns", "Name directories instead of files.")
        return tuple(pattern_argument(workspace, text) for text in typed)

    name = args.task and declaration.task_name(args.task)
    from_file = Declaration()
    if args.file:
        workspace.need_caller()  # it may be a pipe, or /dev/stdin
        file = workspace.invocation.cwd / args.file
        name = name or config.task_named_by("/".join(file.resolve().parts[-3:]))
        name, from_file = declaration.parse_task_file(args.file, read_limited(file), name)
    if not (name := name or own_name):
        raise BadInput("name the task, or give a declaration with -f")
    write = tuple(map(declaration.writable_pattern, given(args.paths)))
    needs = tuple(map(declaration.resource_need, args.need))
    typed = Declaration(write, given(args.shared), given(args.protect), given(args.read), needs)
    adopt = tuple(_adopted(workspace, path) for path in args.adopt)
    return Request(
        name, from_file.plus(typed), adopt, None if args.ttl is None else seconds(args.ttl, "--ttl"), args.resume
    )


def _adopted(workspace: Workspace, typed: str) -> str:
    path = path_argument(workspace, typed)
    file = workspace.checkout.root / path
    is_file = file.is_symlink() or file.is_file() or workspace.objects.entry(workspace.head, path)
    if not path or not is_file:
        raise BadInput(f"--adopt takes one existing file by its exact name, and {typed} is not one")
    return path
