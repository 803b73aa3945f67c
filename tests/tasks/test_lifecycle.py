"""Worktrees, resources and the handover."""

import socket
import time

import pytest
from agent import Agent
from sandbox import NO_HOOKS, finish


def with_worktree(repo, name, arguments=""):
    return repo.person.at(repo.person.json(f"claim {name} {name}/ --worktree {arguments}")["worktree"])


def test_worktree_gets_the_included_files_and_none_of_the_dirt(guarded):
    guarded.settle(".worktreeinclude", "local.log\nnotes.txt\n")
    guarded.person("echo x | tee api/local.log other.log notes.txt >> api/users.py")
    there = with_worktree(guarded, "api")
    assert there("git status --short --ignored; git branch --show-current") == "!! api/local.log\napi\n"
    there.commit("api/users.py")
    assert there.manifest()["task"] == "api" and guarded.person.json("claim api --worktree")["worktree"] == str(
        there.directory
    )
    guarded.person("git commit -qm mine api")


@pytest.mark.parametrize(
    ("before", "cause"),
    [
        ("git branch api", "branch api already exists"),
        ("mkdir -p '../the shop.worktrees/api'", "already exists"),
        ("scopehooks claim other api/users.py", "overlaps"),
        ("git branch api/nested", "api/nested already exists"),
        ("printf '#!/bin/sh\\nexit 1\\n' > .git/hooks/post-checkout", "could not make"),
    ],
)
def test_nothing_is_half_made(guarded, before, cause):
    guarded.person(before)
    state = guarded.snapshot(), sorted(guarded.scratch.glob("*.worktrees/*"))
    done = guarded.person.run("scopehooks claim api api/ --worktree")
    assert done.returncode and cause in done.said
    assert (guarded.snapshot(), sorted(guarded.scratch.glob("*.worktrees/*"))) == state
    assert "api" not in [task["task"] for task in guarded.person.json("status")["tasks"]]


def test_prune_removes_only_what_holds_no_work(guarded):
    guarded.settle(".worktreeinclude", "*.log\n")
    guarded.write("local.log", "x\n")
    places = {
        name: with_worktree(guarded, name)
        for name in ("merged", "squashed", "unmerged", "dirty", "tuned", "dead", "live")
    }
    for name in ("merged", "squashed", "unmerged"):
        places[name].commit(f"{name}/file")
    guarded.person("git merge -q merged; git merge -q --squash squashed; git commit -qm squash")
    guarded.person(
        "for task in merged squashed unmerged dirty tuned; do scopehooks release $task; done; scopehooks claim dead --ttl 0.1s"
    )
    places["dirty"]("echo x > notes")
    places["tuned"]("echo y > local.log; sleep 0.1")
    assert {w["task"]: w["state"] for w in guarded.person.json("status")["leftoverWorktrees"]}["dead"] == "dead"
    guarded.person("scopehooks prune -n; test -d '../the shop.worktrees/merged'; scopehooks prune")
    kept = ["dirty", "live", "tuned", "unmerged"]
    assert sorted(folder.name for folder in guarded.scratch.glob("*.worktrees/*")) == kept
    assert guarded.person("git branch --format='%(refname:short)'").split() == sorted([*kept, "main"])


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ("exclusive", "exclusive", 1),
        ("exclusive", "immutable", 1),
        ("partitioned", "exclusive", 1),
        ("immutable", "immutable", 0),
        ("exclusive", "forbidden", 0),
        ("partitioned", "partitioned", 0),
        ("exclusive", "mine", 2),
    ],
)
def test_modes(guarded, first, second, status):
    guarded.person.says(
        f"scopehooks claim api api/ --need db:{first}; scopehooks claim web web/ --need db:{second}", status
    )
    assert len(guarded.person.json("status")["tasks"]) == (1 if status else 2)


