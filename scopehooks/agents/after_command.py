"""Once a command has ended: what it destroyed, and the commits of a harness that runs git with hooks off."""

from scopehooks.agents.checkouts import Place
from scopehooks.audit import manifest_writer
from scopehooks.git import history
from scopehooks.git.operation import Operation
from scopehooks.githooks.branch_move import identity_of
from scopehooks.guard import dropped_commits, edits, judging, signatures, stashes
from scopehooks.guard.judging import Proposal
from scopehooks.guard.scene import Scene
from scopehooks.model.change import Commit
from scopehooks.model.finding import Rule
from scopehooks.model.notice import Topic
from scopehooks.model.session import Running
from scopehooks.tasks import recover as recovering

_MAY_CHANGE_PLACE = frozenset(("switch", "checkout"))


def catch_up(place: Place, scene: Scene, command: Running, git_commands: set[str], is_alone: bool) -> None:
    workspace, checkout = place.workspace, place.checkout
    workspace.look_again()
    if git_commands & _MAY_CHANGE_PLACE:
        signatures.sign(workspace, signatures.SWITCHER)
    if git_commands & {"rebase", "merge", "pull", "cherry-pick"}:
        signatures.sign(workspace, signatures.MERGER, *signatures.REBASERS)
    stash = checkout.resolve("refs/stash")
    if (
        "stash" in git_commands
        and stash
        and stash not in command.tips
        and not workspace.store.events_of("stash", stash)
    ):
        stashes.record(workspace, scene.actor, stash)
    old, new = command.head, workspace.head
    lost = history.left_on_no_branch(checkout, "HEAD", old, new) if old and new and old != new else []
    replaced = list(map(workspace.objects.commit, lost))
    for commit_id in history.made_here_since(checkout, [old, *command.tips], command.started_at):
        if not workspace.manifests.of(commit_id):
            _record(place, scene, workspace.objects.commit(commit_id), replaced, git_commands, is_alone)
    workspace.publish_manifests()
    if (
        old
        and new
        and lost
        and is_alone
        and (theirs := dropped_commits.judge_dropped(workspace, scene, "HEAD", old, new, lost))
    ):
        workspace.tell(Topic.DROPPED, old[:10], *((finding.commit or "")[:10] for finding in theirs))


def tell_of_losses(place: Place, scene: Scene, command: Running, was_dirty: set[str]) -> None:
    """What no reading of the command line could foresee: files that are clean now, with no commit to show for it."""
    workspace, objects = place.workspace, place.workspace.objects
    clean = was_dirty.difference(workspace.store.scratch(f"seen:{place.checkout.id}") or ())
    gone = [path for path in clean if objects.entry(command.head, path) == objects.entry(workspace.head, path)]
    if not gone or edits.running_here(workspace, scene.claims):  # its owner may have discarded it just now
        return
    own = {
        scene.actor.name,
        scene.claims.sessions[scene.actor.session.root or ""].name if scene.actor.session else None,
    } - {None}
    listed = reversed(recovering.listing(workspace, gone, everything=True))
    latest = {copy.path: (copy.owner, state) for copy, state in listed if copy.checkout == place.checkout.id}
    if theirs := sorted(path for path, (owner, state) in latest.items() if state == "lost" and owner not in own):
        workspace.tell(Topic.VANISHED, "", *theirs)


def _record(
    place: Place, scene: Scene, commit: Commit, replaced: list[Commit], git_commands: set[str], is_alone: bool
) -> None:
    workspace = place.workspace
    amended = next(
        (old.id for old in replaced if old.parents == commit.parents and old.author_time == commit.author_time), None
    )
    original = None if amended else next((old.id for old in replaced if identity_of(old) == identity_of(commit)), None)
    may_carry = not git_commands.isdisjoint(("cherry-pick", "merge"))
    state = Operation(
        "rebase" if original else None, () if amended else commit.parents[1:], picking=original, is_untraced=may_carry
    )
    head = amended or commit.parent
    changes = workspace.objects.changes(head, commit.id)
    # A file that one command made and committed was never seen dirty. It is the session's unless someone had it.
    was_dirty = workspace.store.scratch(f"seen:{place.checkout.id}") or {}
    named = [change.path for change in changes if change.path not in was_dirty]
    proposal = Proposal(head, changes, state, commit.message, bool(amended), from_checkout=False, named=named)
    judgement = judging.judge(workspace, scene, proposal)
    wrong = [finding.path for finding in judgement.findings if finding.path and finding.rule != Rule.AMEND_WIP]
    if wrong and not is_alone:
        return  # it may be the commit of another session, whose own turn will come
    manifest_writer.record(workspace, scene, commit, proposal, judgement)
    if wrong:
        workspace.tell(Topic.LANDED_WRONG, commit.id[:10], *wrong)
