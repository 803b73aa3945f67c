"""Parses the command line, runs one command, and prints its reply."""

import argparse
import importlib
import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NoReturn

from scopehooks import __version__
from scopehooks.cli.common import Reply
from scopehooks.guard.workspace import Invocation, Workspace
from scopehooks.harnesses.known import IDENTITIES
from scopehooks.install.layout import without_git_shim
from scopehooks.install.reader import reader
from scopehooks.model.answer import Answer
from scopehooks.model.who import SESSION_VARIABLE, TASK_VARIABLE
from scopehooks.report import outcome, text

COMMANDS = {
    "install": "put the hooks into this repository",
    "uninstall": "take the hooks out, and put back what was there",
    "doctor": "prove that the hooks fire in every checkout",
    "demo": "watch two agents meet the hooks, in a scratch repository",
    "claim": "declare a task's paths, or widen them",
    "status": "show who is live, and whose each change is",
    "check": "say what the hooks would say of the staged set",
    "commit": "commit exactly your own changes, staged or not",
    "pull": "bring in the upstream, beside others' uncommitted work",
    "switch": "take your own uncommitted work to a branch, in a new worktree",
    "wait": "wait until files are free for you",
    "approve": "accept a task's present change to a shared path",
    "verify": "run checks on a private copy of HEAD plus your changes",
    "release": "hand a task over, or give up some of its paths",
    "prune": "remove the worktrees of finished or dead tasks, if they hold no work",
    "clear": "end the quarantine of a resource whose holder died",
    "overlap": "show where live tasks' code meets, through calls and invariants",
    "land": "merge tasks, smallest impact first, checking each result",
    "audit": "review history: whose change each file is, and what crossed the line",
    "show": "show one commit's manifest, and where the commit went",
    "recover": "list, or bring back, lost uncommitted work",
    "run": "start any agent under a task, with the guard in front of git",
    "agent-hook": "answer a harness's hook",
    "sync": "exchange manifests with a remote, and claims with the team",
}
_GROUPS = {
    "start with these": ("install", "status", "commit", "recover", "audit"),
    "for agents": ("claim", "wait", "pull", "switch", "check", "verify", "approve", "release", "overlap"),
    "for whoever runs them": ("demo", "run", "land", "prune", "clear", "doctor", "uninstall"),
    "for reviewers": ("show", "sync"),
    "for harnesses": ("agent-hook",),
}
_PARSING = threading.Lock()  # intermixed parsing changes the parser as it goes, and the worker shares each
INTERNAL = ("framework-entry", "pre-receive")


def run() -> NoReturn:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that a check that we started ends with us
    try:
        invocation = Invocation(Path(os.path.realpath(".")), without_git_shim(os.environ), IDENTITIES)
        result = answer(invocation, sys.argv[1:], sys.stdin.buffer.read if sys.stdin else bytes)
        sys.stdout.flush()
        sys.stdout.buffer.write(result.out.encode())
        sys.stdout.flush()
        sys.stderr.buffer.write(result.err.encode())
        status = result.status
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        status = 141
    sys.exit(status)


def answer(invocation: Invocation, argv: Sequence[str], read_input: Callable[[], bytes]) -> Answer:
    args = parse(argv)
    args.read_input = read_input
    named = {TASK_VARIABLE: getattr(args, "acting_task", None), SESSION_VARIABLE: getattr(args, "session", None)}
    env = {**invocation.env, **{name: value for name, value in named.items() if value}}
    with Workspace(invocation._replace(env=env)) as workspace:
        failure = None
        try:
            reply = args.run(args, workspace)
        except BrokenPipeError:
            raise
        except Exception as error:
            failure = error
            reply = Reply([], outcome.as_json(error, reader(workspace)), outcome.exit_code(error))
        as_json = "" if reply.data is None or args.format != "json" else json.dumps({"version": 1} | reply.data) + "\n"
        out = as_json if args.format == "json" else text.lines(reply.text)
        err = outcome.on_stderr(workspace.notices, failure, lambda: reader(workspace))
    return Answer(reply.status, out, err, outcome.is_certain(failure))


def parse(argv: Sequence[str]) -> argparse.Namespace:
    if not argv or argv[0] not in (*COMMANDS, *INTERNAL):
        _explain_usage(argv)
    parser = command_parser(argv[0])
    # What follows `--` is set aside, since argparse treats it differently from one Python to the next.
    split = argv.index("--") if "--" in argv else len(argv)
    if parser.get_default("git_arguments") is not None:
        args, unknown = parser.parse_known_args(argv[1:split])
        args.git_arguments = [*unknown, *argv[split:]]
        return args
    with _PARSING:
        args = parser.parse_intermixed_args(argv[1:split])
    if paths := argv[split + 1 :]:
        if not hasattr(args, "paths"):
            parser.error("takes no paths")
        args.paths = [*args.paths, *paths]
    return args


def _explain_usage(argv: Sequence[str]) -> NoReturn:
    listing = "\n\n".join(
        "\n".join([f"{group}:", *(f"  {name:<10} {COMMANDS[name]}" for name in names)])
        for group, names in _GROUPS.items()
    )
    statuses = "Exit 0: fine. 1: refused, or findings. 2: bad usage or input. 3: could not check."
    parser = argparse.ArgumentParser(
        prog="scopehooks",
        description="Git hooks that keep parallel coding agents out of each other's commits.",
        epilog=f"{listing}\n\n{statuses}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"scopehooks {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="see `scopehooks COMMAND --help`")
    parser.parse_args(argv or ["--help"])
    parser.error("the command must come first")


@cache
def command_parser(name: str) -> argparse.ArgumentParser:
    module = importlib.import_module(f"scopehooks.cli.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(prog=f"scopehooks {name}", description=COMMANDS.get(name), allow_abbrev=False)
    formats = getattr(module, "FORMATS", ("text", "json"))
    parser.add_argument("--format", choices=formats, default="text")
    parser.set_defaults(run=module.run)
    if hasattr(module, "configure"):
        module.configure(parser)
    return parser
