"""Judges a commit or a reset before git starts, with the same code as the git hooks."""

import os
from collections.abc import Collection

from scopehooks.agents.ahead_of_files import write_findings
from scopehooks.agents.checkouts import Place
from scopehooks.agents.shell.words import UNKNOWN
from scopehooks.git import history, index, worktree
from scopehooks.guard import dropped_commits, judging
from scopehooks.guard.judging import Judgement
from scopehooks.guard.refusals import enforce


def judge_commit(place: Place, taken: Collection[str], is_only: bool, amends: bool, message: str | None) -> None:
    """`taken` comes from the disk, as with -a or a pathspec."""
    workspace, scene, checkout = place.workspace, place.scene, place.checkout
    with index.private_index(checkout, f"scopehooks-ahead.{os.urandom(4).hex()}") as private:
        staged = worktree.staged_changes(private, workspace.head)
        index.set_entries(private, {c.path: c.old for c in staged if is_only or c.path in place.will_unstage})
        index.stage(
            private, (set(taken) | (set() if is_only else place.will_stage)) - place.will_unstage.difference(taken)
        )
        proposal = judging.staged(workspace, private)._replace(message=message, amends=amends and bool(workspace.head))
    judgement = judging.judge(workspace, scene, proposal)
    findings = place.still_standing(judgement.findings)
    # What the same command line is about to write is not on the disk yet.
    unwritten = sorted(place.will_write & (place.will_stage | set(taken)) - place.dirty.keys())
    findings += place.still_standing(write_findings(place, unwritten)) if unwritten else []
    if proposal.amends and not place.moves_head:
        findings += dropped_commits.judge_amend(workspace, scene, proposal)
    enforce(
        workspace,
        scene,
        "amend" if amends else "commit",
        judgement._replace(findings=findings),
        proposal.operation.name,
    )
    place.will_unstage |= {change.path for change in proposal.changes}
    place.will_stage -= place.will_unstage
    place.moves_head = True


def judge_move(place: Place, target: str, ref: str | None = None) -> None:
    """The git hook would also refuse this, but only once the files had moved."""
    workspace, checkout = place.workspace, place.checkout
    ref = ref or checkout.branch() or "HEAD"
    is_known = UNKNOWN not in ref and (ref == "HEAD" or ref.startswith("refs/heads/"))
    old, new = (
        checkout.resolve(ref) if is_known else None,
        None if UNKNOWN in target or place.moves_head else checkout.resolve(target),
    )
    place.moves_head = True
    if old and new and (lost := history.left_on_no_branch(checkout, ref, old, new)):
        findings = dropped_commits.judge_dropped(workspace, place.scene, ref, old, new, lost)
        enforce(workspace, place.scene, "reset", Judgement(place.scene.actor, findings))
