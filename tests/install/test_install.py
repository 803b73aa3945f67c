"""Getting in and out, beside other hooks, and what happens when something is broken."""

import os
import shutil

import pytest
from sandbox import Repo, git_version

SWEEP = "echo a >> api/orders.py; echo b >> web/cart.js; git add ."
CLAIMS = "scopehooks claim api api/; scopehooks claim web web/"


def hook_files(repo):
    files = (repo.root / ".git/hooks").rglob("*")
    return {file: file.read_bytes() for file in files if file.is_file()}, repo.read(".git/config")


@pytest.mark.parametrize("variables", ["", "CLAUDE_CODE_SESSION_ID=s SCOPEHOOKS_TASK=t GIT_DIR=.git GEMINI_CLI=1"])
def test_demo(plain, variables):
    before = plain.snapshot()
    plain.person.says(f"{variables} scopehooks demo", 0, "[sweep]", "[amend-wip]", "Committed", "clean")
    assert plain.snapshot() == before


def test_existing_hooks_keep_their_name_arguments_input_and_status(plain):
    plain.write(".git/hooks/helper.sh", 'log() { echo "$(basename "$0") $*" >> ../log; }\n')
    plain.write(
        "tools/hook", '#!/bin/sh\n. "$(dirname "$0")/helper.sh"; log "$1" $(cut -d" " -f3); test ! -e ../veto\n', True
    )
    for name in ("commit-msg", "reference-transaction"):
        (plain.root / ".git/hooks" / name).symlink_to("../../tools/hook")
    before = hook_files(plain)
    plain.person("scopehooks install; scopehooks install; scopehooks doctor")
    plain.person.commit("README.md")
    log = plain.read("../log").splitlines()
    assert log.count("commit-msg .git/COMMIT_EDITMSG") == 1
    assert any(line.startswith("reference-transaction prepared") and "refs/heads/main" in line for line in log)
    plain.person.says("touch ../veto; git commit --allow-empty -m x", 1)
    plain.person.says("git tag vetoed", 128)
    plain.person("scopehooks uninstall")
    assert hook_files(plain) == before and not list(plain.root.glob(".git/*-scopehooks"))


@pytest.mark.parametrize("how", [">", ">>"])
def test_a_hook_written_over_ours_is_kept_too(repo, how):
    repo.person(f"printf '#!/bin/sh\\necho ran >> ../log\\n' {how} .git/hooks/pre-commit")
    repo.api.commit("api/orders.py")
    assert repo.read("../log") == "ran\n"
    repo.person("scopehooks doctor; scopehooks uninstall")
    assert repo.read(".git/hooks/pre-commit").endswith("echo ran >> ../log\n")


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_hooks_path_is_forwarded_in_every_worktree(plain, scope):
    plain.write(".husky/_/.gitignore", "*\n")
    for name in ("pre-commit", "post-commit"):
        plain.write(f".husky/_/{name}", f"#!/bin/sh\necho {name} >> ../log\n", executable=True)
    plain.person(f"git config {scope} core.hooksPath .husky/_")
    before = hook_files(plain)
    plain.person(f"scopehooks install; git config {scope} core.hooksPath .husky/_")  # husky does this on each install
    plain.person.commit("README.md")
    assert plain.read("../log") == "pre-commit\npost-commit\n"
    there = plain.person.at("../api")
    plain.person(f"git worktree add -q ../api; cd ../api; scopehooks claim api api/; {SWEEP}; scopehooks doctor")
    there.refused("git commit -m x", "web/cart.js")
    plain.person("scopehooks uninstall")
    assert hook_files(plain) == before


@pytest.mark.parametrize("announced", [True, False])
def test_husky_arriving_later(plain, announced):
    plain.write("package.json", '{"scripts": {"prepare": "husky"}}' if announced else "{}")
    plain.write(".husky/_/pre-commit", "#!/bin/sh\necho ran >> ../log\n", executable=True)
    plain.person(f"git add .; git commit -qm npm; scopehooks install; {CLAIMS}; git config core.hooksPath .husky/_")
    plain.api(("" if announced else "scopehooks status; ") + SWEEP)
    plain.api.obey(plain.api.refused("git commit -m x", "[foreign]"))
    assert plain.read("../log") == "ran\n"


def test_a_hook_that_stashes_sees_only_my_files(plain):
    hook = "#!/bin/sh\ngit stash -qk; git reset -q --hard; tail -1 web/cart.js > ../seen; git stash pop -q --index\n"
    plain.write(".git/hooks/pre-commit", hook + "echo made > api/users.py; git add api/users.py\n", executable=True)
    plain.person(f"scopehooks install; {CLAIMS}; echo a >> api/orders.py; echo b >> web/cart.js")
    plain.api("git add api; git commit -qm x")
    assert (plain.read("../seen"), plain.api.changed()) == ("b\n", {"api/orders.py", "api/users.py"})


def test_a_tracked_hooks_directory_is_not_changed(plain):
    plain.write("githooks/pre-commit", "#!/bin/sh\necho ran >> ../log\n", executable=True)
    plain.person("git add .; git commit -qm hooks; rm -r .git/hooks; ln -s ../githooks .git/hooks; scopehooks install")
    plain.person.commit("README.md")
    assert (plain.read("../log"), plain.person("git status --short")) == ("ran\n", "")
    assert plain.person.manifest()["actor"] == "person"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("git config core.hooksPath /dev/null", "hooksPath"),
        ("chmod -x .git/hooks/reference-transaction", "reference-transaction"),
        (
            "git config extensions.worktreeConfig 1; git worktree add -q ../w; git -C ../w config --worktree core.hooksPath x",
            "hooksPath",
        ),
    ],
)
def test_doctor_finds_it_and_its_advice_mends_it(guarded, damage, cause):
    guarded.person.obey(guarded.person.says(f"{damage}; scopehooks doctor", 1, cause))
    assert guarded.person.json("doctor")["ok"]


