"""Real agent clients, run headless, each with a scratch home, a dummy key and a scripted model."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty

from models import AnthropicMessages, Call, ChatCompletions, GeminiContent, OpenAIResponses
from sandbox import PROJECT

CLIENTS = os.environ.get("SCOPEHOOKS_TEST_CLIENTS")
DUMMY_KEY = "dummy"
PROMPT = "Work on the shop."
PATIENCE_SECONDS = 60


class Session:
    """One client process. Each step is one tool call, and returns what the model is told in the next request.

    Between steps the client waits for its model, so a test can interleave live sessions in a fixed order.
    """

    program = None  # under node_modules, where it is not .bin/NAME

    def __init__(self, repo):
        self.repo, self.model = repo, self.api()
        self.home = Path(tempfile.mkdtemp(prefix=f"{self.name}-", dir=repo.scratch))
        self.log = self.home / "client.log"
        self.process, self.greeting, self.entries_seen = None, "", 0
        shutil.copy(Path(repo.env["HOME"], ".gitconfig"), self.home)
        (self.home / "tmp").mkdir()  # Codex refuses to put its helpers in a home that is under TMPDIR.
        self.env = {name: repo.env[name] for name in ("PATH", "LANG", "GIT_CONFIG_NOSYSTEM")}
        self.env |= {"HOME": str(self.home), "TMPDIR": str(self.home / "tmp"), "SHELL": "/bin/bash"}
        self.env |= self.configure()

    def install(self, *options):
        """With this session's home, since some clients read hooks only from there."""
        self.repo.person(f"HOME='{self.home}' scopehooks install --agent {self.name} {' '.join(options)}")

    def launch(self, arguments, directory="."):
        program = Path(CLIENTS, "node_modules", self.program or f".bin/{self.name}").absolute()
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [program, *arguments],
                cwd=self.repo.root / directory,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def start(self, directory=".", options=()):
        self.launch([*self.arguments(), *options], directory)
        # Only our own lines: some clients show the model `git status` too.
        self.greeting = "\n".join(re.findall(r"scopehooks: .*", self.told()))

    def manage(self, *arguments):
        """Run one of the client's commands that needs no model."""
        self.launch(arguments)
        self.wait()

    def stop(self):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self.model.stop()

    def told(self):
        """Wait for the next request, and return the text that it adds to the conversation."""
        conversation = self.next_request()[self.model.conversation]
        news, self.entries_seen = conversation[self.entries_seen :], len(conversation)
        # The model's own calls come back too, and would satisfy a search for a path.
        text = "\n".join(strings([entry for entry in news if not is_from_model(entry)]))
        assert "Traceback" not in text and "fault in scopehooks" not in text, text
        return text

    def next_request(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(Empty):
                return self.model.requests.get(timeout=0.2)
        raise AssertionError(f"{self.name} sent no request:\n{self.log.read_text()}")

    def call(self, tool, arguments):
        self.model.replies.put(Call(tool, arguments))
        return self.told()

    def git_commit(self, path):
        return self.shell(f"git commit -m mine {path}")

    def finish(self):
        self.model.replies.put(None)
        self.wait()

    def wait(self):
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.log.read_text()

    def write_setting(self, path, text):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)


class Claude(Session):
    name, api = "claude", AnthropicMessages

    def arguments(self):
        return ["-p", PROMPT, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"]

    def configure(self):
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def install_plugin(self):
        self.manage("plugin", "marketplace", "add", PROJECT)
        self.manage("plugin", "install", "scopehooks@scopehooks")

    def shell(self, command):
        return self.call("Bash", {"command": command})

    def edit(self, path, old, new):
        file = {"file_path": str(self.repo.root / path)}
        self.call("Read", file)  # Claude Code edits only a file that it has read.
        return self.call("Edit", file | {"old_string": old, "new_string": new})


class Codex(Session):
    """Its default model calls tools from JavaScript, through one tool named exec."""

    name, api = "codex", OpenAIResponses

    def arguments(self):
        # In place of the review in /hooks, which needs a terminal.
        trust = ["--trust", "--dangerously-bypass-hook-trust"]
        return ["exec", *trust, "--sandbox", "workspace-write", "--add-dir", self.repo.root / ".git", PROMPT]

    def configure(self):
        self.write_setting(
            ".codex/config.toml",
            f"""
            model_provider = "scripted"
            allow_login_shell = false  # /etc/profile would take scopehooks off the PATH
            sandbox_workspace_write.exclude_slash_tmp = true  # or all of the scratch folder is writable

            [model_providers.scripted]
            name = "scripted"
            base_url = "{self.model.url}"
            env_key = "SCRIPTED_KEY"
            """,
        )
        return {"SCRIPTED_KEY": DUMMY_KEY}

    def install_plugin(self):
        self.manage("plugin", "marketplace", "add", PROJECT)
        self.manage("plugin", "add", "scopehooks@scopehooks")

    def shell(self, command):
        return self.call("exec", f"text((await tools.exec_command({json.dumps({'cmd': command})})).output)")

    def edit(self, path, old, new):
        return self.apply(patch(path, old, new))

    def apply(self, text):
        return self.call("exec", f"text(await tools.apply_patch({json.dumps(text)}))")


class Gemini(Session):
    name, api = "gemini", GeminiContent

    def arguments(self):
        # With no model named, it first asks a model which one to use.
        return ["-p", PROMPT, "--model", "gemini-2.5-pro", "--approval-mode", "yolo"]

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.write_setting(".gemini/settings.json", json.dumps(settings))
        # Not --skip-trust, which runs without the project's hooks.
        trusted = dict.fromkeys(map(str, (self.repo.scratch, PROJECT / "plugins")), "TRUST_FOLDER")
        self.write_setting(".gemini/trustedFolders.json", json.dumps(trusted))
        return {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": DUMMY_KEY}

    def install_plugin(self):
        self.manage("extensions", "install", "--consent", PROJECT / "plugins/gemini")

    def shell(self, command):
        return self.call("run_shell_command", {"command": command})

    def edit(self, path, old, new):
        return self.call("replace", {"file_path": path, "instruction": "edit", "old_string": old, "new_string": new})


class Copilot(Session):
    name, api = "copilot", ChatCompletions

    def arguments(self):
        return ["-p", PROMPT, "--allow-all-tools"]

    def configure(self):
        self.write_setting(".copilot/config.json", json.dumps({"trustedFolders": [str(self.repo.root)]}))
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_MODEL": "scripted",
        }

    def shell(self, command):
        return self.call("bash", {"command": command, "description": "run"})

    def edit(self, path, old, new):
        return self.call("edit", {"path": str(self.repo.root / path), "old_str": old, "new_str": new})


class Opencode(Session):
    name, api = "opencode", ChatCompletions

    def arguments(self):
        return ["run", PROMPT]

    def configure(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.model.url, "apiKey": DUMMY_KEY},
            "models": {"scripted": {}},
        }
        settings = {"model": "local/scripted", "provider": {"local": provider}}
        self.write_setting(".config/opencode/opencode.json", json.dumps(settings))
        # It asks npm for its plugin types at each start, and would wait for the network.
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}

    def shell(self, command):
        return self.call("bash", {"command": command, "description": "run"})

    def edit(self, path, old, new):
        return self.call("edit", {"filePath": path, "oldString": old, "newString": new})


