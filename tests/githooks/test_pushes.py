"""Pushes that would take someone else's commit off a remote's branch."""

import pytest
from agent import Agent
from sandbox import NO_HOOKS

FORCED = (
    "git push --force",
    "git push origin +main",
    "git push -uf ../hub HEAD:main",
    "git push --mirror",
    "git -c remote.origin.push=+refs/heads/main push",
    "git -c alias.shove='push -f' shove",
    "git fetch -q; git push --force-with-lease",
)


@pytest.fixture
def behind(hub):
    """The remote's main has a commit that was never fetched, and task api has one of its own."""
    hub.person("git clone -q ../hub ../far; cd ../far; echo far >> README.md; git commit -qam far; git push -q")
    hub.theirs = hub.person.at("../far").rev()
    hub.api.commit("api/users.py")
    return hub


def on_remote(repo, branch="main"):
    return repo.person.at("../hub").rev(branch)


def silently(shell, script):
    assert "scopehooks" not in shell.says(script, 0)


def test_each_way_to_force_is_refused(behind):
    for command in FORCED:
        behind.api.refused(command, "push refused", "[foreign-commit]", behind.theirs[:10], '"far"', "off main")
        assert on_remote(behind) == behind.theirs


def test_git_rejects_a_plain_push_in_its_own_words_and_a_refusal_renews_no_lease(behind):
    behind.person("git remote add --mirror=push backup ../backup")
    assert "scopehooks" not in behind.api.says("git push", 1, "fetch first")
    behind.api.refused("git push -f")
    behind.api.says("git push --force-with-lease", 1, "stale info")


def test_a_tip_that_cannot_be_fetched_is_someone_elses(behind):
    behind.api.refused(
        "git config protocol.version 0; git -C ../hub config uploadpack.hideRefs refs/heads; git push -f"
    )
    assert on_remote(behind) == behind.theirs


def test_a_person_is_held_back_only_from_an_agent_at_work(behind):
    silently(behind.person, "git push -qf")
    mine = behind.api.rev()
    behind.person.refused("git push -f origin HEAD~:main", "task api", "SCOPEHOOKS_OVERRIDE")
    behind.person.says("SCOPEHOOKS_OVERRIDE=wrong git push -qf origin HEAD~:main", 0, "on the record")
    behind.person.says(f"scopehooks show {mine}", 0, "taken off origin/main by a person, in a forced push")


def test_own_commits_and_those_rebased_intact_may_be_replaced(hub):
    hub.person("git switch -qc topic; scopehooks claim api; scopehooks claim web")
    hub.web.commit("web/cart.js")
    hub.api.commit("api/users.py")
    hub.api("git push -qu origin topic; git commit -q --amend -m better; git push -q --force-with-lease")
    hub.person("git clone -q ../hub ../far; cd ../far; echo far >> README.md; git commit -qam far; git push -q")
    hub.person("cd ../far; git switch -q topic; git merge -q --no-edit main; echo y > y; git add y; git commit -qm y")
    hub.person("cd ../far; git push -q")
    hub.api("git pull -q --ff-only; git rebase -q origin/main; git push -qf")
    assert on_remote(hub, "topic") == hub.api.rev()


def test_deleting_a_branch(hub):
    theirs = hub.web.commit("web/cart.js")
    hub.web("git push -q origin main:one main:two; git reset -q --hard HEAD~")
    for command in "git push origin --delete one two", "git push --prune origin 'refs/heads/*:refs/heads/*'":
        hub.api.refused(command, theirs[:10], "# ask web")
    hub.api("git push -q origin :one")
    hub.web("git merge -q --squash origin/two; git commit -qm squashed; git push -q")
    hub.api("git push -q origin :two")


def test_no_other_branch_excuses_a_loss_from_the_default_one(hub):
    hub.web.commit("web/cart.js")
    hub.web("git push -q origin main main:copy main:topic")
    hub.api("git push -qf origin HEAD~:topic")
    hub.api.refused("git push -f origin HEAD~:main", "task web")


def test_one_task_name_in_two_clones_is_two_makers(hub):
    hub.person("git clone -q ../hub ../far; cd ../far; scopehooks install; scopehooks claim api api/")
    (far := hub.api.at("../far")).commit("api/orders.py")
    far("git push -q; scopehooks sync")
    hub.api.commit("api/users.py")
    hub.api.refused("scopehooks sync; git push -f", "task api in another clone", "scopehooks pull")
    far("git commit -q --amend -m better; git push -qf")


def test_a_push_names_the_neighbours_commits_that_it_publishes(hub):
    theirs, persons = hub.web.commit("web/cart.js"), hub.person.commit("README.md")
    mine = hub.api.commit("api/users.py")
    said = hub.api.says("git push -q", 0, f"{theirs[:10]} by web")
    assert mine[:10] not in said and persons[:10] not in said
    silently(hub.api, "git push -q origin main:topic")


