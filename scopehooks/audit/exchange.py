"""Exchanges manifests with a remote, and merges those from several clones with none lost."""

import contextlib
import random
import time
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from scopehooks.git import history, notes, pushes, remote
from scopehooks.guard.workspace import Workspace
from scopehooks.model import manifest
from scopehooks.model.errors import CannotCheck
from scopehooks.model.manifest import NewerManifest, UnreadableManifest

MAX_ROUNDS = 30
_STAMP = "scopehooks-synced"


class Exchanged(NamedTuple):
    received: int
    sent: int


def sync(workspace: Workspace, name: str, send: bool = True, arriving: Collection[str] = ()) -> Exchanged:
    """`arriving` has the tips of a push that is under way."""
    push_url = remote.separate_push_url(workspace.checkout, name) if send else None
    received, sent = _exchange(workspace, name, send and not push_url, arriving)
    more, sent = _exchange(workspace, push_url, True, arriving) if push_url else (0, sent)
    (workspace.checkout.common_dir / _STAMP).touch()
    return Exchanged(received + more, sent)


def last_synced(workspace: Workspace) -> float:
    stamp = workspace.checkout.common_dir / _STAMP
    return stamp.stat().st_mtime if stamp.exists() else 0


def _exchange(workspace: Workspace, name: str, send: bool, arriving: Collection[str]) -> Exchanged:
    checkout, objects, manifests = workspace.checkout, workspace.objects, workspace.manifests
    manifests.sweep()
    received, failure = 0, None
    tips_there = cache(lambda: [*arriving, *_tips_of(workspace, name)])
    tried_on: list[str | None] = []
    for _ in range(MAX_ROUNDS):
        theirs, before = remote.fetch_notes(checkout, name), checkout.resolve(notes.REF)
        if theirs:
            manifests.take_in(theirs, prefer=_is_better)
        ours = checkout.resolve(notes.REF)
        received += len(notes.added(objects, before, ours))
        unsent = notes.added(objects, theirs, ours) if send else {}
        here = [commit for commit in unsent if objects.has(commit)]
        there = history.reached(checkout, here, tips_there()) if here else set()
        there |= {commit for commit in unsent if notes.read(objects, theirs, commit) is not None}
        if not there:
            return Exchanged(received, 0)
        if tried_on.count(theirs) > 1:
            break  # the remote has not moved, so this was no race with another clone
        tried_on.append(theirs)
        # Built on the remote's commit alone, so that no other manifest goes along as history.
        outgoing = notes.commit_with(objects, theirs, {c: objects.content(unsent[c]) for c in there}, [theirs])
        if not (failure := remote.push_notes(checkout, name, outgoing)):
            manifests.take_in(outgoing, prefer=_is_better)
            return Exchanged(received, len(there))
        time.sleep(random.uniform(0, 0.2))
    hint = "The remote's manifests were fetched. To only fetch, use --fetch-only."
    raise CannotCheck("could not push manifests", *(failure or "").splitlines(), hint)


def _tips_of(workspace: Workspace, name: str) -> list[str]:
    """The remote may have moved on to commits that were not fetched, so what was last seen of it counts too."""
    checkout = workspace.checkout
    names = {name, *(known for known, url in pushes.urls(checkout).items() if url == name)}
    return [
        *pushes.tips(checkout, name).values(),
        *(one.tip for one in pushes.tracked(checkout) if one.remote in names),
    ]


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
