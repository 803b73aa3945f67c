"""`scopehooks commit`, and manifests under races and crashes."""

import shutil

import pytest
from sandbox import finish

from scopehooks.git import notes
from scopehooks.git.checkout import locate
from scopehooks.git.objects import Objects


def test_takes_mine_staged_or_not_and_leaves_their_staging(repo):
    repo.web("echo b >> web/cart.js; git add web; echo c >> web/cart.js")
    repo.api("""rm api/users.py; mkdir api/users.py; echo n > api/users.py/new; ln -s orders.py api/link
        chmod +x api/orders.py; echo x > api/debug.log; scopehooks commit -m one -m two""")
    assert repo.api.changed() == {"api/users.py", "api/users.py/new", "api/link", "api/orders.py"}
    assert repo.api("git status --short; git diff-files --name-only api") == "MM web/cart.js\n"
    assert repo.api("git log -1 --format=%B").strip() == "one\n\ntwo\n\nScope-Task: api"


def test_named_paths(repo):
    repo.api("echo a | tee -a api/orders.py api/users.py web/cart.js 'api/[id].py'")
    repo.api.refused("scopehooks commit -m x api/users.py web/cart.js", "[foreign]")
    repo.api.says("scopehooks commit -m x api/absent.py", 2, "api/absent.py")
    repo.api.at("api")("scopehooks commit -m x -- '[id].py' 'u*.py'")
    assert repo.api.changed() == {"api/[id].py", "api/users.py"}
    repo.api("echo from stdin | scopehooks commit -F - .")
    assert repo.api.changed() == {"api/orders.py"}


@pytest.mark.parametrize(("arguments", "status"), [("-m x", 1), ("", 2), ("-m ' '", 2), ("-m x ../..", 2)])
def test_nothing_to_do(repo, arguments, status):
    repo.api.says(f"scopehooks commit {arguments}", status, "scopehooks: ")


def test_a_secret_that_is_left_out_is_never_stored(repo):
    repo.api.says("echo K=secret > api/.env; echo a >> api/users.py; scopehooks commit -m x", 0, "api/.env [protected]")
    repo.api.says("git cat-file -e $(git hash-object api/.env)", 1)


def test_runs_the_other_hooks(plain):
    hooks = {
        "pre-commit": "git diff --cached --name-only > ../seen; echo tidy > api/users.py; git add api/users.py",
        "commit-msg": 'grep -q Fix "$1"',
        "post-commit": "git log -1 --format=%s > ../landed",
    }
    for name, body in hooks.items():
        plain.write(f".git/hooks/{name}", f"#!/bin/sh\n{body}\n", executable=True)
    plain.person(
        "scopehooks install; scopehooks claim api api/; echo a | tee -a api/users.py README.md; git add README.md"
    )
    plain.api.says("scopehooks commit -m bad", 1, "commit-msg")
    plain.api("scopehooks commit -m Fix")
    assert (plain.read("../seen"), plain.read("../landed")) == ("api/users.py\n", "Fix\n")
    assert plain.api("git show HEAD:api/users.py; git status --short") == "tidy\nM  README.md\n"


def test_what_a_hook_stages_is_judged(plain):
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\ngit add README.md\n", executable=True)
    plain.person("scopehooks install; scopehooks claim api api/; echo a | tee -a api/users.py README.md")
    plain.api.obey(plain.api.refused("git commit -m x api", "[out-of-scope]"))
    assert (plain.api.changed(), plain.api("git status --short")) == ({"api/users.py"}, " M README.md\n")


def test_checks_and_records_with_the_hooks_off(repo):
    off = "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=; "
    repo.api(off + "echo a | tee -a api/users.py web/cart.js; scopehooks commit -m x")
    assert repo.api.classes() == {"api/users.py": "expected"}


def test_many_at_once_beside_plain_commits(guarded):
    names = [f"t{n}" for n in range(5)]
    guarded.person("; ".join(f"scopehooks claim {name} {name}/; mkdir {name}" for name in names))
    safe = "for n in 1 2 3; do echo $n > {0}/$n; scopehooks commit -m {0}; done"
    agents = [guarded.task(name).start(safe.format(name)) for name in names]
    plain = guarded.person.start("echo x >> README.md; until git commit -qm README.md README.md; do sleep 0.1; done")
    assert [(done.returncode, done.stderr) for done in map(finish, agents)] == [(0, "")] * 5
    assert finish(plain).returncode == 0
    for back in range(16):
        subject = guarded.person(f"git log -1 --format=%s HEAD~{back}").strip()
        assert [path.split("/")[0] for path in guarded.person.classes(f"HEAD~{back}")] == [subject]
    assert guarded.person("git status --short") == ""


