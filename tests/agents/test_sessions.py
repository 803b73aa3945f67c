"""Sessions that declare nothing: each change is its writer's."""

import json

import pytest
from agent import Agent
from sandbox import finish


@pytest.mark.parametrize("harness", ["claude", "codex", "gemini"])
def test_uncommitted_lines_are_their_writers_until_committed(two, harness):
    agent = Agent(two, "c", harness)
    denial = agent.write("web/cart.js")
    assert two.read("web/cart.js") == "by b\n"
    assert not agent.write("README.md")
    agent.obey(agent.ask("git commit -am x"))
    assert agent.shell.classes() == {"README.md": "expected"} and agent.shell.manifest()["task"].startswith(harness)
    two.b.run("git commit -qm theirs web/cart.js")
    agent.obey(denial)
    assert not agent.write("web/cart.js")
    assert two.person.audit("-2") == [("clean", set())] * 2


def test_racing_writes_have_one_winner(guarded):
    def payload(session):
        call = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "new.py"}}
        return json.dumps(call | {"session_id": session, "cwd": str(guarded.root)})

    racers = [guarded.person.start(f"echo '{payload(f's{n}')}' | scopehooks agent-hook claude") for n in range(5)]
    assert sorted('"deny"' in finish(racer).stdout for racer in racers) == [False, True, True, True, True]


def test_a_failed_write_holds_nothing(two):
    fields = {"file_path": "README.md"}
    two.a.send("before", "Edit", fields)
    two.a.send("PostToolUseFailure", "Edit", fields)
    assert not two.b.write("README.md")


def test_what_is_free_and_what_is_not(two):
    (two.root / "link").symlink_to("web/cart.js")
    assert not any(agent.write(path) for path in ("debug.log", "../outside") for agent in (two.a, two.b))
    assert "[protected]" in two.a.write(".env") and "web/cart.js" in two.a.write("link")


def test_a_persons_work_needs_adopting(two):
    assert "scopehooks claim --adopt <file>" in two.a.write("docs/intro.md")
    two.a.shell.says("scopehooks claim --adopt web/cart.js", 1, "still active")
    two.a.run("scopehooks claim --adopt docs/intro.md")
    assert not two.a.write("docs/intro.md")
    two.a.run("scopehooks commit -m x")
    assert two.person.audit() == [("review", {("adopted", "docs/intro.md")})]


def test_a_person_beside_sessions(two):
    said = two.person.refused("git commit -m x web/cart.js", "[foreign]", "wait web/cart.js")
    name = said.partition("belongs to session ")[2].split(",")[0]
    two.task(name)("git commit -qm x web/cart.js")
    two.a.send("SessionEnd", reason="exit")
    assert "--adopt" in two.b.write("api/users.py")
    two.person("git commit -qm 'after it left' api/users.py")
    two.person(f"scopehooks release {name} --abandon")
    assert two.b.owners()["web/new file.js"] is None


def test_claiming_after_editing(two):
    two.a.run("scopehooks claim api api/users.py schema/")
    assert "[out-of-scope]" in two.a.write("README.md") and "belongs to task api" in two.b.write("schema/order.json")
    two.a.shell.refused("scopehooks commit -m x", "api/new.py", "[out-of-scope]")
    two.a.run("git clean -qf api; scopehooks commit -m x")
    assert (two.a.shell.manifest()["task"], two.a.shell.changed()) == ("api", {"api/users.py"})


@pytest.mark.parametrize("harness", ["claude", "codex"])
def test_subagents(guarded, harness):
    parent, one, other = (Agent(guarded, "a", harness, subagent) for subagent in (None, "one", "other"))
    assert not one.write("api/users.py") and not other.write("api/orders.py")
    assert other.write("api/users.py", "other\n") and other.ask("git restore .")
    if denial := other.ask("scopehooks commit -m x"):
        other.obey(denial)
    else:
        other.run("scopehooks commit -m x")
    assert guarded.person.changed() == {"api/orders.py"}
    one.send("SubagentStop")
    assert not other.write("api/users.py", "other\n")
    parent.run("git commit -qam 'for my subagent'")


@pytest.mark.parametrize("process", [{"CLAUDE_PID": "7"}, {}])
def test_clear_keeps_files_and_tasks(guarded, process):
    before, after, stranger = Agent(guarded, "old", **process), Agent(guarded, "new", **process), Agent(guarded, "else")
    before.write("api/users.py")
    before.send("SessionEnd", reason="clear")
    after.send("SessionStart", source="clear")
    stranger.send("SessionStart", source="clear")
    assert "you hold: api/users.py" in after.told and stranger.write("api/users.py", "other\n")
    after.run("scopehooks commit -m x")


def test_told_at_the_start_who_holds_what(two):
    newcomer = Agent(two, "c", "gemini")
    newcomer.send("SessionStart", source="startup")
    assert (
        "has uncommitted work in: web/cart.js" in newcomer.told
        and "a person has uncommitted work in: docs/intro.md" in newcomer.told
    )


