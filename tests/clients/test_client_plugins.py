"""The plugin and the extension, installed from this repository by the real clients."""

import json
import re

import pytest
from agent import Agent
from harnesses import CLIENTS, Claude, Codex, Gemini

pytestmark = pytest.mark.skipif(not CLIENTS, reason="SCOPEHOOKS_TEST_CLIENTS is not set")


def record_calls(repo):
    """Has the launcher note each payload that it goes on to answer. Returns the file."""
    launcher, calls = repo.root / ".git/scopehooks-hooks/scopehooks", repo.scratch / "calls"
    note = f"""printf '%s\\n' "$2 $question" >>'{calls}'\n"""
    launcher.write_text(re.sub(r"is_second_copy && .*\n", lambda line: line[0] + note, launcher.read_text()))
    calls.touch()
    return calls


@pytest.mark.parametrize("has_settings, directory", [(False, "../linked"), (True, "."), (True, "api")])
@pytest.mark.parametrize("harness", [Claude, Codex, Gemini], ids=lambda harness: harness.name)
def test_each_call_is_guarded_once(plain, harness, has_settings, directory, request):
    plain.person(f"scopehooks install --agent {harness.name if has_settings else 'none'}")
    plain.person("git worktree add -q ../linked")
    Agent(plain, "other", directory=directory).write("theirs.txt")
    calls, session = record_calls(plain), harness(plain)
    request.addfinalizer(session.stop)
    session.install_plugin()
    session.start(directory)

    assert "theirs.txt" in session.greeting
    assert "next: " in session.shell("rm theirs.txt")
    assert (plain.root / directory / "theirs.txt").exists()
    seen = [line.split(" ", 1) for line in calls.read_text().splitlines() if line]
    events = [json.loads(payload)["hook_event_name"] for _, payload in seen]
    assert {name for name, _ in seen} == {harness.name}
    assert len(events) == len(set(events)) == 3, events  # the start, the prompt and the call
