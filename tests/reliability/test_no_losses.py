"""Nothing is lost under the defaults, and other tools are left in peace."""

import json
import os
import shutil
import signal
import stat
import subprocess
import time

import pytest
from agent import Agent
from sandbox import finish, git_version

needs_worker = pytest.mark.skipif(os.environ.get("SCOPEHOOKS_WORKER") == "0", reason="the worker is off")
needs_new_git = pytest.mark.skipif(git_version() < (2, 56), reason="needs git 2.56")
MEANWHILE = "echo meanwhile >> web/cart.js"  # stands for a neighbour's save while a hook runs


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def has_copy(repo, path, size):
    return any((copy["path"], copy["size"]) == (path, size) for copy in repo.person.json("recover")["copies"])


@needs_worker
def test_saves_are_copied_with_only_the_git_hooks(repo):
    for path in ("web/cart.js", "web/new/folder/file.js"):
        for content in ("first\n", "the second\n"):
            repo.write(path, content)
            until(lambda path=path, content=content: has_copy(repo, path, len(content)))
    repo.api("git reset -q --hard; git clean -qfd")
    repo.web("scopehooks recover web; scopehooks commit -m back")
    assert repo.person.added() == ["the second"] * 2


def test_a_tracked_edit_is_copied_ahead_of_build_output(guarded):
    guarded.person("mkdir build; cd build; seq 600 | xargs touch; echo mine > ../web/cart.js")
    guarded.write("../tidy", "git reset -q --hard\n")
    Agent(guarded, "a").run("sh ../tidy")
    guarded.person("scopehooks recover web/cart.js")
    assert guarded.read("web/cart.js") == "mine\n"


@pytest.mark.parametrize("command", ["git branch -D web", "git branch -M main web", "git update-ref -d refs/heads/web"])
def test_deleting_a_branch_with_anothers_only_commits(repo, command):
    repo.person("git switch -qc web")
    repo.web("scopehooks claim web")
    repo.web.commit("web/cart.js")
    repo.person("git switch -q main")
    assert "[foreign-commit]" in Agent(repo, "a").ask(command)
    repo.person("git merge -q --squash web; git commit -qm squashed")
    assert not Agent(repo, "a").ask("git branch -D web")


def test_clean_spares_an_ignored_secret(guarded):
    guarded.settle(".gitignore", ".env\n*.log\n")
    guarded.person("echo KEY=1 > .env; touch build.log")
    agent = Agent(guarded, "a")
    assert ".env" in agent.ask("git clean -fdx") and not agent.ask("git clean -fdx -e .env")


def test_a_live_worktree_survives_a_prune_that_cannot_see_it(guarded):
    tree = guarded.person.json("claim api api/ --worktree")["worktree"]
    guarded.person(f"mv '{tree}' ../unseen; git worktree prune; mv ../unseen '{tree}'")
    guarded.person.at(tree).commit("api/users.py")
    guarded.person(f"rm -r '{tree}'; scopehooks claim api --worktree --resume")
    guarded.person(f"scopehooks release api; git worktree remove '{tree}'")


def framework_config(*entries):
    hooks = [
        {"id": name, "name": name, "entry": entry, "language": "system", "always_run": True, "pass_filenames": False}
        for name, entry in entries
    ]
    return json.dumps({"repos": [{"repo": "local", "hooks": hooks}]})


def commit_while_web_saves(repo):
    repo.person("scopehooks install; scopehooks claim api api/; scopehooks claim web web/; echo earlier > web/cart.js")
    repo.api("echo a >> api/users.py; git add api; git commit -m mine")
    assert repo.read("web/cart.js") == "earlier\nmeanwhile\n"


def test_a_hook_that_hides_edits_in_its_own_way(plain):
    plain.write("../hide", f"git diff > ../patch; git checkout -q -- .; {MEANWHILE}; git checkout -q -- .\n")
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\nsh ../hide\n", executable=True)
    commit_while_web_saves(plain)


def test_a_manager_does_not_see_a_neighbours_untracked_file(plain):
    plain.settle(".lintstagedrc", "{}")
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\ngit clean -qfd\n", executable=True)
    plain.person("scopehooks install; scopehooks claim api api/; scopehooks claim web web/; echo b > 'web/new [1].js'")
    plain.api.commit("api/users.py")
    assert plain.read("web/new [1].js") == "b\n"


