"""What a task says it will touch."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from scopehooks.model import patterns, yamlfile
from scopehooks.model.errors import BadInput

KEYS = ("writeSet", "sharedSet", "protectedSet", "readSet", "resourceNeeds")
RESOURCE_MODES = ("exclusive", "partitioned", "immutable", "forbidden")


class Declaration(NamedTuple):
    write: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()  # NAME:MODE

    def plus(self, more: Declaration) -> Declaration:
        if not any(more):
            return self
        return Declaration(*(tuple(dict.fromkeys(a + b)) for a, b in zip(self, more, strict=True)))

    def minus(self, other: Declaration) -> Declaration:
        return Declaration(*(tuple(p for p in a if p not in b) for a, b in zip(self, other, strict=True)))

    def to_json(self) -> dict[str, list[str]]:
        return {key: list(values) for key, values in zip(KEYS, self, strict=True) if values or key == "writeSet"}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Declaration:
        return cls._make([tuple(data[key]) if key in data else () for key in KEYS])


def is_task_name(text: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]{0,63}", text))


def task_name(text: str) -> str:
    if not is_task_name(text):
        raise BadInput(f"{text[:80]!r} cannot name a task", "Use up to 64 letters, digits, `.`, `_` and `-`.")
    return text


def writable_pattern(pattern: str) -> str:
    if patterns.covers_everything(pattern):
        raise BadInput(f"{pattern} covers the whole repository", "Name the directories or files that the task needs.")
    return pattern


def resource_need(text: str) -> str:
    name, _, mode = (part.strip() for part in text.rpartition(":"))
    if not name or mode.lower() not in RESOURCE_MODES:
        raise BadInput(f"{text!r} is not NAME:MODE", f"The modes are: {', '.join(RESOURCE_MODES)}.")
    return f"{name}:{mode.lower()}"


def parse_task_file(file: str, content: bytes, expected_name: str | None = None) -> tuple[str, Declaration]:
    fields = yamlfile.load(file, content, ("task", *KEYS))
    name = fields["task"].parsed(task_name) if "task" in fields else expected_name
    if name is None:
        raise BadInput(f"{file}:1: the task has no name", "Add a line such as `task: profile-api`.")
    if expected_name not in (None, name):
        raise fields["task"].error(f"this declares task {name}, not {expected_name}", "Make the two names agree.")
    sets = [fields[key].patterns() if key in fields else () for key in KEYS[:4]]
    if not sets[0] and not sets[1]:
        raise BadInput(f"{file}:1: task {name} has no writeSet", "List its paths, as in `writeSet: [src/api/]`.")
    for item in fields["writeSet"].items() if sets[0] else ():
        item.parsed(lambda text: writable_pattern(patterns.canonical(text)))
    needs = [need for item in fields["resourceNeeds"].items() for need in _needs(item)] if KEYS[4] in fields else []
    return name, Declaration(sets[0], sets[1], sets[2], sets[3], tuple(needs))


def _needs(item: yamlfile.Field) -> list[str]:
    if item.is_text:
        return [item.parsed(resource_need)]
    return [f"{name}:{mode.choice(*RESOURCE_MODES)}" for name, mode in item.mapping().items()]
