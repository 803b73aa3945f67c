"""Several writers in one file."""

import json

import pytest
from agent import Agent

LIST = "".join(f"entry {n}\n" for n in range(1, 10))
FILE = "list.txt"


def share(repo, newline="\n", encoding="utf-8"):
    repo.a, repo.b = Agent(repo, "a"), Agent(repo, "b")
    for agent, line in ((repo.a, "entry 2"), (repo.b, "entry 7")):
        assert not agent.replace(FILE, line + newline, f"{line}{newline}by {agent.session}{newline}", encoding)
    return repo


@pytest.fixture
def both(guarded):
    guarded.settle(FILE, LIST)
    return share(guarded)


@pytest.mark.parametrize(
    ("setting", "content", "newline"),
    [
        ("true", LIST.replace("\n", "\r\n").encode(), "\r\n"),
        ("git config core.autocrlf true", LIST.replace("\n", "\r\n").encode(), "\r\n"),
        ("true", LIST.rstrip().encode(), "\n"),
        ("true", b"caf\xe9\n" + LIST.encode(), "\n"),
        ("git config filter.up.clean 'tr a-z A-Z'; echo '*.txt filter=up' > .git/info/attributes", LIST.encode(), "\n"),
    ],
    ids=["crlf", "autocrlf", "no final newline", "latin-1", "filter"],
)
def test_bytes_survive(guarded, setting, content, newline):
    guarded.person(setting)
    guarded.settle(FILE, content)
    share(guarded, newline, "latin-1")
    disk = (guarded.root / FILE).read_bytes()
    for agent in (guarded.b, guarded.a):
        agent.run("scopehooks commit -m mine")
        assert guarded.person("git show --format= --numstat") == f"1\t0\t{FILE}\n"
        assert [line.lower() for line in guarded.person.added()] == [f"by {agent.session}"]
    assert (guarded.root / FILE).read_bytes() == disk and guarded.person("git status --porcelain") == ""


def test_status_names_the_writers_and_shows_my_part(both):
    writers = both.person.json("status")["files"][0]["writers"]
    assert [(writer["added"], writer["removed"]) for writer in writers] == [(1, 0), (1, 0)]
    both.person.says("scopehooks status", 0, f"{writers[0]['name']} +1 -0, {writers[1]['name']} +1 -0")
    shown = both.a.shell("scopehooks status --diff")
    assert "+by a" in shown and "by b" not in shown
    both.a.shell(f"scopehooks verify -- sh -c \"grep 'by a' {FILE} && ! grep 'by b' {FILE}\"")


@pytest.mark.parametrize(
    "command", ["git mv {} x", "git stash", "git restore {}", "rm {}", "sed -i 1d {}", "echo x >> {0}; rm {0}"]
)
def test_one_writer_cannot_take_the_file_away(both, command):
    assert FILE in both.a.ask(command.format(FILE))


def test_appending_from_the_shell_harms_nobody(both):
    Agent(both, "c").run(f"echo 'by c' >> {FILE}; scopehooks commit -m c")
    assert both.person.added() == ["by c"]


@pytest.mark.parametrize(
    "move",
    [
        "SCOPEHOOKS_OVERRIDE=x git stash -q; git stash pop -q",
        "SCOPEHOOKS_OVERRIDE=x git stash -q; sed -i 's/entry 5/five/' list.txt; git commit -qam five; git stash pop -q",
        "git checkout -q -- .; scopehooks recover list.txt",
    ],
)
def test_lines_keep_their_writer(both, move):
    both.person(move)
    for agent in (both.b, both.a):
        agent.run("scopehooks commit -m mine")
        assert both.person.added() == [f"by {agent.session}"]


def test_adopted_lines_name_their_writer(both):
    both.b.send("SessionEnd", reason="exit")
    both.a.run(f"scopehooks claim --adopt {FILE}; scopehooks commit -m both")
    commit = both.person.json("audit -1")["commits"][0]
    writers = commit["files"][0]["writers"]
    assert commit["verdict"] == "review" and len(writers) == 2
    both.person.says("scopehooks audit -1", 0, f"{FILE} was written by {', '.join(writers)}")


def test_a_binary_is_owned_whole(guarded):
    assert not Agent(guarded, "a").write("logo.png", "\0one\n")
    assert "owned whole, as it is binary" in Agent(guarded, "b").write("logo.png", "\0one\ntwo\n")


