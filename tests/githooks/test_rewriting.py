"""Amend, reset, revert and stash."""

import pytest

REBASE = "GIT_SEQUENCE_EDITOR=\"sed -i.bak '{}'\" git rebase -qi {}"


def test_amend_keeps_the_whole_record(repo):
    first = repo.api.commit("api/orders.py")
    repo.api("echo a >> api/users.py; git commit -qa --amend --no-edit")
    assert repo.api.classes() == {"api/orders.py": "expected", "api/users.py": "expected"}
    assert repo.api.manifest()["rewrites"] == [{"how": "amend", "commits": [first], "actor": "task", "task": "api"}]
    assert repo.api("git log -1").count("Scope-Task") == 1


@pytest.mark.parametrize("work", ["echo b >> web/cart.js", "echo b > web/new.js", "git rm -q web/cart.js"])
def test_amend_beside_their_work(repo, work):
    repo.api.commit("api/orders.py")
    repo.web(work)
    repo.api("echo a >> api/orders.py")
    repo.api.obey(repo.api.refused("git commit --amend -n -m y api", "[amend-wip]", "web/"))
    assert repo.api.changed() == repo.api.changed("HEAD~") == {"api/orders.py"}


def test_amend_beside_an_unused_task_file(guarded):
    guarded.settle(".scopehooks/tasks/web.yaml", "writeSet: [web/]\n")
    guarded.person("echo b >> web/cart.js; git commit -q --amend -m 'a person may'; scopehooks claim api api/")
    guarded.api.commit("api/orders.py")
    guarded.api.refused("git commit --amend -m y", "[amend-wip]", "task web")


def test_amend_never_binds_only_agents(repo):
    repo.settle(".scopehooks/config.yaml", "amend: never\n")
    repo.person("git commit -q --amend -m reworded")
    repo.api.commit("api/orders.py")
    repo.api.refused("git commit --amend -m y", "[amend-wip]", "no agent")


@pytest.mark.parametrize(
    "command",
    [
        "git commit --amend -n -m mine",
        "git reset --soft HEAD~",
        "git reset HEAD~",
        "git reset --hard HEAD~2",
        "git reset --keep HEAD~",
        "git checkout -B main HEAD~",
        "git update-ref refs/heads/main HEAD~",
        "git update-ref HEAD $(git commit-tree -p HEAD~ -m mine HEAD^{tree})",
    ],
)
def test_dropping_their_commit(repo, command):
    repo.api.commit("api/orders.py")
    repo.web(
        "mkdir web/new; echo n > web/new/file.js; git rm -q web/theme.css; echo b >> web/cart.js; scopehooks commit -m w"
    )
    said = repo.api.refused(command, "[foreign-commit]", repo.web.rev()[:10])
    assert ("may be lost" in said) == ("--hard" in command)
    repo.api.obey(said)
    assert repo.api("git status --short; git diff-files") == ""


def test_a_refused_reset_overwrites_nothing(repo):
    repo.web.commit("web/cart.js")
    repo.web("echo uncommitted >> web/cart.js")
    repo.api.refused("git reset HEAD~", "[foreign-commit]")


def test_moving_another_branch(repo):
    repo.web("git switch -qc theirs")
    repo.web.commit("web/cart.js")
    repo.api("git switch -q main; git pack-refs --all")
    repo.api.refused("git branch -f theirs main", "[foreign-commit]")
    repo.api("git branch copy theirs; git branch -f theirs main")


def test_a_commit_with_no_manifest_is_a_persons(repo):
    repo.api.refused("git commit --amend -m mine", "[foreign-commit]", "a person")


def test_a_person_and_a_tasks_commit(repo):
    repo.web.commit("web/cart.js")
    repo.person.refused("git commit --amend -m y", "[foreign-commit]")
    repo.person("scopehooks release web; git commit -q --amend -m y")
    assert (repo.person.manifest()["task"], repo.person.manifest()["rewrites"][0]["actor"]) == ("web", "person")


def test_reset_onto_an_upstream_squash(repo):
    repo.web.commit("web/cart.js")
    repo.web.commit("web/cart.js", "again")
    repo.person("""git clone -q . ../hub; cd ../hub; git reset -q --soft HEAD~2; git commit -qm squashed
        sed -i.bak 1d web/cart.js; git commit -qam later""")
    repo.api("git fetch -q ../hub; git reset -q --hard FETCH_HEAD")
    assert repo.read("web/cart.js").startswith("cart 2")


