"""Scratch repositories and side-by-side timing."""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scopehooks.install import worker_control

AS_TASK = {"SCOPEHOOKS_TASK": "task0"}


class Scratch:
    def __init__(self, root: Path):
        self.root = root
        home = root.parent / "home"
        home.mkdir(exist_ok=True)
        (home / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.env = {"HOME": str(home), "PATH": path, "GIT_CONFIG_NOSYSTEM": "1", "LANG": "C.UTF-8"}
        root.mkdir()
        self.run("git", "init", "-q", "-b", "main")

    def run(self, *command, stdin=None, check=True, **variables):
        pipes = {"input": stdin, "capture_output": True}
        done = subprocess.run(command, cwd=self.root, env=self.env | variables, **pipes)
        if check and done.returncode:
            sys.exit(f"{' '.join(command)}\n{done.stderr.decode()}")
        return done.stdout

    def timed(self, *command, **options):
        start = time.perf_counter()
        self.run(*command, **options)
        return time.perf_counter() - start

    def fill(self, files: int):
        """One commit of this many files, spread over directories of 50."""
        paths = (f"part{n % 20}/dir{n // 1000}/file{n}.py" for n in range(files))
        body = "".join(f"M 100644 inline {path}\ndata {len(path)}\n{path}\n" for path in paths)
        head = "commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\ndata 5\nStart\n"
        self.run("git", "fast-import", "--quiet", stdin=(head + body).encode())
        self.run("git", "reset", "-q", "--hard")
        time.sleep(1)  # git reads every file that is as new as its index
        self.run("git", "update-index", "--refresh", "--force-write-index")


def medians(contenders, rounds):
    """Each round runs every contender once, so that drift in the machine falls on all alike."""
    times = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, once in contenders.items():
            times[name].append(once())
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def report(what, ours, theirs, against):
    print(f"{what:44} {ours * 1e3:7.1f} ms  {ours / theirs:5.2f} x {against} ({theirs * 1e3:.1f} ms)", flush=True)


def guarded(scratch: Path, files: int, tasks: int = 20) -> Scratch:
    repo = Scratch(scratch / "scopehooks")
    repo.fill(files)
    repo.run("scopehooks", "install")
    for n in range(tasks):
        repo.run("scopehooks", "claim", f"task{n}", f"part{n}/")
    return repo


def with_hooks(root: Path, files: int, scripts: dict[str, str]) -> Scratch:
    repo = Scratch(root)
    repo.fill(files)
    for name, body in scripts.items():
        hook = root / ".git/hooks" / name
        hook.write_text(f"#!/bin/sh\n{body}\n")
        hook.chmod(0o755)
    return repo


def with_baseline(scratch: Path, files: int) -> Scratch:
    guard = shlex.join([sys.executable, str(Path(__file__).resolve().with_name("baseline_guard.py"))])
    return with_hooks(scratch / "baseline", files, {"pre-commit": f"exec {guard}"})


def edit(repo: Scratch, path: str = "part0/dir0/file0.py", stage: bool = True):
    with (repo.root / path).open("a") as file:
        file.write("more\n")
    if stage:
        repo.run("git", "add", path)


def one_commit(repo: Scratch, program: str = "git", **variables):
    edit(repo)
    return repo.timed(program, "commit", "-qm", "Change a file", **AS_TASK, **variables)


def parser_for(description, benchmarks):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", metavar="|".join(benchmarks))
    parser.add_argument("--rounds", type=int, default=25)
    return parser


def run_each(benchmarks, arguments):
    """Those that were named, or else all, each in a scratch folder of its own."""
    for chosen in arguments.names or benchmarks:
        with tempfile.TemporaryDirectory() as folder:
            benchmarks[chosen](Path(folder), arguments)
            worker_control.stop(Path(folder, "scopehooks/.git"))
