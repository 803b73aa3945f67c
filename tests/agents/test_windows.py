"""What we write for PowerShell, run in a real one, and the git that guards native programs."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from agent import Agent

from scopehooks.cli import native_git
from scopehooks.install.hook_command import command, for_either_shell
from scopehooks.install.reader import dialect
from scopehooks.model.errors import SELF
from scopehooks.report.text import Raw, Reader

PWSH = shutil.which("pwsh")
needs_pwsh = pytest.mark.skipif(not PWSH, reason="PowerShell is not installed")
READER = Reader("scopehooks", "", 0, dialect="powershell")
SHOW = (sys.executable, "-c", "import json, os, sys; print(json.dumps([os.getenv('V'), *sys.argv[1:]]))")


def pwsh(repo, line, cwd=None, stdin=""):
    env = repo.env | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    done = subprocess.run(
        [PWSH, "-NoProfile", "-Command", line], cwd=cwd or repo.root, env=env, input=stdin.encode(), capture_output=True
    )
    assert done.returncode == 0 and not done.stderr, done
    return done.stdout.decode()


@needs_pwsh
def test_the_hook_command_denies_and_keeps_names_whole(guarded):
    Agent(guarded, "b").write("web/café 世.js", "by b\n")
    payload = {"session_id": "a", "cwd": str(guarded.root), "hook_event_name": "PreToolUse", "tool_name": "Bash"}
    payload["tool_input"] = {"command": "rm 'web/café 世.js'"}
    said = pwsh(
        guarded, command("claude", dialect="powershell"), guarded.root / "web", json.dumps(payload, ensure_ascii=False)
    )
    assert "café 世.js" in json.loads(said)["hookSpecificOutput"]["permissionDecisionReason"]


@needs_pwsh
def test_the_hook_command_stops_nothing_without_us(plain):
    line = command("claude", dialect="powershell")
    assert '"' not in line
    assert json.loads(pwsh(plain, line, plain.scratch)) == {}
    assert "does not guard" in json.loads(pwsh(plain, command("claude", True, "powershell")))["systemMessage"]
    (plain.root / ".git/scopehooks-hooks").mkdir()
    (plain.root / ".git/scopehooks-hooks/python").write_text("/gone/python\n")
    assert "cannot run" in json.loads(pwsh(plain, line))["systemMessage"]


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "pwsh"])
def test_one_hook_command_serves_either_shell(guarded, shell):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    Agent(guarded, "b").write("web/cart.js", "by b\n")
    payload = {"session_id": "a", "cwd": str(guarded.root), "hook_event_name": "PreToolUse", "tool_name": "Bash"}
    line, stdin = for_either_shell("claude"), json.dumps(payload | {"tool_input": {"command": "git stash"}})

    def reply(cwd):
        if shell == "pwsh":
            return json.loads(pwsh(guarded, line, cwd, stdin))
        return json.loads(
            subprocess.check_output([program, "-c", line], cwd=cwd, env=guarded.env, input=stdin.encode())
        )

    assert reply(guarded.root)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert reply(guarded.scratch) == {}


@needs_pwsh
def test_words_reach_the_program_as_they_are(plain):
    words = [
        "stash@{0}",
        "@{-1}",
        "--",
        "a b",
        "it's",
        "it\u2019s",
        "$x;`y",
        "a,b",
        "-a.b",
        "a\n$b",
        "~",
        "1e5",
        "007",
        "0x1f",
    ]
    first = READER.shell((Raw("V=a b"), *SHOW, *words))
    then = READER.shell((*SHOW, Raw("&&"), "git", "diff", "--quiet", "HEAD", "HEAD:web", Raw("&&"), *SHOW))
    assert list(map(json.loads, pwsh(plain, f"{first}; {then}; exit 0").splitlines())) == [["a b", *words], [None]]


@needs_pwsh
def test_advice_enters_a_folder_pipes_bytes_and_finds_us_off_the_path(guarded):
    (guarded.root / "[a] b").mkdir()
    (guarded.root / "[a] b/x").write_bytes(b"\xff\r\n")
    reader = READER._replace(directory="[a] b", python=sys.executable)
    pipe = ("cat", "x", Raw("|"), "git", "hash-object", "--stdin")
    said = pwsh(guarded, reader.shell_in("[a] b", (*pipe, Raw("&&"), SELF, "--version")))
    assert said.split()[:2] == [guarded.person("git hash-object '[a] b/x'").strip(), "scopehooks"]


@pytest.mark.parametrize(
    "env, platform, expected",
    [
        ({}, "win32", "powershell"),
        ({"SHELL": r"C:\Git\usr\bin\bash.exe"}, "win32", "sh"),
        ({"SCOPEHOOKS_SHELL": "sh"}, "win32", "sh"),
        ({"SHELL": "/opt/pwsh"}, "darwin", "powershell"),
        ({}, "linux", "sh"),
    ],
)
def test_the_readers_shell(env, platform, expected):
    assert dialect(env, platform) == expected


def test_a_copy_of_the_launcher_guards_git(repo):
    folder = repo.scratch / "scopehooks/bin"
    folder.mkdir(parents=True)
    if not native_git.install(git := folder / ("git.exe" if sys.platform == "win32" else "git")):
        pytest.skip("the package was installed without its scopehooks-git command")
    repo.web("echo web >> web/cart.js")
    repo.api("echo api >> api/orders.py")
    env = repo.env | {"SCOPEHOOKS_TASK": "api", "PATH": f"{folder}{os.pathsep}{repo.env['PATH']}"}

    def run(*words, stdin=b""):
        return subprocess.run([git, *words], cwd=repo.root, env=env, input=stdin, capture_output=True)

    assert b"refused" in run("checkout", "--", "web/cart.js").stderr
    assert run("apply", "-R", stdin=run("diff", "web").stdout).returncode == 1
    assert run("apply", "-R", stdin=run("diff", "api").stdout).returncode == 0
    assert run("diff", "--name-only").stdout == b"web/cart.js\n"
