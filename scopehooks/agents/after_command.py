"""Once a call has ended: what it harmed, and the commits of a harness that runs git with hooks off."""

from collections.abc import Collection

from scopehooks.agents.checkouts import Place
from scopehooks.audit import manifest_writer
from scopehooks.git import history, operation
from scopehooks.githooks.branch_move import identity_of
from scopehooks.guard import commits, paused, stashes
from scopehooks.guard.decisions import decide
from scopehooks.guard.scene import Scene
from scopehooks.model.change import Commit
from scopehooks.model.effect import DropCommits
from scopehooks.model.layer import Origin, Work
from scopehooks.model.notice import Topic
from scopehooks.model.operation import Operation
from scopehooks.model.session import Call
from scopehooks.ownership import attribution, weave
from scopehooks.store.dirty_files import Fate

_MAY_PAUSE = frozenset(("rebase", "merge", "pull", "cherry-pick", "revert"))


def tell_of_harm(scene: Scene, call: Call, written: Collection[str]) -> None:
    """What no reading of the call could foresee."""
    workspace, who, ownership = scene.workspace, scene.who, scene.ownership
    if (
        unsure := sorted(set(ownership.unsure_of(who)).difference(call.was_unsure))
        if call.is_command or call.expects
        else []
    ):
        workspace.tell(Topic.UNSURE, "", *unsure)
    if intruded := [path for path in written if _has_intruded(scene, path)]:
        workspace.tell(Topic.INTRUDED, "", *intruded)
    if call.is_command and not any(other.is_command and not other.is_background for other in ownership.calls):
        # With another command running, the owner may have discarded it just now.
        lost = (
            one for one in workspace.store.files.shelved(since=call.started_at) if one.checkout == scene.checkout.id
        )
        harmed = (one for one in lost if one.fate == Fate.LOST and one.path not in scene.files)
        if gone := {
            one.path for one in harmed if not all(ownership.is_own(who, layer, True) for layer in one.work.layers)
        }:
            workspace.tell(Topic.VANISHED, "", *sorted(gone))


def _has_intruded(scene: Scene, path: str) -> bool:
    own, work = scene.ownership.own(scene.who, path), scene.files[path]
    layers = scene.ownership.layers(path)
    changed = (
        {line.added for line in work.lines if line.removed in own} & weave.foundations(work.lines, own) if work else ()
    )
    is_agents = any(n is not None and scene.ownership.name_of(layers[n].writer) for n in changed)
    return is_agents or any(layers[n].origin == Origin.INTRUDED for n in own)


def sign_ahead(place: Place, git_commands: Collection[str]) -> None:
    """The same command line may go on to commit."""
    if not {"switch", "checkout"}.isdisjoint(git_commands):
        paused.sign(place.workspace, paused.SWITCHER)
    if not _MAY_PAUSE.isdisjoint(git_commands) and not operation.current(place.checkout).name:
        paused.sign(place.workspace, paused.MERGER)


def catch_up(scene: Scene, call: Call, git_commands: Collection[str]) -> None:
    workspace, checkout, sessions = scene.workspace, scene.checkout, scene.ledger.sessions
    is_alone = not any(
        key != call.session and record.calls and record.harness == sessions[call.session].harness
        for key, record in sessions.open.items()
    )
    workspace.look_again()
    if not _MAY_PAUSE.isdisjoint(git_commands):
        paused.sign(workspace, *paused.REBASERS)
    stash = checkout.resolve("refs/stash") if "stash" in git_commands else None
    if stash and stash not in call.tips and not workspace.store.events_of("stash", stash):
        stashes.record(workspace, scene.who, stash)
    old, new = call.head, workspace.head
    lost = history.left_on_no_branch(checkout, "HEAD", old, new) if old and new and old != new else []
    replaced = list(map(workspace.objects.commit, lost))
    for commit in history.made_here_since(checkout, [old, *call.tips], call.started_at):
        if not workspace.manifests.of(commit):
            may_carry = "cherry-pick" in git_commands or "merge" in git_commands
            _record(scene, call, workspace.objects.commit(commit), replaced, may_carry, is_alone)
    workspace.publish_manifests()
    if old and new and lost and is_alone and (theirs := decide(scene, DropCommits("HEAD", old, new, lost)).findings):
        workspace.tell(Topic.DROPPED, old[:10], *((finding.commit or "")[:10] for finding in theirs))


def _record(scene: Scene, call: Call, commit: Commit, replaced: list[Commit], may_carry: bool, is_alone: bool) -> None:
    workspace = scene.workspace
    amended = next(
        (c.id for c in replaced if c.parents == commit.parents and c.author_time == commit.author_time), None
    )
    original = None if amended else next((old.id for old in replaced if identity_of(old) == identity_of(commit)), None)
    merging = () if amended else commit.parents[1:]
    state = Operation("rebase" if original else None, merging, picking=original, is_untraced=may_carry)
    head = amended or commit.parent
    changes = workspace.objects.changes(head, commit.id)
    then = _before(scene, call, [change.path for change in changes])
    effect = commits.effect_of(
        then, head, changes, state, message=commit.message, amends=bool(amended), from_checkout=False
    )
    decision = decide(then, effect)
    wrong = [change.path for change in decision.authored if change.path not in decision.own]
    if wrong and not is_alone:
        return  # it may be the commit of another session, whose own turn will come
    manifest_writer.record(then, commit, effect, decision)
    if wrong:
        workspace.tell(Topic.LANDED_WRONG, commit.id[:10], *wrong)


def _before(scene: Scene, call: Call, paths: Collection[str]) -> Scene:
    """Every dirty file was recorded when the command began, so one with no record is the command's own."""
    then, records = Scene(scene.workspace, scene.ledger, who=scene.who), scene.workspace.store.files
    shelved = (one for one in reversed(records.shelved(paths, call.started_at)) if one.checkout == call.checkout)
    then.files.update(records.of(call.checkout, paths) | {one.path: one.work for one in shelved})
    then.files.update({p: Work((attribution.layer_of(then.ownership, call, p),)) for p in paths if p not in then.files})
    return then
