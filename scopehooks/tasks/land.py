"""Merges tasks' branches, smallest impact first. The branch moves only to a result that has passed its check."""

from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from scopehooks.audit import manifest_writer
from scopehooks.git import committing, history, merge, worktree
from scopehooks.git.operation import current, way_back
from scopehooks.guard import actions
from scopehooks.guard.copy_turns import copy_for
from scopehooks.guard.workspace import Workspace
from scopehooks.model.effect import Decision, MakeCommit
from scopehooks.model.errors import SELF, BadInput, Declined
from scopehooks.model.notice import Topic
from scopehooks.model.operation import Operation, Split
from scopehooks.model.overlap import Landing
from scopehooks.model.who import Who
from scopehooks.store import database
from scopehooks.store.files import turn_taken
from scopehooks.tasks import verify
from scopehooks.tasks.commit import TURN_PATIENCE, turn_in
from scopehooks.tasks.footprints import Atlas, Footprint

MAX_ATTEMPTS = 5
LAST_LINES = 10


def target_branch(workspace: Workspace, names: Sequence[str], onto: str | None) -> str:
    """From inside one of the tasks' worktrees, it is the branch that the task came from."""
    here = workspace.checkout
    bound = [task for task in workspace.store.read().tasks.values() if task.worktree == here.id and task.name in names]
    ref = f"refs/heads/{onto}" if onto else bound[0].base_branch if bound else here.branch()
    is_inside = bound or here.state_file(actions.BOUND_MARKER) in names
    if not ref or not here.resolve(ref) or (is_inside and ref == here.branch()):
        raise BadInput(f"there is no branch {onto}" if onto else "name the branch to land on, with --onto")
    return ref


def plan(workspace: Workspace, names: Sequence[str], ref: str) -> list[Landing]:
    checkout, target = workspace.checkout, _tip(workspace, ref)
    tips, atlas = {name: _tip_of_task(workspace, name, ref) for name in names}, Atlas(workspace, target)
    measured = [_measure(workspace, atlas, name, tip, target) for name, tip in tips.items()]
    dirty = {path for holder in checkout.siblings(on_branch=ref) for path in worktree.dirty_paths(holder)}
    order, earlier = [], set[str]()
    for landing, footprint in sorted(measured, key=lambda pair: (pair[0].impact, pair[0].files, pair[0].task)):
        tree, conflicts = merge.merged_tree(checkout, target, landing.tip)
        in_the_way, repeats = tuple(sorted(footprint.files & dirty)), tuple(sorted(footprint.named & earlier))
        order.append(landing._replace(conflicts=conflicts, in_the_way=in_the_way, repeats=repeats))
        earlier |= footprint.named
        if tree:
            target = merge.scratch_commit(workspace.objects, tree, (target, landing.tip))
    return order


def _measure(workspace: Workspace, atlas: Atlas, name: str, tip: str, target: str) -> tuple[Landing, Footprint]:
    base = next(iter(history.merge_bases(workspace.checkout, target, tip)), None)
    if base is None:
        raise Declined(f"task {name} shares no history with the branch to land on")
    footprint = atlas.changed(name, workspace.objects.changes(base, tip))
    # Both graphs, since what called a symbol that the task removed is only in the old one.
    graphs = (atlas.base, atlas.over(footprint.overlay))
    reached = {symbol for graph in graphs for symbol in graph.within_two_calls(footprint.named, graph.callers)}
    sizes = (len(footprint.named), len(reached), len(footprint.files))
    landing = Landing(name, tip, *sizes, tuple(sorted(footprint.whole_files)))
    outcome = "already landed" if base == tip else "planned"
    return landing._replace(outcome=outcome, is_live=name in workspace.store.read().tasks), footprint


def land(
    workspace: Workspace, names: Sequence[str], ref: str, typed: Sequence[str], starting: Callable[[Landing], None]
) -> list[Landing]:
    """Keeps what passed, and stops at the first failure."""
    with turn_taken(database.directory(workspace.checkout.common_dir) / "land.turn", TURN_PATIENCE):
        workspace.look_again()
        command = list(typed) or workspace.plans.config().verify_run
        if not command:
            workspace.tell(Topic.NO_CHECK)
        done: list[Landing] = []
        for landing in plan(workspace, names, ref):
            if any(earlier.has_stopped for earlier in done):
                landing = landing._replace(outcome="not tried")
            elif landing.outcome == "planned":
                starting(landing)
                landing = _land_one(workspace, landing, ref, command)
            done.append(landing)
    return done


