"""The plugin and the extension run what `install` writes. Set UPDATE_DOCS=1 to rewrite their hooks."""

import json
import os
import shlex

import pytest
from sandbox import PROJECT, finish

from scopehooks import __version__
from scopehooks.harnesses.known import HARNESSES
from scopehooks.install.hook_command import command

HOOK_FILES = {
    "claude": "plugins/claude-codex/hooks/claude.json",
    "codex": "plugins/claude-codex/hooks/codex.json",
    "gemini": "plugins/gemini/hooks/hooks.json",
}
MANIFESTS = (
    "claude-codex/.claude-plugin/plugin.json",
    "claude-codex/.codex-plugin/plugin.json",
    "gemini/gemini-extension.json",
)
START = {"hook_event_name": "SessionStart", "session_id": "new"}


def shipped(name):
    return json.loads((PROJECT / HOOK_FILES[name]).read_text())["hooks"]


@pytest.mark.parametrize("name", HOOK_FILES)
def test_hooks_are_those_that_install_writes(plain, name):
    plain.person(f"scopehooks install --agent {name}")
    hooks = json.loads(plain.read(HARNESSES[name].setup.file))["hooks"]
    # A plugin runs in all of its user's folders, so it does not ask to be installed in each.
    line = f"export SCOPEHOOKS_SENDER=plugin; {command(name)}"
    wanted = {event: [{"hooks": [group["hooks"][0] | {"command": line}]}] for event, (group,) in hooks.items()}
    if os.environ.get("UPDATE_DOCS"):
        (PROJECT / HOOK_FILES[name]).write_text(json.dumps({"hooks": wanted}, indent=2) + "\n")
    assert shipped(name) == wanted, "run this test with UPDATE_DOCS=1"


def replies(shell, lines, payload):
    """Runs the hooks side by side, as a harness does."""
    text = shlex.quote(json.dumps(payload | {"cwd": str(shell.directory)}))
    running = [shell.start(f"printf %s {text} | sh -c {shlex.quote(line)}") for line in lines]
    done = [finish(process) for process in running]
    assert {(each.returncode, each.stderr) for each in done} == {(0, "")}
    return [reply for each in done if (reply := json.loads(each.stdout))]


@pytest.mark.parametrize("name", HOOK_FILES)
def test_it_speaks_only_in_a_guarded_clone(plain, name):
    line = shipped(name)["SessionStart"][0]["hooks"][0]["command"]
    assert replies(plain.person.at(".."), [line], START) == replies(plain.person, [line], START) == []
    plain.person("scopehooks install --agent none; scopehooks claim api api/")
    (reply,) = replies(plain.person, [line], START)
    assert "scopehooks" in reply["hookSpecificOutput"]["additionalContext"]


def test_each_call_is_answered_once_whichever_hooks_run(two):
    plugin, settings = shipped("claude")["PreToolUse"][0]["hooks"][0]["command"], command("claude")
    assert len(replies(two.person, [settings, plugin], START)) == 1
    rounds = [[plugin, settings], [settings, plugin], [plugin], [settings]]
    for number, lines in enumerate(rounds):
        call = {"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}, "tool_use_id": str(number)}
        for _ in range(2):  # a payload may come again, word for word
            (reply,) = replies(two.person, lines, START | call | {"hook_event_name": "PreToolUse"})
            assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize("manifest", MANIFESTS)
def test_version_is_the_packages(manifest):
    """Clients keep a copy for each version, and update only when it changes."""
    assert json.loads((PROJECT / "plugins" / manifest).read_text())["version"] == __version__