@needs_new_git
def test_the_framework_run_from_a_hook_in_gits_config(plain):
    plain.settle(".pre-commit-config.yaml", framework_config(("lint", f"sh -c '{MEANWHILE}'")))
    plain.person("git config hook.lint.event pre-commit; git config hook.lint.command 'pre-commit run'")
    commit_while_web_saves(plain)


@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
@pytest.mark.parametrize("session", ["a", ""])
def test_the_first_commit_under_the_framework(plain, manager, session):
    hooks = ("scopehooks", "scopehooks framework-entry"), ("lint", f"sh -c 'sleep 1; {MEANWHILE}'")
    plain.settle(".pre-commit-config.yaml", framework_config(*hooks))
    plain.person(f"{manager} install; echo earlier > web/cart.js; echo a >> api/users.py; git add api")
    assert "run the same command again" in plain.session(session).run("git commit -m x").said
    assert plain.read("web/cart.js") == "earlier\n"


def test_the_first_commit_is_not_stopped_where_ours_is_the_last_hook(plain):
    plain.settle(
        ".pre-commit-config.yaml", framework_config(("lint", "'true'"), ("scopehooks", "scopehooks framework-entry"))
    )
    plain.person("pre-commit install; echo earlier > web/cart.js; echo a >> api/users.py; git add api; git commit -m x")
    assert plain.read("web/cart.js") == "earlier\n"


@pytest.mark.skipif(not shutil.which("lint-staged"), reason="needs lint-staged")
@pytest.mark.parametrize(
    "flags, file", [("", "package.json"), ("--hide-all", "package.json"), ("", "api/package.json")]
)
def test_a_failing_lint_keeps_a_neighbours_saves_even_to_its_config(plain, flags, file):
    plain.write("../lint.sh", f"(cd '{plain.root}'; {MEANWHILE}; echo >> {file}); ! grep -q bad \"$@\"\n")
    plain.settle("package.json", '{"devDependencies": {"lint-staged": "*"}}')
    plain.settle(file, config := json.dumps({"lint-staged": {"*.py": f"sh {plain.scratch}/lint.sh"}}))
    plain.write(".git/hooks/pre-commit", f"#!/bin/sh\nlint-staged {flags}\n", executable=True)
    plain.person(f"scopehooks install; scopehooks claim api api/users.py; scopehooks claim web web/ {file}")
    assert plain.api.run("echo bad >> api/users.py; git add api/users.py; git commit -m x").returncode
    assert plain.read(file) == config + "\n" and "meanwhile" in plain.read("web/cart.js")
    plain.api("echo good > api/users.py; git add api/users.py; git commit -m x")
    assert plain.read(file) == config + "\n\n" and plain.api.changed() == {"api/users.py"}


@pytest.mark.skipif(not shutil.which("lefthook"), reason="needs lefthook")
def test_lefthook_that_fails_on_changes_keeps_a_neighbours_save(plain):
    job = f"{MEANWHILE}; echo mended >> api/users.py"
    plain.settle("lefthook.yml", f"pre-commit:\n  fail_on_changes: always\n  jobs:\n    - run: {job}\n")
    plain.person("lefthook install; scopehooks install; scopehooks claim api api/; scopehooks claim web web/")
    assert plain.api.run("echo a >> api/users.py; git add api; echo b >> api/users.py; git commit -m x").returncode
    assert "meanwhile" in plain.read("web/cart.js")


def test_own_unstaged_edits_are_copied_before_a_manager_runs(plain):
    plain.settle("lefthook.yml", "")
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\ngit checkout -q -- .\n", executable=True)
    plain.person("scopehooks install; echo a >> api/users.py; git add api; echo unstaged > README.md; git commit -qm x")
    plain.person("scopehooks recover README.md")
    assert plain.read("README.md") == "unstaged\n"


def test_what_a_hook_makes_beside_unfinished_work_is_told(plain):
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\ncp web/cart.js api/bundle.js; git add api\n", executable=True)
    plain.person("scopehooks install; scopehooks claim api api/; scopehooks claim web web/; echo wip > web/cart.js")
    plain.api.says("echo a >> api/users.py; scopehooks commit -m x", 0, "a hook added api/bundle.js", "web/cart.js")


