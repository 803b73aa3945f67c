"""Turns a commit or a reset into an effect before git starts."""

import os
from collections.abc import Collection
from typing import Any

from scopehooks.agents import ahead_of_files
from scopehooks.agents.checkouts import Place
from scopehooks.agents.shell.words import UNKNOWN
from scopehooks.git import history, index, worktree
from scopehooks.guard import commits
from scopehooks.guard.decisions import decide, enforce, require
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.model.effect import DropCommits, How, Write


def commit(place: Place, taken: Collection[str], is_only: bool, amends: bool, **more: Any) -> None:
    """`taken` comes from the disk, as with -a or a pathspec. `more` has the effect's other fields."""
    workspace, scene, is_here = place.workspace, place.scene, not place.moves_head
    with index.private_index(place.checkout, f"scopehooks-ahead.{os.urandom(4).hex()}") as private:
        staged = worktree.staged_changes(private, workspace.head)
        index.set_entries(private, {c.path: c.old for c in staged if is_only or c.path in place.will_unstage})
        index.stage(private, {*taken, *(() if is_only else place.will_stage)} - place.will_unstage.difference(taken))
        effect = commits.staged(
            scene, private, amends=amends and is_here and bool(workspace.head), from_checkout=is_here, **more
        )
    if place.will_claim:  # as what it will commit is not known yet. The git hooks see the outcome.
        ahead_of_files.disturb(place, "commit", How.STAGE, [change.path for change in effect.split.authored])
    else:
        require(scene, "amend" if amends else "commit", effect, effect.operation.name)
        # What the same command line is about to write is not on the disk yet.
        facts, unwritten = LiveFacts(scene), place.will_write & {*place.will_stage, *taken} - place.dirty.keys()
        if unwritten:
            enforce(
                scene, "commit", decide(scene, Write([facts.planned(path, None) for path in sorted(unwritten)]), facts)
            )
    place.will_unstage |= {change.path for change in effect.changes}
    place.will_stage -= place.will_unstage
    place.moves_head = True


def move(place: Place, target: str, ref: str | None = None) -> None:
    """The git hook would also refuse this, but only once the files had moved."""
    checkout = place.checkout
    ref = ref or checkout.branch() or "HEAD"
    old = checkout.resolve(ref) if UNKNOWN not in ref and (ref == "HEAD" or ref.startswith("refs/heads/")) else None
    new = None if UNKNOWN in target or place.moves_head else checkout.resolve(target)
    place.moves_head = True
    place.will_point_at |= {ref: new} if new else {}
    if old and new and (lost := history.left_on_no_branch(checkout, ref, old, new)):
        require(place.scene, "reset", DropCommits(ref, old, new, lost))


def delete(place: Place, ref: str) -> None:
    checkout, head = place.checkout, place.workspace.head
    old = checkout.resolve(ref) if UNKNOWN not in ref and ref.startswith("refs/heads/") else None
    if old and head and not place.moves_head and (lost := history.left_on_no_branch(checkout, ref, old, head)):
        require(place.scene, "branch move", DropCommits(ref, old, head, lost))