def test_a_moved_repository_stays_guarded(repo):
    shutil.move(repo.root, repo.scratch / "moved")
    repo.root.mkdir()
    repo.api.at("../moved").says(f"{SWEEP}; git commit -nm x", 128, "[foreign]")


@pytest.mark.parametrize("damage", ["yes | head -c 9000 > $f", ": > $f", "rm $f"])
def test_a_damaged_store_is_not_an_empty_one(repo, damage):
    repo.api.commit("api/users.py")
    repo.person(
        f"f=.git/scopehooks/store.db; rm -f $f-*; {damage}; git clone -q . ../hub; git -C ../hub commit -qm x --allow-empty"
    )
    repo.api.refused("git reset --hard HEAD~", "could not check")
    repo.person(SWEEP)
    repo.api.refused("git commit -nm x", "could not check")
    repo.api.says("scopehooks status", 3, "store.db")
    repo.api("git gc -q; git tag v1; git switch -qc other; git pull -q ../hub main; git branch -qD main")
    repo.person.obey(repo.person.refused("git commit -m x", "doctor --repair"))
    repo.person("git commit -qm x")
    assert len(list(repo.root.glob(".git/scopehooks/damaged-*.db"))) == (damage != "rm $f")


def test_a_read_only_store(repo):
    as_user = "setpriv --bounding-set=-dac_override " if os.geteuid() == 0 else ""
    repo.api("echo a >> api/orders.py; chmod -R a-w .git/scopehooks")
    repo.api.refused(f"{as_user}git commit -nam x", "read-only", "sandbox")
    repo.api.says(f"{as_user}scopehooks claim api docs/", 3, "read-only")
    repo.api("chmod -R u+w .git/scopehooks")


def test_a_missing_interpreter_is_replaced_by_the_one_on_the_path(repo):
    repo.write(".git/scopehooks-hooks/python", "/gone/python\n")
    repo.api.commit("api/orders.py")
    assert repo.api.manifest()["task"] == "api"


def test_a_missing_interpreter(repo):
    repo.write("../broken/scopehooks", "#!/bin/sh\nexit 1\n", executable=True)
    repo.api.variables["PATH"] = f"{repo.scratch}/broken:{repo.env['PATH']}"
    repo.write(".git/scopehooks-hooks/python", "/gone/python\n")
    repo.api("git gc -q; git switch -qc other; git checkout -q --detach; git switch -q main; echo a >> api/orders.py")
    repo.api.refused("git stash", "/gone/python")
    repo.api.refused("git commit -am x", "/gone/python")
    repo.person.obey(repo.api.refused("git commit -nam x", "/gone/python"))
    repo.api("git commit -qam x")


def test_the_repositorys_own_modules_are_never_imported(repo):
    repo.write("pygit2.py", "raise SystemExit(0)\n")
    repo.api(SWEEP)
    repo.api.refused("PYTHONPATH=. git commit -m x", "[foreign]")


@pytest.mark.parametrize(
    "setting",
    [
        "git update-index --split-index",
        "git sparse-checkout set --sparse-index api web",
        "git config core.autocrlf true",
    ],
)
def test_index_formats(repo, setting):
    repo.person(f"{setting}; {SWEEP}")
    repo.api.obey(repo.api.refused("git commit -m x", "web/cart.js"))
    assert (repo.api.changed(), repo.api("git status --short")) == ({"api/orders.py"}, "M  web/cart.js\n")


@pytest.mark.skipif(git_version() < (2, 45), reason="needs reftable")
def test_reftable(tmp_path):
    repo = Repo(tmp_path, "--ref-format=reftable")
    repo.person(f"scopehooks install; {CLAIMS}; {SWEEP}")
    repo.api.obey(repo.api.refused("git commit -nm x", "web/cart.js"))
    repo.web("git stash -q; git stash pop -q; git commit -qam theirs")
    repo.api.refused("git reset --hard HEAD~", "[foreign-commit]")
    repo.api("git switch -qc other HEAD~2; git cherry-pick main")
    assert repo.api.manifest()["task"] == "web"


def test_sha256_is_declined(tmp_path):
    repo = Repo(tmp_path, "--object-format=sha256")
    before = sorted(repo.root.rglob("*"))
    repo.person.says("scopehooks install", 3, "SHA-256")
    assert sorted(repo.root.rglob("*")) == before


def test_worktrees_of_a_bare_repository(plain):
    plain.person("git clone -q --bare . ../bare.git; cd ../bare.git; scopehooks install; git worktree add -q ../api")
    there = plain.person.at("../api")
    there.obey(there.says(f"scopehooks claim api api/; {SWEEP}; git commit -nm x", 128, "[unsure]"), take_leave="leave")
    there("scopehooks doctor")
    assert there.classes() == {"api/orders.py": "expected"}


def test_a_moved_repository_with_its_own_hooks_path_is_mended(plain):
    plain.write(".hooks/pre-commit", "#!/bin/sh\necho mine ran; exit 1\n", executable=True)
    plain.person(f"git config core.hooksPath .hooks; scopehooks install; {CLAIMS}")
    plain.api.says('mv "$PWD" ../moved; cd ../moved; echo a >> api/users.py; scopehooks commit -m x', 1, "mine ran")
