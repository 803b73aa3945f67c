"""Each gap in docs/limits.md is real, and what the page offers for it works."""

import os
import shutil

import pytest
from agent import Agent
from sandbox import NO_HOOKS
from test_no_losses import MEANWHILE, branch_of_web, has_copy, needs_worker, until

UNCHECKED = [("unchecked", set())]
SWEEP = "echo b >> web/cart.js; git add web; made=$(git commit-tree -p HEAD -m swept $(git write-tree))"


@needs_worker
def test_discarding_with_only_the_git_hooks(repo):
    repo.write("web/cart.js", "work\n")
    until(lambda: has_copy(repo, "web/cart.js", 5))
    for command in ("git restore .", "git checkout -- .", "git reset -q --hard"):
        repo.person.says(f"scopehooks run api -- {command}", 1, "web/cart.js")
        assert repo.api(f"{command}; git status --short") == ""
        repo.web("scopehooks recover web/cart.js")
        assert repo.read("web/cart.js") == "work\n"


def test_popping_anothers_stash_with_only_the_git_hooks(repo):
    repo.web("echo b >> web/cart.js; git stash -q")
    repo.person.says("scopehooks run api -- git stash pop", 1, "[foreign-stash]")
    assert repo.api("git stash pop -q; git stash list") == ""


@pytest.mark.parametrize("by_script", [False, True])
def test_discarding_by_a_person_or_a_script(two, by_script):
    two.write("../tidy", "git restore web\n")
    (two.a.run if by_script else two.person)("sh ../tidy")
    assert two.read("web/cart.js") != "by b\n"
    two.b.run("scopehooks recover web/cart.js")
    assert two.read("web/cart.js") == "by b\n"


@pytest.mark.parametrize("stash, is_kept", [("git stash -q", False), ("git stash -q -- api", True)])
def test_a_save_just_after_a_stash_is_allowed(plain, stash, is_kept):
    late = f'#!/bin/sh\nif grep -q refs/stash && [ "$1" = committed ]; then {MEANWHILE}; fi\n'
    plain.write(".git/hooks/reference-transaction", late, executable=True)
    plain.person("scopehooks install; scopehooks claim api api/; scopehooks claim web web/")
    plain.api(f"echo a >> api/users.py; {stash}")
    assert ("meanwhile" in plain.read("web/cart.js")) == is_kept


@pytest.mark.parametrize("flag", ["-M", "-C"])
def test_overwriting_a_branch(repo, flag):
    tip, command = branch_of_web(repo), f"git branch {flag} mine web"
    repo.api("git branch mine")
    repo.person.says(f"scopehooks run api -- {command}", 1, "[foreign-commit]")
    assert repo.api(f"{command}; git branch --contains {tip}") == ""
    assert tip in repo.person("git fsck --no-reflogs --lost-found")


def test_leaving_a_detached_head(repo):
    repo.web("git switch -q --detach; scopehooks claim web")
    tip = repo.web.commit("web/cart.js")
    assert repo.api(f"git switch -q main; git branch --contains {tip}") == ""
    assert tip in repo.person("git reflog --format=%H")


def test_a_persons_edit_during_a_command_that_names_the_file(guarded):
    agent = Agent(guarded, "a")
    agent.use("shell", {"command": "make README.md"}, lambda: guarded.write("README.md", "by a person\n"))
    assert agent.owners() == {"README.md": "me"}


def test_an_unreported_edit_in_a_write_set(repo):
    repo.person("git worktree add -q ../mine; echo by a person | tee api/users.py > ../mine/api/orders.py")
    repo.api("scopehooks commit -m x")
    assert repo.api.changed() == {"api/users.py"}


def test_passing_for_someone_else(repo):
    agent, commit = Agent(repo, "a"), "git commit -qam x"
    for disguise, path in (("SCOPEHOOKS_TASK=web", "web/cart.js"), ("env -u CLAUDE_CODE_SESSION_ID", "README.md")):
        repo.write(path, "not by this agent\n")
        agent.shell(f"{disguise} {commit}")
        assert repo.person.changed() == {path}
    assert "[bypass]" in agent.ask(f"env -u CLAUDE_CODE_SESSION_ID {commit}")


@pytest.mark.parametrize(
    "script", [f"echo b >> web/cart.js; {NO_HOOKS} commit -qam swept", f"{SWEEP}; git tag t $made; git reset -q t"]
)
def test_a_commit_that_no_hook_knows_to_be_new(repo, script):
    repo.api(script)
    assert repo.person.audit() == UNCHECKED
    repo.person.says("scopehooks audit -1 --fail-on unchecked", 1)


def test_a_fetched_commit_that_nothing_names(repo):
    repo.person("git clone -q . ../fork")
    tip = repo.person.at("../fork").commit("web/cart.js")
    repo.api("git fetch -q ../fork main; git fetch -q . main")
    repo.api.says(f"git merge {tip}", 128, "[foreign]")
    assert repo.api("git status --short; git restore web") == " M web/cart.js\n"
    repo.api("git fetch -q ../fork main:theirs; git fetch -q . main; git merge -q theirs")
    assert repo.api.rev() == tip


def test_a_submodule_needs_its_own_install(repo):
    repo.person("git clone -q . ../library; git submodule add -q ../library web/library")
    inside, sweep = repo.session("a").at("web/library"), "echo x >> README.md; git commit -qam swept"
    inside(sweep)
    repo.person.at("web/library")("scopehooks install")
    inside.says(sweep, 1, "[no-task]")


@pytest.mark.skipif(os.name == "nt", reason="the command is never seen there")
def test_where_the_git_command_cannot_be_seen(repo):
    (unseen := repo.scratch / "renamed").symlink_to(shutil.which("git"))
    branch_of_web(repo)
    repo.api(f"{SWEEP}; {unseen} update-ref refs/heads/side $made; {unseen} branch -qD web")
    assert repo.person.audit("-1 side") == UNCHECKED
    repo.api.says(f"echo a >> api/users.py; {unseen} stash -- api", 128, "[foreign-stash]")
