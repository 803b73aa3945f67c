"""What every rule is given."""

from typing import NamedTuple

from scopehooks.model.change import Change
from scopehooks.model.facts import Facts
from scopehooks.model.layer import Layer
from scopehooks.model.symbols import Touched
from scopehooks.model.task import Task
from scopehooks.model.who import Who
from scopehooks.ownership.ownership import Ownership


class Case(NamedTuple):
    who: Who
    ownership: Ownership
    facts: Facts

    def as_task(self, task: Task) -> Case:
        return self._replace(who=self.who._replace(tasks=(task,)))

    def as_one(self) -> Case:
        """A session that holds several tasks must say which it is, so until then it is none of them."""
        return self._replace(who=self.who._replace(tasks=())) if len(self.who.tasks) > 1 else self

    def touched(self, change: Change) -> Touched | None:
        """No parser is loaded unless some set names a symbol in the file."""
        return self.facts.touched(change) if change.path in self.ownership.split_files else None

    def writer_of(self, layer: Layer) -> str | None:
        return self.ownership.name_of(layer.writer, self.who)