class Qwen(Session):
    name, api = "qwen", ChatCompletions

    def arguments(self):
        return ["-p", PROMPT, "--auth-type", "openai", "--approval-mode", "yolo"]

    def configure(self):
        settings = {"privacy": {"usageStatisticsEnabled": False}, "memory": {"enableManagedAutoMemory": False}}
        # In place of approving the project's hooks in a dialog.
        settings["security"] = {"folderTrust": {"enabled": True}}
        self.write_setting(".qwen/trustedFolders.json", json.dumps({str(self.repo.root): "TRUST_FOLDER"}))
        self.write_setting(".qwen/settings.json", json.dumps(settings))
        return {"OPENAI_BASE_URL": self.model.url, "OPENAI_API_KEY": DUMMY_KEY, "OPENAI_MODEL": "scripted"}

    def shell(self, command):
        return self.call("run_shell_command", {"command": command, "is_background": False})

    def edit(self, path, old, new):
        file = {"file_path": str(self.repo.root / path)}
        self.call("read_file", file)
        return self.call("edit", file | {"old_string": old, "new_string": new})


class Kimi(Session):
    name, api = "kimi", ChatCompletions

    def arguments(self):
        return ["-p", PROMPT]

    def configure(self):
        return {"KIMI_MODEL_BASE_URL": self.model.url, "KIMI_MODEL_NAME": "scripted", "KIMI_MODEL_API_KEY": DUMMY_KEY}

    def shell(self, command):
        return self.call("Bash", {"command": command})

    def edit(self, path, old, new):
        self.call("Read", {"path": path})
        return self.call("Edit", {"path": path, "old_string": old, "new_string": new})


class Droid(Session):
    name, api, program = "droid", ChatCompletions, "@factory/cli-linux-x64/bin/droid"

    def arguments(self):
        return ["exec", "--auto", "high", "--model", "custom:scripted-0", PROMPT]

    def configure(self):
        model = {"model": "scripted", "displayName": "scripted", "baseUrl": self.model.url, "apiKey": DUMMY_KEY}
        settings = {"customModels": [model | {"provider": "generic-chat-completion-api"}]}
        self.write_setting(".factory/settings.json", json.dumps(settings))
        return {"FACTORY_API_KEY": DUMMY_KEY}

    def shell(self, command):
        return self.call(
            "Execute", {"command": command, "summary": "run", "riskLevel": "low", "riskLevelReason": "test"}
        )

    def edit(self, path, old, new):
        file = {"file_path": str(self.repo.root / path)}
        self.call("Read", file)
        return self.call("Edit", file | {"old_str": old, "new_str": new})

    def git_commit(self, path):
        """Its own check of commits declines one that names paths, and says to stage them first."""
        self.shell(f"git add {path}")
        return self.shell("git commit -m mine")


class Pi(Session):
    name, api = "pi", ChatCompletions

    def arguments(self):
        return ["--provider", "local", "--model", "scripted", "-p", PROMPT]

    def configure(self):
        provider = {"baseUrl": self.model.url, "api": "openai-completions", "apiKey": DUMMY_KEY}
        models = {"providers": {"local": provider | {"models": [{"id": "scripted"}]}}}
        self.write_setting(".pi/agent/models.json", json.dumps(models))
        self.write_setting(".pi/agent/trust.json", json.dumps({str(self.repo.root): True}))
        return {"PI_OFFLINE": "1"}

    def shell(self, command):
        return self.call("bash", {"command": command})

    def edit(self, path, old, new):
        return self.call("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})


EVERY = (Claude, Codex, Gemini, Copilot, Opencode, Qwen, Kimi, Droid, Pi)


def patch(path, old, new, indent=""):
    return f"*** Begin Patch\n{indent}*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"


def is_from_model(entry):
    return entry.get("role") in ("assistant", "model") or entry.get("type") == "custom_tool_call"


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from strings(child)
