"""Each feature beside what it is measured against, in one run. Name some of them to run only those."""

import time
from functools import partial

from rig import (
    AS_TASK,
    Scratch,
    edit,
    guarded,
    medians,
    one_commit,
    parser_for,
    report,
    run_each,
    with_baseline,
    with_hooks,
)

from scopehooks.install import worker_control
from scopehooks.install.scripts import OWN


def symbols(scratch, args):
    functions = "".join(f"def function{n}(x):\n    return x + {n}\n\n\n" for n in range(50))
    repos = {"none": with_hooks(scratch / "none", 1000, {})}
    for name in ("path", "symbol"):
        (scratch / name).mkdir()
        repos[name] = guarded(scratch / name, 1000)
    for repo in repos.values():
        (repo.root / "code.py").write_text(f"{functions}def last():\n    pass\n")
        repo.run("git", "add", "code.py")
        repo.run("git", "commit", "-qm", "Add code")
    repos["path"].run("scopehooks", "claim", "coder", "code.py")
    repos["symbol"].run("scopehooks", "claim", "coder", "code.py::last")

    def once(repo):
        with (repo.root / "code.py").open("a") as file:
            file.write("    pass\n")
        repo.run("git", "add", "code.py")
        return repo.timed("git", "commit", "-qm", "Change a function", SCOPEHOOKS_TASK="coder")

    took = medians({name: partial(once, repo) for name, repo in repos.items()}, args.rounds)
    report("added under a symbol claim", took["symbol"] - took["none"], took["path"] - took["none"], "a path claim")
    for name in ("path", "symbol"):
        worker_control.stop(repos[name].root / ".git")


def commands(scratch, args):
    ours, none, baseline = guarded(scratch, 1000), with_hooks(scratch / "none", 1000, {}), with_baseline(scratch, 1000)

    def after_edit(repo, *command):
        edit(repo)
        return repo.timed(*command, **AS_TASK)

    pairs = {
        "status": (("status",), ("git", "status", "--porcelain")),
        "check": (("check",), ("git", "diff", "--cached", "--name-only")),
        "claim": (("claim", "task0", "part0/"), ("git", "status", "--porcelain", "part0")),
        "commit": (("commit", "-m", "x"), ("git", "commit", "-qam", "x")),
    }
    for name, (command, needed) in pairs.items():
        runs = {"ours": partial(after_edit, ours, "scopehooks", *command), "git": partial(after_edit, none, *needed)}
        took = medians(
            runs | {"none": partial(one_commit, none), "baseline": partial(one_commit, baseline)}, args.rounds
        )
        report(
            f"scopehooks {name}, over its git command",
            took["ours"] - took["git"],
            took["baseline"] - took["none"],
            "baseline",
        )


def everyday(scratch, args):
    repos = {"ours": guarded(scratch, 1000), "idle": with_hooks(scratch / "idle", 1000, dict.fromkeys(OWN, "exit 0"))}
    hub = Scratch(scratch / "hub")
    hub.fill(10)
    hub.run(
        "git", "update-ref", "--stdin", stdin="".join(f"create refs/heads/b{n} main\n" for n in range(1000)).encode()
    )

    def rebase(repo):
        repo.run("git", "reset", "-q", "--hard", **AS_TASK)
        repo.run("git", "switch", "-qC", f"try{time.monotonic_ns()}", "topic")
        return repo.timed("git", "rebase", "-q", "main", **AS_TASK)

    def fetch(repo):
        return repo.timed("git", "fetch", "-q", str(hub.root), f"refs/heads/*:refs/remotes/r{time.monotonic_ns()}/*")

    def add(repo):
        edit(repo, stage=False)
        return repo.timed("git", "add", "part0/dir0/file0.py")

    def gc(repo):
        fetch(repo)
        return repo.timed("git", "gc", "-q")

    for repo in repos.values():
        repo.run("git", "switch", "-qc", "topic", **AS_TASK)
        for _ in range(100):
            one_commit(repo)
        repo.run("git", "switch", "-q", "main", **AS_TASK)
        repo.run("git", "commit", "-qm", "Move on", "--allow-empty")
    jobs = {"git add": add, "git status": lambda repo: repo.timed("git", "status"), "a 100-commit rebase": rebase}
    for name, job in (jobs | {"a fetch of 1,000 refs": fetch, "git gc": gc}).items():
        took = medians(
            {key: partial(job, repo) for key, repo in repos.items()}, 60 if name in ("git add", "git status") else 3
        )
        report(name, took["ours"], took["idle"], "hooks that only exit 0")


def sweep(scratch, args):
    repo = guarded(scratch, 1000)
    for n in range(50_000):
        file = repo.root / f"part{n % 20}/new{n // 1000}/file{n}.py"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"value = {n}\n")
    staging = repo.timed("git", "add", ".")
    report(
        "refusing a sweep of 50,000 files",
        repo.timed("git", "commit", "-m", "x", check=False, **AS_TASK),
        staging,
        "git add .",
    )


def verify(scratch, args):
    repo = guarded(scratch, 100_000)

    def once():
        edit(repo, stage=False)
        return repo.timed("scopehooks", "verify", "--", "true", **AS_TASK)

    once()
    time.sleep(1)  # git reads every file that is as new as its index
    took = medians({"ours": once, "status": partial(repo.timed, "git", "status")}, 7)
    repo.run("scopehooks", "uninstall")
    report("verify on 100,000 files, after its first run", took["ours"], took["status"], "git status")


BENCHMARKS = {
    "symbols": symbols,
    "commands": commands,
    "everyday": everyday,
    "sweep": sweep,
    "verify": verify,
}

if __name__ == "__main__":
    arguments = parser_for(__doc__, BENCHMARKS).parse_args()
    run_each(BENCHMARKS, arguments)
