"""For every row of the advice: following it reaches the reader's goal, or names whom to wait for."""

import subprocess

import pytest
from agent import Agent
from sandbox import NO_HOOKS

from scopehooks.report.advice import TABLE


def advised(said):
    return said.rpartition("next: ")[2].strip()


def waits_for(shell, said, name):
    assert " wait" in advised(said)
    shell.says(f"{advised(said)} --timeout 1s", 1, name)


def test_every_step_has_a_test():
    assert [row.step.__name__ for row in TABLE if f"test_{row.step.__name__}" not in globals()] == []


def test_claim_the_name(repo):
    docs = repo.task("docs")
    docs.obey(docs.refused("git commit --allow-empty -m x; scopehooks commit -m x", "[no-task]"), paths="docs/")
    docs.commit("docs/intro.md")


def test_run_in_own_worktree(guarded):
    a = guarded.session("a")
    a.at(a.json("claim api api/ --worktree")["worktree"])("echo a >> api/users.py")
    a.obey(a.refused("scopehooks commit -m x"))
    assert a.changed("api") == {"api/users.py"}


def test_declare(guarded):
    a = guarded.session("a")
    a.obey(a.refused("scopehooks verify -- true"), name="api", paths="api/")
    a("scopehooks verify -- true")


def test_wait_for_the_pause(repo):
    repo.api("git switch -qc side; echo a >> api/users.py; git commit -qam a; git switch -q main")
    repo.api("git merge -q --no-ff --no-commit side")
    said = repo.web.says("echo b >> web/cart.js; scopehooks commit -m b", 1)
    waits_for(repo.web, said, "api")
    repo.api("git commit -qm merged")
    repo.web.obey(said)
    repo.web("scopehooks commit -m b")


def test_enter_own_worktree(apart):
    said = apart.task("api").says("echo a >> api/users.py; git commit -m x api", 1, "[wrong-place]")
    apart.task("api")(f"{advised(said)}; echo a >> api/users.py; git commit -qm x api")


@pytest.mark.parametrize("neighbour", ["true", "echo b >> web/cart.js"])
def test_return_to_branch(repo, neighbour):
    repo.api("echo a >> api/users.py")
    repo.web(f"git switch -qc feat; {neighbour}")
    moved = repo.api.obey(repo.api.refused("scopehooks commit -m a", "[wrong-place]"))
    repo.api(f"{advised(moved) if 'next' in moved else 'true'}; scopehooks commit -m a")
    assert repo.api.changed("main") == {"api/users.py"} and repo.api.rev("feat") == repo.api.rev("main^")
    assert repo.web("git branch --show-current") == ("main\n" if neighbour == "true" else "feat\n")


@pytest.mark.parametrize("command", ["git checkout -b feat/x", "git switch -c feat/x main", "git checkout side"])
def test_switch_in_a_worktree(two, command):
    two.person("git branch side")
    assert not two.a.replace("api/orders.py", "line 2\n", "by a\n")
    assert not two.b.replace("api/orders.py", "line 18\n", "by b\n")
    two.b.run("git add web/cart.js; git rm -q web/theme.css")
    two.b.obey(two.b.ask(command))
    assert (
        two.person("git status --porcelain") == " M api/orders.py\n M api/users.py\n M docs/intro.md\n?? api/new.py\n"
    )
    there = Agent(two, "b", directory="../the shop.worktrees/" + ("side" if "side" in command else "feat-x"))
    there.run("scopehooks commit -m b")
    assert there.shell.changed() == {"api/orders.py", "web/cart.js", "web/new file.js", "web/theme.css"}
    assert "by a" not in there.shell.added() and "recover" not in two.b.told + there.told
    two.a.run("scopehooks commit -m a")
    assert two.person("git branch --show-current") == "main\n" and "by b" not in two.person.added()


def test_a_switch_beside_only_a_person_or_to_the_same_branch_is_free(two):
    assert not two.a.ask("git checkout main") and not two.a.ask("git checkout -- api/users.py")
    two.b.run("scopehooks commit -m b")
    two.a.run("git switch -qc feat")


def test_a_switch_that_would_tear_a_file_changes_nothing(two):
    two.person("git worktree add -q ../side -b side; cd ../side; echo other > web/cart.js; git commit -qam other")
    two.person("git worktree remove ../side")
    two.b.shell.refused("scopehooks switch side", "conflicts", "web/cart.js")
    assert not two.b.replace("docs/intro.md", "draft", "final")
    two.b.shell.refused("scopehooks switch -c new", "builds on")


