"""Plays a harness: sends its hook payloads, and acts unless denied."""

import json

from scopehooks.agents.answer import to_harness
from scopehooks.guard.workspace import Invocation
from scopehooks.harnesses.known import IDENTITIES

NAMES = {
    "claude": {"before": "PreToolUse", "after": "PostToolUse", "shell": "Bash", "write": "Write", "read": "Read"},
    "gemini": {
        "before": "BeforeTool",
        "after": "AfterTool",
        "shell": "run_shell_command",
        "write": "write_file",
        "read": "read_file",
    },
}
NAMES["codex"] = NAMES["claude"]
HOOKS_OFF = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.hooksPath", "GIT_CONFIG_VALUE_0": ""}


class Agent:
    def __init__(self, repo, session, harness="claude", subagent=None, directory=".", **env):
        self.repo, self.session, self.harness, self.subagent, self.env = repo, session, harness, subagent, env
        self.names, self.told = NAMES[harness], ""
        self.shell = repo.person.at(directory)
        self.shell.variables = (
            env
            | {
                "claude": {"CLAUDE_CODE_SESSION_ID": session},
                "codex": {"CODEX_THREAD_ID": subagent or session, "CODEX_SESSION_ID": session},
                "gemini": {"GEMINI_CLI": "1"} | HOOKS_OFF,
            }[harness]
        )

    def send(self, event, tool=None, fields=None, **more):
        """Returns the reason for a denial, if there is one. Added context collects in `told`."""
        payload = {
            "session_id": self.session,
            "cwd": str(self.shell.directory),
            "hook_event_name": self.names.get(event, event),
        }
        payload |= {"tool_name": self.names.get(tool, tool), "tool_input": fields, "agent_id": self.subagent} | more
        reply = to_harness(
            Invocation(self.repo.scratch, self.repo.env | self.env, IDENTITIES),
            self.harness,
            json.dumps(payload).encode(),
        )
        assert "systemMessage" not in reply and "allow" not in json.dumps(reply).split('"'), reply
        specific = reply.get("hookSpecificOutput", {})
        self.told += specific.get("additionalContext", "")
        return specific.get("permissionDecisionReason") or reply.get("reason")

    def use(self, tool, fields, act):
        if not (denial := self.send("before", tool, fields)):
            act()
            self.send("after", tool, fields)
        return denial

    def write(self, path, text="written\n"):
        def act():
            self.repo.write(self.shell.directory / path, text)

        if self.harness == "codex":
            return self.use(
                "apply_patch", {"command": f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n"}, act
            )
        return self.use("write", {"file_path": str(self.shell.directory / path), "content": text}, act)

    def replace(self, path, old, new, encoding="utf-8"):
        """With Claude Code's Edit tool."""
        file = self.shell.directory / path

        def act():
            file.write_bytes(file.read_bytes().decode(encoding).replace(old, new, 1).encode(encoding))

        return self.use("Edit", {"file_path": str(file), "old_string": old, "new_string": new}, act)

    def read(self, path):
        return self.use("read", {"file_path": path}, lambda: None)

    def ask(self, command):
        return self.use("shell", {"command": command}, lambda: None)

    def run(self, command):
        denial = self.use("shell", {"command": command}, lambda: self.shell(command))
        assert not denial, denial

    def obey(self, denial):
        self.run(denial.rpartition("next: ")[2])

    def owners(self):
        """Each dirty file's owner, with this session as "me"."""
        status = self.repo.person.at(self.shell.directory).json(f"status --session {self.session}")
        return {
            file["path"]: "me" if file["owner"] in status["actor"]["tasks"] else file["owner"] and "other"
            for file in status["files"]
        }
