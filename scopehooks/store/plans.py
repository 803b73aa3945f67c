"""The files under `.scopehooks/`. They are read from a commit where it has them, so an edit loosens nothing."""

from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from scopehooks.git.objects import Objects, blob_id
from scopehooks.model import config, yamlfile
from scopehooks.model.change import Entry
from scopehooks.model.config import Config
from scopehooks.model.declaration import Declaration, parse_task_file
from scopehooks.model.errors import BadInput


class PlanFile(NamedTuple):
    path: str
    blob: str
    content: bytes
    is_committed: bool

    def declaration(self) -> Declaration:
        return _declaration(self.path, self.content)


@lru_cache(maxsize=1024)
def _declaration(path: str, content: bytes) -> Declaration:
    return parse_task_file(path, content, config.task_named_by(path))[1]


_config = lru_cache(maxsize=16)(config.parse_config)


class Plans:
    def __init__(self, objects: Objects, commit: str | None, root: Path | None) -> None:
        self._objects = objects
        self._commit = commit
        self._root = root  # None to read the commit alone

    def config(self) -> Config:
        committed = (self._committed(path, self._objects.entry(self._commit, path)) for path in config.CONFIG_FILES)
        file = next(filter(None, committed), None) or next(filter(None, map(self._on_disk, config.CONFIG_FILES)), None)
        return _config(file.path, file.content) if file else Config()

    def config_or_default(self) -> Config:
        """A broken settings file stops only commits, which ask for it again."""
        try:
            return self.config()
        except BadInput:
            return Config()

    @cached_property
    def task_files(self) -> dict[str, PlanFile]:
        entries = self._objects.files_in(self._commit, config.TASKS_DIRECTORY)
        directory = self._root and self._root / config.TASKS_DIRECTORY
        names = sorted(file.name for file in directory.iterdir()) if directory and directory.is_dir() else []
        paths = [path for name in names if (path := f"{config.TASKS_DIRECTORY}/{name}") not in entries]
        files = [*map(self._on_disk, paths), *(self._committed(path, entry) for path, entry in entries.items())]
        return {name: file for file in files if file and (name := config.task_named_by(file.path))}

    def unused(self, claimed: Collection[str], tell: Callable[[str], None]) -> dict[str, Declaration]:
        """What each task file that is not claimed declares. `tell` gets the reason why one cannot be read."""
        plans: dict[str, Declaration] = {}
        for name, file in self.task_files.items():
            try:
                plans |= {} if name in claimed else {name: file.declaration()}
            except BadInput as problem:
                tell(problem.cause)
        return plans

    def _committed(self, path: str, entry: Entry | None) -> PlanFile | None:
        return PlanFile(path, entry.blob, self._objects.content(entry), True) if entry else None

    def _on_disk(self, path: str) -> PlanFile | None:
        if not self._root or not (self._root / path).is_file():
            return None
        content = read_limited(self._root / path)
        return PlanFile(path, blob_id(content), content, False)


def read_limited(file: Path) -> bytes:
    """Just enough to tell that a file is over the limit."""
    try:
        with file.open("rb") as stream:
            return stream.read(yamlfile.MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {file}: {error.strerror}") from None