def test_leave_rebase(repo):
    kept = repo.web.commit("web/cart.js")
    repo.api.commit("api/users.py")
    repo.api.obey(repo.api.run("git rebase --onto HEAD~2 HEAD~1").said)
    assert repo.api.rev("HEAD^") == kept and "rebase" not in repo.api("git status")


def test_take_over(two):
    two.a.send("SessionEnd")
    two.b.obey(two.b.ask("git restore api/users.py"))
    two.b.run("git restore api/users.py")


def test_wait(two):
    for_person = two.person.refused("git commit -m x api/users.py")
    two.a.send("Stop")
    assert "wait" in advised(for_person)
    for said in two.b.ask("git restore api/users.py"), two.b.replace("api/users.py", "by a", "by b"):
        waits_for(two.b.shell, said, "claude-")
    two.person("scopehooks wait api/new.py --timeout 1s; git commit -qm x api/users.py")
    two.b.obey(said)
    assert not two.b.replace("api/users.py", "by a", "by b")


def test_wait_for_foundations(two):
    assert not two.b.replace("docs/intro.md", "draft", "final")
    waits_for(two.b.shell, two.b.shell.refused("scopehooks commit -m b", "[builds-on]"), "person")


def test_read_first(two):
    two.b.obey(two.b.write("docs/intro.md"))
    assert not two.b.write("docs/intro.md")


def test_name_the_task(guarded):
    a = guarded.session("a")
    a("scopehooks claim api api/; scopehooks claim web web/; echo a | tee -a api/users.py web/cart.js")
    a.obey(a.refused("scopehooks commit -m x"), your_task="api")
    assert a.changed() == {"api/users.py"}


def test_settle_doubt(two):
    two.a.use("shell", {"command": "make"}, lambda: two.write("README.md", "made\n"))
    two.a.shell.obey(two.a.shell.refused("scopehooks commit -m a", "[unsure]"), take_leave="take")
    assert "README.md" in two.person.changed()


def test_quit_sequence(repo):
    repo.web.commit("web/cart.js")
    repo.api.obey(repo.api.run("git format-patch -1 -R --stdout | git am").said)
    assert "git am" not in repo.api("git status")


def test_keep_to_symbols(guarded):
    guarded.settle("lib.py", "def one():\n    return 1\n\n\ndef two():\n    return 2\n")
    api = guarded.task("api")
    api("scopehooks claim api lib.py::one; sed -i s/2/22/ lib.py")
    assert "+    return 22" in api.obey(api.refused("git commit -am x", "lib.py::two"))


def test_reapply(guarded):
    guarded.person("scopehooks claim api api/; git worktree add -qf ../twin main")
    guarded.person("cd ../twin; sed -i 1s/line/top/ api/orders.py; SCOPEHOOKS_OVERRIDE=x git commit -qam top")
    guarded.api("echo end >> api/orders.py")
    guarded.api.obey(guarded.api.refused("scopehooks commit -m x api/orders.py", "[undoes-work]"))
    guarded.api("scopehooks commit -m x")
    assert guarded.api.added() == ["end"] and "top" in guarded.read("api/orders.py")


def test_merge_again(apart):
    apart.api("sed -i 1s/line/ours/ api/orders.py; git commit -qam ours")
    edit = "sed -i -e 1s/line/theirs/ -e 10s/line/clean/ api/orders.py"
    apart.person(f"{edit}; SCOPEHOOKS_OVERRIDE=x git commit -qam theirs")
    apart.api("git merge main || git checkout --ours api/orders.py; git add api")
    apart.api.obey(apart.api.refused("git commit --no-edit", "[undoes-work]"))
    assert "clean 10" in apart.api("cat api/orders.py")


def test_discard_own(two):
    for command in "git reset --hard", "git clean -fd":
        two.a.obey(two.a.ask(command))
    assert set(two.b.owners()) == {"docs/intro.md", "web/cart.js", "web/new file.js"}


def test_take_own_stash(two):
    two.a.run("git stash -q -- api/users.py")
    two.b.run("git stash -q -- web/cart.js")
    two.a.obey(two.a.ask("git stash pop"))
    assert two.read("api/users.py") == "by a\n"


def test_pull(two):
    two.person("git clone -q --bare . ../hub; git remote add origin ../hub; git fetch -q; git branch -qu origin/main")
    two.person("git clone -q ../hub ../far; cd ../far; echo far >> README.md; git commit -qam far; git push -q")
    two.a.obey(two.a.ask("git pull --rebase --autostash"))
    assert "far" in two.read("README.md") and two.read("web/cart.js") == "by b\n"


