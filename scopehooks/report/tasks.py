"""What the commands of a task's life say when they succeed."""

from collections.abc import Iterator, Sequence

from scopehooks.model.change import Change, Commit
from scopehooks.model.errors import SELF
from scopehooks.model.task import Task
from scopehooks.model.team_claims import TeamClaim
from scopehooks.model.waiter import PLACE_KEPT, Waiter
from scopehooks.model.who import TASK_VARIABLE, Who
from scopehooks.report.status import who
from scopehooks.report.text import Reader, columns, counted, duration, listed

MAX_FILES = 50


def claimed(
    task: Task, pre_existing: Sequence[str], is_recognised: bool, worktree: str | None, reader: Reader
) -> Iterator[str]:
    yield f"Task {task.name} is live. Each of its actions renews its lease of {duration(task.ttl)}."
    held = task.declaration._replace(needs=tuple(f"{name}:{mode}" for name, (mode, _) in task.resources.items()))
    yield from columns([(key, listed(values)) for key, values in held.to_json().items() if values])
    yield from columns([(name, value) for name, (mode, value) in task.resources.items() if mode == "partitioned"])
    if worktree:
        yield f"It works in its own worktree, and whoever works there is the task: {reader.shell(('cd', worktree))}"
    if pre_existing:
        yield f"Already dirty, and so not the task's until clean again: {listed(pre_existing)}"
        adopt = reader.shell((SELF, "claim", task.name, "--adopt", "<file>"))
        yield f"Only if every change in such a file is yours, you can take it on the record: `{adopt}`."
    if not is_recognised:
        yield f"To act as this task, set {TASK_VARIABLE}={task.name} for git and scopehooks."


def claimed_for_session(name: str, files: Sequence[str]) -> Iterator[str]:
    yield f"This session is {name}, and works on this branch. It has work in: {listed(files) or 'no files yet'}"


def passed(actor: Who, files: int) -> str:
    return (
        f"The staged set passes for {who(actor)}: {counted(files, 'file')}." if files else "Nothing of yours is staged."
    )


def committed(commit: Commit, actor: Who, changes: Sequence[Change]) -> Iterator[str]:
    yield f"Committed {commit.id[:10]}{f' for {who(actor)}' if actor.name else ''}: {commit.subject}"
    yield from columns([(change.status, change.path) for change in changes[:MAX_FILES]])
    if len(changes) > MAX_FILES:
        yield f"  and {len(changes) - MAX_FILES:,} more"


def approved(task: str, paths: Sequence[str]) -> str:
    return f"Task {task} may commit its present change to {listed(paths)}. A further edit needs a new approval."


def waited(waiter: Waiter, task: str | None, reader: Reader) -> Iterator[str]:
    if not waiter.holders:
        yield f"Free for you now: {listed(waiter.paths)}"
        return
    yield f"scopehooks: still waiting for {listed(waiter.holders)}, after {duration(reader.now - waiter.since)}."
    yield f"Your place is kept for {duration(PLACE_KEPT)}. Work on something else meanwhile, or go on waiting."
    again = (SELF, "wait", *(("--task", task) if task else ()), *map(reader.relative, waiter.paths))
    yield f"next: {reader.shell(again)}"


def narrowed(task: Task) -> str:
    return f"Task {task.name} now holds: {listed(task.declaration.write) or 'nothing of its own'}"


def ended_elsewhere(claim: TeamClaim) -> str:
    return f"Ended the claim of task {claim.name}, in another clone, on: {listed(claim.declaration.write) or 'nothing'}"


def pulled(head: str, replayed: int, files: int) -> str:
    if not (replayed or files):
        return "Already up to date."
    return (
        f"Now at {head[:10]}, with {counted(replayed, 'local commit')} replayed and {counted(files, 'file')} updated."
    )