def test_ports_are_free_and_stable_and_can_run_out(guarded):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        guarded.settle(".scopehooks/config.yaml", f"resources:\n  web: {{ports: {port}, env: PORT}}\n")
        guarded.person.says("scopehooks claim api api/ --need web:partitioned", 1, "every port")
    guarded.person(
        "scopehooks claim api api/ --need web:partitioned --need test-db:partitioned; scopehooks claim api docs/"
    )
    guarded.person.says("scopehooks claim web web/ --need web:partitioned", 1, "every port")
    assert guarded.person("scopehooks run api -- printenv PORT SCOPEHOOKS_RESOURCE_TEST_DB").split() == [
        str(port),
        "test_db_api",
    ]
    assert str(port) in guarded.person("scopehooks status")


def test_forbidden(guarded):
    guarded.settle(".scopehooks/config.yaml", "resources: {prod: {env: DATABASE_URL}}\n")
    guarded.person("scopehooks claim api api/ --need prod:forbidden")
    guarded.person.says("DATABASE_URL=x scopehooks run api -- printenv DATABASE_URL", 1)
    guarded.api.says("scopehooks claim api --need prod:exclusive", 1, "only a person")


def test_waiting_for_a_resource(guarded):
    guarded.person("scopehooks claim api api/ --need db:exclusive")
    guarded.person.says("scopehooks claim web web/ --need db:exclusive --wait 0.3s", 1, "task api")
    waiter = guarded.person.start("scopehooks claim web web/ --need db:exclusive --wait")
    time.sleep(0.5)
    assert waiter.poll() is None
    guarded.person("scopehooks release api")
    assert finish(waiter).returncode == 0


def test_quarantine(guarded):
    guarded.settle(".scopehooks/config.yaml", "resources: {db: {check: test -e ../sound}}\n")
    guarded.person("scopehooks claim api api/ --need db:exclusive --need queue:exclusive --ttl 0.1s; sleep 0.2")
    agent = guarded.session("s")
    said = agent.says("scopehooks claim web web/ --need db:exclusive", 1, "quarantined")
    agent.says("scopehooks clear db", 1, "check of db failed")
    agent.says("touch ../sound; scopehooks clear queue", 1, "only a person")
    agent.obey(said)
    guarded.person("scopehooks clear queue")
    agent("scopehooks claim web web/ --need db:exclusive")
    guarded.api.says("scopehooks check", 0, "do not use it")


def test_handover_lists_each_state_apart(guarded):
    agent = Agent(guarded, "a")
    agent.run("scopehooks claim api api/ lib/ --read schema/")
    agent.shell.commit("api/orders.py")
    agent.shell(f"echo x >> docs/intro.md; {NO_HOOKS} commit -qam x -m 'Scope-Task: api'")
    guarded.person.commit("schema/order.json")
    agent.run("echo a >> api/users.py; git add api; echo b | tee -a api/users.py api/new.py README.md")
    Agent(guarded, "b").run("python3 -c \"open('api/new.py', 'w')\"")
    report = agent.shell.json("release api")
    assert [tuple(file.values()) for file in report["files"]] == [
        ("api/orders.py", "committed", "expected"),
        ("docs/intro.md", "committed", "unexpected"),
        ("api/users.py", "staged", "expected"),
        ("README.md", "unstaged", "unexpected"),
        ("api/users.py", "unstaged", "expected"),
        ("api/new.py", "untracked", "concurrent"),
    ]
    assert (report["ok"], report["untouched"], report["readSetChanged"]) == (False, ["lib/"], ["schema/order.json"])


def test_anything_dirty_in_its_own_worktree_is_unsettled(apart):
    apart.api("echo x | tee -a README.md api/users.py")
    apart.task("api").obey(apart.task("api").says("scopehooks release api", 1, "README.md"))
    apart.api("git restore README.md; scopehooks release api")


def kept(shell):
    return {found["task"]: found["keptBecause"] for found in shell.json("prune")["worktrees"]}


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("git worktree add -q inner.log; echo x > inner.log/new", "holds the worktree inner.log"),
        ("echo mine > local.log", "local.log"),
        ("echo KEY=1 > .env", ".env"),
        ("git update-index --skip-worktree api/users.py; echo x >> api/users.py", "uncommitted"),
        ("git update-index --assume-unchanged api/users.py; echo x >> api/users.py", "uncommitted"),
        ("GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD", "rebase is paused"),
    ],
)
def test_prune_keeps_work_that_git_status_does_not_show(guarded, script, why):
    guarded.person("echo .env >> .git/info/exclude; echo local.log > .worktreeinclude; echo x > local.log")
    there = with_worktree(guarded, "api")
    guarded.person("scopehooks release api; rm .worktreeinclude")
    there(script)
    assert why in kept(guarded.person)["api"] and there.directory.exists()