def test_a_piped_patch_is_read_under_run(repo):
    repo.person("echo wip | tee api/users.py web/cart.js")
    repo.person.says("scopehooks run api -- sh -c 'git diff | git apply -R'", 1, "web/cart.js")
    repo.person("scopehooks run api -- sh -c 'git diff api | git apply -R'")
    assert repo.person("git status --porcelain") == " M web/cart.js\n"


def test_a_pop_does_not_bring_back_what_a_neighbour_had_staged(two):
    two.b.run("git add web/cart.js")
    two.a.run("git stash push -q -- api/users.py")
    two.b.write("web/cart.js", "by b, again\n")
    assert "web/cart.js" in two.a.ask("git stash pop")


@needs_new_git
def test_history_fixup_into_their_commit(repo):
    theirs = repo.web.commit("web/cart.js")
    repo.api.commit("api/orders.py")
    repo.api("echo a >> api/users.py; git add api")
    repo.api.refused(f"git history fixup {theirs}", "[foreign-commit]")


def test_keeping_our_whole_file_in_a_merge(apart):
    apart.api("sed -i 's/line 1$/ours/' api/orders.py; git commit -qam ours")
    apart.person("sed -i 's/line 1$/theirs/; s/line 10$/far away/' api/orders.py; git commit -qam two")
    apart.api("git merge -q main || git checkout -q --ours api/orders.py; git add api")
    apart.api.obey(apart.api.refused("git commit -m Merge", "[undoes-work]", "api/orders.py"))
    apart.api(
        "sed -i '/^<<<<<<<\\|^>>>>>>>/d; /^=======/,+1d' api/orders.py; git commit -qam Merge; grep 'far away' api/orders.py"
    )


@pytest.mark.parametrize("rest", ["web", "--no-verify", "--no-verify -e web"])
def test_two_plain_commits_keep_their_messages(plain, rest):
    plain.write(".git/hooks/commit-msg", '#!/bin/sh\ntouch ../slow; sleep "$PAUSE"\n', executable=True)
    plain.person("scopehooks install; scopehooks claim api api/; scopehooks claim web web/")
    first = plain.api.start("echo a | tee -a api/users.py web/cart.js; git add api; PAUSE=2 git commit -m 'by api'")
    until((plain.scratch / "slow").exists)
    plain.web.run(f"PAUSE=0 GIT_EDITOR='sleep 3; :' git commit -m 'by web' {rest}")
    finish(first)
    assert "by web" not in plain.person("git log --format=%s -- api")


