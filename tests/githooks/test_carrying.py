"""Merges, rebases, picks and pulls carry anyone's work. Only what is slipped in beside it is judged."""

import pytest
from sandbox import NO_HOOKS


@pytest.mark.parametrize(
    ("command", "task", "file_class"),
    [
        ("git merge -q --no-edit main", "api", "carried"),
        ("git merge -q --squash main; git commit -q --no-edit", "api", "carried"),
        ("git merge -q --squash main; scopehooks commit -m squash", "api", "carried"),
        ("git cherry-pick main", "web", "expected"),
        ("git cherry-pick -e main", "web", "expected"),
        ("git cherry-pick -n main; echo a >> api/users.py; git commit -qam both", "api", "carried"),
    ],
)
def test_bringing_in_their_commit(apart, command, task, file_class):
    apart.api(command)
    assert (apart.api.manifest()["task"], apart.api.classes()["web/cart.js"]) == (task, file_class)


@pytest.mark.parametrize("command", ["git rebase -q main", "git rebase -q --apply main", "git pull -q --rebase . main"])
def test_manifest_follows_a_rebase(apart, command):
    before = apart.api.rev()
    assert apart.api.says(command, 0) == ""
    record = apart.api.manifest()
    assert (record["commit"], record["task"], record["rewrites"][0]["commits"]) == (apart.api.rev(), "api", [before])


@pytest.mark.parametrize("flag", ["", "--rebase-merges"])
def test_rebase_of_a_branch_with_merges(apart, flag):
    apart.person(f"git switch -qc side HEAD~; echo x >> README.md; {NO_HOOKS} commit -qam side; git switch -q main")
    apart.api(f"git merge -q --no-edit side; git branch -qD side; git rebase -q {flag} main")
    assert apart.api("git diff --name-only main").split() == ["README.md", "api/orders.py"]


@pytest.fixture
def clash(apart):
    apart.api(f"echo other >> web/cart.js; {NO_HOOKS} commit -qam clash")
    return apart


@pytest.mark.parametrize(
    ("start", "finish"),
    [
        ("git merge main", "git commit -q --no-edit"),
        ("git merge main", "scopehooks commit"),
        ("git cherry-pick main", "git cherry-pick --continue"),
        ("git rebase main", "git rebase --continue"),
        ("git rebase main", "scopehooks commit -m resolved; git rebase --continue"),
    ],
)
def test_resolving_a_conflict_in_their_file(clash, start, finish):
    clash.api.says(start, 1, "CONFLICT")
    clash.api.says("scopehooks commit -m early", 1, "still in conflict")
    clash.api(f"echo both > web/cart.js; git add web; {finish}")
    assert clash.api("git show api:web/cart.js; git status --short") == "both\n"


@pytest.mark.parametrize("slipped", ["web/theme.css", "web/cart.js"])
def test_edit_slipped_into_a_merge(apart, slipped):
    apart.api(f"git merge -q --no-commit main; echo x | tee -a {slipped} api/users.py; git add web")
    said = apart.api.refused("git commit -m merge", slipped)
    assert said.count("[foreign]") == 1 + ("[sweep]" not in said)
    apart.api.obey(said)
    assert apart.api("git diff --name-only main HEAD").split() == ["api/orders.py", "api/users.py"]
    assert (apart.api.rev("HEAD^2"), apart.api("git status --short")) == (apart.web.rev(), f"M  {slipped}\n")


def test_merge_that_drops_their_side(apart):
    apart.api("git merge -q --no-commit main; git checkout HEAD -- web")
    apart.api.obey(apart.api.refused("git commit -m merge", "[undoes-work]", "web/cart.js"))
    assert apart.api("git diff main HEAD -- web; git status --short") == ""


def test_their_edit_follows_a_rename(apart):
    apart.api(f"git mv web site; {NO_HOOKS} commit -qm rename")
    apart.web.commit("web/added.js")
    apart.api("git -c merge.directoryRenames=true merge -q --no-edit main")
    assert apart.api.classes() == {"site/cart.js": "carried", "site/added.js": "carried"}


