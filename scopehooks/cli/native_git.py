"""The `git.exe` that `run` puts on PATH on Windows, where a native program cannot start the sh script `git`.

It is a copy of the launcher that the package installer made for the `scopehooks-git` command.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Mapping
from pathlib import Path

from scopehooks.install.layout import without_git_shim
lazy from scopehooks.agents.answer import to_git
lazy from scopehooks.guard.workspace import Invocation
lazy from scopehooks.harnesses.known import IDENTITIES

_ONLY_READ = ("status", "diff", "log", "show", "rev-parse", "ls-files", "cat-file", "grep", "blame", "--version")


def install(copy: Path) -> bool:
    folders = [sysconfig.get_path("scripts"), sysconfig.get_path("scripts", f"{os.name}_user")]
    if not (launcher := shutil.which("scopehooks-git", path=os.pathsep.join([*folders, os.environ.get("PATH", "")]))):
        return False
    if not copy.exists() or copy.read_bytes() != Path(launcher).read_bytes():
        with contextlib.suppress(PermissionError):  # Windows locks a program while it runs
            shutil.copy(launcher, copy)
    return copy.exists()


def stand_in_for(command: list[str], env: Mapping[str, str], stdin: bytes | None = None) -> int:
    """Windows has no exec. Ctrl-C reaches the command too, and it decides whether that ends it."""
    signal.signal(signal.SIGINT, lambda *_: None)
    program = shutil.which(command[0], path=env["PATH"]) or command[0]
    return subprocess.run([program, *command[1:]], env=env, input=stdin).returncode


def run() -> None:
    arguments, env, patch = sys.argv[1:], without_git_shim(os.environ), None
    os.environ["PATH"] = env["PATH"]  # or the guard's own git commands would come back here
    if not shutil.which("git"):
        sys.exit("scopehooks: git is not on the PATH")
    if arguments[:1] == ["apply"] and not sys.stdin.isatty() and not any(map(os.path.isfile, arguments[1:])):
        patch = sys.stdin.buffer.read()
    if arguments and arguments[0] not in _ONLY_READ and not _may_run(arguments, env, patch):
        sys.exit(1)
    sys.exit(stand_in_for(["git", *arguments], env, patch))


def _may_run(arguments: list[str], env: dict[str, str], patch: bytes | None) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        if patch is not None:
            Path(folder, "patch").write_bytes(patch)
            arguments = [*arguments, os.path.join(folder, "patch")]
        answer = to_git(Invocation(Path.cwd(), env, IDENTITIES), arguments)
    sys.stderr.buffer.write(answer.err.encode())
    sys.stderr.flush()
    return not answer.status
