"""Sums up an audit as it streams past, holding no more than the summary needs."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from scopehooks.model import patterns
from scopehooks.model.audit import Audited, Flag, Verdict
from scopehooks.model.declaration import Declaration
from scopehooks.model.manifest import FileClass
from scopehooks.model.symbols import SEPARATOR, Touched, split

MAX_FLAGGED = 20  # of each verdict


class Flagged(NamedTuple):
    commit: str
    verdict: Verdict
    maker: str
    subject: str
    first: Flag
    more: int


@dataclass
class TaskTally:
    commits: int = 0
    declared: dict[str, set[str]] = field(default_factory=dict)  # pattern -> the files touched under it
    outside: set[str] = field(default_factory=set)
    unjudged: set[str] = field(default_factory=set)  # touched while its declaration was not known


@dataclass
class Tally:
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    without_manifest: int = 0
    tasks: dict[str, TaskTally] = field(default_factory=dict)
    flagged: list[Flagged] = field(default_factory=list)

    @property
    def worst(self) -> Verdict:
        return max(self.verdicts, default=Verdict.CLEAN)

    def add(self, audited: Audited) -> None:
        verdict, commit = audited.verdict, audited.logged.commit
        self.verdicts[verdict] += 1
        self.without_manifest += audited.logged.note is None and audited.judged_by != "parents"
        if verdict >= Verdict.REVIEW and self.verdicts[verdict] <= MAX_FLAGGED:
            more = sum(flag.level >= Verdict.REVIEW for flag in audited.flags) - 1
            self.flagged.append(Flagged(commit.id, verdict, audited.maker, commit.subject, audited.flags[0], more))
        for name, declaration in audited.credited.items():
            if name not in self.tasks:
                self.tasks[name] = TaskTally()
            _add_to_task(self.tasks[name], name, declaration, audited)


def _add_to_task(task: TaskTally, name: str, declaration: Declaration | None, audited: Audited) -> None:
    task.commits += 1
    own = audited.own_credit
    granted = declaration.write + declaration.shared if declaration else ()
    for pattern in granted:
        if pattern not in task.declared and not pattern.startswith("!"):
            task.declared[pattern] = set()
    for change in audited.logged.changes:
        if (audited.credits.get(change.path) or own).task != name:
            continue
        if audited.classes.get(change.path) == FileClass.UNEXPECTED:
            task.outside.add(change.path)
        elif under := patterns.deciding(granted, change.path):
            for pattern in _by_symbol(granted, change.path, audited) if SEPARATOR in under else [under]:
                task.declared[pattern].add(change.path)
        elif not declaration:
            task.unjudged.add(change.path)


def _by_symbol(granted: tuple[str, ...], path: str, audited: Audited) -> list[str]:
    """The patterns that a change to part of a file came under. All of that file's, where no manifest says."""
    listed = (
        next((f.notes.get("symbols") for f in audited.manifest.files if f.path == path), None)
        if audited.manifest
        else None
    )
    in_file = [text for text in granted if patterns.covers([text], path)]
    if not isinstance(listed, list):
        return in_file
    return [text for text in in_file if SEPARATOR not in text or Touched(tuple(map(str, listed))).hits(split(text)[1])]
