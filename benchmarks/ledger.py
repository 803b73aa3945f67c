"""How cost grows with tasks, sessions and files. Each row is a large repository against a small one, in one run."""

import contextlib
import itertools
import json
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from rig import Scratch, edit, medians, parser_for

from scopehooks.install import worker_control
from scopehooks.model.declaration import Declaration
from scopehooks.store.dirty_files import Fate
from scopehooks.store.ledger import Store

AS_TASK = {"SCOPEHOOKS_TASK": "task0"}
COLD = {"SCOPEHOOKS_WORKER": "0"}


def compare(what, job, small, large, rounds):
    took = medians({"small": partial(job, small), "large": partial(job, large)}, rounds)
    ours, theirs = took["large"], took["small"]
    print(f"{what:58} {ours * 1e3:7.1f} ms  {ours / theirs:5.2f} x {theirs * 1e3:.1f} ms", flush=True)


@contextlib.contextmanager
def repository(files=1000, tasks=1):
    """One task is claimed, and the others are copies of it, some with wildcards or a shared file."""
    with tempfile.TemporaryDirectory() as folder:
        repo = Scratch(Path(folder, "repo"))
        repo.fill(files)
        repo.run("scopehooks", "install", "--agent", "claude")
        repo.run("scopehooks", "claim", "task0", "part0/")
        with contextlib.closing(Store(repo.root / ".git")) as store, store.editing() as ledger:
            for n in range(1, tasks):
                write = f"part1/module{n}/", f"docs/module{n}-*.md" if n % 2 else f"docs/{n}.md"
                claimed = Declaration(write, shared=(f"schema/{n}.json",) * (n % 3 == 0))
                ledger.tasks[f"task{n}"] = replace(ledger.tasks["task0"], name=f"task{n}", claimed=claimed)
        try:
            yield repo
        finally:
            worker_control.stop(repo.root / ".git")


def commit(repo, **variables):
    edit(repo)
    return repo.timed("git", "commit", "-qm", "Change a file", **AS_TASK, **variables)


def tasks(rounds):
    with repository(tasks=50) as few, repository(tasks=500) as many:
        compare("a commit, 500 tasks against 50", commit, few, many, rounds)
        compare("  with no worker", partial(commit, **COLD), few, many, rounds // 3)


def send(repo, session, event, **fields):
    hook = json.loads((repo.root / ".claude/settings.local.json").read_text())["hooks"][event][0]["hooks"][0]
    call = {"session_id": session, "cwd": str(repo.root), "hook_event_name": event, **fields}
    return repo.timed("sh", "-c", hook["command"], stdin=json.dumps(call).encode())


def tool_edit(repo, session="live", path="part2/dir0/file2.py"):
    tool = {"tool_name": "Edit", "tool_input": {"file_path": path}}
    before = send(repo, session, "PreToolUse", **tool)
    edit(repo, path, stage=False)
    return before + send(repo, session, "PostToolUse", **tool)


def end_sessions(repo, count):
    """One session edits a file, commits it and ends. The others are copies of all that it left in the store."""
    path = "part3/dir0/file3.py"
    tool_edit(repo, "ended0", path)
    repo.run("scopehooks", "commit", "-m", "Change a file", CLAUDE_CODE_SESSION_ID="ended0")
    send(repo, "ended0", "SessionEnd")
    with contextlib.closing(Store(repo.root / ".git")) as store, store.editing() as ledger:
        (shelved,), reads = store.files.shelved(), store.scratch("reads:.:ended0:None")
        for n in range(1, count):
            ledger.sessions[f"ended{n}"] = replace(ledger.sessions["ended0"], name=f"claude-{n:06}")
            store.keep_scratch(f"reads:.:ended{n}:None", reads)
            store.files.keep(".", f"{path}{n}", shelved.work, (), {})
            store.files.shelve(".", {f"{path}{n}": Fate.COMMITTED})


def sessions(rounds):
    numbers = itertools.count()

    def start(repo):
        took = send(repo, session := f"new{next(numbers)}", "SessionStart", source="startup")
        return took + send(repo, session, "SessionEnd")

    def own_commit(repo):
        tool_edit(repo)
        return repo.timed("git", "commit", "-qam", "Change a file", CLAUDE_CODE_SESSION_ID="live")

    with repository() as fresh, repository() as used:
        end_sessions(used, 600)
        compare("the hooks of an edit, after 600 ended sessions", tool_edit, fresh, used, rounds)
        compare("  a session's commit", own_commit, fresh, used, rounds)
        compare("  a session's start and end", start, fresh, used, rounds)


def command(*words):
    return lambda repo: repo.timed("scopehooks", *words, **AS_TASK)


def claim_and_release(repo, timed):
    took = {"claim": repo.timed("scopehooks", "claim", "new", "part4/")}
    return (took | {"release": repo.timed("scopehooks", "release", "new")})[timed]


def pull(repo):
    """The upstream is a local branch, which has gained one commit."""
    head = "commit refs/heads/up\ncommitter Bench <bench@example.com> 1700000000 +0000\ndata 3\nUp\n"
    tip = repo.run("git", "rev-parse", "HEAD").decode()
    body = f"from {tip}M 100644 inline upstream.txt\ndata {len(tip)}\n{tip}\n"
    repo.run("git", "-c", "core.hooksPath=", "fast-import", "--quiet", stdin=(head + body).encode())
    repo.run("git", "branch", "-qu", "up")
    return command("pull")(repo)


def switch(repo):
    """A new task takes its one changed file along."""
    name = f"away{len(repo.run('git', 'branch').splitlines())}"
    repo.run("scopehooks", "claim", name, f"{name}.py")
    edit(repo, f"{name}.py", stage=False)
    return repo.timed("scopehooks", "switch", "-c", name, SCOPEHOOKS_TASK=name)


COMMANDS = {
    "status": command("status"),
    "status --diff": command("status", "--diff"),
    "wait": command("wait", "part0/dir0/file0.py"),
    "claim": partial(claim_and_release, timed="claim"),
    "release": partial(claim_and_release, timed="release"),
    "pull": pull,
    "switch": switch,
}


def commands(rounds, what, dirty=0, **size):
    with repository(tasks=2) as small, repository(**{"tasks": 2} | size) as large:
        for repo in (small, large):
            edit(repo, stage=False)
        for n in range(dirty):  # half are the task's, and half a person's
            edit(large, f"part{n % 2 * 5}/dir0/new{n}.py", stage=False)
        for name, job in COMMANDS.items():
            compare(f"{name}, {what}", job, small, large, 1 if name == "switch" else rounds // 8)


BENCHMARKS = {
    "tasks": tasks,
    "sessions": sessions,
    "commands-tasks": partial(commands, what="500 tasks against 2", tasks=500),
    "commands-dirty": partial(commands, what="4,000 dirty files against 1", dirty=4000),
    "commands-both": partial(commands, what="500 tasks and 4,000 dirty files", tasks=500, dirty=4000),
    "commands-files": partial(commands, what="50,000 files against 1,000", files=50_000),
}

if __name__ == "__main__":
    arguments = parser_for(__doc__, BENCHMARKS).parse_args()
    for chosen in arguments.names or BENCHMARKS:
        BENCHMARKS[chosen](max(arguments.rounds, 8))
