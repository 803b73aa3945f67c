"""What an agent's tool call pays, before plus after, through the hook command that `install` writes."""

import json
import shutil
import sys
import time
from functools import partial
from pathlib import Path

from rig import edit, guarded, medians, parser_for, report, run_each

from scopehooks.harnesses.event import Moment
from scopehooks.harnesses.known import HARNESSES
from scopehooks.install import worker_control
from scopehooks.install.agent_settings import hooks_for

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/harnesses"))
from recorded import Client


def hook_command(harness):
    return next(
        hook.command for hook in hooks_for(harness) if HARNESSES[harness].moments[hook.event] == Moment.BEFORE_TOOL
    )


def through(repo, command, payload):
    """Seconds taken. A call that is refused or not checked would be no measure of anything."""
    start = time.perf_counter()
    reply = repo.run("sh", "-c", command, stdin=json.dumps(payload).encode())
    took = time.perf_counter() - start
    if any(word in reply for word in (b'"deny"', b'"denial"', b"not checked")):
        sys.exit(reply.decode())
    return took


def payload_of(repo, session, event, tool, fields):
    call = {"hook_event_name": event, "tool_name": tool, "tool_input": fields}
    return {"session_id": session, "cwd": str(repo.root)} | call


def call(repo, session, tool, fields, act=lambda: None):
    """The seconds before, and after."""
    send = partial(through, repo, hook_command("claude"))
    before = send(payload_of(repo, session, "PreToolUse", tool, fields))
    act()
    return before, send(payload_of(repo, session, "PostToolUse", tool, fields))


def beside_peer(what, repo, args, once, tool, fields):
    payload = payload_of(repo, "a", "PreToolUse", tool, fields)
    peer = partial(through, repo, f"exec {args.peer} hook --claude-code", payload)
    took = medians({"ours": lambda: sum(once()), "peer": peer}, args.rounds)
    report(what, took["ours"], took["peer"], "cc-safety-net")


def with_neighbour(scratch, files):
    repo, path = guarded(scratch, files, tasks=0), "part1/dir0/file1.py"
    call(repo, "neighbour", "Edit", {"file_path": path}, partial(edit, repo, path, stage=False))
    time.sleep(2)  # for the worker to start
    return repo


def small(scratch, args):
    repo = with_neighbour(scratch, 1000)
    calls = {
        "an edit": ("Edit", {"file_path": "part0/dir0/file0.py"}, partial(edit, repo, stage=False)),
        "a plain command": ("Bash", {"command": "npm test 2>&1 | tail"}),
        "a git command": ("Bash", {"command": "git add part0"}),
    }
    for name, given in calls.items():
        beside_peer(f"{name}, 1,000 files", repo, args, partial(call, repo, "a", *given), *given[:2])


def large(scratch, args):
    repo, pytest = with_neighbour(scratch, 50_000), ("Bash", {"command": "pytest"})
    with (repo.root / ".git/info/exclude").open("a") as file:
        file.write("__pycache__/\n")

    def compile_module():
        (cache := repo.root / "part0/dir0/__pycache__").mkdir(exist_ok=True)
        (cache / "file0.pyc").write_bytes(b"compiled")

    def after_an_edit():
        call(repo, "a", "Edit", {"file_path": "part0/dir0/file0.py"}, partial(edit, repo, stage=False))
        return call(repo, "a", *pytest, compile_module)

    def after_staging():
        edit(repo)
        return call(repo, "a", *pytest, compile_module)

    beside_peer("pytest, 50,000 files", repo, args, partial(call, repo, "a", *pytest, compile_module), *pytest)
    beside_peer("  just after an edit", repo, args, after_an_edit, *pytest)
    beside_peer("  just after git add", repo, args, after_staging, *pytest)


def shared_file(scratch, args):
    repo = with_neighbour(scratch, 1000)
    file, lines = repo.root / "long.py", iter(range(0, 5000, 7))
    file.write_text("".join(f"value{n} = {n}\n" for n in range(5000)))
    repo.run("git", "add", file.name)
    repo.run("git", "commit", "-qm", "Add a long file")

    def once(session):
        n = next(lines)
        old, new = f"value{n} = {n}\n", f"value{n} = {n} + 1\n"
        fields = {"file_path": str(file), "old_string": old, "new_string": new}
        return call(repo, session, "Edit", fields, lambda: file.write_text(file.read_text().replace(old, new)))

    once("neighbour")
    fields = {"file_path": str(file), "old_string": "value1 = 1\n", "new_string": "value1 = 2\n"}
    beside_peer("an edit of 5,000 lines with two writers", repo, args, partial(once, "a"), "Edit", fields)


def many_new_files(scratch, args):
    def once(files):
        (folder := scratch / str(time.monotonic_ns())).mkdir()
        repo = with_neighbour(folder, 1000)

        def generate():
            for n in range(files):
                file = repo.root / f"made/dir{n // 100}/file{n}.py"
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(f"value = {n}\n")

        took = call(repo, "a", "Bash", {"command": "python generate.py"}, generate)[1]
        worker_control.stop(repo.root / ".git")
        shutil.rmtree(folder, ignore_errors=True)
        return took

    took = medians({files: partial(once, files) for files in (5000, 50_000)}, min(args.rounds, 3))
    report("after a command that made 50,000 files", took[50_000], took[5000], "5,000")


class TimedClient(Client):
    """Sends a harness's recorded payloads to its hook command."""

    def __init__(self, repo, name):
        self.repo, self.name, self.session, self._took = repo, name, f"{name}-session", []

    def send(self, payload):
        self._took.append(through(self.repo, hook_command(self.name), payload))
        return {}

    def once(self):
        self._took.clear()
        self.use(lambda tool: tool.command and not tool.in_background, lambda: None, command="pytest")
        return sum(self._took)


def adapters(scratch, args):
    repo = with_neighbour(scratch, 1000)
    peer = partial(through, repo, f"exec {args.peer} hook --claude-code")
    peer = partial(peer, payload_of(repo, "a", "PreToolUse", "Bash", {"command": "pytest"}))
    took = medians({name: TimedClient(repo, name).once for name in HARNESSES} | {"peer": peer}, args.rounds)
    for name in HARNESSES:
        report(f"pytest from {name}, 1,000 files", took[name], took["peer"], "cc-safety-net")


BENCHMARKS = {
    "small": small,
    "large": large,
    "shared-file": shared_file,
    "many-new-files": many_new_files,
    "adapters": adapters,
}

if __name__ == "__main__":
    parser = parser_for(__doc__, BENCHMARKS)
    parser.add_argument("--peer", required=True, help="cc-safety-net's program, from `npm install cc-safety-net`")
    arguments = parser.parse_args()
    arguments.peer = Path(arguments.peer).absolute()
    run_each(BENCHMARKS, arguments)
