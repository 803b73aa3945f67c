"""Two agents, real git and the real hooks, in a scratch repository."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from scopehooks.cli.common import Reply
from scopehooks.guard.workspace import Workspace
from scopehooks.harnesses.known import HARNESSES, PLAYED
from scopehooks.install import worker_control
from scopehooks.model.errors import CannotCheck
from scopehooks.report.text import lines

FORMATS = ("text",)
_KEPT_VARIABLES = ("PATH", "LANG", "LC_ALL", "SYSTEMROOT", "TMPDIR", "TEMP", "TMP", "LD_LIBRARY_PATH")
_SETUP = """
git init -q -b main && mkdir api ui
echo 'ROUTES = []' > api/routes.py && echo 'render()' > ui/app.js && echo '# Changes' > CHANGES.md
git add . && git commit -qm 'Start the shop' && scopehooks install
"""


class Step(NamedTuple):
    agent: str
    command: str
    is_refused: bool = False
    is_reported: bool = False  # by the harness's hooks, before and after


STORY = {
    "Two agents share one checkout. Each claims its paths, and starts work.": [
        Step("api", "scopehooks claim api api/"),
        Step("ui", "scopehooks claim ui ui/"),
        Step("api", "echo 'ROUTES += [profile]' >> api/routes.py"),
        Step("ui", "echo 'halfFinished(' >> ui/app.js"),
    ],
    "The api agent sweeps, and even skips the commit hooks.": [
        Step("api", "git add . && git commit --no-verify -m 'Add the profile route'", True),
    ],
    "It does what the refusal says.": [Step("api", "scopehooks commit -m 'Add the profile route'")],
    "Then it tries an amend, while the ui agent still has work here.": [
        Step("api", "git commit --amend --only -m 'Add profiles'", True),
    ],
    "The ui agent's work is untouched, and it commits in its own time.": [
        Step("ui", "echo ')' >> ui/app.js && scopehooks commit -m 'Show the profile'"),
    ],
    "A reviewer sees whose change each file is.": [Step("reviewer", "scopehooks audit -2")],
    "With a harness's hooks nobody has to claim. Two more agents add to one file.": [
        Step("search", "echo '- Search by name' >> CHANGES.md", is_reported=True),
        Step("login", "echo '- Log in with a key' >> CHANGES.md", is_reported=True),
    ],
    "Each commits its own line, in any order.": [
        Step("login", "scopehooks commit -qm 'Note the login' && git show HEAD:CHANGES.md"),
        Step("search", "scopehooks commit -qm 'Note the search' && git show HEAD:CHANGES.md"),
    ],
}


def run(args: argparse.Namespace, workspace: Workspace) -> Reply:
    with tempfile.TemporaryDirectory(prefix="scopehooks-demo-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch, "shop")
        root.mkdir()
        env = _sealed(workspace, Path(scratch))
        _run(Step("reviewer", _SETUP), root, env)
        for heading, steps in STORY.items():
            print(f"\n# {heading}")
            for step in steps:
                print(f"{step.agent}$ {step.command}", flush=True)
                print(lines(f"    {line}".rstrip() for line in _run(step, root, env).splitlines()), end="")
        worker_control.stop(root / ".git")
    return Reply(["", "The scratch repository is gone. In one of your own, run: scopehooks install"], None)


def _sealed(workspace: Workspace, scratch: Path) -> dict[str, str]:
    """Nothing of the caller's git setup or harness gets in, so it runs the same for a person and for an agent."""
    launcher = scratch / "scopehooks"
    launcher.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -E -P -m scopehooks "$@"\n'))
    launcher.chmod(0o755)
    (scratch / "gitconfig").write_text("[user]\nname = Demo\nemail = demo@example.com\n")
    env = {name: value for name, value in workspace.env.items() if name.upper() in _KEPT_VARIABLES}
    # HOME stays, because Python may need it to find this package.
    env |= {name: workspace.env[name] for name in ("HOME", "APPDATA", "PYTHONUSERBASE") if name in workspace.env}
    git = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": str(scratch / "gitconfig"), "XDG_CONFIG_HOME": str(scratch)}
    return env | git | {"PATH": f"{scratch}{os.pathsep}{env.get('PATH', os.defpath)}"}


def _run(step: Step, root: Path, env: dict[str, str]) -> str:
    session = {} if step.agent == "reviewer" else {HARNESSES[PLAYED].shell.id: f"demo-{step.agent}"}
    # Git finds its own sh, which on Windows is not on PATH.
    command = ["git", "-c", f"alias.step=!{step.command}", "step"]
    _report(step, "PreToolUse", root, env)
    done = subprocess.run(command, cwd=root, env=env | session, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    _report(step, "PostToolUse", root, env)
    said = os.fsdecode(done.stdout)
    if bool(done.returncode) != step.is_refused:
        raise CannotCheck(f"the demo went wrong at `{step.command.strip()}`", *said.splitlines())
    return said


def _report(step: Step, event: str, root: Path, env: dict[str, str]) -> None:
    """As a harness does."""
    if step.is_reported:
        call = {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": step.command}}
        payload = json.dumps(call | {"session_id": f"demo-{step.agent}", "cwd": str(root)})
        command = [sys.executable, "-E", "-P", "-m", "scopehooks", "agent-hook", PLAYED]
        subprocess.run(command, cwd=root, env=env, input=payload.encode(), capture_output=True)
