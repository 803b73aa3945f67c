"""Reads like `git log --stat`."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from scopehooks.model.audit import Audited, Flag, Verdict
from scopehooks.model.change import Commit
from scopehooks.model.finding import Rule
from scopehooks.model.manifest import FileClass
from scopehooks.model.tally import Tally, TaskTally
from scopehooks.report.audit.wording import sentence
from scopehooks.report.text import columns, counted, listed, printable

MAX_BAR = 24
MAX_PATH_COLUMN = 56
MAX_FLAGS = 30
MAX_TASKS = 50
MAX_HELD = 3000
_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "31", "32", "33", "36"
_VERDICT_COLOURS = {Verdict.CLEAN: _GREEN, Verdict.UNCHECKED: _DIM, Verdict.REVIEW: "1;35", Verdict.VIOLATION: "1;31"}
_CLASS_COLOURS: dict[str, str] = {FileClass.UNEXPECTED: "1;31", FileClass.SHARED_APPROVED: _CYAN}


class TextFormat(NamedTuple):
    colour: bool = False
    oneline: bool = False
    expects_manifests: bool = True

    def start(self) -> str:
        return ""

    def commit(self, audited: Audited) -> str:
        commit = audited.logged.commit
        verdict = self._verdict(audited.verdict)
        maker, flags = " " + self._paint(_CYAN, printable(_maker(audited))), audited.flags
        if not (self.expects_manifests or audited.scopes):  # it would be the same for every commit
            maker, flags = "", [flag for flag in flags if flag.finding.rule != Rule.NO_MANIFEST]
        if self.oneline:
            heading = f"{self._paint(_YELLOW, commit.id[:10])} {verdict}{maker}: {printable(commit.subject)}"
            return "\n".join([heading, *self._flags([f for f in flags if f.level >= Verdict.REVIEW]), ""])
        lines = [f"{self._paint(_YELLOW, f'commit {commit.id}')} {verdict}{maker}"]
        if len(commit.parents) > 1:
            lines.append("Merge:  " + " ".join(parent[:10] for parent in commit.parents))
        lines += [printable(f"Author: {commit.author} <{commit.email}>"), f"Date:   {_date(commit)}", ""]
        lines += ["    " + printable(line.rstrip("\r").expandtabs()) for line in commit.message.strip("\n").split("\n")]
        return "\n".join(
            [
                *lines,
                "",
                *self._stat(audited),
                *_writers(audited),
                *self._checks(audited),
                *self._flags(flags),
                "",
                "",
            ]
        )

    def end(self, tally: Tally, warnings: list[str]) -> str:
        return "\n" * self.oneline + self.summary(tally)

    def summary(self, tally: Tally) -> str:
        ranked = sorted(tally.verdicts.items(), reverse=True)
        counts = ", ".join(self._paint(_VERDICT_COLOURS[verdict], f"{count:,} {verdict}") for verdict, count in ranked)
        total = self._paint(_BOLD, counted(tally.verdicts.total(), "commit"))
        unrecorded = f" {tally.without_manifest:,} with no manifest." if tally.without_manifest else ""
        if unrecorded and not self.expects_manifests:
            unrecorded = "\nThis repository shows no use of scopehooks, so only the traces of a sweep were looked for."
            unrecorded += "" if tally.flagged else " None was found."
        heading = f"{total}: {counts or 'nothing to audit'}.{unrecorded}"
        return "\n".join([heading, *self._first_looks(tally), *self._tasks(tally), ""])

    def _first_looks(self, tally: Tally) -> Iterator[str]:
        if tally.flagged:
            yield from ("", self._paint(_BOLD, "Look at these first"))
        for found in sorted(tally.flagged, key=lambda found: -found.verdict):
            about = printable(found.subject if found.maker == "unknown" else f"{found.maker}: {found.subject}")
            yield f"  {self._paint(_YELLOW, found.commit[:10])} {self._verdict(found.verdict)} {about}"
            yield f"      {_flag(found.first)}" + (f", and {found.more:,} more" if found.more else "")
        if unlisted := sum(n for v, n in tally.verdicts.items() if v >= Verdict.REVIEW) - len(tally.flagged):
            yield f"  and {unlisted:,} more, which --flagged lists"

    def _tasks(self, tally: Tally) -> Iterator[str]:
        ranked = sorted(tally.tasks.items(), key=lambda item: (not item[1].outside, item[0]))
        if ranked:
            yield from ("", self._paint(_BOLD, "Declared, and touched"))
        yield from columns([row for name, task in ranked[:MAX_TASKS] for row in _task_rows(name, task)])
        if len(ranked) > MAX_TASKS:
            yield f"  and {counted(len(ranked) - MAX_TASKS, 'more task')}, which --format json lists"

    def _verdict(self, verdict: Verdict) -> str:
        return self._paint(_VERDICT_COLOURS[verdict], f"[{verdict}]")

    def _stat(self, audited: Audited) -> Iterator[str]:
        changes, counts = audited.not_merged_in, audited.logged.lines  # as in git, a merge does not repeat the rest
        if carried := len(audited.logged.changes) - len(changes):
            yield self._paint(_DIM, f" {counted(carried, 'file')} carried")
        if not changes:
            return
        sizes = [counts.get(change.path) or (0, 0) for change in changes]
        names = [printable(change.path) for change in changes]
        largest, width = max(map(sum, sizes)), min(max(map(len, names)), MAX_PATH_COLUMN)
        classes = [audited.classes.get(change.path, "") for change in changes]
        class_width, digits = max(map(len, classes)), len(str(largest))
        for change, name, size, file_class in zip(changes, names, sizes, classes, strict=True):
            plus, minus = size if largest <= MAX_BAR else (-(-n * MAX_BAR // largest) for n in size)
            bar = f"{sum(size):{digits}} {self._paint(_GREEN, '+' * plus)}{self._paint(_RED, '-' * minus)}"
            amount = "?" if change.path not in counts else bar if counts[change.path] else "Bin"
            label = self._paint(_CLASS_COLOURS.get(file_class, _DIM), file_class.ljust(class_width)) + " | "
            yield f" {name:{width}} | {label if class_width else ''}{amount}".rstrip()
        if counts:
            added, removed = map(sum, zip(*sizes, strict=True))
            totals = [f"{counted(len(changes), 'file')} changed"]
            totals += [f"{counted(added, 'insertion')}(+)"] if added else []
            totals += [f"{counted(removed, 'deletion')}(-)"] if removed else []
            yield " " + ", ".join(totals)

    def _checks(self, audited: Audited) -> Iterator[str]:
        for check in audited.evidence:
            result = self._paint(_GREEN, "passed") if check.get("passed") is True else self._paint(_RED, "FAILED")
            how = "after merging" if check.get("merged") else "alone"
            yield f" {result} as it stands, {how}: {printable(str(check.get('command')))}"

    def _flags(self, flags: list[Flag]) -> Iterator[str]:
        for flag in flags[:MAX_FLAGS]:
            serious = flag.level >= Verdict.REVIEW
            yield self._paint(
                _VERDICT_COLOURS[flag.level] if serious else _DIM, f" {'!' if serious else '-'} {_flag(flag)}"
            )
        if len(flags) > MAX_FLAGS:
            yield f" ! and {len(flags) - MAX_FLAGS:,} more"

    def _paint(self, code: str, text: str) -> str:
        return f"\x1b[{code}m{text}\x1b[m" if self.colour and text else text


class SummaryFirst:
    """For history with no manifests, where the few flags are all the news. A long one starts with its first part's."""

    def __init__(self, text: TextFormat) -> None:
        self._text, self._so_far = text, Tally()
        self._held: list[str] | None = []

    def start(self) -> str:
        return ""

    def commit(self, audited: Audited) -> str:
        if self._held is None:
            return self._text.commit(audited)
        if len(self._held) == MAX_HELD:
            return f"The first {self._release(self._so_far)}{self._text.commit(audited)}"
        self._so_far.add(audited)
        self._held.append(self._text.commit(audited))
        return ""

    def end(self, tally: Tally, warnings: list[str]) -> str:
        return self._text.end(tally, warnings) if self._held is None else self._release(tally)

    def _release(self, tally: Tally) -> str:
        held, self._held = self._held, None
        return self._text.summary(tally) + "".join(["\n", *held] if held else [])