def test_prune_is_not_held_up_by_later_changes_on_the_main_branch(guarded):
    guarded.settle(".worktreeinclude", "*.log\n")
    guarded.person("echo x > local.log; ln -s docs link.log")
    with_worktree(guarded, "api").commit("api/users.py")
    guarded.person("scopehooks release api; git merge -q --squash api; git commit -qm squash; echo y > local.log")
    guarded.settle("api/users.py", "rewritten\n")
    assert kept(guarded.person) == {"api": None}


@pytest.mark.parametrize("loss", ["", "rm -r '../the shop.worktrees'; git worktree prune"])
def test_a_released_task_goes_back_to_its_branch(guarded, loss):
    tip = with_worktree(guarded, "api").commit("api/users.py")
    guarded.person(f"scopehooks release api; {loss}")
    guarded.person.says("scopehooks claim api api/ --worktree", 1, "--resume")
    there = with_worktree(guarded, "api", "--resume")
    there.commit("api/users.py")
    assert there.rev("HEAD^") == tip and there.manifest()["task"] == "api"


def test_a_deleted_worktree_is_made_again(guarded):
    with_worktree(guarded, "api").commit("api/users.py")
    said = guarded.person.says("rm -r '../the shop.worktrees'; scopehooks run api -- true", 1, "is gone")
    guarded.person("git worktree prune")
    guarded.person.obey(said)
    guarded.person("scopehooks run api -- grep -q more api/users.py")


def test_a_stash_holds_up_the_handover(repo):
    repo.api("echo x >> api/users.py; git stash push -q -- api")
    repo.api.obey(repo.api.says("scopehooks release api", 1, "stash@{0}"))
    repo.api("scopehooks commit -m x; scopehooks release api")


def test_a_file_that_cannot_be_committed_is_unexpected_at_the_handover(repo):
    repo.api("echo KEY=1 > api/.env")
    assert "scopehooks commit" not in repo.api.says("scopehooks release api", 1, "unexpected", "ignore a secret")


def test_a_lost_resource_is_not_listed_as_held(guarded):
    guarded.person("scopehooks claim api api/ --need db:exclusive --ttl 0.1s; sleep 0.2; scopehooks clear db")
    guarded.person("scopehooks claim web web/ --need db:exclusive; scopehooks claim api --ttl 1h")
    assert "db:exclusive" not in guarded.api.says("scopehooks claim api api/", 0, "do not use it")


def test_prune_keeps_a_secret_in_an_ignored_folder_but_not_a_packages(guarded):
    guarded.settle(".gitignore", "secrets/\nnode_modules/\n")
    there = guarded.person.at(guarded.person.json("claim api api/ --worktree")["worktree"])
    there("mkdir -p secrets node_modules/x; echo K=1 | tee secrets/.env node_modules/x/.env; scopehooks release api")
    guarded.person.says("scopehooks prune", 0, "secrets/.env")
    there("rm -r secrets")
    guarded.person("scopehooks prune")
    assert not there.directory.exists()


def test_prune_keeps_a_branch_that_is_only_being_looked_at(guarded):
    there = guarded.person.at(guarded.person.json("claim api api/ --worktree")["worktree"])
    tip = there.commit("api/users.py")
    guarded.person("scopehooks release api; git switch -q --detach api; scopehooks prune")
    assert guarded.person.rev("api") == tip


def test_a_task_whose_worktree_was_deleted_by_hand(guarded):
    there = guarded.person.at(guarded.person.json("claim api api/ --worktree")["worktree"])
    there.commit("api/users.py")
    guarded.person.says(f"rm -rf '{there.directory}'; scopehooks release api", 0, "api/users.py")
    again = "scopehooks claim api api/ --worktree --resume"
    done = guarded.person.run(again)
    if done.returncode:
        guarded.person.obey(done.said)
        guarded.person(again)
    assert there.changed() == {"api/users.py"}
