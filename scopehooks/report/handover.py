"""What `release` and `prune` say."""

from collections.abc import Iterator, Sequence
from typing import Any

from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import SELF
from scopehooks.model.handover import STATES, Handover
from scopehooks.model.manifest import FileClass
from scopehooks.model.overview import Leftover
from scopehooks.report.text import Reader, columns, listed

MAX_FILES = 30  # in each state


def text(handover: Handover, is_person: bool, worktree: str | None, reader: Reader) -> Iterator[str]:
    name, task = handover.name, handover.task
    kind = "task" if task else "session"
    yield (
        f"Released {kind} {name}." if handover.is_released else f"scopehooks: {kind} {name} still has uncommitted work."
    )
    rows: list[Sequence[str]] = []
    for state in STATES:
        files = sorted(
            (f for f in handover.files if f.state == state), key=lambda f: f.file_class == FileClass.EXPECTED
        )
        rows += [(file.state, file.path, file.file_class) for file in files[:MAX_FILES]]
        rows += [(state, f"and {len(files) - MAX_FILES:,} more", "")] * (len(files) > MAX_FILES)
    yield from columns(rows)
    if untouched := _untouched(handover):
        yield f"Declared, and not touched: {listed(untouched)}"
    if handover.read_changed:
        yield f"Changed while the task relied on them: {listed(handover.read_changed)}"
    yield from (parked.what for parked in handover.parked)
    if handover.is_released:
        yield from [f"Freed: {listed(list(task.resources))}"] if task and task.resources else []
        yield from ["The uncommitted files are still on the disk, with no owner."] if handover.unsettled else []
        yield from (
            [f"Once its branch is merged, `{reader.shell((SELF, 'prune'))}` removes its worktree."]
            if task and task.worktree
            else []
        )
    else:
        yield from _how_to_settle(handover, is_person, worktree, reader)


def _how_to_settle(handover: Handover, is_person: bool, worktree: str | None, reader: Reader) -> Iterator[str]:
    ready = list(dict.fromkeys(file.path for file in handover.unsettled if file.can_be_committed))
    is_held_back = not all(file.can_be_committed for file in handover.unsettled)
    if is_person:
        yield "To end the task and leave these files with no owner, add --abandon."
    elif is_held_back:
        yield "Adopt each unexpected file that you want, or have it approved. Have git ignore a secret."
        yield "Undo your changes to the rest, and to any file that is protected or generated."
    named = ("--", *(ready if worktree else map(reader.relative, ready))) if is_held_back else ()
    as_task = ("--task", handover.name) if handover.task else ()
    steps: list[tuple[str, ...]] = [(SELF, "commit", "-m", "<message>", *as_task, *named)] * bool(ready)
    steps += [((SELF, "run", handover.name, "--") if as_task else ()) + parked.command for parked in handover.parked]
    yield f"next: {reader.shell_in(worktree, steps[0]) if steps and not is_person else reader.shell((SELF, 'status'))}"


def data(handover: Handover) -> dict[str, Any]:
    return {
        "ok": handover.is_released,
        "task": handover.name,
        "files": [{"path": file.path, "state": file.state, "class": file.file_class} for file in handover.files],
        "parked": [parked.what for parked in handover.parked],
        "untouched": _untouched(handover),
        "readSetChanged": handover.read_changed,
        "freed": list(handover.task.resources) if handover.task and handover.is_released else [],
    }


def pruned(found: Sequence[Leftover], dry_run: bool) -> Iterator[str]:
    done = "would be removed" if dry_run else "removed"
    yield from columns(
        [(left.task, left.root, f"kept: {left.kept_because}" if left.kept_because else done) for left in found], ""
    )
    if not found:
        yield "No finished or dead task has a worktree."


def leftover_data(left: Leftover) -> dict[str, Any]:
    return {
        "task": left.task,
        "path": left.root,
        "state": "dead" if left.is_dead else "finished",
        "keptBecause": left.kept_because,
    }


def _untouched(handover: Handover) -> list[str]:
    declared = handover.task.declaration if handover.task else Declaration()
    granted = [text for text in declared.write + declared.shared if not text.startswith("!")]
    return [text for text in granted if not any(patterns.covers([text], file.path) for file in handover.files)]