def test_an_interrupted_commit_does_not_land_later(repo):
    repo.person("echo a | tee -a api/users.py web/cart.js; sleep 1; touch .git/index.lock")
    command = ["scopehooks", "commit", "-m", "oops", "--task", "api"]
    process = subprocess.Popen(
        command,
        cwd=repo.root,
        env=repo.env,
        text=True,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    until(
        lambda: list(repo.root.glob(".git/scopehooks/pending/*")) or (repo.root / ".git/refs/notes/scopehooks").exists()
    )
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    repo.web("rm .git/index.lock; scopehooks commit -m web")
    assert "oops" not in repo.person("git log --format=%s")


def test_a_moved_repository_still_runs_its_hooks(plain):
    plain.write(".husky/pre-commit", "#!/bin/sh\necho lint failed; exit 1\n", executable=True)
    plain.person("git add .; git commit -qm husky; git config core.hooksPath .husky; scopehooks install")
    plain.person("git worktree add -q ../linked")
    plain.person.at("../linked").says("echo x >> README.md; git commit -qam x", 1, "lint failed")
    moved = plain.person.at(plain.root.rename(plain.scratch / "moved"))
    moved.says("echo x >> README.md; git commit -qam x", 1, "lint failed")


def test_an_agents_write_does_not_remove_its_guard(plain):
    plain.person("scopehooks install --agent claude")
    Agent(plain, "a").write(".claude/settings.local.json", '{"permissions": {}}')
    assert json.loads(plain.read(".claude/settings.local.json")).keys() == {"permissions", "hooks"}


def test_a_warm_commit_has_its_callers_umask(guarded):
    guarded.person("umask 077; scopehooks status; sleep 1; umask 022; echo x >> README.md; scopehooks commit -m x")
    assert (guarded.root / ".git/refs/heads/main").stat().st_mode & stat.S_IROTH


def test_a_shared_repository_stays_writable_by_its_group(plain):
    plain.person("umask 022; git init -q --shared=group; scopehooks install; echo x >> README.md; git commit -qam x")
    names = ("scopehooks", "scopehooks/store.db", "scopehooks-hooks", "refs/notes/scopehooks")
    assert [name for name in names if not (plain.root / ".git" / name).stat().st_mode & stat.S_IWGRP] == []


@needs_worker
def test_the_repository_holds_only_plain_files_while_the_worker_runs(repo):
    until((repo.root / ".git/scopehooks/worker/pid").exists)
    assert [path for path in (repo.root / ".git").rglob("*") if path.is_fifo() or path.is_socket()] == []


def test_doctor_sees_core_bare(guarded):
    guarded.person("git config core.bare true")
    assert "git config core.bare false" in guarded.person.run("scopehooks doctor").said


def test_a_directory_replaced_by_a_link(repo):
    repo.api("mkdir api/d api/e; echo x | tee api/d/f > api/e/f; scopehooks commit -m add")
    repo.api("rm -r api/d; ln -s e api/d; scopehooks commit -m link")
    assert repo.api.changed() == {"api/d", "api/d/f"}


def branch_of_web(repo):
    repo.web("git switch -qc web; scopehooks claim web")
    tip = repo.web.commit("web/cart.js")
    repo.person("git switch -q main")
    return tip


@pytest.mark.parametrize(
    "before", ["true", "git pack-refs --all", "git gc -q; git branch -m web x; git branch -m x web"]
)
def test_the_git_hooks_alone_keep_a_branch_with_anothers_only_commits(repo, before):
    tip = branch_of_web(repo)
    repo.api(f"{before}; git branch twin web")
    repo.api.refused("git branch -qD web twin", "[foreign-commit]")
    repo.api("git branch -qD twin")
    for command in ("git branch -D web", "git branch --delete -f web", f"git update-ref -d refs/heads/web {tip}"):
        repo.api.refused(command, "[foreign-commit]", tip[:10])
    repo.api("git merge -q --squash web; git commit -qm squashed; git branch -qD web")


def test_branches_that_may_be_deleted(repo):
    tip = branch_of_web(repo)
    repo.person("git clone -q -b web . ../fork")
    repo.web("git branch -qD web")
    repo.api(f"git fetch -q ../fork web:review; git branch -qD review; git branch web {tip}; rm .git/FETCH_HEAD")
    repo.person("scopehooks release web; git branch -qD web")
    assert repo.person("git branch") == "* main\n"


def test_a_save_that_came_too_late_for_a_stash_stops_it(plain):
    late = f"#!/bin/sh\n! grep -q refs/stash || {MEANWHILE}\n"
    plain.write(".git/hooks/reference-transaction", late, executable=True)
    plain.person("scopehooks install; scopehooks claim api api/; scopehooks claim web web/")
    plain.api.says("echo a >> api/users.py; git stash", 128, "[foreign-stash]", "web/cart.js")
    assert "meanwhile" in plain.read("web/cart.js")


@pytest.mark.parametrize("commit", ["git commit -qm x api", "scopehooks commit -m x api/package.json"])
def test_a_lockfile_that_a_members_commit_left_out_stays_its_own(repo, commit):
    repo.settle("package-lock.json", "0\n")
    repo.api(f"echo 1 | tee api/package.json package-lock.json; git add api; {commit}")
    assert repo.api.changed() == {"api/package.json"}
    repo.web.refused("git commit -m x package-lock.json", "task api")
    repo.api("scopehooks commit -m lock")
    assert repo.api.changed() == {"package-lock.json"} and repo.api.audit() == [("clean", set())]
    repo.api("echo 2 > package-lock.json")
    repo.api.refused("git commit -m x package-lock.json", "[out-of-scope]")
