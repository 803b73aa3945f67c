"""What a task declared, against what it did."""

from typing import NamedTuple

from scopehooks.model.task import Task

STATES = ("committed", "staged", "unstaged", "untracked")


class HandedFile(NamedTuple):
    state: str
    path: str
    file_class: str
    can_be_committed: bool = False


class Parked(NamedTuple):
    """Work that is in no file and on no branch."""

    what: str
    command: tuple[str, ...]  # the first step in settling it


class Handover(NamedTuple):
    name: str
    task: Task | None  # None for a session
    files: list[HandedFile]
    read_changed: list[str]
    is_released: bool
    parked: list[Parked]

    @property
    def unsettled(self) -> list[HandedFile]:
        return [file for file in self.files if file.state != "committed"]