def _land_one(workspace: Workspace, landing: Landing, ref: str, command: list[str] | str | None) -> Landing:
    checkout, objects = workspace.checkout, workspace.objects
    for _ in range(MAX_ATTEMPTS):
        target = _tip(workspace, ref)
        if history.is_ancestor(checkout, landing.tip, target):
            return landing._replace(outcome="already landed")
        is_forward = history.is_ancestor(checkout, target, landing.tip)
        tree, conflicts = (
            (objects.commit(landing.tip).tree, ()) if is_forward else merge.merged_tree(checkout, target, landing.tip)
        )
        if not tree:
            return landing._replace(outcome="conflicts", conflicts=conflicts)
        signs = committing.extras(checkout, hook_files=()).signs
        result = (
            landing.tip
            if is_forward
            else committing.commit_tree(
                checkout, tree, (target, landing.tip), f"Merge task {landing.task}\n".encode(), signs
            )
        )
        if command:
            log = database.directory(checkout.common_dir) / "land.log"
            with copy_for(workspace, "land") as copy, log.open("wb") as output:
                copy.bring_up(result, tree)
                task = workspace.store.read().tasks.get(landing.task)
                passed = verify.run_in(workspace, copy.folder, task, command, output.fileno())
            verify.keep_evidence(workspace, command, passed, tree, merged=True, commit=result)
            if not passed:
                return landing._replace(outcome="failed", log=str(log), last_words=_last_words(log))
        if not is_forward:
            _record(workspace, result)
        if said := _advance(workspace, ref, target, result):
            return landing._replace(outcome="blocked", last_words=said)
        if history.is_ancestor(checkout, result, _tip(workspace, ref)):
            return landing._replace(outcome="landed", commit=result, conflicts=(), in_the_way=())
    raise Declined(f"the branch kept moving while task {landing.task} was checked", "What had landed before is kept.")


def _last_words(log: Path) -> tuple[str, ...]:
    """A check's cause of failure comes last. Python's header is left out, since it reads as a crash of ours."""
    with log.open(encoding="utf-8", errors="replace") as lines:
        return tuple(deque((line.rstrip() for line in lines if not line.startswith("Traceback (")), LAST_LINES))


def _advance(workspace: Workspace, ref: str, target: str, result: str) -> tuple[str, ...]:
    """Why git would not. If the branch moved meanwhile nothing happens, as the check no longer holds."""
    for checkout in workspace.checkout.siblings():
        if current(checkout).name == "rebase" and f"refs/heads/{way_back(checkout).start}" == ref:
            return (f"The branch is being rebased in {checkout.root}.",)
    holder = next(iter(workspace.checkout.siblings(on_branch=ref)), workspace.checkout)
    with turn_in(holder):
        refusal = merge.advance(workspace.checkout, ref, target, result) if _tip(workspace, ref) == target else None
        if not refusal or _tip(workspace, ref) != target or ".lock" in refusal:
            return ()
    # Git's own advice is to stash or remove the files, which may be anyone's.
    return tuple(line.strip() for line in refusal.splitlines() if not line.startswith(("Please", "Abort")))[:LAST_LINES]


def _record(workspace: Workspace, commit_id: str) -> None:
    commit, objects = workspace.objects.commit(commit_id), workspace.objects
    scene, operation = actions.observe(workspace), Operation("merge", commit.parents[1:])
    effect = MakeCommit(commit.parent, objects.changes(commit.parent, commit.id), operation, Split(()))
    manifest_writer.record(scene, commit, effect, Decision(scene.who))
    workspace.publish_manifests()


def _tip(workspace: Workspace, ref: str) -> str:
    if not (tip := workspace.checkout.resolve(ref)):
        raise Declined(f"{ref} is gone")
    return tip


def _tip_of_task(workspace: Workspace, name: str, target: str) -> str:
    """The commit that its worktree is on or, where that has nothing to land, the branch that it worked or ended on."""
    scene, here = actions.observe(workspace), workspace.checkout
    task = scene.ledger.tasks.get(name)
    if task and any(paths for _, paths in scene.unsettled(Who((task,)), task.checkouts)):
        workspace.tell(Topic.NOT_LANDED, name)
    own = [checkout for checkout in here.siblings() if checkout.id == task.worktree] if task and task.worktree else []
    if any(current(checkout).name == "rebase" for checkout in own):
        raise Declined(f"task {name} is in the middle of a rebase")
    released = [ref for event in workspace.store.events_of("release", name)[-1:] for ref in event.data["ended_on"]]
    refs = [ref for ref in (task.branch_refs if task else released) if ref and ref != target]
    if tips := list(filter(None, [*(checkout.resolve("HEAD") for checkout in own), *map(here.resolve, refs)])):
        return next((tip for tip in tips if not history.is_ancestor(here, tip, target)), tips[0])
    if f"refs/heads/{name}" != target and (tip := here.resolve(f"refs/heads/{name}")):
        return tip
    if task:
        return _tip(workspace, target)  # it commits on that very branch
    raise BadInput(f"there is no task or branch {name}", next_command=(SELF, "status"))
