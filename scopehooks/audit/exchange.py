"""Exchanges manifests with a remote, and merges those from several clones with none lost."""

import contextlib
import random
import time
from typing import NamedTuple

from scopehooks.git import notes, remote
from scopehooks.guard.workspace import Workspace
from scopehooks.model import manifest
from scopehooks.model.errors import CannotCheck
from scopehooks.model.manifest import NewerManifest, UnreadableManifest

MAX_ROUNDS = 30
_STAMP = "scopehooks-synced"


class Exchanged(NamedTuple):
    received: int
    sent: int


def sync(workspace: Workspace, name: str, send: bool = True) -> Exchanged:
    push_url = remote.separate_push_url(workspace.checkout, name) if send else None
    received, sent = _exchange(workspace, name, send and not push_url)
    more, sent = _exchange(workspace, push_url, True) if push_url else (0, sent)
    workspace.manifests.publish()  # which notes the new tip
    (workspace.checkout.common_dir / _STAMP).touch()
    return Exchanged(received + more, sent)


def last_synced(workspace: Workspace) -> float:
    stamp = workspace.checkout.common_dir / _STAMP
    return stamp.stat().st_mtime if stamp.exists() else 0


def _exchange(workspace: Workspace, name: str, send: bool) -> Exchanged:
    checkout, objects = workspace.checkout, workspace.objects
    workspace.manifests.publish()
    received, failure = 0, None
    tried_on: list[str | None] = []
    for _ in range(MAX_ROUNDS):
        theirs, before = remote.fetch_notes(checkout, name), checkout.resolve(notes.REF)
        if theirs:
            with workspace.manifests.turn():
                notes.merge(checkout, objects, theirs, prefer=_is_better)
        ours = checkout.resolve(notes.REF)
        received += len(notes.added(objects, before, ours))
        outgoing = notes.added(objects, theirs, ours) if send else {}
        if not ours or not outgoing:
            return Exchanged(received, 0)
        if tried_on.count(theirs) > 1:
            break  # the remote has not moved, so this was no race with another clone
        tried_on.append(theirs)
        if not (failure := remote.push_notes(checkout, name, ours)):
            return Exchanged(received, len(outgoing))
        time.sleep(random.uniform(0, 0.2))
    hint = "The remote's manifests were fetched. To only fetch, use --fetch-only."
    raise CannotCheck("could not push manifests", *(failure or "").splitlines(), hint)


def _is_better(ours: bytes, theirs: bytes) -> bool:
    """The remote's note stays, unless it is damaged or ours is the same with more checks."""
    if _is_damaged(ours) or _is_damaged(theirs):
        return not _is_damaged(ours)
    with contextlib.suppress(UnreadableManifest):
        mine, other = manifest.decode(ours), manifest.decode(theirs)
        return mine._replace(evidence=()) == other._replace(evidence=()) and len(mine.evidence) > len(other.evidence)
    return False


def _is_damaged(content: bytes) -> bool:
    try:
        manifest.decode(content)
    except UnreadableManifest as error:
        return not isinstance(error, NewerManifest)
    return False
