"""A person beside their own agents."""

import json
import shutil
import subprocess

import pytest
from agent import Agent


def finished(repo, session, path):
    agent = Agent(repo, session)
    assert not agent.write(path, f"by {session}\n")
    agent.send("Stop")
    return agent


@pytest.mark.parametrize(
    "command",
    ["git commit -qm ok api/users.py", "git add -A; git commit -qm ok", "scopehooks commit -m ok api/users.py"],
)
def test_a_person_commits_an_idle_agents_work(guarded, command):
    finished(guarded, "a", "api/users.py")
    guarded.person(f"git stash -q; git stash pop -q; {command}")
    assert guarded.person.audit() == [("clean", set())]
    assert guarded.person.manifest()["files"][0]["writers"][0].startswith("claude-")


def test_a_person_rewrites_its_commits_until_its_next_prompt(guarded):
    agent = finished(guarded, "a", "api/users.py")
    agent.run("git commit -qam tpyo")
    agent.send("UserPromptSubmit")
    guarded.person.refused("git commit --amend -m typo", "[foreign-commit]")
    agent.send("Stop")
    guarded.person("git commit -q --amend -m typo; git reset -q HEAD^")


def test_a_sweep_of_two_agents_is_refused(guarded):
    finished(guarded, "a", "api/users.py")
    finished(guarded, "b", "web/cart.js")
    guarded.person.obey(guarded.person.refused("git commit -am x", "[sweep]"), each_file="web/cart.js")
    guarded.person.says("scopehooks commit -m 'not mine'", 1, "nothing to commit")


def test_a_killed_session_has_ended(guarded):
    with subprocess.Popen(["sleep", "600"]) as client:
        Agent(guarded, "a", CLAUDE_PID=str(client.pid)).write("api/users.py")
        (later := Agent(guarded, "b")).send("SessionStart")
        later.shell.says("scopehooks claim --adopt api/users.py", 1, "still active")
        client.kill()
    guarded.person("echo x > README.md")
    later.run("scopehooks claim --adopt api/users.py README.md; scopehooks commit -m x")
    assert guarded.person.changed() == {"api/users.py", "README.md"}


def test_with_only_the_git_hooks_naming_a_file_declares_it(guarded):
    a, b = guarded.session("a"), guarded.session("b")
    b("echo b >> web/cart.js; git add web/cart.js")
    a("cd api; echo a >> users.py; git add users.py")
    a.obey(a.refused("git commit -m a", "web/cart.js", "another session"))
    assert a.changed() == {"api/users.py"}
    b("git commit -qm b; echo b >> README.md; git commit -qm b README.md; echo b >> web/theme.css; git add web")
    b.refused("git commit -m b", "[no-task]")


def test_install_guards_the_harnesses_that_it_finds(plain):
    plain.settle(".gemini/settings.json", "{}")
    plain.person("mkdir ~/.claude; scopehooks install --agent none; test ! -e .claude")
    assert plain.person.json("install")["agentSettings"] == [".claude/settings.local.json"]
    assert plain.person("git status --porcelain") == ""
    hook = json.loads(plain.read(".claude/settings.local.json"))["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    assert (
        "scopehooks install" in json.loads(plain.person(f"git clone -q . ../mate; cd ../mate; {hook}"))["systemMessage"]
    )


def test_the_config_exempts_one_env_file(guarded):
    guarded.settle(".scopehooks/config.yaml", "protected: ['.env.*', '!.env.development']\n")
    agent = Agent(guarded, "a")
    assert agent.write(".env.production") and not agent.write(".env.development")
    agent.run("scopehooks commit -m x")
    assert guarded.person.audit() == [("clean", set())]


def test_the_next_session_takes_over_files_and_commits(guarded):
    old = finished(guarded, "old", "api/users.py")
    old.run("git commit -qam wip")
    old.write("README.md")
    (new := Agent(guarded, "new")).send("SessionStart")
    assert "--resume" not in new.ask("git reset --soft HEAD~")
    old.send("SessionEnd")
    new.obey(new.ask("git reset --soft HEAD~"))
    new.run("scopehooks commit --amend --no-edit")
    assert guarded.person.audit() == [("clean", set())]
    new.run("git reset -q --soft HEAD~; scopehooks commit -m squashed")
    assert guarded.person.changed() == {"api/users.py", "README.md"}