@pytest.mark.parametrize("upstream", ["true", "git branch --unset-upstream"])
def test_catch_up(hub, upstream):
    hub.person("git clone -q ../hub ../far; cd ../far; echo far >> README.md; git commit -qam far; git push -q")
    hub.api.commit("api/users.py")
    hub.api.obey(hub.api.refused(f"{upstream}; git push -f origin main", "[foreign-commit]"))
    assert hub.api("git push -q; git -C ../hub log --format=%s") == "Edit api/users.py\nfar\nstart\n"


def test_push_beside(hub):
    hub.web.commit("web/cart.js")
    hub.web("git push -q origin main:shared; git reset -q --hard HEAD~")
    mine = hub.api.commit("api/users.py")
    hub.api.obey(hub.api.refused("git push origin +main:shared", "[foreign-commit]"))
    assert hub.api.rev(f"origin/from-{mine[:7]}") == mine


def test_revert_own(two):
    two.a.run("scopehooks commit -m a")
    two.b.run("scopehooks commit -m b")
    two.a.obey(two.a.ask("git reset --soft HEAD~2"))
    assert two.read("api/users.py") == "users\n" and two.read("web/cart.js") == "by b\n"


def test_branch_off(repo):
    start = repo.api.rev()
    repo.web.commit("web/cart.js")
    repo.api.obey(repo.api.refused("git reset --soft HEAD~"))
    assert repo.api.at(f"../the shop.worktrees/from-{start[:7]}").rev() == start


def test_commit_by_name(guarded):
    a = guarded.session("a")
    a("echo a | tee -a api/users.py README.md")
    a.obey(a.refused("git commit -am x"), each_file="api/users.py")
    assert a.changed() == {"api/users.py"}


@pytest.mark.parametrize("command", ["git add -A", "git commit -am x", "git stash", f"{NO_HOOKS} commit -am x"])
def test_commit_own(two, command):
    two.a.obey(two.a.ask(command))
    assert two.person.changed() == {"api/users.py", "api/new.py"}


def test_unstage(repo):
    repo.api("echo KEY=1 > api/.env; git add api/.env")
    repo.api.obey(repo.api.refused("git commit -m x", "[protected]"))
    assert repo.api("git status --porcelain") == "?? api/.env\n"


def test_widen(guarded):
    (a := Agent(guarded, "a")).run("scopehooks claim api api/")
    a.obey(a.write("README.md"))
    assert not a.write("README.md")


def test_adopt(two):
    two.a.run(advised(two.a.ask("git restore docs")).replace("<file>", "docs/intro.md"))
    two.a.run("git restore docs")


def test_ask(two):
    assert advised(two.a.write(".env")) == "# ask the user about .env"
    two.a.run("git branch -q keep $(git commit-tree -m x -p HEAD HEAD^{tree})")
    assert advised(two.b.ask("git branch -D keep")).startswith("# ask claude-")


def test_two_processes_with_one_session_id_are_two_writers(guarded):
    with subprocess.Popen(["sleep", "600"]) as one, subprocess.Popen(["sleep", "600"]) as other:
        try:
            first, second = (Agent(guarded, "a", CLAUDE_PID=str(process.pid)) for process in (one, other))
            assert not first.write("api/users.py") and not second.write("web/cart.js")
            assert second.ask("git restore api")
            second.run("scopehooks commit -m second")
            assert guarded.person.changed() == {"web/cart.js"}
        finally:
            one.kill()
            other.kill()
    (resumed := Agent(guarded, "a", CLAUDE_PID="1")).run("scopehooks commit -m first")
    assert resumed.shell.changed() == {"api/users.py"}


def test_nobody_is_told_to_wait_for_a_session_that_has_ended(two):
    assert not two.b.replace("api/new.py", "by a\n", "by a\nby b\n")
    two.a.send("SessionEnd")
    two.b.shell.says("scopehooks claim claude-typo --resume", 2, "no task or session")
    two.b.obey(two.b.shell.refused("scopehooks commit -m b", "[builds-on]", "--resume"))
    two.b.run("scopehooks commit -m b")


def test_one_named_file_is_no_sweep(guarded):
    Agent(guarded, "a").write("README.md")
    assert "sweep" not in guarded.person.refused("git commit -m x README.md", "[foreign]")
