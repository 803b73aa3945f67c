"""`kill -9` of our hooks, commands and worker, at random points."""

import time
from collections import Counter

import psutil
import pytest
from crash_site import COMMANDS, CrashSite
from killing import descendants, escorts_of, is_ours, kill_if_ours, see_out, worker_of
from run_settings import dice, length, print_counts
from sandbox import finish

# Fewer of the worker, since after each its client waits 2 s for an answer.
KILLS = {"cold": length(4, 200), "warm": length(6, 240), "worker": length(1, 60)}


@pytest.mark.parametrize("target", KILLS)
def test_a_kill_leaves_nothing_broken(plain, target, capsys):
    site, choices, hits = CrashSite(plain, is_warm=target != "cold"), dice(target), Counter()
    durations = {}
    while hits.total() < KILLS[target]:
        name = choices.choice(list(COMMANDS))
        if target != "cold":
            wait_for_worker(plain)
        site.edit()
        if name not in durations:
            durations[name] = time_of(plain.api, COMMANDS[name])
            site.edit()
        command = plain.api.start(COMMANDS[name])
        shell = psutil.Process(command.pid)
        time.sleep(choices.uniform(0, durations[name]))
        orphans = None
        while orphans is None and command.poll() is None:
            own = [shell, *descendants(shell), *escorts_of(plain)]
            candidates = [worker_of(plain)] if target == "worker" else own
            if victims := [process for process in candidates if process and is_ours(process)]:
                orphans = kill_if_ours(dice(f"victim {site.edits}").choice(victims))
        finish(command)
        if orphans is not None:
            see_out(orphans)
            hits[name] += 1
            site.check_next_command(by_committing=hits.total() % 2)
    totals = {"all kills": hits.total(), "commits checked": site.check_everything()}
    print_counts(capsys, f"Kills ({target})", dict(hits) | totals)


def time_of(shell, script):
    start = time.monotonic()
    shell.run(script)
    return time.monotonic() - start


def wait_for_worker(repo):
    for _ in range(100):
        if worker_of(repo):
            return
        repo.api("scopehooks status")  # which starts one
    pytest.fail("the worker never started")
