"""Clones that claim at once, also at the moment when the ref's history is cut."""

import json
import subprocess
import sys

import pytest
from clones import REF
from sandbox import PROJECT, finish

from scopehooks.store.team_claims import MAX_DEPTH


def trial(*arguments):
    command = [sys.executable, PROJECT / "benchmarks/team.py", "--remote", "bare", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stdout + done.stderr  # it fails on a double grant or a lost claim
    return json.loads(done.stdout.partition(": ")[2])


@pytest.mark.parametrize(("name", "least", "most"), [("disjoint", 6, 6), ("overlapping", 4, 4), ("killed", 5, 6)])
def test_no_claim_is_granted_twice_or_lost(name, least, most):
    counts = trial(name, "--clones", "6")
    assert least <= counts["granted"] <= most and counts["mean pushes"] <= 5


def test_agents_at_work_push_only_to_claim_renew_and_release():
    counts = trial("work", "--agents", "2", "--minutes", "0.1")
    assert counts["left"] == 0 and counts["taken"] <= 2 * 3


@pytest.fixture
def long(team):
    """Its next push starts a new history."""
    team.here.person("scopehooks claim docs docs/")
    team.put(team.content() | {"depth": MAX_DEPTH})
    return team


def test_the_history_is_cut_with_no_claim_lost(long):
    long.there.person("scopehooks claim api api/")
    assert long.shell(f"git rev-list --count {REF}") == "1\n"
    long.here.person("scopehooks claim web web/")
    assert long.held() == [("api", "api/"), ("docs", "docs/"), ("web", "web/")] and long.content()["depth"] == 2


def test_of_two_clones_that_cut_the_history_at_once_one_wins(long):
    # Neither push starts until both clones have decided on the same tip.
    meet = f"touch '{long.root}'/at.$$; until [ $(ls '{long.root}' | grep -c '^at[.]') -ge 2 ]; do sleep 0.02; done"
    long.hook("meet", f'{meet}; exec git receive-pack "$@"')
    script = f"git config remote.origin.receivepack {long.root}/hooks/meet; scopehooks claim api api/"
    claims = [clone.person.start(script) for clone in (long.here, long.there)]
    assert sorted(finish(claim).returncode for claim in claims) == [0, 1]
    assert long.held() == [("api", "api/"), ("docs", "docs/")]


def test_a_remote_that_forbids_a_forced_push_keeps_the_history(long):
    long.hook("update", 'git merge-base --is-ancestor "$2" "$3"')
    long.there.person("scopehooks claim api api/")
    assert long.held() == [("api", "api/"), ("docs", "docs/")] and long.content()["depth"] == MAX_DEPTH + 1


def test_a_claim_that_landed_as_its_command_was_killed_is_withdrawn(team):
    team.hook("post-receive", f"[ ! -e killed ] || exit 0; touch killed; kill -9 $(cat '{team.root}/pid')")
    assert (
        team.there.person.run(
            f"echo $$ > '{team.root}/pid'; SCOPEHOOKS_WORKER=0 exec scopehooks claim api api/"
        ).returncode
        == -9
    )
    assert team.held() == [("api", "api/")]
    team.there.person("scopehooks sync")
    assert team.held() == []