def test_rebase_may_reorder_but_not_drop_or_reword(repo):
    repo.api.commit("api/orders.py")
    repo.web.commit("web/cart.js")
    repo.api(REBASE.format("1{h;d;};2G", "HEAD~2"))
    tip = repo.api.rev()
    assert [repo.api.manifest(name)["task"] for name in ("HEAD~", "HEAD")] == ["web", "api"]
    said = repo.api.says(
        "echo wip >> api/users.py; " + REBASE.format("1d", "--autostash HEAD~2"), 128, "[foreign-commit]"
    )
    repo.web("echo meanwhile >> web/theme.css")
    repo.api.obey(said)
    assert repo.api("git status --short; git restore .") == " M api/users.py\n M web/theme.css\n"
    for todo in ("1s/pick/reword/", "2s/pick/fixup/"):
        done = repo.api.run("GIT_EDITOR='sed -i.bak 1s/Edit/Mine/' " + REBASE.format(todo, "HEAD~2"))
        assert done.returncode and "[foreign-commit]" in done.said
        repo.api.obey(done.said)
        assert repo.api("git rev-parse HEAD; git branch --show-current").split() == [tip, "main"]


def test_autosquash_of_each_owners_fixups(repo):
    for agent, path in ((repo.web, "web/cart.js"), (repo.api, "api/orders.py")):
        agent.commit(path)
        agent(f"echo n > {path}.new; git add .; git commit -q --fixup HEAD")
    repo.api("GIT_COMMITTER_DATE='2040-01-01 00:00Z' git rebase -qi --autosquash --root --force-rebase")
    assert repo.api.manifest("HEAD~")["task"] == "web"
    assert repo.api.classes("HEAD~") == {"web/cart.js": "expected", "web/cart.js.new": "expected"}
    assert repo.api.manifest("HEAD~2")["actor"] == "unknown"


@pytest.mark.parametrize("flag", ["--no-edit", "--edit"])
def test_revert(repo, flag):
    theirs = repo.web.commit("web/cart.js")
    mine = repo.api.commit("api/orders.py")
    repo.api.refused(f"git revert {flag} {theirs}", "[foreign]", "wait --task api web/cart.js")
    repo.api(f"git revert {flag} {mine}")
    assert repo.api.classes() == {"api/orders.py": "expected"}


def test_a_revert_staged_by_hand_is_not_put_back(repo):
    repo.web.commit("web/cart.js")
    repo.api("git revert -n HEAD")
    repo.api.refused("git commit -nm x", "[foreign]")


def test_stale_private_index(repo):
    repo.api("GIT_INDEX_FILE=../private git read-tree HEAD")
    repo.person("echo x | tee -a api/landed.py api/users.py; git add .; SCOPEHOOKS_OVERRIDE=fix git commit -qm fix")
    repo.api("echo a >> api/orders.py; GIT_INDEX_FILE=../private git add api/orders.py")
    said = repo.api.refused("GIT_INDEX_FILE=../private git commit -m x", "[undoes-work]", "landed.py", "users.py")
    repo.api.obey(said)
    assert repo.api.changed() == {"api/orders.py"}


def test_index_left_stale_by_their_private_one(repo):
    repo.web("export GIT_INDEX_FILE=../private; git read-tree HEAD; echo b >> web/cart.js; git commit -qam theirs")
    repo.api("echo a >> api/orders.py; git add api")
    repo.api.obey(repo.api.refused("git commit -m x", "[undoes-work]", "web/cart.js"))
    assert repo.api.changed() == {"api/orders.py"}


def test_emptied_index(repo):
    repo.api("rm .git/index; echo a >> api/orders.py; git add api")
    repo.api.obey(repo.api.refused("git commit -m x", "[undoes-work]"))
    assert repo.api.changed() == {"api/orders.py"}


def test_deliberate_removals_pass(repo):
    repo.api("git rm -q --cached api/users.py; git commit -qm untrack; git rm -q api/orders.py; git commit -qm delete")
    assert repo.api("git ls-files api") == ""


@pytest.mark.parametrize("squash", ["git reset -q --soft main", "git reset -q main; git add -A"])
def test_squash_onto_a_base_that_moved(apart, squash):
    apart.person.commit("api/landed.py")
    apart.api(squash)
    apart.api.obey(apart.api.refused("git commit -m squash", "[undoes-work]", "api/landed.py", "web/cart.js"))
    assert apart.api.changed() == {"api/orders.py"}
    apart.api("git checkout HEAD -- .; git rm -q api/landed.py; git commit -qm 'on purpose'")


def test_squash_that_would_lose_a_hunk_in_my_own_file(apart):
    apart.person("sed -i.bak 1s/line/landed/ api/orders.py; git commit -qam landed")
    apart.api("git reset -q --soft main")
    apart.api.obey(apart.api.refused("scopehooks commit -m squash", "[undoes-work]", "api/orders.py"))
    apart.api("scopehooks commit -m squash")
    lines = apart.api("git show HEAD:api/orders.py").splitlines()
    assert (lines[0], lines[-1]) == ("landed 1", "more")


