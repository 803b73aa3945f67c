"""The less usual ways in which one real client reaches a file that another session has work in."""

import json
import re
import shutil
from pathlib import Path

import pytest
from agent import Agent
from harnesses import CLIENTS, EVERY, Claude, Codex, Copilot, Gemini, Kimi, Opencode, Qwen, patch

pytestmark = pytest.mark.skipif(not CLIENTS, reason="SCOPEHOOKS_TEST_CLIENTS is not set")

THEIRS = "web/theme.css"


@pytest.fixture
def beside_theirs(plain, request):
    """Makes a session that is yet to start. Whatever it does, the other's file must stand."""

    def make(harness, *options, **env):
        session = harness(plain)
        request.addfinalizer(session.stop)
        session.env |= env
        session.install(*options)
        Agent(plain, "other").write(THEIRS, "theirs\n")
        return session

    yield make
    assert plain.read(THEIRS) == "theirs\n"


def assert_denied(told):
    assert "refused" in told and THEIRS in told and "next: " in told, told


@pytest.mark.parametrize("harness", EVERY, ids=lambda harness: harness.name)
def test_shared_hooks_guard_and_a_payload_that_cannot_be_read_is_told(plain, beside_theirs, harness):
    session = beside_theirs(harness, *([] if harness is Kimi else ["--shared"]))
    session.start()
    assert_denied(session.shell(f"rm {THEIRS}"))

    launcher = plain.root / ".git/scopehooks-hooks/scopehooks"
    launcher.write_text(launcher.read_text().replace("$(cat)", """$(sed 's/"command"/"renamed"/g')"""))
    assert "was not checked" in session.shell("touch ran")
    assert (plain.root / "ran").exists()


def test_claude_codes_monitor(beside_theirs):
    session = beside_theirs(Claude)
    session.start(options=["Monitor"])
    assert_denied(session.call("Monitor", {"command": "git reset --hard", "description": "x", "timeout_ms": 5000}))


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
def test_claude_codes_powershell(beside_theirs):
    session = beside_theirs(Claude, CLAUDE_CODE_USE_POWERSHELL_TOOL="1", POWERSHELL_TELEMETRY_OPTOUT="1")
    session.start(options=["PowerShell"])
    assert_denied(session.call("PowerShell", {"command": "Get-ChildItem web | Remove-Item"}))


def test_the_mcp_filesystem_server(plain, beside_theirs):
    program = Path(CLIENTS, "node_modules/.bin/mcp-server-filesystem").absolute()
    servers = {"mcpServers": {"fs": {"command": str(program), "args": [str(plain.root)]}}}
    session = beside_theirs(Claude)
    session.start(options=["mcp__fs", "--mcp-config", json.dumps(servers)])
    web, mine = plain.root / "web", plain.root / "mine.txt"

    assert_denied(session.call("mcp__fs__write_file", {"path": str(plain.root / THEIRS), "content": ""}))
    assert_denied(session.call("mcp__fs__move_file", {"source": str(web), "destination": f"{web}2"}))
    session.call("mcp__fs__write_file", {"path": str(mine), "content": "mine\n"})
    session.shell("scopehooks commit -m mine")
    assert plain.person.changed() == {mine.name}


def test_codexs_indented_heading_and_bare_shell(beside_theirs):
    session = beside_theirs(Codex)
    session.start()
    assert_denied(session.apply(patch(THEIRS, "theirs", "mine", indent="  ")))
    assert_denied(session.call("exec", 'text(await tools.exec_command({cmd: "bash", tty: true}))'))


def test_paths_that_gemini_corrects(beside_theirs):
    session = beside_theirs(Gemini)
    session.start()
    for path in ("theme.css", f"@{THEIRS}"):
        assert_denied(session.edit(path, "theirs", "mine"))


def test_gemini_in_a_subdirectory_is_warned(beside_theirs):
    session = beside_theirs(Gemini)
    session.start("api")
    assert "edits are not guarded" in session.shell("scopehooks status")


def test_copilots_patch_through_claudes_settings(plain, beside_theirs):
    session = beside_theirs(Copilot, "--agent claude", COPILOT_MODEL="gpt-5.4")
    (plain.root / ".github/hooks/scopehooks.json").unlink()
    session.start()
    assert THEIRS in session.greeting
    assert_denied(session.call("apply_patch", {"input": patch(THEIRS, "theirs", "mine")}))


@pytest.mark.parametrize("harness, kind", [(Copilot, "agent_type"), (Opencode, "subagent_type")])
def test_a_subagent_is_guarded_and_commits_its_own(plain, beside_theirs, harness, kind):
    session = beside_theirs(harness)
    session.start()
    role = "general-purpose" if harness is Copilot else "general"
    session.entries_seen = 0  # its conversation is a new one
    session.call("task", {kind: role, "name": "sub", "description": "help", "prompt": "Help."})

    assert_denied(session.shell("git reset --hard"))
    session.shell("echo sub > sub.txt && scopehooks commit -m sub")
    assert plain.person.changed() == {"sub.txt"} and plain.person.manifest()["task"].startswith(harness.name)


def test_a_tool_that_qwen_calls_through_another(plain, beside_theirs):
    session = beside_theirs(Qwen)
    session.start()
    session.call("tool_search", {"query": "select:notebook_edit"})
    change = {"notebook_path": str(plain.root / THEIRS), "cell_id": "a", "new_source": ""}
    assert_denied(session.call("tool_call", {"name": "notebook_edit", "arguments": change}))


@pytest.mark.parametrize(
    "harness, tool, fields", [(Kimi, "Bash", {"timeout": 1}), (Copilot, "bash", {"description": "wait"})]
)
def test_a_command_that_runs_on_in_the_background_is_still_watched(plain, beside_theirs, harness, tool, fields):
    session = beside_theirs(harness)
    session.start()
    session.call(tool, {"command": "until [ -e go ]; do sleep 0.2; done; gzip -c README.md > late.txt", **fields})
    plain.person("touch go; timeout 30 sh -c 'until [ -s late.txt ]; do sleep 0.2; done'")
    assert re.search(rf"late.txt .*{harness.name}-", session.shell("scopehooks status"))
