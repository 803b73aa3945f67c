"""Everything that one command or hook call works with, opened only when it is needed.

Nothing below the entry points reads the process's own directory or environment, so one process can serve many calls.
"""

import time
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from scopehooks.git import hook_config, sharing
from scopehooks.git.checkout import Checkout, Runner, locate
from scopehooks.git.intent import GitCommand, command_of
from scopehooks.git.objects import Objects
from scopehooks.git.spelling import Spelling
from scopehooks.model import folding
from scopehooks.model.errors import CannotCheck
from scopehooks.model.notice import Notice, Topic
from scopehooks.model.who import Identities
from scopehooks.store import clone, database
from scopehooks.store.ledger import Store
from scopehooks.store.manifests import Manifests
from scopehooks.store.plans import Plans


class Invocation(NamedTuple):
    cwd: Path
    env: Mapping[str, str]
    identities: Identities
    git_pid: int | None = None  # in a hook
    git_env: Mapping[str, str] | None = None  # what git runs with, where that is not `env`
    client: int | None = None  # the process that the worker is answering
    run_in_client: Runner | None = None


class NeedsCaller(BaseException):
    """The worker cannot do this part for the caller: it reads their terminal, or runs their programs."""


class Workspace:
    def __init__(self, invocation: Invocation) -> None:
        self.invocation = invocation
        self.env = invocation.env
        self.notices: list[Notice] = []

    def __enter__(self) -> Self:
        self._outer_folding = folding.current()
        return self

    def __exit__(self, *_: object) -> None:
        folding.use(self._outer_folding)
        if "store" in self.__dict__:
            self.store.close()

    @property
    def now(self) -> float:
        return time.time()

    @cached_property
    def checkout(self) -> Checkout:
        found = locate(self.invocation.cwd, self.env, self.invocation.git_env)
        sharing.honour(found.common_dir)
        folding.use(found.folding)
        return found

    def spelling(self, checkout: Checkout | None = None) -> Spelling:
        """A new one each time, since it remembers what was on the disk."""
        return Spelling(checkout or self.checkout, lambda: self.objects)

    @cached_property
    def objects(self) -> Objects:
        return Objects(self.checkout)

    @cached_property
    def store(self) -> Store:
        return Store(self.checkout.common_dir)

    @cached_property
    def manifests(self) -> Manifests:
        return Manifests(self.checkout, self.objects)

    @cached_property
    def clone(self) -> str | None:
        return clone.id_of(self.checkout.common_dir)

    @cached_property
    def head(self) -> str | None:
        return self.checkout.resolve("HEAD")

    @cached_property
    def plans(self) -> Plans:
        return Plans(self.objects, self.head, self.checkout.root)

    @cached_property
    def hooks_directory(self) -> Path:
        return hook_config.hooks_directory(self.checkout)

    @cached_property
    def caller(self) -> GitCommand:
        return command_of(self.invocation.git_pid)

    @property
    def directory(self) -> str:
        """Where the command was typed, relative to the root."""
        return self.checkout.inside(self.invocation.cwd.resolve()) or ""

    def need_caller(self) -> None:
        if self.invocation.client:
            raise NeedsCaller

    def look_again(self) -> None:
        """Forget what another commit may have changed."""
        for name in ("head", "plans", "manifests"):
            self.__dict__.pop(name, None)

    def tell(self, topic: Topic, subject: str = "", *items: str) -> None:
        if (notice := Notice(topic, subject, items)) not in self.notices:
            self.notices.append(notice)

    def recall[Found](self, query: Callable[[Store], list[Found]]) -> list[Found]:
        """For reviewers, whose clone may have no store, and who can do without a damaged one."""
        try:
            return query(self.store) if database.file_in(self.checkout.common_dir).exists() else []
        except CannotCheck as problem:
            self.tell(Topic.STORE_UNREAD, problem.cause)
            return []

    def publish_manifests(self) -> None:
        try:
            self.manifests.publish()
        except (CannotCheck, OSError) as error:
            self.tell(Topic.MANIFEST_WAITING, str(error))
