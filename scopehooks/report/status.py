"""Tasks, and the owners of dirty files."""

from collections.abc import Iterator
from typing import Any

from scopehooks.model.overview import FileView, Overview, TeamView, WriterView
from scopehooks.model.task import Task
from scopehooks.model.who import Who
from scopehooks.report.handover import leftover_data
from scopehooks.report.text import columns, counted, duration, listed
from scopehooks.rules.resources import is_quarantined

MAX_FILES = 200


def text(overview: Overview, now: float) -> Iterator[str]:
    yield f"You are {who(overview.who)}."
    rows = [(task.name, _lease(task, now), listed(task.declaration.write, 4)) for task in overview.tasks]
    rows += [(name, "not used yet", path) for name, path in overview.unused_task_files.items()]
    yield from ["", "Tasks", *columns(sorted(rows))] if rows else ["No task is live."]
    yield from _team(overview.team, now) if overview.team else ()
    held = [
        (name, task.name, mode, "QUARANTINED" if is_quarantined(task, name) else value if mode == "partitioned" else "")
        for task in overview.tasks
        for name, (mode, value) in task.resources.items()
    ]
    yield from ["", "Resources", *columns(sorted(held))] if held else []
    over = [
        (w.task, "dead" if w.is_dead else "finished", w.root, w.kept_because or "`scopehooks prune` removes it")
        for w in overview.leftovers
    ]
    yield from ["", "Worktrees of tasks that are over", *columns(over)] if over else []
    queue = [
        (w.name, listed(w.wants), f"behind {listed(w.holders)}" if w.holders else "its turn", duration(now - w.since))
        for w in overview.waiters
    ]
    yield from ["", "Waiting", *columns(queue)] if queue else []
    yield from _sessions(overview, now)
    yield from _files(overview)


def _team(view: TeamView, now: float) -> Iterator[str]:
    known = view.known
    age = f"as of {duration(now - known.fetched_at)} ago" if known.fetched_at else "not fetched yet"
    rows = [
        (claim.name, f"{duration(ends_at - now)} left", listed(claim.declaration.write, 4))
        for claim, ends_at, _ in known.elsewhere()
    ]
    yield from ("", f"In other clones ({view.remote}, {age}; `scopehooks sync` fetches)")
    yield from columns(sorted(rows)) if rows else ["  No claim is known."]
    yield from (f"Task {name} has lost paths to {listed(winners)}." for name, winners in view.lost.items())
    yield from [f"Not shared, or only in part: {listed(view.unshared)}"] if view.unshared else []
    yield from [f"The last contact failed: {known.trouble}"] if known.trouble else []


def _team_data(view: TeamView) -> dict[str, Any]:
    known = view.known
    claims = [
        {"name": claim.name, "task": claim.task, "clone": claim.clone, "expiresAt": round(ends_at)}
        | claim.declaration.to_json()
        for claim, ends_at, _ in known.elsewhere()
    ]
    contact = {"fetchedAt": round(known.fetched_at) or None, "error": known.trouble or None}
    own = {"unshared": view.unshared, "lost": view.lost}
    return {"remote": view.remote, "clone": known.clone, "claims": claims} | own | contact


def _sessions(overview: Overview, now: float) -> Iterator[str]:
    if overview.sessions:
        yield from ("", "Sessions")
    for session in overview.sessions:
        age = duration(now - session.active_at)
        seen = (
            f"left {age} ago"
            if not session.is_present
            else f"idle for {age}"
            if session.is_idle
            else f"active {age} ago"
        )
        yield f"  {session.name}  {seen}, {counted(session.files, 'file')}" + (
            f", as task {listed(session.tasks)}" if session.tasks else ""
        )


def _files(overview: Overview) -> Iterator[str]:
    for position, view in enumerate(overview.checkouts):
        place = f"in {view.root}" if position else "here"
        if view.files:
            yield from ("", f"Uncommitted {place}")
            yield from columns([(file.code, file.path, _whose(file)) for file in view.files[:MAX_FILES]])
            if len(view.files) > MAX_FILES:
                yield f"  and {len(view.files) - MAX_FILES:,} more, which --format json lists"
        elif not position:
            yield from ("", "Nothing is uncommitted here.")


def data(overview: Overview) -> dict[str, Any]:
    roots = {view.id: view.root for view in overview.checkouts}
    return {
        "actor": {"kind": overview.who.kind, "tasks": _names(overview.who)},
        "tasks": [task_data(task, roots.get(task.worktree or "")) for task in overview.tasks],
        "sessions": [
            {"name": s.name, "harness": s.harness, "present": s.is_present, "files": s.files, "tasks": s.tasks}
            for s in overview.sessions
        ],
        "waiting": [{"name": w.name, "for": w.wants, "holders": w.holders} for w in overview.waiters],
        "leftoverWorktrees": list(map(leftover_data, overview.leftovers)),
        "team": _team_data(overview.team) if overview.team else None,
        "unusedTaskFiles": overview.unused_task_files,
        "files": [
            {"path": f.path, "status": f.code, "owner": f.owner, "predates": f.predates, "checkout": view.root}
            | {"writers": list(map(_writer_data, f.writers))}
            for view in overview.checkouts
            for f in view.files
        ],
    }


def task_data(task: Task, worktree: str | None) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "task": task.name,
        "worktree": worktree,
        "live": not task.lapsed,
        "expiresAt": round(task.expires_at),
    }
    facts["resources"] = {
        name: {
            "mode": mode,
            "value": value if mode == "partitioned" else None,
            "quarantined": is_quarantined(task, name),
        }
        for name, (mode, value) in task.resources.items()
    }
    return facts | task.declaration.to_json() | {"reviewed": task.reviewed, "widened": task.widened}


def who(actor: Who) -> str:
    if actor.tasks:
        return f"task {actor.name}" if actor.task else f"a session with tasks {listed([t.name for t in actor.tasks])}"
    if actor.unknown_task:
        return f"named as task {actor.unknown_task}, which is not claimed"
    return "a person" if actor.is_person else f"session {actor.name}" if actor.name else "a session with no task"


def _lease(task: Task, now: float) -> str:
    if task.lapsed:
        return f"lease ran out {duration(now - task.expires_at)} ago"
    place = f", in worktree {task.worktree.partition('/')[2]}" if task.worktree else ""
    return f"active {duration(now - task.active_at)} ago, {duration(task.expires_at - now)} left{place}"


def _names(actor: Who) -> list[str]:
    return [task.name for task in actor.tasks] or ([actor.name] if actor.name else [])


def _writer_data(writer: WriterView) -> dict[str, Any]:
    counts = {"added": writer.added, "removed": writer.removed}
    return {"name": writer.name, "subagent": writer.subagent, "unsureFor": writer.unsure_for} | counts


def _whose(file: FileView) -> str:
    whose = ", ".join(map(_writer, file.writers))
    whose += f" (was dirty before the claim of {file.predates})" if file.predates else ""
    return whose + (f" (shared with {listed(file.shared_with)})" if file.shared_with else "")


def _writer(writer: WriterView) -> str:
    name = f"{writer.name}/{writer.subagent[:8]}" if writer.subagent else writer.name
    name = f"unsure: {' or '.join(dict.fromkeys((*writer.unsure_for, name)))}" if writer.unsure_for else name
    counts = "" if writer.added is None else f" +{writer.added} -{writer.removed}"
    return name + counts
