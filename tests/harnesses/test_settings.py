"""Installing into each harness's settings."""

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from scopehooks.harnesses.formats import Toml
from scopehooks.harnesses.known import HARNESSES
from scopehooks.install import agent_settings
from scopehooks.install.agent_settings import hooks_for
from scopehooks.install.hook_command import for_either_shell

KIMI = 'model = "k"  # mine\n'


def test_all_are_found_checked_and_removed(plain):
    home = Path(plain.env["HOME"])
    for harness in HARNESSES.values():
        (home / harness.setup.folders[-1][2:]).mkdir(parents=True)
    before = sorted(plain.root.iterdir())
    assert "install --agent kimi" in plain.person("scopehooks install")
    assert all((plain.root / one.setup.file).exists() for one in HARNESSES.values() if not one.setup.is_per_user)
    assert not list((home / ".kimi-code").iterdir()) and not plain.person("git status --porcelain")
    plain.person("scopehooks doctor; scopehooks uninstall")
    assert sorted(plain.root.iterdir()) == before


def test_a_users_own_file_serves_until_the_last_repository_leaves(plain):
    config = Path(plain.env["HOME"], ".kimi-code/config.toml")
    plain.write(config, KIMI)
    plain.person("git clone -q . ../other; scopehooks install --agent kimi; cd ../other; scopehooks install")
    plain.person("scopehooks uninstall")
    assert "agent-hook kimi" in config.read_text()
    start = hooks_for("kimi")[0].command
    assert subprocess.check_output(["sh", "-c", start], cwd=plain.root, env=plain.env).strip() == b"{}"
    plain.person("cd ../other; scopehooks uninstall")
    assert config.read_text() == KIMI and list(config.parent.iterdir()) == [config]


def test_toml_that_cannot_take_a_table_is_declined():
    with pytest.raises(ValueError, match="inline"):
        Toml().with_ours(b"hooks = []\n", hooks_for("kimi"))


def test_shared_settings_replace_the_local_ones_and_outlast_an_uninstall(plain):
    plain.person.says("scopehooks install --shared --agent kimi", 2, "cannot be shared")
    plain.person("scopehooks install --agent claude --agent copilot")
    plain.person("scopehooks install --shared --agent claude --agent copilot --agent cursor")
    plain.person("git add -A; git commit -qm hooks; scopehooks doctor")
    assert plain.person.changed() == {".claude/settings.json", ".github/hooks/scopehooks.json", ".cursor/hooks.json"}
    assert not (plain.root / ".claude/settings.local.json").exists()
    assert not plain.person("scopehooks install --agent cursor >/dev/null; git status --porcelain")
    assert json.loads(plain.read(".cursor/hooks.json"))["hooks"]["stop"][0]["command"] == for_either_shell("cursor")
    assert not plain.person("scopehooks uninstall >/dev/null; git status --porcelain")


def test_on_windows_the_hooks_suit_either_shell(monkeypatch):
    monkeypatch.setattr(agent_settings, "sys", SimpleNamespace(platform="win32"))
    assert all(hooks_for(name)[-1].command == for_either_shell(name) for name in HARNESSES)


def test_a_harness_that_is_passed_over_is_named(plain):
    plain.write(".gemini/settings.json", "{}")
    plain.write(".qwen/settings.json", "{ // mine\n}")
    plain.write(".claude/settings.json", '{"disableAllHooks": true}')
    plain.write(".codex/config.toml", "[features]\nhooks = false\n")
    plain.person("git add .gemini; git commit -qm settings")
    for command in ("install", "doctor"):
        plain.person.says(
            f"scopehooks {command}", 0, "is tracked", "not plain JSON", "disableAllHooks", "features.hooks"
        )


def test_doctor_reads_every_file_that_can_turn_hooks_off(plain):
    plain.person("scopehooks install --agent claude --agent droid")
    plain.write(Path(plain.env["HOME"], ".claude/settings.json"), '{"disableAllHooks": true}')
    plain.write(".factory/hooks.json", json.dumps({"PreToolUse": []}))
    plain.person.says("scopehooks doctor", 1, "disableAllHooks", "`PreToolUse` in")
    plain.write(".claude/settings.json", '{"disableAllHooks": false}')
    plain.person("rm .factory/hooks.json; scopehooks doctor")
