"""`scopehooks commit`: exactly the actor's changes, from a private index, one caller at a time."""

import contextlib
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from scopehooks.audit import manifest_writer
from scopehooks.git import committing, index, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.committing import Extras, UserHooks
from scopehooks.git.objects import Conflict
from scopehooks.git.operation import current
from scopehooks.guard import actions, commits, leases, queue
from scopehooks.guard.decisions import decide, enforce, require
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import trailer
from scopehooks.model.change import Change, Commit
from scopehooks.model.effect import Decision, MakeCommit
from scopehooks.model.errors import SELF, BadInput, CannotCheck, Declined
from scopehooks.model.notice import Topic
from scopehooks.model.who import Who
from scopehooks.store.files import turn_taken
from scopehooks.tasks import gathering

TURN_PATIENCE = 1800.0  # those ahead may each run a test suite in their hooks
RACE_PATIENCE = 60.0


class Landed(NamedTuple):
    commit: Commit
    who: Who
    changes: Sequence[Change]


def turn_in(checkout: Checkout) -> AbstractContextManager[object]:
    """Held while `commit` or `land` moves this checkout's branch."""
    return turn_taken(checkout.git_dir / "scopehooks-commit.turn", TURN_PATIENCE)


class Request(NamedTuple):
    message: bytes | None
    paths: Sequence[str]
    unsure: str | None  # what to do with the changes that are in doubt
    amends: str | None = None  # the commit to replace
    author: Mapping[str, str] = {}  # git's variables
    signs: bool = False


def commit(workspace: Workspace, request: Request, hook_files: Collection[str]) -> Landed:
    checkout = workspace.checkout
    if workspace.env.get(committing.JUDGED_VARIABLE):
        raise Declined("`scopehooks commit` cannot run inside a hook of another `scopehooks commit`")
    extras = committing.extras(checkout, hook_files)
    extras = extras._replace(signs=extras.signs or request.signs)
    if extras.signs or extras.has_filters:
        workspace.need_caller()
    with turn_in(checkout):
        deadline, attempts = time.monotonic() + RACE_PATIENCE, 0
        # A plain `git commit` takes no turn, and may land first. A neighbour may save a file as it is staged.
        while not (landed := _attempt(workspace, request, extras)):
            attempts += 1
            if attempts > 5 and time.monotonic() > deadline:
                hint = f"If no git command is running, remove the stale .lock file under {checkout.common_dir}."
                raise CannotCheck("the branch is locked, or keeps moving", hint)
            time.sleep(0.02)
        workspace.look_again()
        workspace.publish_manifests()
        actions.look_for_clean(workspace)
    return landed


def _attempt(workspace: Workspace, request: Request, extras: Extras) -> Landed | None:
    workspace.look_again()
    checkout, message = workspace.checkout, request.message
    if request.amends not in (None, workspace.head):
        raise Declined("another commit has landed meanwhile", next_command=(SELF, "commit", "-m", "<message>"))
    if (paused := current(checkout)).is_carrying:
        if request.amends or request.author or request.signs:
            raise Declined(f"a {paused.name} is paused here, and is finished without --amend, --author or -S")
        workspace.need_caller()
    elif message is None:
        raise _no_message()
    _require_client(workspace)
    scene = actions.act(workspace)
    queue.tell(scene)
    gathered = gathering.gather(scene, request.paths, message is not None, request.unsure, bool(request.amends))
    operation = gathered.effect.operation
    scene.who = enforce(scene, "commit", gathered.decision, operation.name).who
    if message is None and not operation.is_carrying:
        raise _no_message()
    gathering.require_resolved(checkout)
    message_file = checkout.git_dir / "scopehooks-message"
    with index.private_index(checkout, "scopehooks-index") as private:
        effect, decision = gathering.fill(scene, private, gathered)
        if gathered.is_outdated(decision):
            return None
        if not effect.changes and not operation.merging and not request.amends:
            whose = f" for {scene.who.kind} {scene.who.name}" if scene.who.name else ""
            raise Declined(f"there is nothing to commit{whose}", next_command=(SELF, "status"))
        scene.who = enforce(scene, "commit", decision, operation.name).who
        try:
            if message is not None:
                message_file.write_bytes(committing.cleaned(checkout, message))
            if operation.is_carrying:
                return _conclude(scene, private, effect, None if message is None else message_file)
            return _make(scene, private, effect, message_file, extras, gathered.parts, request)
        finally:
            message_file.unlink(missing_ok=True)


def _no_message() -> BadInput:
    return BadInput("a commit needs a message", next_command=(SELF, "commit", "-m", "<message>"))


