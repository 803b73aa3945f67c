"""`scopehooks commit`: exactly the actor's changes, from a private index, one caller at a time."""

import os
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from scopehooks.audit import manifest_writer
from scopehooks.git import carried, committing, index, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.committing import Extras
from scopehooks.git.operation import Operation, current
from scopehooks.guard import judging, leases, marks, signatures
from scopehooks.guard import scene as acting
from scopehooks.guard.judging import Judgement, Proposal
from scopehooks.guard.refusals import enforce
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import trailer
from scopehooks.model.change import Change, Commit
from scopehooks.model.errors import SELF, BadInput, CannotCheck, Declined
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.notice import Topic
from scopehooks.model.who import Who
from scopehooks.rules import commits
from scopehooks.store.files import turn_taken
from scopehooks.tasks import selection
from scopehooks.tasks.selection import Selection

TURN_PATIENCE = 1800.0  # those ahead may each run a test suite in their hooks
RACE_PATIENCE = 60.0


class Landed(NamedTuple):
    commit: Commit
    task: str | None
    changes: Sequence[Change]


def turn_in(checkout: Checkout) -> AbstractContextManager[object]:
    """Held while `commit` or `land` moves this checkout's branch."""
    return turn_taken(checkout.git_dir / "scopehooks-commit.turn", TURN_PATIENCE)


def commit(workspace: Workspace, message: bytes | None, requested: Sequence[str], has_hook_files: bool) -> Landed:
    checkout = workspace.checkout
    if workspace.env.get(committing.JUDGED_VARIABLE):
        raise Declined("`scopehooks commit` cannot run inside a hook of another `scopehooks commit`")
    extras = committing.extras(checkout, has_hook_files)
    if any(extras):
        workspace.need_caller()
    with turn_in(checkout):
        deadline, attempts = time.monotonic() + RACE_PATIENCE, 0
        # A plain `git commit` takes no turn, and may land first.
        while not (landed := _attempt(workspace, message, requested, extras)):
            attempts += 1
            if attempts > 5 and time.monotonic() > deadline:
                hint = f"If no git command is running, remove the stale .lock file under {checkout.common_dir}."
                raise CannotCheck("the branch is locked, or keeps moving", hint)
            time.sleep(0.02)
        workspace.look_again()
        workspace.publish_manifests()
        marks.look_for_clean(workspace, [change.path for change in landed.changes])
    return landed


def tree_of_own_changes(workspace: Workspace, scene: Scene) -> tuple[Who, str]:
    """What `commit` would commit now, and as whom."""
    checkout = workspace.checkout
    operation = signatures.without_their_squash(workspace, scene, current(checkout))
    _require_resolved(checkout)
    chosen = selection.select(workspace, scene, [])
    with index.private_index(checkout, f"scopehooks-verify.{os.getpid()}") as private:
        _fill(workspace, scene._replace(actor=chosen.actor), private, operation, chosen)
        return chosen.actor, private.git("write-tree").strip()


def _attempt(workspace: Workspace, message: bytes | None, requested: Sequence[str], extras: Extras) -> Landed | None:
    workspace.look_again()
    checkout, operation = workspace.checkout, current(workspace.checkout)
    if requested and operation.is_untraced:
        operation = Operation()  # what is staged may be a neighbour's pick
    if operation.is_carrying:
        workspace.need_caller()
    _require_client(workspace)
    scene = acting.act(workspace)
    operation = signatures.without_their_squash(workspace, scene, operation)
    is_carrying = operation.is_carrying
    if message is None and not is_carrying:
        raise BadInput("a commit needs a message", next_command=(SELF, "commit", "-m", "<message>"))
    enforce(workspace, scene, "commit", Judgement(scene.actor, signatures.judge_paused(workspace, scene, operation)))
    _require_resolved(checkout)
    only_carried = is_carrying and not requested and bool(commits.judge_identity(scene.actor))
    chosen = Selection(scene.actor, [], set()) if only_carried else selection.select(workspace, scene, requested)
    scene = scene._replace(actor=chosen.actor)
    message_file = checkout.git_dir / "scopehooks-message"
    with index.private_index(checkout, "scopehooks-index") as private:
        proposal, judgement = _fill(workspace, scene, private, operation, chosen)
        if not proposal.changes and not operation.merging:
            who = f" for task {scene.actor.name}" if scene.actor.name else ""
            raise Declined(f"there is nothing to commit{who}", next_command=(SELF, "status"))
        if not requested and not scene.actor.tasks and len(judgement.authored) > 1 and _no_sweeps(workspace):
            judgement.findings.append(Finding(Rule.SWEEP, why=Why.CONFIG))
        enforce(workspace, scene, "commit", judgement, operation.name)
        scene = scene._replace(actor=judgement.actor)
        try:
            if message is not None:
                message_file.write_bytes(committing.cleaned(checkout, message))
            if is_carrying:
                return _conclude(
                    workspace, scene, private, proposal, judgement, None if message is None else message_file
                )
            return _make(workspace, scene, private, proposal, message_file, extras)
        finally:
            message_file.unlink(missing_ok=True)