def test_an_edit_stop_carries_nothing_further(apart):
    apart.api("git cherry-pick main; GIT_SEQUENCE_EDITOR='sed -i.bak s/^pick/edit/' git rebase -qi HEAD~")
    apart.api("echo x >> web/cart.js")
    apart.api.refused("git commit -am x", "[foreign]")


def test_amending_my_merge(apart):
    apart.api("git merge -q --no-edit main; echo a >> api/users.py; git commit -qa --amend -m merged")
    assert apart.api.classes() == {"web/cart.js": "carried", "api/users.py": "expected"}


def test_a_session_with_no_task_may_pull(repo):
    repo.person("git clone -q . ../hub; cd ../hub; echo x >> web/theme.css; git commit -qam upstream")
    repo.api.commit("api/orders.py")
    repo.session("s")("git pull -q --no-rebase --no-edit ../hub main")
    assert repo.api.classes() == {"web/theme.css": "carried"}


def test_pull_rebase_after_a_forced_push(repo):
    repo.person(
        "git clone -q . ../hub; git remote add origin ../hub; cd ../hub; echo x >> README.md; git commit -qam one"
    )
    repo.api("git fetch -q; git branch -qu origin/main; git pull -q")
    repo.api.commit("api/orders.py")
    repo.person("cd ../hub; echo rewritten > README.md; git commit -qa --amend -m two")
    repo.api("git pull -q --rebase")
    assert repo.api("git log --format=%s -2").splitlines() == ["Edit api/orders.py", "two"]


def test_everyday_git_is_silent(repo):
    repo.person("git clone -q . ../hub; cd ../hub; echo x >> web/theme.css; git commit -qam upstream; git tag -am v v0")
    repo.web("echo b >> web/cart.js")
    script = """git remote add origin ../hub; git fetch -q origin main:mirror; git fetch -q; git pull -q origin main
        git tag v1; git branch a; git branch -m a b; git branch -qD b; git switch -qc c; git switch -q main
        git checkout -q --detach; git checkout -q main; git gc -q; git push -q . main:pushed
        git worktree add -q ../one; git worktree add -q --detach ../two HEAD~; git worktree remove ../two
        git -C ../hub push -q origin main:received; git notes add -m note"""
    assert repo.api.says(script, 0) == ""


def upstream(repo, name, script, subject="upstream"):
    """A branch that was made elsewhere, from the present commit."""
    repo.person(f"git clone -q . ../{name}; cd ../{name}; {script}; git add -A; git commit -qm '{subject}'")
    repo.person(f"git fetch -q ../{name} HEAD:{name}")


@pytest.mark.parametrize(
    "command", ["git merge -q --no-edit up", "git merge -q --no-commit up; scopehooks commit", "git cherry-pick -e up"]
)
def test_their_rename_of_a_file_that_was_edited_here(repo, command):
    upstream(repo, "up", "git mv web/cart.js web/basket.js")
    repo.web.commit("web/cart.js")
    repo.api(command)
    assert repo.api("git show HEAD:web/basket.js").endswith("more\n") and repo.api.audit()[0][1] == set()


def test_octopus_whose_heads_edit_one_file(repo):
    upstream(repo, "one", "sed -i.bak 1d web/cart.js; rm web/*.bak")
    upstream(repo, "two", "echo end >> web/cart.js")
    repo.api.commit("api/orders.py")
    repo.api("git merge -q --no-commit one two; scopehooks commit")
    lines = repo.api("git show HEAD:web/cart.js").splitlines()
    assert (lines[0], lines[-1]) == ("cart 2", "end")


def test_their_edit_during_my_paused_merge(repo):
    upstream(repo, "up", "sed -i.bak 1d web/cart.js; rm web/*.bak")
    repo.web.commit("web/cart.js")
    repo.api("git merge -q --no-commit up; echo unfinished >> web/cart.js")
    repo.api.obey(repo.api.refused("git commit -am merge", "[foreign]"))
    assert repo.api("git show HEAD:web/cart.js") + "unfinished\n" == repo.read("web/cart.js")