def hook_with(repo, manager, script):
    """`script` gets the staged files."""
    repo.write("../check.sh", f"cp '{repo.root}/{FILE}' '{repo.scratch}/seen'\n{script}\n")
    if manager == "plain":
        repo.write(".git/hooks/pre-commit", f"#!/bin/sh\nsh {repo.scratch}/check.sh {FILE} && git add {FILE}\n", True)
    else:
        hook = {"id": "check", "name": "check", "language": "system", "entry": f"sh {repo.scratch}/check.sh"}
        repo.write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]}))
        repo.person(f"git add .pre*; git commit -qm hooks .pre*; {manager} install -f")
    repo.person("scopehooks install")


@pytest.mark.parametrize("manager", ["plain", "pre-commit", "prek"])
def test_the_users_hook_sees_my_version_and_its_mend_comes_back(both, manager):
    hook_with(both, manager, f"! grep 'by b' {FILE} && sed -i 's/by a/BY A/' {FILE}")
    if manager != "plain":  # a framework fails a hook that has changed a file
        both.a.shell.says("scopehooks commit -m a", 1)
    both.a.run("scopehooks commit -m a")
    assert both.person.added() == ["BY A"] and "by b" in both.read("../seen")
    assert both.read(FILE) == LIST.replace("2\n", "2\nBY A\n").replace("7\n", "7\nby b\n")
    assert [writer["added"] for writer in both.person.json("status")["files"][0]["writers"]] == [1]


def test_the_users_hook_has_the_branch_the_settings_and_the_ignored_files(both):
    both.write("tool.log", "ignored\n")
    both.person("git config my.setting yes")
    hook_with(
        both,
        "plain",
        'test "$(git branch --show-current) $(git config my.setting) $(cat tool.log)" = "main yes ignored"',
    )
    both.a.run("scopehooks commit -m a")
    assert both.person.added() == ["by a"]


def test_recover_does_not_take_back_a_later_commit(guarded):
    guarded.settle(FILE, LIST)
    a, b = Agent(guarded, "a"), Agent(guarded, "b")
    a.replace(FILE, "entry 2\n", "by a\n")
    guarded.person("git checkout -q -- .")
    b.replace(FILE, "entry 7\n", "by b\n")
    b.run("scopehooks commit -m b")
    a.run(f"scopehooks recover {FILE}; scopehooks commit -m a")
    assert "scopehooks recover" in a.told
    assert guarded.person(f"git show HEAD:{FILE}") == LIST.replace("entry 2", "by a").replace("entry 7", "by b")


def test_a_move_by_a_person_leaves_my_whole_edit_mine(guarded):
    guarded.settle(FILE, LIST)
    (agent := Agent(guarded, "a")).replace(FILE, "entry 2\n", "by a\n")
    guarded.person(f"git mv {FILE} moved.txt")
    agent.shell.says("scopehooks commit -m a", 0, "as you wrote them")
    assert guarded.person.added() == ["by a"]


def test_adopting_leaves_a_live_sessions_lines(both):
    both.a.shell.says(f"scopehooks claim --adopt {FILE}", 1, "still active")
    both.write(FILE, both.read(FILE) + "by hand\n")
    both.a.run(f"scopehooks claim --adopt {FILE}; scopehooks commit -m a")
    assert both.person.added() == ["by a", "by hand"]


def test_two_changes_that_build_on_each_other_can_land(both):
    for agent, other in ((both.a, "b"), (both.b, "a")):
        assert not agent.replace(FILE, f"by {other}\n", f"by {other}\n  inside, from {agent.session}\n")
    both.a.shell.says(f"scopehooks wait {FILE} --timeout 0.1s", 1)
    both.b.obey(both.b.shell.says(f"scopehooks wait {FILE}", 1, "[deadlock]"))
    both.b.run("scopehooks commit -m both")
    assert both.person("git status --porcelain") == ""


def test_a_version_with_orphaned_indentation_is_not_committed(guarded):
    guarded.settle("m.py", "import os\ndef f():\n    x = 1\n    return 2\n")
    Agent(guarded, "a").replace("m.py", "    x = 1\n", "")
    (later := Agent(guarded, "b")).replace("m.py", "def f():\n    return 2\n", "")
    later.shell.refused("scopehooks commit -m b", "does not parse")


def test_a_hook_does_not_delete_a_line_that_a_neighbour_may_need(both):
    hook_with(both, "plain", f"sed -i '/entry 5/d' {FILE}")
    both.a.shell.refused("scopehooks commit -m a", "may need")
