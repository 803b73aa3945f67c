"""`scopehooks audit` beside `git log --stat`, on a real history or on commits that edit Python's standard library."""

import argparse
import os
import random
import shutil
import subprocess
import sysconfig
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil
from rig import Scratch, medians

from scopehooks.git import notes
from scopehooks.git.checkout import locate
from scopehooks.git.objects import Objects
from scopehooks.model.declaration import Declaration
from scopehooks.model.manifest import FileRecord, Manifest

NOT_SOURCE = {"site-packages", "test", "idlelib", "lib2to3", "encodings", "pydoc_data"}
COMMANDS = {
    "git log --stat": ("git", "log", "--stat"),
    "audit --format json": ("scopehooks", "audit", "--fail-on", "never", "--format", "json"),
    "audit": ("scopehooks", "audit", "--fail-on", "never"),
}


def packages(max_lines):
    library, found = Path(sysconfig.get_path("stdlib")), {}
    for file in sorted(library.glob("*/**/*.py")):
        path = file.relative_to(library)
        if NOT_SOURCE.isdisjoint(path.parts) and "-" not in path.parts[0] and file.stat().st_size:
            found.setdefault(path.parts[0], {})[path.as_posix()] = file.read_bytes().splitlines(True)[:max_lines]
    return found


def build(repo, commits, max_lines):
    """Each package is a task. Each commit changes a few lines in one to four of its files."""
    rng, tasks = random.Random(1), packages(max_lines)
    importer = subprocess.Popen(["git", "fast-import", "--quiet"], cwd=repo.root, env=repo.env, stdin=subprocess.PIPE)

    def commit(number, message, files):
        head = f"commit refs/heads/main\ncommitter Bench <bench@example.com> {1700000000 + 60 * number} +0000\n"
        importer.stdin.write(f"{head}data {len(message)}\n{message}\n".encode())
        for path, lines in files.items():
            content = b"".join(lines)
            importer.stdin.write(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content))

    commit(0, "Start", {path: lines for files in tasks.values() for path, lines in files.items()})
    for number in range(1, commits + 1):
        task = rng.choice(list(tasks))
        chosen = dict(rng.sample(list(tasks[task].items()), min(rng.randint(1, 4), len(tasks[task]))))
        for lines in chosen.values():
            start = rng.randrange(len(lines))
            lines[start : start + 3] = [*rng.choices(lines, k=2), b"# change %d\n" % number]
        commit(number, f"Change {number} in {task}\n\nScope-Task: {task}\n", chosen)
    importer.communicate()

    checkout = locate(repo.root, repo.env)
    objects, manifests = Objects(checkout), {}
    for commit_id in checkout.git("rev-list", "--min-parents=1", "main").split():
        changes = objects.changes(objects.commit(commit_id).parent, commit_id)
        task = changes[0].path.partition("/")[0]
        files = tuple(FileRecord(c.path, c.status, c.blob, c.mode, "expected", {}) for c in changes)
        manifests[commit_id] = Manifest(
            commit_id, "task", task, declaration=Declaration((f"{task}/",)), files=files
        ).encode()
    notes.write(checkout, objects, manifests)
    repo.run("git", "repack", "-adfq")


def copy(repo, source):
    """With its manifests and its packs as they are. The source is only read."""
    repo.run("git", "clone", "-q", "--mirror", str(source.resolve()), "../copy")
    shutil.rmtree(repo.root / ".git")
    (repo.root.parent / "copy").rename(repo.root / ".git")
    repo.run("git", "config", "core.bare", "false")


def watch(repo, command):
    """Seconds to the first full screen, and the peak memory of the command together with its children."""
    with tempfile.NamedTemporaryFile() as output:
        start, first, peak = time.perf_counter(), None, 0
        process = psutil.Popen(command, cwd=repo.root, env=repo.env, stdout=output)
        while process.poll() is None:
            if first is None and os.path.getsize(output.name) > 2000:
                first = time.perf_counter() - start
            try:
                # Proportional size, so that a pack which several children map counts once.
                peak = max(peak, sum(p.memory_full_info().pss for p in [process, *process.children(True)]))
            except psutil.Error:
                continue
            time.sleep(0.02)
    return first or time.perf_counter() - start, peak


def processor_seconds(repo, command):
    before = os.times()
    repo.run(*command)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repository", type=Path, metavar="PATH", help="measure a copy of this one's history")
    parser.add_argument("--commits", type=int, default=10_000, help="how many to build, or of the newest to read")
    parser.add_argument(
        "--max-lines", type=int, help="cut each file to this many lines, to build a long history quickly"
    )
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        repo = Scratch(Path(folder, "repo"))
        if args.repository:
            copy(repo, args.repository)
        else:
            build(repo, args.commits, args.max_lines)
        limit = [f"--max-count={args.commits}"] if args.repository else []
        commands = {name: (*command, *limit) for name, command in COMMANDS.items()}
        took = medians({name: partial(repo.timed, *command) for name, command in commands.items()}, args.rounds)
        used = {name: processor_seconds(repo, command) for name, command in commands.items()}
        for name, command in commands.items():
            first, peak = watch(repo, command)
            print(
                f"{name:20} {took[name]:6.2f} s  x{took[name] / took['git log --stat']:.2f}",
                f"CPU x{used[name] / used['git log --stat']:.2f}",
                f"first screen {first:.2f} s  peak {peak / 1e6:.0f} MB",
                sep="  ",
            )