def test_picks_with_no_commit_carry_only_what_they_brought(repo):
    upstream(repo, "one", "sed -i.bak 1d web/cart.js; rm web/*.bak", "Edit")
    upstream(repo, "two", "echo x >> README.md", "Revert something")
    repo.web.commit("web/cart.js")
    repo.api("git cherry-pick -n one two; echo unfinished >> web/cart.js")
    repo.api.refused("git commit -am picked", "web/cart.js")
    repo.api("git commit -qm picked")
    assert repo.api.classes() == {"web/cart.js": "carried", "README.md": "carried"}
    assert repo.api.audit() == [("unchecked", set())]  # as its sources are


def test_a_pick_can_be_aborted_or_undone(repo):
    upstream(repo, "up", "echo x >> README.md; git commit -qam first; echo theirs >> api/users.py")
    start = repo.api.commit("api/users.py")
    repo.api("git cherry-pick ..up || git cherry-pick --abort; git cherry-pick up~; git reset -q --hard HEAD~")
    assert repo.api.rev() == start


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0", "--depth=1"])
def test_picking_in_an_incomplete_clone(plain, option):
    upstream(plain, "up", "echo x >> README.md; git commit -qam first; echo end >> web/cart.js")
    plain.person("git mv web/cart.js web/basket.js; git commit -qm rename; git config uploadpack.allowFilter true")
    plain.person(f'git clone -q --no-single-branch {option} "file://$PWD" ../thin')
    thin = plain.person.at("../thin")
    thin("scopehooks install; git cherry-pick -e -X theirs origin/up")
    assert thin.manifest()["rewrites"][0]["how"] == "cherry-pick"


def test_subtree(repo):
    if "subtree" not in repo.person("git --list-cmds=main").split():
        pytest.skip("this git has no subtree command")
    repo.person(
        "git clone -q . ../library; git -C ../library checkout -q --orphan alone; git -C ../library commit -qm alone"
    )
    repo.api("git subtree add -q --squash -P api/library ../library alone; git subtree split -q -P api -b split")
    assert repo.read("api/library/README.md") == "shop\n"


def conflict(shell, path):
    shell("git switch -qc other")
    shell.commit(path, "one")
    shell("git switch -q main")
    shell.commit(path, "two")


@pytest.mark.parametrize("operation", ["merge", "cherry-pick", "rebase"])
def test_an_abort_does_not_take_a_neighbours_staged_work(repo, operation):
    conflict(repo.api, "api/users.py")
    repo.api(f"! git {operation} other; echo precious >> web/cart.js; git add web")
    repo.person.refused(f"scopehooks run api -- git {operation} --abort", "web/cart.js")
    repo.person(f"git restore -SW web; scopehooks run api -- git {operation} --abort")


@pytest.mark.parametrize(("start", "rule"), [("cherry-pick", "[wrong-place]"), ("merge --squash", "[foreign]")])
def test_a_sweep_during_anothers_paused_pick_or_squash(repo, start, rule):
    conflict(repo.api, "api/users.py")
    repo.api(f"! git {start} other; echo b >> web/cart.js; git add .")
    repo.web.refused("git commit -m mine", rule)
    if repo.web.run("scopehooks commit -m mine").returncode == 0:
        assert repo.web.changed() == {"web/cart.js"} and "sources" not in repo.web.manifest()
    repo.api("echo resolved > api/users.py; git add api; scopehooks commit -m done")


@pytest.mark.parametrize("start", ["cherry-pick -n", "merge --squash"])
def test_a_pick_that_was_given_up_excuses_nothing(repo, start):
    conflict(repo.web, "web/cart.js")
    repo.api(f"! git {start} other; git restore -SW .; echo b | tee -a web/cart.js api/users.py")
    repo.api.refused("git commit -am x", "[foreign]")


@pytest.mark.parametrize("take", ["git merge --squash stash && git commit -m x", "git cherry-pick -m1 stash"])
def test_a_stash_is_not_carried(repo, take):
    repo.web("echo b >> web/cart.js; git stash -q")
    before, done = repo.api.rev(), repo.api.run(take)
    assert "[foreign]" in done.said and repo.api.rev() == before


def test_a_neighbours_idle_pull_does_not_take_over_my_squash(repo):
    upstream(repo, "side", "echo x >> README.md")
    repo.api("git merge -q --squash side; sleep 0.05")
    repo.web("git pull -q . main")
    repo.api("git commit -qm squash")
    assert repo.api.classes() == {"README.md": "carried"}