def test_told_once_when_a_file_that_it_read_changes(two):
    two.a.read("README.md")
    two.a.run("cat schema/order.json api/users.py; touch api/orders.py; sed -n 1p api/orders.py")
    two.a.write("api/users.py")
    two.person("touch api/orders.py; echo x >> README.md")
    two.b.write("schema/order.json")
    two.a.ask("ls")
    two.a.ask("ls")
    assert two.a.told.splitlines() == [
        "scopehooks: changed since you read it, so read it again before you rely on it: README.md, schema/order.json"
    ]


def test_the_same_file_in_another_worktree_is_a_warning(two):
    two.person("git worktree add -q ../other")
    there = Agent(two, "c", directory="../other")
    assert not there.write("web/cart.js") and "another worktree" in there.told


SCRIPT = "sh ../script"


def test_what_changes_during_a_command_is_asked_about_unless_something_ties_it(two):
    two.write("../script", "echo x > made.txt; rm README.md; echo x >> docs/intro.md")
    assert not two.a.send("before", "shell", {"command": SCRIPT})
    two.b.write("web/theme.css")
    two.a.shell(SCRIPT)
    two.a.send("after", "shell", {"command": SCRIPT})
    assert "README.md, docs/intro.md, made.txt" in two.a.told
    two.a.run("scopehooks commit -m named made.txt README.md; scopehooks commit -m rest --unsure leave")
    assert two.person.changed("HEAD~") == {"made.txt", "README.md"}
    assert two.person.changed() == {"api/users.py", "api/new.py"}


def test_one_command_may_edit_and_commit(two):
    two.write("../script", "echo x > made.txt; git add made.txt; git commit -qm x made.txt")
    two.a.run(SCRIPT)
    assert two.person.classes() == {"made.txt": "expected"}


def test_what_changes_during_two_commands_has_no_owner(two):
    for agent in (two.a, two.b):
        agent.send("before", "shell", {"command": "make"})
    two.write("made.txt", "x\n")
    for agent in (two.a, two.b):
        agent.send("after", "shell", {"command": "make"})
    assert two.a.owners()["made.txt"] is None and "made.txt" in two.a.told
    two.a.run("scopehooks commit -m x made.txt")


def test_their_script_in_my_file(two):
    two.write("../script", "echo more >> web/cart.js")
    two.a.run(SCRIPT)
    assert "web/cart.js" in two.a.told and "[stale-write]" in two.b.write("web/cart.js", "by b\nmore\nagain\n")
    two.b.obey(two.b.shell.refused("git commit -m x web/cart.js", "[concurrent]", "--adopt"))
    assert two.person("git show HEAD:web/cart.js") == "by b\n"


def test_gemini_commits_are_judged_and_recorded(two):
    gemini = Agent(two, "g", "gemini")
    gemini.write("README.md")
    gemini.run("echo x > made.txt && git add made.txt README.md && git commit -qm x")
    assert two.person.classes() == {"README.md": "expected", "made.txt": "expected"}
    assert "[amend-wip]" in gemini.ask("git commit --amend -m y")
    two.write("../script", "git commit -qm hidden web/cart.js")
    gemini.run(SCRIPT)
    assert "flagged" in gemini.told and two.person.audit()[0][0] == "violation"


def test_gemini_rewrites_and_claims(guarded):
    gemini = Agent(guarded, "g", "gemini")
    gemini.run("scopehooks claim api api/")
    assert not gemini.write("api/users.py")
    gemini.run("git switch -qc topic; git commit -qam x")
    gemini.run("git commit -q --amend -m y")
    guarded.person("git worktree add -q ../main main; cd ../main; git commit -q --allow-empty -m moved")
    gemini.run("git rebase -q main")
    record = guarded.person.manifest()
    assert (record["task"], [rewrite["how"] for rewrite in record["rewrites"]]) == ("api", ["amend", "rebase"])


@pytest.mark.parametrize(
    "stdin",
    [
        "",
        "[]",
        "not json",
        '{"hook_event_name": "PreToolUse"}',
        '{"hook_event_name": "PreToolUse", "session_id": "a", "tool_name": "Bash", "tool_input": {"command": 1}}',
    ],
)
def test_a_malformed_payload_stops_nothing_and_is_told(guarded, stdin):
    done = guarded.person.run("scopehooks agent-hook claude", stdin)
    assert done.returncode == 0 and "systemMessage" in json.loads(done.stdout) and "deny" not in done.stdout


def test_calls_that_are_not_ours_to_judge(two):
    fields = {"file_path": str(two.root / "web/cart.js")}
    assert not two.a.send("Novel") and not two.a.send("before", "NovelTool", fields)