def _fill(
    workspace: Workspace, scene: Scene, private: Checkout, operation: Operation, chosen: Selection
) -> tuple[Proposal, Judgement]:
    """Make the private index hold HEAD, what is carried, and the chosen files."""
    head = workspace.head
    mine = {file.path for file in chosen.files}
    staged = Proposal(head, worktree.staged_changes(private, head), operation)
    sources = carried.sources_of(private, workspace.objects, head, operation, staged.changes)
    slipped, clean, dropped = judging.not_carried(workspace, scene, staged, sources)
    others = {change.path: clean.get(change.path, change.old) for change in slipped} | {
        path: clean[path] for path in dropped
    }
    index.set_entries(private, {path: entry for path, entry in others.items() if path not in mine})
    # Staged files are read from the disk too, since a neighbour's reset may have unstaged them by now.
    removed = {file.path for file in chosen.files if file.code == "D "}
    index.set_entries(private, dict.fromkeys(removed))
    present = (f.path for f in chosen.files if f.differs_from_index or os.path.lexists(private.root / f.path))
    index.stage(private, [path for path in present if path not in removed])

    def judged() -> tuple[Proposal, Judgement]:
        proposal = Proposal(head, worktree.staged_changes(private, head), operation, named=chosen.named)
        return proposal, judging.judge(workspace, scene, proposal)

    proposal, judgement = judged()
    unchanged = mine.difference(change.path for change in proposal.changes)
    if still_there := [file.path for file in chosen.files if file.is_untracked and file.path in unchanged]:
        workspace.tell(Topic.STILL_ON_DISK, "", *still_there)
    # A file that is merely out of date holds no work of the actor's.
    if behind := {f.path for f in judgement.findings if f.why in (Why.MOVED_BASE, Why.STALE_INDEX)} - chosen.named:
        index.set_entries(private, {c.path: c.old for c in proposal.changes if c.path in behind})
        workspace.tell(Topic.LEFT_BEHIND, "", *sorted(filter(None, behind)))
        return judged()
    return proposal, judgement


def _make(
    workspace: Workspace, scene: Scene, private: Checkout, proposal: Proposal, message_file: Path, extras: Extras
) -> Landed | None:
    checkout = workspace.checkout
    hooks = (("pre-commit",), ("prepare-commit-msg", str(message_file), "message"), ("commit-msg", str(message_file)))
    for hook in hooks if extras.has_hooks else ():
        if not committing.run_hook(private, *hook):
            raise Declined(f"the repository's {hook[0]} hook failed, so nothing was committed")
    if not message_file.read_bytes().strip():
        raise BadInput("the commit message is empty")
    if scene.actor.name and not trailer.tasks_named(message_file.read_text(errors="replace")):
        committing.add_trailer(checkout, message_file, scene.actor.name)
    chosen = {change.path for change in proposal.changes}

    def written() -> tuple[Commit, Proposal, Judgement]:
        made = workspace.objects.commit(
            committing.write_commit(private, proposal.head, message_file.read_bytes(), extras.signs)
        )
        final = proposal._replace(changes=workspace.objects.changes(proposal.head, made.id), message=made.message)
        return made, final, judging.judge(workspace, scene, final)

    # Those hooks may have staged more, as `git add -u` does, or changed the message.
    made, proposal, judgement = written()
    if swept := {f.path: f.rule for f in judgement.findings if f.path and f.path not in chosen}:
        index.set_entries(private, {change.path: change.old for change in proposal.changes if change.path in swept})
        workspace.tell(Topic.LEFT_OUT, "", *(f"{path}, which a hook staged [{rule}]" for path, rule in swept.items()))
        made, proposal, judgement = written()
    enforce(workspace, scene, "commit", judgement)
    if checkout.resolve("HEAD") != proposal.head:
        return None
    _require_client(workspace)
    manifest_writer.record(workspace, scene, made, proposal, judgement)
    workspace.manifests.secure(may_publish=True)
    # Staged first: a crash then leaves these files staged, where the other order would leave the index stale.
    index.set_entries(checkout, {change.path: change.new for change in proposal.changes})
    if not committing.advance_head(checkout, made, extras.has_hooks):
        return None
    index.refresh(checkout)
    if extras.has_hooks:
        committing.run_hook(checkout, "post-commit")
    return Landed(made, scene.actor.name, proposal.changes)


def _conclude(
    workspace: Workspace,
    scene: Scene,
    private: Checkout,
    proposal: Proposal,
    judgement: Judgement,
    message_file: Path | None,
) -> Landed:
    checkout, objects, operation = workspace.checkout, workspace.objects, proposal.operation
    if judgement.authored and commits.judge_identity(scene.actor):
        enforce(workspace, scene, "commit", judgement._replace(findings=[Finding(Rule.NO_TASK)]), operation.name)
    picked = objects.commit(operation.picking) if operation.picking and operation.step else None
    if not committing.conclude_operation(private, message_file, picked, scene.actor.name):
        raise Declined(f"git could not finish the {operation.name}")
    workspace.look_again()
    assert workspace.head
    made = objects.commit(workspace.head)
    changes = objects.changes(made.parent, made.id)
    index.set_entries(checkout, {change.path: change.new for change in judgement.authored})
    if made.parent:  # what was missing from the merge is missing from the checkout too
        index.put_back(checkout, objects, made.id, made.parent)
    index.refresh(checkout)
    if not workspace.manifests.of(made.id) and changes == list(proposal.changes):  # the hooks are off in this shell
        manifest_writer.record(workspace, scene, made, proposal, judgement)
        workspace.publish_manifests()
    return Landed(made, scene.actor.name, changes)


def _require_client(workspace: Workspace) -> None:
    """Ctrl-C ends the worker's client, and not the worker."""
    if workspace.invocation.client and not leases.started_at(workspace.invocation.client):
        raise Declined("the command was interrupted")


def _require_resolved(checkout: Checkout) -> None:
    if unmerged := worktree.unmerged_paths(checkout):
        paused = current(checkout).name or "stash pop"
        raise Declined(
            f"a {paused} is in progress in this checkout, and some files are still in conflict",
            *unmerged[:20],
            "If you did not start it, leave those files alone, and commit once it is over.",
            "If you did, resolve each, mark it with `git add`, and commit again.",
            next_command=("git", "status"),
        )


def _no_sweeps(workspace: Workspace) -> bool:
    return workspace.plans.config().sweep == "always"
