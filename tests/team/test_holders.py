"""Another clone's claim is a holder like any other."""

import contextlib
import re
import sqlite3

import pytest
from agent import Agent
from clones import Clone, Hub, age, known, program, settled, until
from sandbox import finish

from scopehooks.install import worker_control


@pytest.fixture
def held(team):
    """Task api is in the other clone, and this one has heard of it."""
    team.there.person("scopehooks claim api api/")
    team.here.person("scopehooks sync")
    return team


def test_a_claim_holds_until_it_is_released_in_part_or_whole(team):
    here, there = team.here.person, team.there.person
    here("scopehooks claim api api/ docs/")
    there.says("scopehooks claim orders api/orders.py", 1, "of task api@", "another clone")
    here("scopehooks release api -- api/orders.py")
    there("scopehooks claim orders api/orders.py")
    there.says("scopehooks claim guide docs/", 1, "api@")
    here("scopehooks release api")
    there("scopehooks claim guide docs/")
    assert team.held() == [("guide", "docs/"), ("orders", "api/orders.py")] and team.pushes == 5


def test_status_shows_who_holds_what_and_how_fresh_that_is(held):
    assert re.search(r"origin, as of \d+ s ago.*\n +api@\w{8} +3 h left +api/", held.here.person("scopehooks status"))
    status = held.here.person.json("status")
    assert status["tasks"] == [] and [claim["writeSet"] for claim in status["team"]["claims"]] == [["api/"]]


def test_every_kind_of_agent_is_kept_out_with_no_network(held):
    here = held.here
    here.person("scopehooks claim web web/")
    spy = program(here.scratch / "spy", f"touch '{here.scratch}/called'; exit 1")
    here.person(f"git config remote.origin.uploadpack {spy}; git config remote.origin.receivepack {spy}")
    denial = Agent(here, "a").write("api/users.py")
    assert "in another clone" in denial and "scopehooks wait api/users.py" in denial
    here.person("echo x >> api/orders.py")
    here.web.refused("git commit -qm x api/orders.py", "api@", "[foreign]")
    untraced = here.session("s", "CODEX_THREAD_ID")
    untraced.refused("git commit -qm x api/orders.py", "api@", "[foreign]")
    untraced("git add api/orders.py")
    untraced.refused("git commit -qm x", "api@", "[foreign]")
    here.web.commit("web/cart.js")
    assert not (here.scratch / "called").exists()


def test_a_person_is_not_kept_out(held):
    held.here.person.commit("api/users.py")
    assert held.here.person.changed() == {"api/users.py"}


@pytest.mark.parametrize("pull", ["git pull -q --no-rebase", "git pull -q --rebase", "scopehooks pull"])
def test_what_is_pulled_is_carried(team, pull):
    agent = team.here.session("s")
    agent.commit("api/users.py")  # before anyone claimed it
    team.there.person("scopehooks claim api api/")
    theirs = team.there.api.commit("api/orders.py")
    team.there.person("git push -q")
    agent(f"scopehooks sync; {pull}; git merge-base --is-ancestor {theirs} HEAD")


def test_two_clones_with_one_task_name_are_two_holders(held):
    held.here.person.says("scopehooks claim api api/", 1, "api@")
    held.here.person("scopehooks claim api web/; echo x >> api/users.py")
    held.here.api.refused("git commit -qm x api/users.py", "api@")
    held.here.person("scopehooks release api")
    assert held.held() == [("api", "api/")]


def test_a_copied_clone_is_another_holder_and_a_moved_one_is_not(team):
    team.there.person("scopehooks claim api api/; cp -a . ../copy; mv ../there ../moved")
    copy, moved = Clone(team.here, "copy"), Clone(team.here, "moved")
    copy.person("echo x >> api/users.py")
    copy.api.says("git commit -qm x api/users.py", 0, "has lost paths")  # it is not known when this was begun
    copy.person("scopehooks release api")
    assert team.held() == [("api", "api/")]
    moved.person("scopehooks release api")
    assert team.held() == []


def test_a_copy_of_the_whole_machine_is_found_out_by_its_push(team):
    team.here.person("scopehooks claim api api/")
    content = team.content()
    content["claims"][0] |= {"stamp": "0" * 12}
    team.put(content)
    team.here.person.says("scopehooks sync", 0, "has lost paths")
    assert known(team.here).clone != content["claims"][0]["clone"]


def test_the_ref_says_nothing_about_the_machine(team):
    team.here.session("secret-id")("scopehooks claim api api/ --need db:exclusive --read docs/ --worktree")
    told = team.shell("git log -p --format=raw refs/scopehooks/claims")
    assert "api/" in told and not re.search(r"secret-id|shop|Test|example|worktree|db:|docs/", told)


def test_a_worktree_is_made_only_for_a_granted_claim(held):
    held.here.person.says("scopehooks claim orders api/ --worktree", 1, "api@")
    assert len(held.here.person("git worktree list").splitlines()) == 1


def test_a_claim_that_is_refused_here_never_reaches_the_remote(team):
    team.here.person("scopehooks claim api api/ --need db:exclusive")
    team.here.person.says("scopehooks claim web web/ --need db:exclusive", 1, "db")
    assert team.pushes == 1


