"""Copies of uncommitted work."""

import os
import time

import pytest
from agent import Agent

from scopehooks.git.objects import blob_id
from scopehooks.model.copy import Copy
from scopehooks.store import copies

WIPE = "git reset -q --hard; git clean -qfd; git gc -q --prune=now"


def states(shell, arguments=""):
    return sorted((copy["path"], copy["state"]) for copy in shell.json(f"recover {arguments}")["copies"])


def test_after_an_unguarded_wipe(two):
    two.a.run("chmod +x api/new.py; ln -s users.py api/link")
    two.person(WIPE)
    assert ("docs/intro.md", "lost") in states(two.person)
    assert "+by b" in two.person("scopehooks recover --diff web/cart.js") and two.person("git status --short") == ""
    two.person("scopehooks recover .")
    assert (two.read("web/new file.js"), two.read("docs/intro.md")) == ("by b\n", "intro\ndraft\n")
    assert os.access(two.root / "api/new.py", os.X_OK) and os.readlink(two.root / "api/link") == "users.py"
    two.b.run("scopehooks commit -m 'still mine'")
    assert two.person.changed() == {"web/cart.js", "web/new file.js"}
    assert not [path for path, _ in states(two.person) if path.startswith("web")]


def test_newer_work_is_copied_first(two):
    two.person(f"{WIPE}; echo newer > web/cart.js")
    two.b.shell.says("scopehooks recover web/cart.js; scopehooks recover web/cart.js", 0, "copied first")
    assert two.read("web/cart.js") == "by b\n"
    [newer] = [copy for copy in two.person.json("recover --all web/cart.js")["copies"] if copy["reason"] == "recover"]
    two.person(f"scopehooks recover --id {newer['id']}")
    assert two.read("web/cart.js") == "newer\n"


def test_newer_work_that_cannot_be_copied_is_not_overwritten(two):
    two.write("web/cart.js", b"x" * (11 << 20))
    two.person.says("scopehooks recover web/cart.js", 1, "cannot be copied")


def test_an_older_version(two):
    two.b.write("web/cart.js", "second\n")
    assert states(two.person, "--all web/cart.js") == [("web/cart.js", "older"), ("web/cart.js", "on disk")]


def test_refused_work_outlives_its_worktree_but_secrets_are_not_kept(apart):
    apart.api.says(
        "echo kept > api/new.py; echo K=s3cret | tee api/.env debug.log; git add .; git add -f debug.log; git commit -m x",
        1,
    )
    apart.person("git worktree remove -f -f ../api; scopehooks recover api/new.py")
    assert apart.read("api/new.py") == "kept\n" and set(states(apart.person, "--all")) == {("api/new.py", "on disk")}
    apart.person.says("scopehooks recover api/.env", 1, "no copy")


def test_a_dropped_stash(repo):
    repo.api(
        "echo stashed > api/new.py; git stash -qu; git stash drop -q; git gc -q --prune=now; scopehooks recover api"
    )
    assert repo.read("api/new.py") == "stashed\n"


def test_no_copy_is_in_gits_objects(two):
    two.person.says("git cat-file -e $(git hash-object web/cart.js)", 1)


def test_damaged_copies_stop_no_work(two):
    two.person("rm -f .git/scopehooks/copies.db*; yes | head -c 9000 > .git/scopehooks/copies.db")
    agent = Agent(two, "c")
    assert not agent.write("README.md") and "no copy" in agent.told
    two.person.says("scopehooks recover", 3, "copies.db")


def test_size_and_age_are_bounded(guarded, monkeypatch):
    monkeypatch.setattr(copies, "MAX_BYTES", 1 << 20)

    def add(store, path, size, age=0):
        content = os.urandom(size)
        store.add([(Copy(0, time.time() - age, ".", path, None, "edit", 0o100644, blob_id(content), size), content)])

    with copies.opened(guarded.root / ".git") as store:
        add(store, "ancient", 9, age=15 * 86400)
        add(store, "quiet", 9)
        for _ in range(30):
            add(store, "small", 9)
        assert [copy.path for copy in store.all()] == ["small"] * copies.MAX_VERSIONS + ["quiet"]
        for _ in range(20):
            add(store, "large", 100_000)
        assert {copy.path for copy in store.all()} == {"large", "small", "quiet"}
    assert copies.file_in(guarded.root / ".git").stat().st_size <= 1 << 20


def test_a_directory_brings_back_only_what_is_lost(two):
    two.a.run("git commit -qm one api/users.py")
    two.person.commit("api/users.py")
    two.person("rm api/new.py")
    two.a.run("scopehooks recover api")
    assert (two.read("api/new.py"), two.read("api/users.py")) == ("by a\n", "by a\nmore\n")


@pytest.mark.parametrize("culprit", ["a", "b"])
def test_a_file_that_a_script_spoiled(two, culprit):
    getattr(two, culprit).run("python3 -c \"open('web/cart.js', 'w')\"")
    two.b.run("scopehooks recover web/cart.js; scopehooks recover web/cart.js")
    assert two.read("web/cart.js") == "by b\n"


def test_an_agent_does_not_recover_over_anothers_live_work(two):
    two.a.run("git restore api/users.py")
    two.b.write("api/users.py", "by b\n")
    two.a.shell.says("scopehooks recover api/users.py", 1, "[foreign]")
    assert two.read("api/users.py") == "by b\n"


def test_a_lost_copy_goes_ahead_of_my_committed_one(two):
    two.a.run("scopehooks commit -m x")
    two.b.write("api/users.py", "by b\n")
    two.person(WIPE)
    two.a.run("scopehooks recover api/users.py")
    assert two.read("api/users.py") == "by b\n"


def test_a_directory_leaves_a_draft_that_a_commit_has_overtaken(two):
    two.a.run("git restore api/users.py")
    two.b.write("api/users.py", "good\n")
    two.b.run("scopehooks commit -m x")
    two.person("rm api/new.py; scopehooks recover api")
    assert (two.read("api/users.py"), two.read("api/new.py")) == ("good\n", "by a\n")
