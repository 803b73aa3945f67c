"""`wrong-place`, and `run`."""

import signal
import time

import pytest
from agent import Agent
from sandbox import finish


def test_branch_switched_underfoot(repo):
    repo.web("git switch -qc other")
    repo.api("echo a >> api/users.py")
    repo.api.obey(repo.api.refused("git commit -nam x", "[wrong-place]", "main", "other"))
    repo.api("git commit -qam x")
    repo.web.commit("web/cart.js")


def test_my_own_switch_and_a_rename_are_fine(repo):
    repo.api("git switch -qc mine")
    repo.api.commit("api/users.py")
    repo.person("git branch -m renamed")
    repo.api.commit("api/users.py")
    repo.person("git checkout -q --detach")
    repo.api.refused("git commit --allow-empty -m x", "[wrong-place]")


def test_a_session_minds_a_switch_only_with_work_in_hand(guarded):
    agent = Agent(guarded, "a")
    agent.write("api/users.py")
    guarded.person("git switch -qc other")
    agent.obey(agent.ask("git commit -am x"))
    agent.run("git commit -qam x")
    guarded.person("git switch -qc third")
    agent.write("api/orders.py")
    agent.run("git commit -qam y")


def test_outside_my_worktree(apart):
    astray = apart.task("api")
    astray("echo a >> api/users.py")
    astray.obey(astray.refused("git commit -am x", "[wrong-place]", "worktree api"))
    astray("git restore api; git merge -q --no-edit api")


@pytest.mark.parametrize("commit", ["git commit -am x", "scopehooks commit -m x"])
def test_their_paused_rebase(repo, commit):
    repo.web.commit("web/cart.js")
    repo.web("GIT_SEQUENCE_EDITOR='sed -i.bak s/^pick/edit/' git rebase -qi HEAD~")
    repo.api("echo a >> api/users.py")
    repo.api.refused(commit, "[wrong-place]", "rebase that task web started")
    repo.api("scopehooks claim api")
    repo.api.refused(commit, "[wrong-place]")
    repo.api(f"scopehooks claim api --resume; {commit}; git rebase --continue")


def test_a_paused_merge_is_its_starters_unless_a_person_left_it(repo):
    repo.person("git switch -qc side; echo x >> README.md; git commit -qam side; git switch -q main")
    repo.web("git merge -q --no-ff --no-commit side")
    repo.api.refused("echo a > /dev/null; scopehooks commit -m x", "[wrong-place]", "merge")
    repo.person("SCOPEHOOKS_TASK=web git merge --abort; git merge -q --no-ff --no-commit side")
    repo.api("scopehooks commit")


def test_run_guards_git(repo):
    repo.web("echo b >> web/cart.js")
    for command in (
        "git reset --hard",
        "sh -c 'cd web; git checkout .'",
        "git -c core.hooksPath=/dev/null commit -m x api",
    ):
        repo.person.refused(f"scopehooks run api -- {command}")
    script = "echo a >> api/users.py; git add api; git commit -qnm x; echo a >> api/users.py; scopehooks commit -qm y; git restore api"
    repo.person(f"scopehooks run api -- sh -ec '{script}'")
    assert [repo.person.manifest(name)["task"] for name in ("HEAD", "HEAD~")] == ["api", "api"]


def test_run_passes_everything_through(repo):
    assert (
        repo.person.run("scopehooks run api -- sh -c 'cat; echo $0; exit 7' --format", "in\n").said == "in\n--format\n"
    )
    repo.person.says("scopehooks run api -- sh -c 'exit 7'", 7)
    assert repo.person.says("scopehooks run api -- sh -c 'yes | head -1'", 0) == "y\n"
    repo.person.says("scopehooks run api -- no-such-program", 127, "no-such-program")
    repo.person.says("scopehooks run apii -- true", 2, "no task apii")


def test_the_lease_lives_as_long_as_the_run(repo):
    repo.person("scopehooks claim api --ttl 0.2s")
    process = repo.person.start("exec scopehooks run api -- sh -c 'echo up; exec sleep 60'")
    assert process.stdout.readline() == "up\n"
    time.sleep(0.3)
    repo.person.says("scopehooks claim next api/", 1)
    process.terminate()
    assert finish(process).returncode == -signal.SIGTERM
    time.sleep(0.3)
    repo.person("scopehooks claim next api/")


def test_status_watch(repo):
    process = repo.person.start("exec scopehooks status --watch --format json")
    assert '"files": []' in process.stdout.readline()
    repo.write("api/new.py", "x\n")
    assert "api/new.py" in process.stdout.readline()
    process.terminate()
    finish(process)
