"""The repository's optional settings."""

from typing import NamedTuple

from scopehooks.model import yamlfile

DIRECTORY = ".scopehooks"
CONFIG_FILES = (f"{DIRECTORY}/config.yaml", f"{DIRECTORY}/config.yml")
TASKS_DIRECTORY = f"{DIRECTORY}/tasks"
RESERVED_KEYS = ("generated", "invariants", "resources", "verify")
KEYS = ("protected", "sweep", "amend", "sync", *RESERVED_KEYS)


class Config(NamedTuple):
    protected: tuple[str, ...] = ()
    sweep: str = "foreign"
    amend: str = "when-alone"
    sync: str = "manual"
    reserved: tuple[str, ...] = ()  # keys that were given, and have no effect in this version


def parse_config(file: str, content: bytes) -> Config:
    fields = yamlfile.load(file, content, KEYS)
    given = {key: field for key, field in fields.items() if not field.is_empty}
    default = Config()
    return Config(
        protected=given["protected"].patterns() if "protected" in given else default.protected,
        sweep=given["sweep"].choice("foreign", "always") if "sweep" in given else default.sweep,
        amend=given["amend"].choice("when-alone", "never") if "amend" in given else default.amend,
        sync=given["sync"].choice("manual", "on-push") if "sync" in given else default.sync,
        reserved=tuple(key for key in given if key in RESERVED_KEYS),
    )


def task_named_by(path: str) -> str | None:
    """The task that a file at this path declares, if it is a task file."""
    directory, _, file = path.rpartition("/")
    name, _, extension = file.rpartition(".")
    return name if directory == TASKS_DIRECTORY and extension in ("yaml", "yml") and name else None
