"""The worker never costs correctness. CI also runs the whole suite with it turned off."""

import os
import shutil
import signal
import sys
import time

import psutil
import pytest

from scopehooks.install import worker_control

pytestmark = pytest.mark.skipif(os.environ.get("SCOPEHOOKS_WORKER") == "0", reason="the worker is turned off")
SWEEP = "echo a >> api/orders.py; echo b >> web/cart.js; git commit -nam x"


def until(condition):
    deadline = time.monotonic() + 20
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


@pytest.fixture
def warm(repo):
    pid_file = repo.root / ".git/scopehooks/worker/pid"
    until(pid_file.exists)
    repo.worker = psutil.Process(int(pid_file.read_text().split()[0]))
    return repo


def answers(repo):
    return len(list(repo.root.glob(".git/scopehooks/worker/*.done")))


def test_warm_and_cold_say_the_same(warm):
    warm.api("for n in $(seq 200); do echo x > web/$n; done; echo x > $'web/caf\\xe9 \\\\n'; git add web")
    for command in ("git commit -m x", "scopehooks check", "scopehooks status --format json", "scopehooks claim --bad"):
        runs = [
            warm.person.run(f"{switch} {command} 2>&1 | sed 's/[0-9]* s ago//'").stdout
            for switch in ("", "SCOPEHOOKS_WORKER=0")
        ]
        assert runs[0] == runs[1] != ""


def test_it_is_used_and_holds_nothing_of_its_callers(warm):
    before = sum(warm.worker.io_counters()[:1])
    warm.api("export MY_TOKEN=hunter2; echo a >> api/users.py; git commit -qam x")
    assert sum(warm.worker.io_counters()[:1]) > before and warm.worker.cwd() == "/"
    assert [os.readlink(f"/proc/{warm.worker.pid}/fd/{n}") for n in range(3)] == [os.devnull] * 3
    assert warm.worker.memory_info().rss < 60e6
    until(lambda: not answers(warm))
    assert (warm.root / ".git/scopehooks/worker").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_hung_worker_is_replaced(warm, how):
    warm.worker.send_signal(how)
    warm.api.says(SWEEP, 128, "[foreign]")
    warm.api("git commit -qm x api")
    assert warm.api.manifest()["task"] == "api" and until(lambda: has_ended(warm.worker))


def test_a_caller_in_another_process_namespace_runs_cold(warm):
    if warm.person.run("unshare -rpf --mount-proc true").returncode:
        pytest.skip("needs user namespaces")
    warm.worker.suspend()
    warm.api.says(f"unshare -rpf --mount-proc sh -c '{SWEEP}'", 128, "[foreign]")
    assert warm.worker.status() == psutil.STATUS_STOPPED


def test_it_runs_no_program_of_the_callers(warm):
    warm.write(
        "../bin/git",
        f'#!/bin/sh\necho $PPID >> "{warm.scratch}/callers"\nexec {shutil.which("git")} "$@"\n',
        executable=True,
    )
    warm.api("echo a >> api/users.py; PATH=$PWD/../bin:$PATH; scopehooks commit -m x; git status")
    assert str(warm.worker.pid) not in warm.read("../callers").split()


def test_a_commit_that_was_interrupted_while_waiting_does_not_land(warm):
    from scopehooks.store.files import turn_taken

    head = warm.api.rev()
    with turn_taken(warm.root / ".git/scopehooks-commit.turn", 5):
        process = warm.api.start("echo a >> api/users.py; exec scopehooks commit -m x")
        until(lambda: list(warm.root.glob(".git/scopehooks/worker/*.beat")))
        process.kill()
        process.communicate()
    until(lambda: not list(warm.root.glob(".git/scopehooks/worker/*.beat")))
    assert warm.api.rev() == head


@pytest.mark.parametrize("script", ["scopehooks uninstall", "rm -rf .git"])
def test_it_exits(warm, script):
    warm.person(script)
    assert until(lambda: has_ended(warm.worker))


def test_a_filter_runs_with_the_callers_variables(warm):
    warm.person("git config filter.key.clean 'sed s/KEY/$MY_KEY/'; echo '*.key.txt filter=key' > .git/info/attributes")
    warm.api("echo KEY > api/a.key.txt; MY_KEY=mine scopehooks commit -m x")
    assert warm.api("git show HEAD:api/a.key.txt") == "mine\n"


def test_a_reader_that_stops_early_causes_no_complaint(warm):
    assert warm.person.run("touch web/{1..12}; scopehooks status | true").stderr == ""


def restarted(repo, idle_limit=0.2):
    worker_control.stop(repo.root / ".git")
    python = repo.read(".git/scopehooks-hooks/python").strip()
    repo.person(f"'{python}' -E -P -m scopehooks.worker \"$PWD/.git\" {idle_limit} >/dev/null 2>&1 &")
    until((repo.root / ".git/scopehooks/worker/pid").exists)
    return psutil.Process(int(repo.read(".git/scopehooks/worker/pid").split()[0]))


def test_it_stays_while_a_task_is_live_and_no_longer(warm):
    worker = restarted(warm)
    time.sleep(1.5)  # several times its idle limit
    assert not has_ended(worker)
    for task in warm.person.json("status")["tasks"]:
        warm.person(f"scopehooks release {task['task']}")
    assert until(lambda: has_ended(worker))


def test_one_that_has_grown_too_large_asks_for_a_successor(warm):
    sign = warm.root / ".git/scopehooks/worker/pid"
    lines = "import sys; from scopehooks.worker import server as s; m = iter([1]); s._memory = lambda: next(m, 1e9)"
    worker_control.stop(warm.root / ".git")
    script = f"{lines}; s.worker_control.take_lock(sys.argv[1]); print(s.Server(sys.argv[1]).serve())"
    assert warm.person(f"'{sys.executable}' -c '{script}' \"$PWD/.git\"") == "True\n" and not sign.exists()


def test_the_callers_hooks_run_in_the_caller_while_the_worker_commits(warm):
    note = 'echo "${0##*/} $MY_KEY $SCOPEHOOKS_TASK" >> ../ran; echo said >&2; [ "$MY_KEY" != "${0##*/}" ]'
    for name in ("pre-commit", "reference-transaction", "post-commit"):
        warm.write(f".git/hooks/{name}", f"#!/bin/sh\n{note}\n", executable=True)
    warm.person("scopehooks install; echo a >> api/users.py")
    warm.person.says("MY_KEY=pre-commit scopehooks commit --task api -m x", 1, "said", "pre-commit hook failed")
    warm.person.says("MY_KEY=reference-transaction scopehooks commit --task api -m x", 3, "said", "could not be moved")
    warm.write("../ran", "")
    warm.write(".git/hooks/post-commit", "#!/bin/sh\nls .git/scopehooks/worker/*.run >> ../ran\n", executable=True)
    warm.person('MY_KEY="it\'s" scopehooks commit --task api -m x')
    assert warm.read("../ran").startswith("pre-commit it's api\n") and warm.read("../ran").endswith(".run\n")
    assert warm.api.manifest()["task"] == "api"
