"""The time that the hooks add to a whole `git commit`, as a multiple of what the baseline guard adds."""

import argparse
import shlex
import sys
import tempfile
from functools import partial
from pathlib import Path

from rig import Scratch, medians

TASKS = 20


def one_commit(repo):
    with (repo.root / "part0/dir0/file0.py").open("a") as file:
        file.write("more\n")
    repo.run("git", "add", "part0/dir0/file0.py")
    return repo.timed("git", "commit", "-qm", "Change a file", SCOPEHOOKS_TASK="task0")


def measure(scratch, files, rounds):
    repos = {name: Scratch(scratch / name) for name in ("none", "baseline", "scopehooks")}
    for repo in repos.values():
        repo.fill(files)
    hook = repos["baseline"].root / ".git/hooks/pre-commit"
    guard = shlex.join([sys.executable, str(Path(__file__).resolve().with_name("baseline_guard.py"))])
    hook.write_text(f"#!/bin/sh\nexec {guard}\n")
    hook.chmod(0o755)
    repos["scopehooks"].run("scopehooks", "install")
    for n in range(TASKS):
        repos["scopehooks"].run("scopehooks", "claim", f"task{n}", f"part{n}/")
    took = medians({name: partial(one_commit, repo) for name, repo in repos.items()}, rounds)
    repos["scopehooks"].run("scopehooks", "uninstall")
    baseline, ours = took["baseline"] - took["none"], took["scopehooks"] - took["none"]
    print(f"{files:>7,} files: git {took['none'] * 1e3:.0f} ms, baseline +{baseline * 1e3:.0f} ms, ", end="")
    print(f"scopehooks +{ours * 1e3:.0f} ms: {ours / baseline:.2f} baselines")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()
    for count in args.files:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), count, args.rounds)
