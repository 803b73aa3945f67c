import argparse
import os
import signal
import sys

from scopehooks.cli import native_git
from scopehooks.cli.common import Reply, open_store
from scopehooks.guard import actions, leases, resources
from scopehooks.guard.workspace import Workspace
from scopehooks.install import installer
from scopehooks.model.errors import SELF, BadInput
from scopehooks.model.who import TASK_VARIABLE
from scopehooks.report import notices, text
from scopehooks.tasks.worktrees import bound_to

FORMATS = ("text",)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "scopehooks run TASK -- COMMAND..."
    parser.add_argument("acting_task", metavar="TASK", help="a claimed task, or one with a task file")
    parser.add_argument("paths", nargs="*", default=[], metavar="COMMAND", help="what to start, after --")


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    command = args.paths
    if not command:
        raise BadInput("there is no command to run", next_command=(SELF, "run", args.acting_task, "--", "<command>"))
    open_store(workspace)
    with workspace.store.editing():
        if not (task := actions.act(workspace).who.task):
            raise BadInput(
                f"there is no task {args.acting_task}", next_command=(SELF, "claim", args.acting_task, "<paths>")
            )
        place = bound_to(workspace, task)
        leases.keep_alive(task)
    shims = installer.install_git_shim(workspace.checkout)
    if sys.platform == "win32" and not native_git.install(shims / "git.exe"):
        print("scopehooks: scopehooks-git.exe is missing, so only git run from an sh is guarded.", file=sys.stderr)
    path = f"{shims}{os.pathsep}{workspace.env.get('PATH', os.defpath)}"
    env = {**resources.environment(workspace, task), TASK_VARIABLE: task.name, "PATH": path}
    if place.id != workspace.checkout.id:
        env["PWD"] = str(place.root)
        os.chdir(place.root)
    print(text.lines(map(notices.line, workspace.notices)), end="", file=sys.stderr, flush=True)
    workspace.notices.clear()
    workspace.store.close()
    try:
        if sys.platform == "win32":
            return Reply([], None, native_git.stand_in_for(command, env))
        # Becoming the command is what lets its exit status, signals and terminal pass through untouched.
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execvpe(command[0], command, env)
    except OSError as error:
        print(text.lines([f"scopehooks: cannot run {command[0]}: {error.strerror}"]), end="", file=sys.stderr)
        return Reply([], None, 127 if isinstance(error, FileNotFoundError) else 126)