def test_manifests_from_racing_worktrees(guarded):
    guarded.person("for n in 1 2 3 4; do git worktree add -q ../w$n; done")
    script = "for n in 1 2 3; do git commit -q --allow-empty -m $PWD$n; done"
    racers = [guarded.person.at(f"../w{n}").start(script) for n in range(1, 5)]
    assert [finish(racer).said for racer in racers] == [""] * 4
    assert len(guarded.person("git notes --ref scopehooks list").splitlines()) == 12


def test_manifest_is_safe_before_the_commit_lands(plain):
    crash = '#!/bin/sh\n[ $1 != committed ] || kill -9 "-$(cat ../group)"\n'
    plain.write(".git/hooks/reference-transaction", crash, executable=True)
    plain.person("scopehooks install; scopehooks claim api api/")
    plain.api.run("echo a >> api/users.py; setsid -w sh -c 'echo $$ > ../group; git commit -qam x'")
    assert plain.api.changed() == {"api/users.py"} and plain.api.manifest()["task"] == "api"


def test_a_lock_left_on_the_notes_is_cleared(repo):
    repo.api.commit("api/users.py")
    repo.api("touch -t 202001010000 .git/refs/notes/scopehooks.lock")
    repo.api.commit("api/users.py")
    assert repo.api.manifest()["task"] == "api"


def test_notes_stay_readable_as_they_multiply(guarded):
    checkout = locate(guarded.root, guarded.env)
    objects = Objects(checkout)
    written = {"aa" + f"{n * 7919:038x}"[::-1]: b"%d" % n for n in range(600)}
    notes.write(checkout, objects, written)
    assert len(guarded.person("git notes --ref scopehooks list").splitlines()) == 600
    guarded.person("git notes --ref scopehooks add -m 'git spreads them its own way'")
    assert {name: notes.read(objects, checkout.resolve(notes.REF), name) for name in written} == written


def test_conflict_markers_are_not_committed(repo):
    repo.api("echo one >> api/users.py; git stash -q")
    repo.api.commit("api/users.py")
    repo.api.says("git stash pop || scopehooks commit -m x", 1, "still in conflict")


def test_a_reset_in_the_middle_loses_nothing(repo):
    git = shutil.which("git", path=repo.env["PATH"])
    unstage = f'case "$*" in *" status "*) {git} reset -q -- api/users.py;; esac'
    repo.write("../bin/git", f'#!/bin/sh\n{git} "$@"; status=$?\n{unstage}\nexit $status\n', executable=True)
    repo.api("echo a >> api/users.py; git add api; PATH=$PWD/../bin:$PATH SCOPEHOOKS_WORKER=0 scopehooks commit -m x")
    assert repo.api.changed() == {"api/users.py"}


def test_a_new_submodule_goes_with_its_declaration(repo):
    repo.person("git init -q ../lib; git -C ../lib commit -q --allow-empty -m x; scopehooks claim api .gitmodules")
    repo.api("git -c protocol.file.allow=always submodule -q add ../lib api/lib; scopehooks commit -m x")
    assert repo.api.changed() == {".gitmodules", "api/lib"}


def test_half_of_a_move_is_not_committed(repo):
    repo.api("git mv api/users.py docs/; echo a >> api/orders.py")
    repo.api.refused("scopehooks commit -m x", "one end of a move", "docs/users.py")
    repo.api("scopehooks claim api --adopt docs/users.py; scopehooks commit -m x")
    assert repo.api.changed() == {"api/orders.py", "api/users.py", "docs/users.py"}


def test_a_file_that_is_only_untracked_is_told_of(repo):
    repo.api.says("git rm -q --cached api/users.py; scopehooks commit -m x", 1, ".gitignore", "api/users.py")


def test_gits_usual_flags(repo):
    repo.api("echo a >> api/users.py; scopehooks commit -s -m One --trailer Refs:7 --author 'Ann <ann@example.com>'")
    repo.api("echo a >> api/orders.py; scopehooks commit --amend --no-edit")
    assert repo.api.changed() == {"api/users.py", "api/orders.py"} and repo.api.audit() == [("clean", set())]
    trailers = "Signed-off-by: Test <test@example.com>\nRefs: 7\nScope-Task: api"
    assert repo.api("git log -1 --format='%an %B'").strip() == f"Ann One\n\n{trailers}"
    repo.web.refused("scopehooks commit --amend -m Mine", "[foreign-commit]")
    repo.api("echo b >> api/users.py; scopehooks commit --fixup HEAD; echo b >> web/cart.js")
    assert repo.api("git log -1 --format=%s") == "fixup! One\n"
    repo.api.refused("scopehooks commit --amend -m Two", "[amend-wip]")


def test_a_person_gets_the_editor(guarded):
    guarded.person("echo a >> README.md; GIT_EDITOR='echo Typed >>' scopehooks commit")
    assert guarded.person("git log -1 --format=%B").strip() == "Typed"