def test_other_refs_and_plain_pushes_need_no_python(hub):
    hub.web.commit("web/cart.js")
    hub.person("echo /absent > .git/scopehooks-hooks/python")
    for ref in "refs/tags/v1", "refs/notes/other", "refs/scopehooks/other":
        hub.api(f"git push -q origin HEAD:{ref}; git push -qf origin HEAD~:{ref}; git push -q origin :{ref}")
    hub.person("git push -q")
    assert hub.read(".git/scopehooks-hooks/python") == "/absent\n"  # asking it would have mended that


@pytest.mark.parametrize("folder", [".git/hooks", ".husky/_"])
def test_the_users_own_hook_runs_after_ours(plain, folder):
    plain.write(f"{folder}/pre-push", '#!/bin/sh\necho "$1 $(cut -d" " -f3)" >> ../pushed\n', executable=True)
    plain.person("git config core.hooksPath .husky/_" if "husky" in folder else "true")
    plain.person("scopehooks install; scopehooks claim api api/; git clone -q --bare . ../hub")
    plain.person.commit("README.md")
    plain.person("git remote add origin ../hub; git push -q origin main")
    plain.api.refused("git push -f origin HEAD~:main")
    assert plain.read("../pushed") == "origin refs/heads/main\n"


def test_large_files_go_along_where_lfs_could_not_add_its_hook(hub):
    hub.write("../bin/git-lfs", '#!/bin/sh\necho "$1 $2 $(cut -d" " -f3)" > ../uploaded\n', executable=True)
    hub.person.commit("README.md")
    hub.person('mkdir -p .git/lfs/objects; PATH="$PWD/../bin:$PATH" git push -q')
    assert hub.read("../uploaded") == "pre-push origin refs/heads/main\n"


def test_the_guard_ahead_of_git_judges_a_push_that_skips_the_hook(behind):
    agent = Agent(behind, "a")
    for command in (
        *(command.replace("git push", "git push --no-verify") for command in FORCED),
        f"{NO_HOOKS} push -f",
        "git push --no-veri --forc origin +$(git branch --show-current)",
        "git commit --allow-empty -m x && git push -f --no-verify",
        "git switch -c new && git push -f --no-verify origin HEAD:main",
    ):
        assert "[foreign-commit]" in (agent.ask(command) or ""), command
    for command in (
        "git push --no-verify",
        "git push -nf --no-verify",
        "git push -f --no-verify origin main:new",
        "git switch -c new && git push -f --no-verify -u origin HEAD",
        "git pull --rebase && git push -f --no-verify",
        "scopehooks pull && git push -f --no-verify",
        "git fetch && git rebase origin/main && git push -f --no-verify",
    ):
        assert not agent.ask(command), command
    assert on_remote(behind) == behind.theirs


def test_a_harness_that_turns_hooks_off(hub):
    theirs = hub.web.commit("web/cart.js")
    hub.web("git push -q")
    gemini = Agent(hub, "g", "gemini")
    assert theirs[:10] in gemini.ask("git reset --hard HEAD~ && git push -f")
    assert not gemini.write("docs/intro.md")
    gemini.run("scopehooks commit -m mine && git push -q")
    gemini.run("git commit -q --amend -m better && git push -qf")


def test_the_guard_ahead_of_git_runs_no_program_that_the_command_names(behind):
    agent = Agent(behind, "a")
    agent.ask("git push -f --receive-pack='touch ../ran' origin main")
    agent.ask("git -c remote.origin.receivepack='touch ../ran' push -f")
    assert not agent.ask("git push -f --no-verify ../absent main") and "not checked" in agent.told
    assert not (behind.scratch / "ran").exists()


@pytest.mark.parametrize("pull", ["git fetch -q;", "git pull -q --rebase;"])
@pytest.mark.parametrize("is_edited", [False, True])
def test_a_forges_copy_of_my_commit_is_mine_unless_it_was_edited(hub, pull, is_edited):
    hub.api("git switch -qc topic; echo one >> api/users.py; git commit -qam work; git push -qu origin topic")
    hub.person(
        "git clone -q ../hub ../forge; cd ../forge; echo far >> README.md; git commit -qam far; git push -q;"
        "git switch -q topic; git rebase -q main;"
        + "echo theirs >> api/users.py; git commit -qa --amend --no-edit;" * is_edited
        + "git push -qf"
    )
    script = f"{pull} sed -i.old s/one/two/ api/users.py; git commit -qa --amend --no-edit; git push -qf"
    done = hub.api.run(script)
    assert (done.returncode != 0, "[foreign-commit]" in done.said) == (is_edited, is_edited), done.said
