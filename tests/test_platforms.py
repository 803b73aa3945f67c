"""File systems that fold names, systems with no /proc, and the workflow that tests on each platform."""

import os
import shutil

import pytest
from agent import Agent
from sandbox import PROJECT

from scopehooks.git.checkout import Checkout
from scopehooks.model.folding import Folding

FOLD = "git config core.ignorecase true; git config core.precomposeUnicode true"
COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"


@pytest.fixture
def folded(guarded):
    guarded.person(FOLD)
    return guarded


@pytest.mark.parametrize(
    "text",
    [
        "[core]\n\tignorecase = true\n",
        "[Core] IgnoreCase\n",
        '[core]\r\n ignorecase="Yes" ; why\r\n precomposeunicode = 1\r\n',
        "[core]\nignorecase = true\n[user]\nname = x\n[core]\nignorecase = off\nprecomposeUnicode\n",
        "[core]\n# ignorecase = true\nprecomposeunicode =\n[other]\nignorecase = true\n",
    ],
)
def test_the_settings_are_read_as_git_reads_them(plain, text):
    plain.write("../other/config", text)
    ask = "git config -f ../other/config --type=bool --default=false core."
    by_git = Folding(*(plain.person(ask + name) == "true\n" for name in ("ignorecase", "precomposeunicode")))
    assert Checkout(plain.root, plain.root, plain.scratch / "other", False, {}).folding == by_git


def test_anothers_work_is_guarded_in_every_spelling(two):
    two.person(FOLD)
    assert not two.a.write(f"api/{COMPOSED}.py", "by a")
    for path in (
        "API/users.py",
        "api/NEW.py",
        f"Api/{DECOMPOSED}.py",
        ".GIT/hooks/pre-commit",
        ".SCOPEHOOKS/config.yaml",
    ):
        assert two.b.write(path), path
    for command in (
        "rm API/users.py",
        "rm -rf API",
        "GIT reset --hard",
        "echo x > api/Users.py",
        "git checkout -- API",
        "mv README.md API/New.py",
    ):
        assert two.b.ask(command), command
    assert not two.b.ask("rm WEB/Cart.js")
    two.person("rm api/new.py; scopehooks status")
    two.person.says("scopehooks recover API/New.py", 0, "api/new.py")


def test_two_spellings_of_a_new_file_cannot_be_written_at_once(folded):
    def begin(session, name):
        return Agent(folded, session).send("before", "write", {"file_path": str(folded.root / name), "content": ""})

    assert not begin("a", "Notes.md") and begin("b", "notes.md")


def test_one_spelling_can_be_claimed(folded):
    folded.person(f"scopehooks claim api api/ NewDir/ {COMPOSED}/ 'docs/*.md'")
    for text in ("API/", "API", "Api/Users.py", "newdir/x", f"{DECOMPOSED}/", "'DOCS/Intro.*'", "'**/USERS.PY'"):
        folded.person.says(f"scopehooks claim web {text}", 1, "overlaps")
    folded.person("scopehooks release api -- NEWDIR/ API/Users.py; scopehooks claim web newdir/ api/users.py")
    assert folded.api.run("scopehooks wait NEWDIR/x API/Users.py --timeout 0.1s").returncode


def test_exact_names_stay_apart(guarded):
    guarded.person("git config core.ignorecase false; git config core.precomposeUnicode false")
    guarded.person(f"scopehooks claim api api/ {COMPOSED}/; scopehooks claim web API/ {DECOMPOSED}/")
    guarded.web("echo x >> api/users.py")
    guarded.web.refused("git commit -qam x", "[foreign]")


def test_plans_in_another_spelling_hold_here_and_in_an_exact_clone(folded):
    folded.settle(".scopehooks/config.yaml", "protected: [API/Orders.py]\n")
    folded.settle(".scopehooks/tasks/api.yaml", f"writeSet: [API/, {DECOMPOSED}/]\n")
    folded.person("scopehooks claim api")
    folded.api(f"echo x >> api/users.py; mkdir {COMPOSED}; echo x > {COMPOSED}/a; scopehooks commit -m x")
    assert folded.api.changed() == {"api/users.py", f"{COMPOSED}/a"}
    folded.api("echo x >> api/orders.py")
    folded.api.refused("git commit -qam x", "[protected]")
    folded.person("git config core.ignorecase false; git config core.precomposeUnicode false")
    assert folded.person.audit() == [("clean", set())]


def test_commands_take_any_spelling(folded):
    folded.person("echo draft >> api/users.py; scopehooks claim web web/")
    folded.person("scopehooks claim api API/ --shared WEB/cart.js --adopt API/Users.py")
    folded.api("scopehooks commit -m x API/USERS.py; echo x >> web/cart.js")
    assert folded.api.changed() == {"api/users.py"}
    folded.web("scopehooks approve api Web/Cart.js")
    folded.api("scopehooks commit -m x")
    assert folded.api.classes() == {"web/cart.js": "shared-approved"}


@pytest.mark.parametrize(
    "commit", ["git commit -qm x", "scopehooks commit -m x", "scopehooks commit -m x api/Users.py"]
)
def test_a_rename_that_changes_only_the_case(folded, commit):
    folded.person("scopehooks claim api api/users.py")
    folded.api("git mv api/users.py api/Users.py")
    assert Agent(folded, "b").write("api/USERS.py")
    folded.api(commit)
    assert folded.api.changed() == {"api/users.py", "api/Users.py"} and folded.api("git status --short") == ""


@pytest.mark.skipif(os.environ.get("SCOPEHOOKS_WORKER") == "0", reason="the worker is turned off")
def test_with_no_proc_no_call_waits_out_its_timer(plain):
    if plain.person.run("unshare -rmpf sh -c 'mount -t tmpfs none /proc && git version'").returncode:
        pytest.skip("needs user namespaces, and a git that finds its libraries without /proc")
    plain.write("../bin/sleep", f"#!/bin/sh\necho $1 >> ../slept\nexec {shutil.which('sleep')} $1\n", executable=True)
    plain.write(
        "../inside",
        "mount -t tmpfs none /proc; scopehooks install; scopehooks claim api api/; scopehooks claim web web/\n"
        "for _ in $(seq 200); do [ -e .git/scopehooks/worker/pid ] || sleep 0.1; done\n"
        "export PATH=$PWD/../bin:$PATH SCOPEHOOKS_TASK=api\n"
        "echo x >> api/users.py; git commit -qam one; echo x >> api/users.py; scopehooks commit -m two\n"
        "echo x >> web/cart.js; ! git commit -qam three",
    )
    plain.person.says("unshare -rmpf bash -e ../inside", 0, "[foreign]")
    assert "0.01" in (slept := plain.read("../slept").split()) and "2" not in slept


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_our_own_workflow(plain):
    shutil.copytree(PROJECT / ".github", plain.root / ".github")
    assert plain.person.says("actionlint", 0) == ""


def test_a_time_that_sh_cannot_tell_from_the_installs_is_looked_into_once(guarded):
    stamp, hook = (guarded.root / ".git" / name for name in ("scopehooks-hooks/install.json", "hooks/pre-commit"))
    for file in (hook.parent, hook.with_name("commit-msg"), guarded.root / ".git/config", hook, stamp):
        os.utime(file, (10**9, 10**9))
    guarded.person("echo x >> README.md; git add README.md")
    assert stamp.stat().st_mtime > hook.stat().st_mtime == 10**9