def test_a_task_file_is_shared_at_its_first_use(team):
    team.here.settle(".scopehooks/tasks/api.yaml", "writeSet: [api/]\n")
    team.here.api.commit("api/users.py")
    until(lambda: team.held() == [("api", "api/")])
    team.here.person("git push -q")
    team.there.person("git pull -q; scopehooks sync; echo x >> api/orders.py")
    team.there.api.refused("git commit -qam x", "api@")


def test_a_person_ends_the_claim_of_a_clone_that_died(team):
    team.there.person("scopehooks claim api api/; echo mine >> api/users.py")
    team.here.session("s").says("scopehooks release api --abandon", 1, "only a person")
    team.here.person.obey(team.here.person.says("scopehooks release api", 1, "another clone"))
    team.there.person.says("scopehooks sync", 0, "ended the lease of task api")
    team.here.person("scopehooks claim orders api/")
    team.there.person("scopehooks sync")
    team.there.api.says("scopehooks commit -m late", 0, "ended the lease", "orders@")
    assert team.there.person.added() == ["mine"] and team.held() == [("orders", "api/")]


@pytest.mark.parametrize("path", ["api/users.py", "api"])
def test_a_wait_ends_when_the_other_clone_releases(team, path):
    team.there.person("scopehooks claim api api/")
    agent = team.here.session("s")
    agent.says(f"scopehooks wait {path} --timeout 0.1s", 1, "api@")
    waiting = agent.start(f"scopehooks wait {path}")
    team.there.person("scopehooks release api")
    assert finish(waiting).returncode == 0 and team.pushes == 2


def test_a_place_in_the_queue_holds_in_every_clone(held):
    held.here.person.says("scopehooks claim next api/ --wait 0.1s", 1, "waits for api@")
    held.there.person("scopehooks sync")
    held.there.api.says("git commit --allow-empty -m x", 0, "is waiting for api/")
    held.there.person("scopehooks release api")
    held.there.person.says("scopehooks claim late api/", 1, "next@", "first in the queue")
    held.here.person("scopehooks claim next api/ --wait 1m")
    assert [(claim["task"], claim["state"]) for claim in held.content()["claims"]] == [("next", "held")]


def test_a_cycle_across_clones_is_refused(held):
    held.here.person("scopehooks claim web web/")
    held.here.person.says("scopehooks claim web api/ --wait 0.1s", 1, "waits for")
    held.there.person.says("scopehooks claim api web/ --wait 1m", 1, "[deadlock]")


def test_an_agent_at_work_hears_of_new_claims(team):
    agent = Agent(team.here, "a")
    team.here.person("scopehooks sync")
    team.there.person("scopehooks claim api api/")
    age(team.here, 61)
    assert not agent.write("web/cart.js")
    settled(team.here)
    assert "api@" in agent.write("api/users.py") and team.pushes == 1


def test_a_lease_is_renewed_in_the_background_once_half_of_it_has_passed(team):
    team.here.person("scopehooks claim api api/")
    team.here.api.commit("api/users.py")
    assert known(team.here).started_at == 0
    team.shift_clocks(-3601)
    age(team.here, 3601)
    team.here.api.commit("api/users.py")
    settled(team.here)
    team.here.api.commit("api/users.py")
    settled(team.here)
    assert team.pushes == 2


def test_a_lease_runs_out_in_every_clone(team):
    team.here.person("scopehooks claim api api/ --ttl 0.5s")
    until(lambda: team.there.person.run("scopehooks claim orders api/").returncode == 0)
    assert team.held() == [("orders", "api/")]


@pytest.mark.parametrize(("ahead", "is_held"), [(-480, True), (480, True), (-900, False)])
def test_clocks_may_disagree_by_minutes(team, ahead, is_held):
    team.here.person("scopehooks claim api api/ --ttl 1m")
    team.shift_clocks(ahead)
    assert team.there.person.run("scopehooks claim orders api/").returncode == is_held
    assert all(one.ends_at < known(team.there).fetched_at + 91 for one in known(team.there).elsewhere())


def test_a_change_that_a_command_made_in_their_paths_cannot_be_committed(held):
    agent = Agent(held.here, "a")
    agent.use("shell", {"command": "make"}, lambda: held.here.write("api/users.py", "made\n"))
    for commit in ("scopehooks commit -m x --unsure take", "git commit -qm x api/users.py"):
        agent.shell.refused(commit, "api@")


@pytest.mark.parametrize(
    "take", ["git pull -q --ff-only ../there main", "git fetch -q ../there main; git cherry-pick FETCH_HEAD"]
)
def test_what_is_taken_straight_from_their_clone_is_carried(held, take):
    held.there.api.commit("api/orders.py")
    held.here.person("scopehooks claim web web/")
    held.here.web(take)
    assert held.here.person.changed() == {"api/orders.py"}


def test_a_store_from_before_teams_keeps_its_tasks_and_shares_them(repo):
    worker_control.stop(repo.root / ".git")
    with contextlib.closing(sqlite3.connect(repo.root / ".git/scopehooks/store.db")) as store:
        store.executescript(
            "DROP TABLE team; PRAGMA user_version = 2; UPDATE bindings SET data = json_remove(data, '$.news')"
        )
    hub = Hub(repo)
    repo.person("scopehooks sync")
    assert hub.held() == [("api", "api/"), ("web", "web/")]
