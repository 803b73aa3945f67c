"""Who is acting. Only the environment and the checkout count: sandboxes hide process ancestry."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from scopehooks.model.task import Task

TASK_VARIABLE = "SCOPEHOOKS_TASK"
OVERRIDE_VARIABLE = "SCOPEHOOKS_OVERRIDE"
SESSION_VARIABLE = "SCOPEHOOKS_SESSION"  # for a harness that exports no id
SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "CURSOR_CONVERSATION_ID", "COPILOT_AGENT_SESSION_ID")
CODEX_ROOT_VARIABLE = "CODEX_SESSION_ID"
ANONYMOUS_AGENT_VARIABLE = "GEMINI_CLI"
IDENTITY_VARIABLES = (
    TASK_VARIABLE,
    SESSION_VARIABLE,
    *SESSION_VARIABLES,
    CODEX_ROOT_VARIABLE,
    ANONYMOUS_AGENT_VARIABLE,
)
SUBAGENT_VARIABLE = "SCOPEHOOKS_SUBAGENT"  # set from a hook payload: no shell has it


class Session(NamedTuple):
    id: str | None  # None where the harness exports no id
    parent: str | None = None
    subagent: str | None = None

    @property
    def root(self) -> str | None:
        return self.parent or self.id

    @property
    def ids(self) -> list[str]:
        return [found for found in (self.id, self.parent) if found]

    @property
    def tag(self) -> str | None:
        """Names the session in a manifest, without giving its id away."""
        return hashlib.sha256(self.root.encode(errors="replace")).hexdigest()[:12] if self.root else None


class Who(NamedTuple):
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
        return "person" if self.is_person else "task" if self.task and not self.task.is_implicit else "session"

    @property
    def session_tag(self) -> str | None:
        return self.session.tag if self.session else None

    @property
    def has_declared(self) -> bool:
        return any(not task.is_implicit for task in self.tasks)

    def holds(self, name: str | None) -> bool:
        return any(task.name == name for task in self.tasks)


def session_in(env: Mapping[str, str]) -> Session | None:
    if named := env.get(SESSION_VARIABLE):
        return Session(named)
    own = _session_id(env)
    root = _session_id({**env, "CODEX_THREAD_ID": env[CODEX_ROOT_VARIABLE]}) if env.get(CODEX_ROOT_VARIABLE) else own
    if own and root != own:
        return Session(own, root, env.get("CODEX_THREAD_ID"))
    if root:
        return Session(root, None, env.get(SUBAGENT_VARIABLE) or None)
    return Session(None) if env.get(ANONYMOUS_AGENT_VARIABLE) else None


def _session_id(env: Mapping[str, str]) -> str | None:
    # A harness started inside another inherits its variables, so only all of them together tell the two apart.
    return "+".join(dict.fromkeys(filter(None, map(env.get, SESSION_VARIABLES)))) or None
