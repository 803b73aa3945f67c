"""What a commit costs, in baselines, with the git that is first on PATH. Name some rows to run only those."""

import contextlib
import hashlib
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from rig import guarded, medians, one_commit, parser_for, report, run_each, with_baseline, with_hooks

from scopehooks.git import notes
from scopehooks.git.checkout import locate
from scopehooks.git.objects import Objects
from scopehooks.install import worker_control

IDLE_LIMIT, PAUSE = 0.4, 1.2  # seconds. The worker's real limit would make each pause a minute.
PREK_CONFIG = "repos:\n- repo: local\n  hooks:\n  - {id: ok, name: ok, entry: 'true', language: system}\n"


def compare(scratch, rounds, rows, files=1000, plain=None, pause=0.0):
    """Each row is what it adds to `plain`, or else to a commit with no hooks."""

    def after_pause(once):
        time.sleep(pause)
        return once()

    repos = {"none": with_hooks(scratch / "none", files, {}), "baseline": with_baseline(scratch, files)}
    runs = {name: partial(one_commit, repo) for name, repo in repos.items()} | rows
    runs |= {"plain": plain} if plain else {}
    took = medians({name: partial(after_pause, once) for name, once in runs.items()}, rounds)
    for name in rows:
        report(name, took[name] - took.get("plain", took["none"]), took["baseline"] - took["none"], "baseline")


def worker_of(repo):
    """Its process id, once it is ready."""
    file, deadline = Path(worker_control.mailbox(repo.root / ".git"), "pid"), time.monotonic() + 20
    while time.monotonic() < deadline:
        with contextlib.suppress(FileNotFoundError):
            return int(file.read_text().split()[0])
        time.sleep(0.02)
    sys.exit("the worker did not start")


def warm(scratch, args, files=1000, manifests=0):
    ours = guarded(scratch, files)
    if manifests:
        checkout = locate(ours.root, ours.env)
        notes.write(checkout, Objects(checkout), {hashlib.sha1(b"%d" % n).hexdigest(): b"{}" for n in range(manifests)})
        ours.run("git", "gc", "-q")
    name = f"warm, {files:,} files, {manifests:,} manifests"
    compare(scratch, args.rounds, {name: partial(one_commit, ours)}, files)


def pause(scratch, args):
    ours = guarded(scratch, 1000)
    worker_control.stop(ours.root / ".git")
    python = worker_control.first_line(ours.root / ".git/scopehooks-hooks/python")
    command = [python, "-E", "-P", "-m", worker_control.MODULE, ours.root / ".git", str(IDLE_LIMIT)]
    with subprocess.Popen(command, env=ours.env, cwd="/") as worker:
        worker_of(ours)
        compare(scratch, args.rounds // 3, {"after a long pause": partial(one_commit, ours)}, pause=PAUSE)
        has_stayed = worker.poll() is None
        worker_control.stop(ours.root / ".git")
    if not has_stayed:
        sys.exit("the worker left while tasks were live")


def cold(scratch, args):
    ours = guarded(scratch, 1000)

    def first():
        worker_control.stop(ours.root / ".git")
        took = one_commit(ours)
        worker_of(ours)  # so that its start slows no other contender
        return took

    off = partial(one_commit, ours, SCOPEHOOKS_WORKER="0")
    compare(scratch, args.rounds // 2, {"the first, which starts the worker": first, "with no worker": off})


def prek(scratch, args):
    ours, alone = guarded(scratch, 1000), with_hooks(scratch / "prek", 1000, {})
    for repo in (ours, alone):
        (repo.root / ".pre-commit-config.yaml").write_text(PREK_CONFIG)
        repo.run("git", "add", ".pre-commit-config.yaml")
        repo.run("git", "commit", "-qm", "Add a hook")
        repo.run("prek", "install")
    ours.run("scopehooks", "install")
    rows = {
        "scopehooks commit, over git with prek alone": partial(one_commit, ours, "scopehooks"),
        "git commit, likewise": partial(one_commit, ours),
    }
    compare(scratch, args.rounds, rows, plain=partial(one_commit, alone))


BENCHMARKS = {
    "pause": pause,
    "cold": cold,
    "prek": prek,
    "warm": warm,
    "many-files": partial(warm, files=100_000),
    "many-manifests": partial(warm, manifests=100_000),
}

if __name__ == "__main__":
    arguments = parser_for(__doc__, BENCHMARKS).parse_args()
    subprocess.run(["git", "version"])
    run_each(BENCHMARKS, arguments)