def _make(
    scene: Scene,
    private: Checkout,
    staged: MakeCommit,
    message_file: Path,
    extras: Extras,
    parts: Collection[str],
    request: Request,
) -> Landed | None:
    workspace, checkout, name = scene.workspace, scene.checkout, scene.who.name
    hooks, file = UserHooks(extras.hooks, workspace.env, workspace.invocation.run_in_client), str(message_file)
    for hook in (("pre-commit",), ("prepare-commit-msg", file, "message"), ("commit-msg", file)):
        if not hooks.run(private, *hook):
            raise Declined(f"the repository's {hook[0]} hook failed, so nothing was committed")
    if not message_file.read_bytes().strip():
        raise BadInput("the commit message is empty")
    if name and not trailer.tasks_named(message_file.read_text(errors="replace")):
        committing.add_trailer(checkout, message_file, name)
    final = request._replace(message=message_file.read_bytes(), signs=extras.signs)
    made, effect, decision = _written(scene, private, staged, final)
    if checkout.resolve("HEAD") != effect.head:
        return None
    enforce(scene, "amend" if request.amends else "commit", decision)
    _require_client(workspace)
    manifest_writer.record(scene, made, effect, decision)
    workspace.manifests.secure(may_publish=True)
    # Staged first: a crash then leaves these files staged, where the other order would leave the index stale.
    _stage_for_real(scene, effect.changes, parts)
    _require_client(workspace)  # that may have waited for the index
    if not committing.advance_head(checkout, made, effect.head, hooks):
        return None
    index.refresh(checkout)
    hooks.run(checkout, "post-commit")
    return Landed(made, scene.who, effect.changes)


def _written(
    scene: Scene, private: Checkout, staged: MakeCommit, request: Request
) -> tuple[Commit, MakeCommit, Decision]:
    """The user's hooks may have staged more, as `git add -u` does. What of that is not the actor's is left out."""
    objects, chosen = scene.workspace.objects, {change.path for change in staged.changes}
    replaced = objects.commit(request.amends) if request.amends else None
    parents = replaced.parents if replaced else list(filter(None, [staged.head]))
    author = {**(committing.author_of(replaced) if replaced else {}), **request.author}
    while True:
        tree = private.git("write-tree").strip()
        made = objects.commit(
            committing.commit_tree(private, tree, parents, request.message or b"", request.signs, author)
        )
        fields = {"message": made.message, "named": staged.named, "is_gathered": True, "amends": bool(replaced)}
        effect = commits.proposed(scene, staged.head, objects.changes(staged.head, made.id), staged.operation, **fields)
        decision = decide(scene, effect)
        rules = {finding.path: finding.rule for finding in decision.findings}
        if not (swept := [change for change in effect.changes if change.path in rules and change.path not in chosen]):
            return made, effect, decision
        index.set_entries(private, {change.path: change.old for change in swept})
        scene.workspace.tell(Topic.LEFT_OUT, "", *(f"{c.path}, which a hook staged [{rules[c.path]}]" for c in swept))


def _stage_for_real(scene: Scene, changes: Sequence[Change], parts: Collection[str]) -> None:
    """What a neighbour has staged of a file that we share stays staged."""
    entries = {change.path: change.new for change in changes}
    for theirs in worktree.staged_changes(scene.checkout, scene.workspace.head, parts) if parts else ():
        if theirs.path in parts and theirs.path in entries:
            with contextlib.suppress(Conflict):
                entries[theirs.path] = scene.workspace.objects.merged(theirs.old, theirs.new, entries[theirs.path])
    index.set_entries(scene.checkout, entries)


def _conclude(scene: Scene, private: Checkout, staged: MakeCommit, message_file: Path | None) -> Landed:
    workspace, checkout, objects, operation = scene.workspace, scene.checkout, scene.workspace.objects, staged.operation
    # Git's own commit is judged by the hooks, to which no file was named.
    effect = staged._replace(message="", is_gathered=not scene.who.is_untraced)
    decision = require(scene, "commit", effect, operation.name)
    picked = objects.commit(operation.picking) if operation.picking and operation.step else None
    if not committing.conclude_operation(private, message_file, picked, scene.who.name):
        raise Declined(f"git could not finish the {operation.name}")
    workspace.look_again()
    assert workspace.head
    made = objects.commit(workspace.head)
    changes = objects.changes(made.parent, made.id)
    index.set_entries(checkout, {change.path: change.new for change in decision.authored})
    if made.parent:  # what was missing from the merge is missing from the checkout too
        index.put_back(checkout, objects, made.id, made.parent)
    index.refresh(checkout)
    if not workspace.manifests.of(made.id) and changes == list(effect.changes):  # the hooks are off in this shell
        manifest_writer.record(scene, made, effect, decision)
        workspace.publish_manifests()
    return Landed(made, scene.who, changes)


def _require_client(workspace: Workspace) -> None:
    """Ctrl-C ends the worker's client, and not the worker."""
    if workspace.invocation.client and not leases.is_alive(workspace.invocation.client):
        raise Declined("the command was interrupted")
