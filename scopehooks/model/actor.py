"""Who is acting. Only the environment and the checkout count: sandboxes hide process ancestry."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from scopehooks.model.task import Task

TASK_VARIABLE = "SCOPEHOOKS_TASK"
OVERRIDE_VARIABLE = "SCOPEHOOKS_OVERRIDE"
SESSION_VARIABLES = {
    "CLAUDE_CODE_SESSION_ID": "claude",
    "CODEX_THREAD_ID": "codex",
    "CURSOR_CONVERSATION_ID": "cursor",
    "COPILOT_AGENT_SESSION_ID": "copilot",
}
CODEX_ROOT_VARIABLE = "CODEX_SESSION_ID"
ANONYMOUS_AGENT_VARIABLE = "GEMINI_CLI"
IDENTITY_VARIABLES = (TASK_VARIABLE, *SESSION_VARIABLES, CODEX_ROOT_VARIABLE, ANONYMOUS_AGENT_VARIABLE)


class Session(NamedTuple):
    id: str | None  # None where the harness exports no id
    parent: str | None = None

    @property
    def tag(self) -> str | None:
        """Names the session in a manifest, without giving its id away."""
        return hashlib.sha256(self.id.encode(errors="replace")).hexdigest()[:12] if self.id else None


class Actor(NamedTuple):
    tasks: tuple[Task, ...] = ()  # several when subagents share a session id
    session: Session | None = None
    unknown_task: str | None = None  # named, but never claimed
    override: str | None = None
    is_named: bool = False  # by a flag or variable, which advice must repeat: agents get a new shell for each command

    @property
    def is_person(self) -> bool:
        return not (self.tasks or self.session or self.unknown_task)

    @property
    def task(self) -> Task | None:
        return self.tasks[0] if len(self.tasks) == 1 else None

    @property
    def name(self) -> str | None:
        return self.task.name if self.task else None

    @property
    def kind(self) -> str:
        return "person" if self.is_person else "task" if self.task else "session"

    @property
    def session_tag(self) -> str | None:
        return self.session.tag if self.session else None

    def holds(self, name: str | None) -> bool:
        return any(task.name == name for task in self.tasks)


def session_in(env: Mapping[str, str]) -> Session | None:
    own = _session_id(env)
    root = _session_id({**env, "CODEX_THREAD_ID": env.get(CODEX_ROOT_VARIABLE, "")})
    if own or root:
        return Session(own or root, root if own and env.get(CODEX_ROOT_VARIABLE) and root != own else None)
    return Session(None) if env.get(ANONYMOUS_AGENT_VARIABLE) else None


def _session_id(env: Mapping[str, str]) -> str | None:
    # A harness started inside another inherits its variables, so only all of them together tell the two apart.
    return "+".join(f"{harness}:{env[name]}" for name, harness in SESSION_VARIABLES.items() if env.get(name)) or None
