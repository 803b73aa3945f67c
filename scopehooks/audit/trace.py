"""Where a commit went: amended, rebased, picked or reset, by whom, and into what."""

import re
from collections.abc import Iterator

from scopehooks.git import history
from scopehooks.guard.workspace import Workspace
from scopehooks.model.audit import Step
from scopehooks.model.errors import BadInput
from scopehooks.store.ledger import Event

MAX_STEPS = 50


def find(workspace: Workspace, typed: str) -> str:
    """A commit's full id, even after gc has deleted the commit."""
    if commit := workspace.checkout.resolve(typed):
        return commit
    prefix, matches = typed.lower(), set()
    if re.fullmatch(r"[0-9a-f]{4,40}", prefix):
        matches = {event.subject for event in _events(workspace, prefix)}
        for commit in dict(workspace.manifests.matches('"' + prefix)):
            if manifest := workspace.manifests.of(commit):
                ids = [commit, *manifest.sources, *(c for rewrite in manifest.rewrites for c in rewrite.commits)]
                matches.update(found for found in ids if found.startswith(prefix))
    if len(matches) > 1:
        raise BadInput(f"{typed} starts more than one commit id", *sorted(matches)[:5])
    if not matches:
        hint = "If it was made in another clone, fetch, and run `scopehooks sync`."
        raise BadInput(f"unknown revision: no commit here is or ever was {typed}", hint)
    return matches.pop()


def branches(workspace: Workspace, commit: str) -> list[str]:
    found = history.branches_with(workspace.checkout, commit) if workspace.objects.has(commit) else []
    return [ref for ref in found if not ref.endswith("/HEAD")]


def steps(workspace: Workspace, commit: str) -> list[Step]:
    found: list[Step] = []
    waiting, seen = [commit], {commit}
    while waiting and len(found) < MAX_STEPS:
        for step in _next_steps(workspace, waiting.pop(0)):
            found.append(step)
            if not step.dropped_from and step.into not in seen:
                seen.add(step.into)
                waiting.append(step.into)
    # An aborted rebase leaves copies that lead nowhere.
    ends = {step.into for step in found if not step.dropped_from} - {step.commit for step in found}
    dead = {commit for commit in ends if not branches(workspace, commit)}
    return [step for step in found if step.into not in dead] if dead < ends else found


def _next_steps(workspace: Workspace, commit: str) -> list[Step]:
    events = _events(workspace, commit)
    found = [
        Step(commit, e.data["how"], e.data["into"], e.data["actor"], e.data["task"], e.data.get("ref")) for e in events
    ]
    # The end of a rebase also drops each commit that it copied.
    copied_by = {step.how for step in found if not step.dropped_from}
    found = [step for step in found if not (step.dropped_from and step.how in copied_by)]
    places = branches(workspace, commit)
    found = [step for step in found if step.dropped_from not in places]  # it has been put back since
    if not any(ref.startswith("refs/heads/") for ref in places):
        found += _told_by_manifests(workspace, commit)
    if not found and not any(ref.startswith("refs/remotes/") for ref in places):
        found += _copies_by_a_forge(workspace, commit)
    return list(dict.fromkeys(found))


def _copies_by_a_forge(workspace: Workspace, commit: str) -> Iterator[Step]:
    """Commits with no manifest that bring in all that this one's lists."""
    objects, manifest = workspace.objects, workspace.manifests.of(commit)
    listed = {(file.path, file.blob) for file in manifest.files} if manifest else set()
    path, blob = next(((path, blob) for path, blob in listed if blob), ("", None))
    for other in history.bringing_in(workspace.checkout, path, blob) if blob and objects.has(blob) else ():
        changes = {(change.path, change.blob) for change in objects.changes(objects.commit(other).parent, other)}
        if listed <= changes and not workspace.manifests.of(other):
            yield Step(commit, "rebase" if listed == changes else "squash", other, "unknown", None)


def _told_by_manifests(workspace: Workspace, commit: str) -> Iterator[Step]:
    """What happened in another clone."""
    for other in dict(workspace.manifests.matches(commit)):
        if not (manifest := workspace.manifests.of(other)):
            continue
        if manifest.rewrites and commit in (last := manifest.rewrites[-1]).commits:
            yield Step(commit, last.how, other, last.actor, last.task)
        elif commit in manifest.sources and not manifest.rewrites:
            is_merge = workspace.objects.has(other) and commit in workspace.objects.commit(other).parents
            yield Step(commit, "merge" if is_merge else "squash", other, manifest.actor, manifest.task)


def _events(workspace: Workspace, prefix: str) -> list[Event]:
    return workspace.recall(lambda store: store.events_about(prefix))