def test_what_a_person_named_is_no_sweep(guarded):
    guarded.person("git init -q sub; git -C sub commit -q --allow-empty -m start; echo x >> README.md; git add .")
    guarded.person.refused("git commit -m x", "embedded repository")
    guarded.person("git reset -q; git add README.md sub; git commit -qm pinned")


def test_a_late_write_by_a_background_line_is_not_a_persons(guarded):
    agent = Agent(guarded, "a")
    agent.use("shell", {"command": "sleep 60; echo x > README.md", "run_in_background": True}, lambda: None)
    guarded.write("README.md", "x\n")
    agent.shell.obey(agent.shell.refused("scopehooks commit -m x", "[unsure]"), take_leave="take")
    assert guarded.person.changed() == {"README.md"}


def test_one_command_makes_a_worktree_and_commits_in_it(guarded):
    Agent(guarded, "a").run("git worktree add -q ../w -b w && cd ../w && echo x > q && git add q && git commit -qm q")
    assert guarded.person.classes("w") == {"q": "expected"}


@pytest.mark.parametrize("command", ["git rebase main", "git switch -q main; git merge topic"])
def test_a_conflict_is_not_an_old_stash_come_back(guarded, command):
    guarded.person("git branch topic; echo theirs >> README.md; git commit -qam theirs; git switch -q topic")
    agent = Agent(guarded, "a")
    agent.run("echo mine >> README.md; git stash -q; git stash pop -q")
    agent.run("git commit -qam mine")
    agent.run(f"{command} || true")
    assert "<<<<<<<" in (guarded.root / "README.md").read_text()
    assert "nothing shows by whom" not in agent.told


def test_uninstall_leaves_only_the_records_in_the_git_directory(guarded):
    guarded.person("git switch -qc topic; echo x >> README.md; git add README.md; git commit -qm x")
    guarded.person("git switch -q main; git merge -q topic; scopehooks uninstall")
    left = {file.name for file in (guarded.root / ".git").glob("scopehooks*")}
    assert left - {"scopehooks-notes.turn"} == {"scopehooks"}


def test_an_agent_follows_a_switch_that_its_user_made_between_turns(guarded):
    agent = finished(guarded, "a", "api/users.py")
    guarded.person("git switch -qc feat")
    agent.send("UserPromptSubmit")
    agent.run("git commit -qam x")
    assert guarded.person.changed("feat") == {"api/users.py"}
    agent.write("README.md")
    guarded.person("git switch -qc other")
    assert "[wrong-place]" in agent.ask("git commit -am x")


def test_an_agent_with_nothing_to_stash_is_not_sent_to_take_a_persons_work(guarded):
    guarded.person("echo mine >> README.md")
    assert Agent(guarded, "a").ask("git stash").endswith("next: # ask the user about README.md\n")


def test_status_calls_a_conflict_nobodys(guarded):
    guarded.person("git switch -qc side; echo a > README.md; git commit -qam a; git switch -q main")
    guarded.person("echo b > README.md; git commit -qam b")
    Agent(guarded, "a").run("git merge side || true")
    assert [writer["name"] for writer in guarded.person.json("status")["files"][0]["writers"]] == ["carried"]


def test_a_save_that_lands_as_the_file_is_staged_is_left_out(guarded):
    agent = Agent(guarded, "a")
    assert not agent.replace("api/orders.py", "line 2\n", "by a\n")
    save = 'case "$*" in *"update-index --add"*) grep -q late api/orders.py || echo late >> api/orders.py ;; esac'
    guarded.write("../bin/git", f'#!/bin/sh\n{save}\nexec {shutil.which("git")} "$@"\n', executable=True)
    agent.shell('PATH="$PWD/../bin:$PATH" SCOPEHOOKS_WORKER=0 scopehooks commit -m a')
    assert guarded.person.added() == ["by a"] and "late" in guarded.read("api/orders.py")
