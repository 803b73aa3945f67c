"""What each task had declared when a commit with no manifest was made."""

import bisect
import contextlib
from functools import cached_property
from typing import NamedTuple

from scopehooks.guard.workspace import Workspace
from scopehooks.model import config
from scopehooks.model.audit import Logged
from scopehooks.model.config import Config
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import BadInput
from scopehooks.store.ledger import Event, Store
from scopehooks.store.plans import Plans


class Known(NamedTuple):
    declarations: dict[str, Declaration]
    widened: dict[str, list[str]]
    config: Config
    problem: str | None = None  # why the config could not be read


class PastScopes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._parsed: dict[str | None, Known] = {}

    def of(self, logged: Logged, named: list[str]) -> Known:
        """A commit that was rebased may have been written under an earlier declaration."""
        known = self._at(logged.commit.parent, logged.made_at, named)
        if logged.commit.author_time < logged.made_at:
            earlier = self._at(logged.commit.parent, logged.commit.author_time, named).declarations
            for name in earlier.keys() & known.declarations.keys() & set(named):
                known.declarations[name] = earlier[name].plus(known.declarations[name])
        return known

    def _at(self, parent: str | None, when: int, named: list[str]) -> Known:
        """The task files in the commit's parent, and for other tasks what this clone's store remembers."""
        planned = self.planned(parent)
        declarations, widened = dict(planned.declarations), {}
        for name, events in self._events.items():
            # Commit times are whole seconds.
            earlier = events[: bisect.bisect(events, when + 1.0, key=lambda event: event.time)]
            if name in named:
                earlier = [event for event in earlier if event.kind != "release"]
            if earlier and earlier[-1].kind != "release" and name not in declarations:
                declarations[name] = Declaration.from_json(earlier[-1].data["declaration"])
                widened[name] = earlier[-1].data.get("widened", [])
        return planned._replace(declarations=declarations, widened=widened)

    def planned(self, commit: str | None) -> Known:
        objects = self._workspace.objects
        key = objects.directory_id(commit, config.DIRECTORY)
        if key not in self._parsed:
            plans, declarations = Plans(objects, commit, None), {}
            settings, problem = Config(), None
            for name, file in plans.task_files.items():
                with contextlib.suppress(BadInput):  # the commit is then unchecked
                    declarations[name] = file.declaration()
            try:
                settings = plans.config()
            except BadInput as error:
                problem = error.cause
            self._parsed = {key: Known(declarations, {}, settings, problem)}  # history is read in order
        return self._parsed[key]

    @cached_property
    def _events(self) -> dict[str, list[Event]]:
        by_task: dict[str, list[Event]] = {}
        for event in self._workspace.recall(Store.scope_events):
            by_task.setdefault(event.subject, []).append(event)
        return by_task
