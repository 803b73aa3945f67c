"""Who is acting. Only the environment and the checkout count: sandboxes hide process ancestry."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from scopehooks.model.task import Task

TASK_VARIABLE = "SCOPEHOOKS_TASK"
OVERRIDE_VARIABLE = "SCOPEHOOKS_OVERRIDE"
SESSION_VARIABLE = "SCOPEHOOKS_SESSION"  # for a harness that exports no id


class Session(NamedTuple):
    id: str | None  # None where the harness exports no id
    parent: str | None = None
    subagent: str | None = None
    is_exact: bool = False  # the harness has said whether this is the parent or a subagent
    harness: str | None = None  # where that is all that is known
    process: str | None = None

    @property
    def as_twin(self) -> Session:
        """A conversation that is open in two processes at once is two writers. The later one is known by this."""
        return self._replace(id=f"{self.id}@{self.process}")

    def among(self, known: Collection[str]) -> Session:
        return self.as_twin if self.process and self.as_twin.id in known else self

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


class Identities(NamedTuple):
    """How the harnesses show who is acting."""

    variables: tuple[str, ...]
    session_in: Callable[[Mapping[str, str]], Session | None]


class Who(NamedTuple):
    tasks: tuple[Task, ...] = ()  # several when subagents share a session id
    session: Session | None = None
    session_name: str | None = None  # where its harness reports its edits
    unknown_task: str | None = None  # named, but never claimed
    override: str | None = None
    is_named: bool = False  # by a flag or variable, which advice must repeat: agents get a new shell for each command
    took_over: tuple[str, ...] = ()  # sessions, by name
    clone: str | None = None

    @property
    def is_person(self) -> bool:
        return not (self.tasks or self.session or self.unknown_task)

    @property
    def is_untraced(self) -> bool:
        """An agent whose work nothing shows: it has declared none, and no harness reports it."""
        return not (self.is_person or self.tasks or self.session_name)

    @property
    def task(self) -> Task | None:
        return self.tasks[0] if len(self.tasks) == 1 else None

    @property
    def name(self) -> str | None:
        return (self.task.name if self.task else None) if self.tasks else self.session_name

    @property
    def kind(self) -> str:
        return "person" if self.is_person else "task" if self.task else "session"

    @property
    def session_id(self) -> str | None:
        return self.session.root if self.session else None

    @property
    def subagent(self) -> str | None:
        return self.session.subagent if self.session else None

    @property
    def session_tag(self) -> str | None:
        return self.session.tag if self.session else None

    def holds(self, name: str | None) -> bool:
        return any(task.name == name for task in self.tasks)
