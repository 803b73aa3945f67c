"""Overlaps, and the order of merging."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from scopehooks.model import patterns
from scopehooks.model.errors import SELF
from scopehooks.model.overlap import Landing, Meeting
from scopehooks.model.symbols import SEPARATOR, is_within, split
from scopehooks.report.text import Raw, Reader, counted, listed, printable


def text(meetings: Sequence[Meeting]) -> Iterator[str]:
    heading = None
    for meeting in meetings:
        if _heading(meeting) != heading:
            yield (heading := _heading(meeting))
        yield (
            "  "
            + (" -> " if meeting.kind == "blast_radius" else ", ").join(meeting.chain)
            + ("" if meeting.is_certain else "  (likely)")
        )


def clear_part(meetings: Sequence[Meeting], name: str, added: Sequence[str]) -> list[str]:
    """The patterns of a request that none of these overlaps involves."""
    ends = [m.chain[0] if m.tasks[0] == name else m.chain[-1] for m in meetings]

    def is_involved(pattern: str) -> bool:
        inside = [split(end)[1] for end in ends if patterns.covers([pattern], split(end)[0])]
        return any(SEPARATOR not in pattern or not symbol or is_within(symbol, split(pattern)[1]) for symbol in inside)

    return [pattern for pattern in added if not is_involved(pattern)]


def dot(meetings: Sequence[Meeting]) -> Iterator[str]:
    def quoted(name: str) -> str:
        return '"' + printable(name).replace("\\", "\\\\").replace('"', '\\"') + '"'

    yield "digraph overlaps { rankdir=LR; node [shape=box];"
    for task in sorted({task for meeting in meetings for task in meeting.tasks}):
        yield f"  {quoted('task ' + task)} [shape=ellipse, style=bold];"
    yield from (f"  {quoted(a)} -> {quoted(b)} [label={quoted(label)}];" for a, b, label in _edges(meetings))
    yield "}"


def mermaid(meetings: Sequence[Meeting]) -> Iterator[str]:
    def quoted(name: str) -> str:
        return '"' + "".join(c if c.isalnum() or c in " ._/:-" else f"#{ord(c)};" for c in printable(name)) + '"'

    edges = _edges(meetings)
    ids = {name: f"n{n}" for n, name in enumerate(dict.fromkeys(name for edge in edges for name in edge[:2]))}
    yield "flowchart LR"
    yield from (f"  {node}[{quoted(name)}]" for name, node in ids.items())
    yield from (f"  {ids[a]} -->|{quoted(label)}| {ids[b]}" for a, b, label in edges)


def order(landings: Sequence[Landing], branch: str, reader: Reader) -> Iterator[str]:
    yield f"Onto {branch}, smallest impact first:"
    for position, landing in enumerate(landings, 1):
        size = f"{counted(landing.changed, 'symbol')} in {counted(landing.files, 'file')}"
        reach = f"changes {size}, and {landing.impact - landing.changed:,} more reach them"
        state = (
            ""
            if landing.outcome == "planned"
            else f" [{landing.outcome}{' as ' + landing.commit[:10] if landing.commit else ''}]"
        )
        yield f"{position}. {landing.task}{state}: impact {landing.impact:,}. It {reach}."
        facts = {
            "judged whole": landing.whole_files,
            "conflicts in": landing.conflicts,
            "also changed by a task above": landing.repeats,
            f"uncommitted where {branch} is checked out": landing.in_the_way,
        }
        yield from (f"     {label}: {listed(items)}" for label, items in facts.items() if items)
    if stopped := next((landing for landing in landings if landing.has_stopped), None):
        yield from _way_on(stopped, branch, reader)


def _way_on(stopped: Landing, branch: str, reader: Reader) -> Iterator[str]:
    if stopped.log:
        yield f"The check's output is in {stopped.log}. It ends:"
    yield from (f"  | {line}" for line in stopped.last_words)
    if stopped.outcome == "blocked":
        yield f"Task {stopped.task} did not land, and nobody's files were touched. Land again once those are committed:"
        yield f"next: {reader.shell((SELF, 'status'))}"
        return
    why = "fails its check once merged" if stopped.outcome == "failed" else "conflicts"
    yield f"Task {stopped.task} {why}. What landed before it is kept. In its worktree, merge, mend and commit:"
    reopen = (
        () if stopped.is_live else (SELF, "claim", stopped.task, "<its paths>", "--worktree", "--resume", Raw("&&"))
    )
    yield f"next: {reader.shell((*reopen, SELF, 'run', stopped.task, '--', 'git', 'merge', '--no-edit', branch))}"


def landing_data(landing: Landing) -> dict[str, Any]:
    facts = {"task": landing.task, "impact": landing.impact, "changed": landing.changed, "files": landing.files}
    return facts | {
        "wholeFiles": landing.whole_files,
        "conflicts": landing.conflicts,
        "alsoChanged": landing.repeats,
        "inTheWay": landing.in_the_way,
        "outcome": landing.outcome,
        "commit": landing.commit,
        "log": landing.log,
    }


def _heading(meeting: Meeting) -> str:
    one, other = meeting.tasks
    if meeting.kind == "blast_radius":
        return f"[blast_radius] task {one} calls what task {other} works on:"
    if meeting.kind == "direct":
        return f"[direct] tasks {one} and {other} both change:"
    about = f" ({meeting.about})" if meeting.about else ""
    return f"[shared_invariant] tasks {one} and {other} both bear on {meeting.invariant}{about}:"


def _edges(meetings: Sequence[Meeting]) -> list[tuple[str, str, str]]:
    edges = []
    for meeting in meetings:
        chain = meeting.chain
        edges += [
            (f"task {meeting.tasks[0]}", chain[0], "works on"),
            (f"task {meeting.tasks[1]}", chain[-1], "works on"),
        ]
        if meeting.invariant:
            edges += [(part, f"invariant {meeting.invariant}", "bears on") for part in chain]
        else:
            edges += [(a, b, "calls" if meeting.is_certain else "may call") for a, b in itertools.pairwise(chain)]
    return list(dict.fromkeys(edges))