@pytest.mark.parametrize(
    ("work", "stash"),
    [
        ("echo b >> web/cart.js", "git stash"),
        ("echo b >> web/cart.js; git add web", "git stash"),
        ("echo b >> web/cart.js; git add web", "git stash push -m api '*.js'"),
        ("echo b > web/new.js", "git stash -u"),
        ("echo b >> README.md", "git stash"),
    ],
)
def test_stash_of_their_work(repo, work, stash):
    repo.person(f"echo a >> api/orders.py; {work}")
    repo.api.obey(repo.api.refused(stash, "[foreign-stash]"))


@pytest.mark.parametrize("stash", ["git stash push -q -- api", "cd api; git stash push -qm 'my work' ."])
def test_stash_of_own_work_beside_their_staging(repo, stash):
    repo.person("echo a >> api/orders.py; echo b | tee -a web/cart.js web/theme.css; git add web/cart.js")
    repo.api(stash)
    assert repo.api("git status --short") == "M  web/cart.js\n M web/theme.css\n"


def test_a_stored_backup_takes_nothing(repo):
    repo.api("echo b >> web/cart.js; git stash store -m backup $(git stash create); git stash drop -q")
    repo.person.refused("git stash", "[foreign-stash]")


def test_a_refused_mixed_reset_leaves_edits_that_look_like_its_target(repo):
    repo.web.commit("web/cart.js")
    repo.web.commit("web/new.js")
    repo.web("git show HEAD~2:web/cart.js > web/cart.js; rm web/new.js")
    repo.api.refused("git reset HEAD~2", "unstaged")


def test_a_detached_reset_is_judged_too(repo):
    repo.web("git checkout -q --detach")
    repo.web.commit("web/cart.js")
    repo.api.refused("git reset --hard HEAD~", "[foreign-commit]")


def test_one_branch_in_two_checkouts(repo):
    repo.person("git worktree add -qf ../twin main")
    repo.person.at("../twin").commit("api/landed.py")
    repo.api("echo a >> api/orders.py")
    repo.api.refused("git commit -am x", "[undoes-work]", "api/landed.py")


def test_stale_private_index_of_a_file_edited_since(repo):
    repo.person(
        "GIT_INDEX_FILE=../private git read-tree HEAD; echo x >> api/users.py; SCOPEHOOKS_OVERRIDE=fix git commit -qam fix"
    )
    repo.api("echo a >> api/users.py")
    repo.api.refused("GIT_INDEX_FILE=../private git commit -m x", "[undoes-work]")


def test_their_commit_folded_into_mine_is_still_theirs(repo):
    repo.api.commit("api/orders.py")
    repo.web.commit("web/cart.js")
    repo.api(REBASE.format("2s/pick/fixup/", "HEAD~2"))
    repo.api.refused("git reset --hard HEAD~", "[foreign-commit]")


def test_reset_after_a_forced_push(hub):
    hub.person.commit("README.md")
    hub.person(
        "git push -q origin main:topic; git clone -q ../hub ../clone; git commit -q --amend -m again; git push -qf origin main:topic"
    )
    clone = hub.session("s").at("../clone")
    hub.person("echo other > README.md; git commit -qa --amend -m other; git push -qf origin main:topic")
    clone("scopehooks install; git switch -q topic; git fetch -q; git reset -q --hard origin/topic")
    assert clone.rev() == hub.person.rev()


def test_git_copying_notes_itself_does_no_harm(repo):
    repo.api.commit("api/orders.py")
    repo.api("git config notes.rewriteRef 'refs/notes/*'; git commit -q --amend -m y; git commit -q --amend -m z")
    assert repo.api.audit() == [("clean", set())]


def test_the_way_out_of_a_refused_rebase_keeps_a_neighbours_staged_work(repo):
    repo.web.commit("web/cart.js")
    repo.api.commit("api/users.py")
    said = repo.api.run("GIT_SEQUENCE_EDITOR='sed -i.bak 1d' git rebase -i HEAD~2").said
    repo.web("echo precious | tee -a web/theme.css web/new.js; git add web")
    repo.api.obey(said)
    assert repo.web("git status -sb") == "## main\nA  web/new.js\nM  web/theme.css\n"


@pytest.mark.parametrize("move", ["checkout -B main", "reset --hard", "merge --ff-only"])
def test_a_refused_move_to_a_plumbing_commit_keeps_the_work_in_it(repo, move):
    before = repo.api.rev()
    repo.api("echo b >> web/cart.js; git add .")
    said = repo.api.run(f"git {move} $(git commit-tree -p HEAD -m x $(git write-tree))").said
    assert "[foreign]" in said and repo.api.rev() == before and repo.read("web/cart.js").endswith("b\n")


def test_the_way_out_of_a_refused_rebase_that_applies_patches(repo):
    repo.web.commit("web/cart.js")
    tip = repo.api.commit("api/users.py")
    repo.api.obey(repo.api.run("git rebase --apply --onto HEAD~2 HEAD~1").said)
    assert (repo.api.rev(), repo.api("git status -sb")) == (tip, "## main\n")