def _maker(audited: Audited) -> str:
    if not audited.scopes:
        return {"person": "a person", "session": "a session with no task"}.get(audited.maker, "no known task")
    if audited.manifest and audited.manifest.actor == "session" and audited.manifest.task:
        return f"session {audited.manifest.task}"
    by_trailer = "" if audited.manifest and audited.manifest.task else ", by its trailer"
    return f"task{'s' if len(audited.scopes) > 1 else ''} {audited.maker}{by_trailer}"


def _flag(flag: Flag) -> str:
    return printable(f"{sentence(flag.finding)} [{flag.finding.rule}]")


def _date(commit: Commit) -> str:
    local = time.gmtime(min(commit.author_time + 60 * commit.author_offset, 2**35))
    return f"{time.asctime(local).replace('  ', ' ')} {commit.zone}"


def _task_rows(name: str, task: TaskTally) -> Iterator[tuple[str, str, str, str]]:
    touched_first = sorted(task.declared.items(), key=lambda item: not item[1])
    rows = [(pattern, counted(len(files), "file") if files else "untouched") for pattern, files in touched_first]
    rows = rows if len(rows) <= 6 else [*rows[:5], (f"{len(rows) - 5:,} more patterns", "")]
    if task.outside:
        rows.append(("OUTSIDE", listed(sorted(task.outside), 4)))
    if task.unjudged or not rows:
        rows.append(("(not known)", counted(len(task.unjudged), "file")))
    for position, (declared, touched) in enumerate(rows):
        yield ("", "", declared, touched) if position else (name, counted(task.commits, "commit"), declared, touched)


def _writers(audited: Audited) -> Iterator[str]:
    for path, names in list(audited.writers.items())[:MAX_FLAGS]:
        yield printable(f" {path} was written by {listed(names)}")