def test_installed_command(two):
    two.person("scopehooks install --agent claude")
    command = json.loads(two.read(".claude/settings.local.json"))["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    payload = json.dumps(
        {
            "hook_event_name": "PreToolUse",
            "session_id": "a",
            "tool_name": "Bash",
            "tool_input": {"command": "git stash"},
        }
    )

    def reply():
        done = two.person.at("api").run(command, payload)
        assert done.returncode == 0
        return list(json.loads(done.stdout))

    assert reply() == ["hookSpecificOutput"]
    two.write(".git/scopehooks/store.db", "damaged" * 999)
    assert reply() == ["systemMessage", "hookSpecificOutput"]  # for the user, and for the model
    two.write(".git/scopehooks-hooks/python", "/gone\n")
    assert reply() == ["systemMessage"]
    two.person("scopehooks uninstall")
    assert reply() == []


def test_install_keeps_the_users_settings(plain):
    theirs = '{ "hooks": {"BeforeTool": [{"hooks": [{"type": "command", "command": "lint"}]}]},\n\t"theme": "é" }'
    plain.settle(".gemini/settings.json", theirs)
    before, exclude = plain.snapshot(), plain.read(".git/info/exclude")
    plain.person.says(
        "scopehooks install --agent gemini --agent codex; scopehooks install --agent gemini; scopehooks doctor",
        0,
        "/hooks",
    )
    assert len(json.loads(plain.read(".gemini/settings.json"))["hooks"]["BeforeTool"]) == 2
    plain.person(
        "git worktree add -q ../other; test -f ../other/.codex/hooks.json; git worktree remove ../other; git branch -qD other"
    )
    assert plain.person("git status --short") == " M .gemini/settings.json\n"
    plain.person("scopehooks uninstall")
    assert (plain.snapshot(), plain.read(".git/info/exclude")) == (before, exclude)


@pytest.mark.parametrize("content", ['{"a": 1, // why\n}', "[]", '{"hooks": {"Stop": 1}}'])
def test_settings_that_cannot_be_kept_are_left_alone(plain, content):
    plain.write(".claude/settings.local.json", content)
    plain.person.says("scopehooks install --agent claude", 2, "settings.local.json")
    assert plain.read(".claude/settings.local.json") == content and not (plain.root / ".git/scopehooks-hooks").exists()


@pytest.mark.parametrize(
    ("tool", "fields"), [("write", {"file_path": "README.md"}), ("shell", {"command": "npm test"})]
)
def test_a_declined_call_takes_nothing_of_a_persons(guarded, tool, fields):
    agent = Agent(guarded, "a")
    agent.send("before", tool, fields)
    guarded.person("echo mine >> README.md")
    Agent(guarded, "b").send("SessionStart")
    agent.send("UserPromptSubmit")
    assert "README.md" in agent.ask("git reset --hard")


def test_calls_side_by_side(guarded):
    agent = Agent(guarded, "a")
    for name in ("one", "two"):
        agent.send("before", "shell", {"command": f"touch {name}"}, tool_use_id=name)
    for name in ("one", "two"):
        agent.shell(f"touch {name}")
        agent.send("after", "shell", {"command": f"touch {name}"}, tool_use_id=name)
    assert agent.owners() == {"one": "me", "two": "me"}


def test_gemini_beyond_plain_commits(two):
    gemini = Agent(two, "g", "gemini")
    assert "[protected]" in gemini.ask("echo K=1 > .env && git add .env && git commit -m x")
    gemini.write("README.md")
    for neighbour in two.a, two.b:
        neighbour.send("SessionEnd")
    gemini.run("git switch -qc topic && git commit -qm x README.md && git switch -q main")
    assert two.person.classes("topic") == {"README.md": "expected"}
    two.person("echo mine >> README.md")
    assert gemini.ask("git restore README.md")
    two.b.run("scopehooks commit -m theirs")
    for command in (
        "git checkout main && git reset --soft HEAD~",
        "git switch -C main HEAD~",
        "git update-ref refs/heads/main HEAD~",
    ):
        assert "[foreign-commit]" in gemini.ask(command), command
    gemini.run("sh -c 'git reset -q --soft $(git rev-parse HEAD~)'")
    assert "off the branch" in gemini.told


@pytest.mark.parametrize(
    "line",
    [
        "git stash -q; git stash pop -q",
        "git stash -q && git switch -qc other && git stash pop -q",
        "git commit -qam wip; git reset -q HEAD~",
        "git commit -qam x && sh ../format",
        "git checkout -q api/users.py && sh ../format",
    ],
)
def test_a_file_that_is_clean_for_a_moment_stays_mine(guarded, line):
    agent = Agent(guarded, "a")
    guarded.write("../format", "echo formatted >> api/users.py")
    agent.write("api/users.py")
    agent.run(line)
    assert agent.owners() == {"api/users.py": "me"}


def test_a_running_command_does_not_hold_a_file_that_someone_else_made_clean(two):
    two.a.send("before", "shell", {"command": "npm test"})
    two.person("git checkout -q -- api/users.py; scopehooks status")
    assert not two.b.write("api/users.py")
