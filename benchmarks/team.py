"""Claims across clones, against a bare repository and a Gitea on loopback. Name some trials to run only those."""

import argparse
import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import gitea
import psutil
from rig import Scratch, guarded, medians, one_commit, report

from scopehooks.install import worker_control
from scopehooks.model.team_claims import FILE, REF

CONTESTED = 4  # folders that all clones want, in the overlapping race
COMMIT_EVERY = 10.0


class Clone(Scratch):
    """Git traces each command that it runs, so every push is counted, whether or not it goes through."""

    def __init__(self, first: Scratch, name: str):
        self.name, self.root, self.trace = name, first.root.with_name(name), first.root.with_name(f"{name}.trace")
        first.run("git", "clone", "-q", ".", str(self.root))
        self.env = first.env | {"GIT_TRACE": str(self.trace)}
        self.run("git", "remote", "set-url", "origin", first.url)

    def count(self, command: str) -> int:
        return sum(f"built-in: git {command}" in line and REF in line for line in self.trace.read_text().splitlines())

    def start_claim(self, folder: str):
        env, pipes = self.env | {"SCOPEHOOKS_WORKER": "0"}, {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(["scopehooks", "claim", self.name, folder], cwd=self.root, env=env, text=True, **pipes)


def configure(repo: Scratch, settings: str):
    (repo.root / ".scopehooks").mkdir()
    (repo.root / ".scopehooks/config.yaml").write_text(settings)
    repo.run("git", "add", ".scopehooks")
    repo.run("git", "commit", "-qm", "Configure")


def publish(first: Scratch, remote):
    """Commits `team: origin`, and pushes that to a new repository."""
    address, login = remote
    first.url = f"{address}/{first.root.parent.name}.git"
    if login:
        (first.root.parent / "login").write_text(login)
        first.run("git", "config", "--global", "credential.helper", f"!cat '{first.root.parent}/login' #")
    else:
        first.run("git", "init", "-q", "--bare", first.url)
    configure(first, "team: origin\n")
    first.run("git", "remote", "add", "origin", first.url)
    first.run("git", "push", "-q", "origin", "main")


def team_of(scratch: Path, remote, size: int):
    first = Scratch(scratch / "first")
    first.fill(20)
    publish(first, remote)
    return first, [Clone(first, f"task{n}") for n in range(size)]


def history(first: Scratch):
    """Each state of the ref, the latest first, as pairs of a task and its folder."""
    first.run("git", "fetch", "-q", "origin", f"+{REF}:refs/claims/seen")
    commits = first.run("git", "rev-list", "refs/claims/seen").decode().split()
    states = (json.loads(first.run("git", "show", f"{commit}:{FILE}"))["claims"] for commit in commits)
    return [[(claim["task"], *claim["writeSet"]) for claim in claims] for claims in states]


def race(scratch: Path, remote, args, folders: int = 0, kills: bool = False):
    first, clones = team_of(scratch, remote, args.clones)
    wanted = {clone: f"part{n % (folders or args.clones)}/" for n, clone in enumerate(clones)}
    victims = clones[::4] if kills else []

    def claim(clone):
        process = clone.start_claim(wanted[clone])
        if was_killed := clone in victims and kill_in_push(clone, process):
            process.communicate()
            process = clone.start_claim(wanted[clone]) if victims.index(clone) % 2 else process
        said = process.communicate()[0] if process.returncode is None else ""
        return process.returncode, "not shared" in said, was_killed

    began = time.monotonic()
    with ThreadPoolExecutor(len(clones)) as pool:
        results = dict(zip(clones, pool.map(claim, clones), strict=True))
    took, states, pushes = time.monotonic() - began, history(first), [clone.count("push") for clone in clones]
    granted = [(clone.name, wanted[clone]) for clone, (status, *_) in results.items() if status == 0]
    ever = {pair for state in states for pair in state}
    return {
        "granted": len(granted),
        "killed": sum(was_killed for *_, was_killed in results.values()),
        "double grants": sum(n - 1 for n in Counter(folder for _, folder in {*granted, *ever}).values()),
        "lost": len({*granted, *ever} - {*states[0]}),
        "not shared": sum(is_unshared for _, is_unshared, _ in results.values()),
        "errors": sum(status > bool(folders) for status, *_ in results.values()),
        "mean pushes": round(sum(pushes) / (len(clones) + sum(r[2] and r[0] >= 0 for r in results.values())), 2),
        "most pushes": max(pushes),
        "seconds": round(took),
    }


def kill_in_push(clone: Clone, process) -> bool:
    """The command and its git, at a random moment of its first push. A remote is not on the machine that dies."""
    while process.poll() is None and not clone.count("push"):
        time.sleep(0.01)
    time.sleep(random.uniform(0, 0.02))
    with contextlib.suppress(psutil.NoSuchProcess):
        for doomed in [psutil.Process(process.pid), *psutil.Process(process.pid).children()]:
            os.kill(doomed.pid, signal.SIGKILL)
    return process.wait() == -signal.SIGKILL


def work(scratch: Path, remote, args):
    """Each agent claims, commits all the while, and releases. Unless given, its lease needs one renewal."""
    first, clones = team_of(scratch, remote, args.agents)
    seconds = 60 * args.minutes
    for clone in clones:
        clone.run("scopehooks", "install")

    def agent(n):
        clone, commits, as_task = clones[n], 0, {"SCOPEHOOKS_TASK": f"task{n}"}
        time.sleep(seconds / 20 * n / len(clones))
        clone.run("scopehooks", "claim", clone.name, f"part{n}/", "--ttl", args.ttl or f"{seconds * 1.2}s", **as_task)
        while time.monotonic() < began + seconds * (0.95 + n / len(clones) / 20):
            (clone.root / f"part{n}/dir0/file{n}.py").write_text(f"{(commits := commits + 1)}\n")
            clone.run("git", "commit", "-qam", "Go on", **as_task)
            time.sleep(min(COMMIT_EVERY, seconds / 30))
        clone.run("scopehooks", "release", clone.name, **as_task)
        worker_control.stop(clone.root / ".git")
        return commits

    began = time.monotonic()
    with ThreadPoolExecutor(len(clones)) as pool:
        commits = sum(pool.map(agent, range(len(clones))))
    minutes, states = (time.monotonic() - began) / 60, history(first)
    pushes, fetches = (sum(clone.count(command) for clone in clones) for command in ("push", "fetch"))
    rates = {"pushes a minute": round(pushes / minutes, 1), "fetches a minute": round(fetches / minutes, 1)}
    return {"commits": commits, "pushes": pushes, "taken": len(states), "left": len(states[0])} | rates


def commit(scratch: Path, remote, args):
    """Twenty tasks here either way. With `team` on, another clone holds twenty more."""
    for name in (folders := ("off", "on")):
        (scratch / name).mkdir()
    off, on = (guarded(scratch / name, 1000) for name in folders)
    configure(off, "team: off\n")
    publish(on, remote)
    other = Clone(on, "other")
    for n in range(20):
        other.run("scopehooks", "claim", f"far{n}", f"far{n}/")
    on.run("scopehooks", "sync")
    for name, variables in (("warm", {}), ("no worker", {"SCOPEHOOKS_WORKER": "0"})):
        took = medians({repo: partial(one_commit, repo, **variables) for repo in (on, off)}, args.rounds)
        report(f"commit with team on, {name}", took[on], took[off], "team off")
    for repo in (on, off):
        worker_control.stop(repo.root / ".git")


TRIALS = {
    "disjoint": race,
    "overlapping": partial(race, folders=CONTESTED),
    "killed": partial(race, kills=True),
    "work": work,
    "commit": commit,
}
FAULTS = ("double grants", "lost", "not shared", "errors")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", choices=TRIALS, help="default: all")
    parser.add_argument("--remote", choices=("bare", "gitea"), help="default: both")
    parser.add_argument("--gitea", type=Path, help="the program (default: install it with micromamba)")
    parser.add_argument("--clones", type=int, default=64)
    parser.add_argument("--agents", type=int, default=8, choices=range(1, 21), metavar="N")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--ttl", help="each agent's lease (default: 1.2 times --minutes)")
    parser.add_argument("--rounds", type=int, default=100)
    args, has_failed = parser.parse_args(), False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, contextlib.ExitStack() as servers:
        top = Path(folder).resolve()
        remotes = {} if args.remote == "gitea" else {"bare": (top, "")}
        if args.remote != "bare":
            program = args.gitea.absolute() if args.gitea else gitea.install(top / "conda")
            remotes["gitea"] = servers.enter_context(gitea.running(program, top / "gitea"))
        for kind, remote in remotes.items():
            for name in args.trials or TRIALS:
                (scratch := top / f"{kind}-{name}").mkdir()
                if counts := TRIALS[name](scratch, remote, args):
                    print(f"{kind}, {name}: {json.dumps(counts)}", flush=True)
                    has_failed |= any(map(counts.get, FAULTS))
    sys.exit(int(has_failed))


if __name__ == "__main__":
    main()
