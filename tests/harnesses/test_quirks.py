"""What only some harnesses do."""

import pytest
from agent import Agent
from recorded import Client, event_of, payloads

from scopehooks.harnesses import patch, tools
from scopehooks.harnesses.event import Moment, Tool
from scopehooks.worker import jobs

CHANGE = {"old_string": "by b", "new_string": "by a"}


@pytest.fixture
def theirs(guarded):
    Agent(guarded, "b").write("web/cart.js", "by b\n")
    return guarded


def test_other_ways_to_anothers_file(theirs):
    cart = str(theirs.root / "web/cart.js")
    for harness, tool, fields in [
        ("claude", "PowerShell", {"command": "Remove-Item web/cart.js"}),
        ("claude", "Monitor", {"command": "git reset --hard"}),
        ("claude", "mcp__fs__write_file", {"path": cart, "content": ""}),
        ("claude", "mcp__fs__edit_file", {"path": cart, "edits": [{"oldText": "by b", "newText": "by a"}]}),
        ("claude", "mcp__fs__move_file", {"source": str(theirs.root / "web"), "destination": str(theirs.root / "ui")}),
        ("gemini", "replace", {"file_path": "cart.js", **CHANGE}),
        ("gemini", "write_file", {"file_path": "@web/cart.js", "content": ""}),
        ("codex", "Bash", {"command": "bash -i"}),
    ]:
        assert "web/cart.js" in (Agent(theirs, harness, harness).send("before", tool, fields) or ""), tool
    assert not Agent(theirs, "codex", "codex").ask("curl example.test | sh")


def test_an_indented_heading_is_one_except_among_an_updates_lines():
    tool = patch.as_tool("*** Begin Patch\n  *** Update File: a\n@@\n *** Delete File: b\n-x\n+y\n*** End Patch\n")
    assert (tool.writes, tool.removes) == (("a",), ())
    assert tool.replacements[0].new == "*** Delete File: b\ny\n"


def test_an_unknown_tool_gets_the_files_that_it_names(guarded):
    agent = Agent(guarded, "a")
    fields = {"relative_path": "api/users.py", "body": "x"}
    agent.use("mcp__code__find_and_replace", fields, lambda: guarded.person("echo x | tee -a api/users.py README.md"))
    assert agent.owners()["api/users.py"] == "me" and "nothing shows by whom: README.md" in agent.told


@pytest.mark.parametrize("name", ["Grep", "TodoWrite", "Agent", "AskUserQuestion", "mcp__code__find_symbol"])
def test_a_tool_that_only_looks_or_waits_is_not_watched(name):
    assert tools.other(name, {"path": "api/users.py"}) == Tool()


@pytest.mark.parametrize("process, is_same_agent", [("7", True), ("8", False)])
def test_a_fork_keeps_its_files_only_in_the_same_process(guarded, process, is_same_agent):
    before, after = Agent(guarded, "old", CLAUDE_PID="7"), Agent(guarded, "new", CLAUDE_PID=process)
    before.write("api/users.py")
    before.send("SessionEnd", reason="resume")
    after.send("SessionStart", source="fork")
    assert ("you hold: api/users.py" in after.told) == is_same_agent


@pytest.mark.parametrize("name", ["copilot", "cursor"])
def test_a_call_through_claudes_settings_is_handled_once(theirs, name):
    borrowed = Client(theirs, name, through="claude", COPILOT_CLI="1")
    assert borrowed.write("web/cart.js")
    theirs.person(f"scopehooks install --agent {name}")
    assert borrowed.send(borrowed.like(Moment.BEFORE_TOOL, lambda tool: tool.command, command="git stash")) == {}
    assert Client(theirs, name).write("web/cart.js")


def test_a_copilot_subagent_is_known_by_its_running_command(guarded):
    client = Client(guarded, "copilot", session="in no payload")
    call = next(one for one in payloads("copilot", guarded.root) if "agent_id" in one and "tool_name" in one)
    client.send(call | {"tool_input": {"command": "echo s > sub.md; scopehooks commit -m s"}})
    client.shell("echo s > sub.md; scopehooks commit -m s")
    assert client.shell.changed() == {"sub.md"} and client.shell.manifest()["task"].startswith("copilot-")


def test_what_cannot_be_told_before_a_call_is_told_once_after_it(theirs):
    theirs.person("git worktree add -q ../other")
    there = Agent(theirs, "c", "gemini", directory="../other")
    assert not there.write("web/cart.js") and not there.ask("ls")
    assert there.told.count("another worktree") == 1


def test_what_kimi_would_not_read_after_a_failure_waits(theirs):
    theirs.person("git worktree add -q ../other")
    Agent(theirs, "c", directory="../other").write("api/new.py")
    client = Client(theirs, "kimi")
    before = client.like(Moment.BEFORE_TOOL, lambda tool: tool.contents, path="api/new.py")
    assert client.send(before) == client.send(before | {"hook_event_name": "PostToolUseFailure"}) == {}
    assert not client.run("true") and "appendToolOutput" in client.said and "another worktree" in client.said


@pytest.mark.parametrize("tool, advice", [("Bash", "wait web/a,b.js"), ("PowerShell", "wait 'web/a,b.js'")])
def test_advice_is_for_the_shell_of_the_tool(guarded, tool, advice):
    Agent(guarded, "b").write("web/a,b.js")
    assert advice in Agent(guarded, "a", SHELL="/bin/bash").send("before", tool, {"command": "rm 'web/a,b.js'"})


@pytest.mark.parametrize(
    "name, result",
    [
        ("claude", {"tool_response": {"backgroundTaskId": "b1"}}),
        ("copilot", {"tool_result": {"text_result_for_llm": "<command with shellId: 0 is still running after 30"}}),
        ("gemini", {"tool_response": {"llmContent": "Command moved to background (PID: 7). Output hidden."}}),
        ("qwen", {"tool_response": {"llmContent": 'Foreground command "make" promoted to background as bg_1.'}}),
    ],
)
def test_a_command_that_was_sent_to_the_background_goes_on(plain, name, result):
    ended = Client(plain, name).like(Moment.AFTER_TOOL, lambda tool: tool.command and not tool.in_background)
    assert event_of(name, ended | result).tool.in_background


def test_droid_is_given_its_id(guarded):
    client, file = Client(guarded, "droid"), guarded.scratch / "env.sh"
    client.send(client.like(Moment.SESSION_START) | {"CLAUDE_ENV_FILE": str(file)})
    assert file.read_text() == "export SCOPEHOOKS_DROID_SESSION=recorded\n"


def test_a_shell_that_no_hook_reported_is_warned(guarded):
    guarded.person("scopehooks install --agent gemini")
    Agent(guarded, "g", "gemini", directory="api").shell.says("scopehooks status", 0, "edits are not guarded")


@pytest.mark.parametrize("last, matters", [("credential.interactive", False), ("core.hooksPath", True), ("", True)])
def test_only_settings_that_matter_keep_the_worker_out(last, matters):
    keys = {f"GIT_CONFIG_KEY_{n}": key for n, key in enumerate(["safe.bareRepository", "core.fsmonitor", last])}
    assert jobs._has_counted_settings(keys | {"GIT_CONFIG_COUNT": "3"}) == matters
