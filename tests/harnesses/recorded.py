"""Plays any harness by filling in the payloads that its real client sent. Cursor's are written from its SDK's source."""

import json
from pathlib import Path

from scopehooks.agents.answer import to_harness
from scopehooks.guard.workspace import Invocation
from scopehooks.harnesses.event import Moment
from scopehooks.harnesses.known import HARNESSES, IDENTITIES

FILLED = {
    "session": ("session_id", "sessionID", "sid", "conversation_id"),
    "path": ("file_path", "path", "filePath"),
    "content": ("content", "file_text"),
    "command": ("command",),
    "tool": ("tool_name", "tool", "toolName"),
}


def payloads(name, root="/repo"):
    text = (Path(__file__).parent / "payloads" / f"{name}.jsonl").read_text()
    return [json.loads(line) for line in text.replace('"/repo', json.dumps(str(root))[:-1]).splitlines()]


def event_of(name, payload):
    harness = HARNESSES[name]
    moment = harness.moments.get(harness.event_name(payload))
    return moment and harness.event(moment, payload)


def filled(value, **given):
    if not isinstance(value, dict):
        return value
    new = {key: given[what] for what in given for key in FILLED[what] if isinstance(value.get(key), str)}
    return {key: filled(inner, **given) for key, inner in value.items()} | new


class Client:
    def __init__(self, repo, name, session="recorded", through=None, **env):
        self.repo, self.name, self.session, self.through, self.env = repo, name, session, through or name, env
        marks, self.shell, self.said = HARNESSES[name].shell, repo.person.at("."), ""
        self.shell.variables = {variable: session for variable in (marks.id, marks.root, marks.sign) if variable}

    def send(self, payload):
        invocation = Invocation(self.repo.root, self.repo.env | self.env, IDENTITIES)
        reply = to_harness(invocation, self.through, json.dumps(payload).encode())
        assert "allow" not in json.dumps(reply).split('"')
        self.said += json.dumps(reply)
        return reply

    def like(self, moment, wanted=lambda tool: True, **given):
        for payload in payloads(self.name, self.repo.root):
            event = event_of(self.name, payload)
            is_plain = event and not event.has_failed and payload.get("agent_id") in (None, "main")
            if is_plain and event.moment == moment and wanted(event.tool):
                return filled(payload, session=self.session, **given)
        return None

    def use(self, wanted, act, **given):
        """Returns whether the call was denied."""
        before = self.like(Moment.BEFORE_TOOL, wanted, **given)
        reply = self.send(before)
        assert "systemMessage" not in reply, reply
        if "deny" in json.dumps(reply).split('"') or "denial" in reply:
            return True
        act()
        assert "systemMessage" not in self.send(self.ended(before))
        return False

    def ended(self, before):
        """Not every recording has the end of the same call."""
        after = self.like(Moment.AFTER_TOOL)
        if "hook" in before:
            return before | {"hook": after["hook"], "input": before["input"] | before["output"], "output": {}}
        return before | {key: after[key] for key in ("hook_event_name", "type") if key in after}

    def write(self, path, content="written\n"):
        given = {"path": str(self.repo.root / path), "content": content}
        if self.name == "codex":
            given = {"command": f"*** Begin Patch\n*** Add File: {path}\n+{content}*** End Patch\n"}
        return self.use(
            lambda tool: tool.writes if self.name == "codex" else tool.contents,
            lambda: self.repo.write(path, content),
            **given,
        )

    def run(self, command):
        return self.use(
            lambda tool: tool.command and not tool.in_background, lambda: self.shell(command), command=command
        )
