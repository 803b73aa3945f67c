"""The handover: paths and resources are freed only when nothing is left unsettled. It never deletes work."""

from collections.abc import Iterator

from scopehooks.audit.auditor import Auditor
from scopehooks.git import history, operation, private_copy, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.guard import read_set, stashes
from scopehooks.guard import scene as acting
from scopehooks.guard.hazards import sketch
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.errors import SELF, Declined
from scopehooks.model.finding import Rule
from scopehooks.model.handover import STATES, HandedFile, Handover, Parked
from scopehooks.model.ledger import Ledger
from scopehooks.model.manifest import FileClass
from scopehooks.model.task import Task
from scopehooks.model.who import Session, Who
from scopehooks.rules import sessions
from scopehooks.rules.claims import may_manage
from scopehooks.rules.paths import judge_paths
from scopehooks.tasks.approve import existing

MAX_COMMITS = 5000


def release(workspace: Workspace, name: str, abandon: bool) -> Handover:
    with acting.claims_settled(workspace) as claims:
        actor, _, board = acting.scene_of(workspace, claims)
        task = board.tasks.get(name) or existing(claims, name)
        if not may_manage(actor, task):
            raise Declined(f"only task {name} itself, or a person, can release it", next_command=(SELF, "status"))
        if abandon and not actor.is_person:
            hint = "A person does that from the main checkout, outside any agent's shell."
            raise Declined("only a person can abandon a task's work", hint, next_command=(SELF, "status"))
        places = [
            c
            for c in workspace.checkout.siblings()
            if c.id in task.checkouts or (task.is_implicit and c.id in claims.edits)
        ]
        left = [file for checkout in places for file in _uncommitted(workspace, claims, task, checkout)]
        parked = list(_parked(workspace, task, places))
        is_released = abandon or not (left or parked)
        if is_released:
            _end(claims, task)
            ended_on = [c.branch() or c.resolve("HEAD") for c in places if c.id == task.worktree]
            facts = {"abandoned": [file.path for file in left], "ended_on": [*ended_on, *task.branch_refs]}
            workspace.store.record("release", name, by=actor.kind, **facts)
    if is_released:
        private_copy.discard(private_copy.folder_for(workspace.checkout, name))
    files = sorted({*_committed(workspace, task, places), *left}, key=lambda file: (STATES.index(file.state), file))
    return Handover(task, files, read_set.changed_since_claim(workspace, task), is_released, parked)


def _end(claims: Ledger, task: Task) -> None:
    claims.tasks.pop(task.name, None)
    claims.forget_edits(lambda edit: edit.session == task.session if task.is_implicit else edit.task == task.name)
    for other in claims.tasks.values():
        other.yields_to = [taker for taker in other.yields_to if taker != task.name]


def _parked(workspace: Workspace, task: Task, places: list[Checkout]) -> Iterator[Parked]:
    for checkout in places:
        if checkout.id == task.worktree and (paused := operation.current(checkout).name):
            yield Parked(f"A {paused} is paused in its worktree.", ("git", "status"))
    for position, stash in enumerate(stashes.entries(workspace)):
        if any(event.data.get("task") == task.name for event in workspace.store.events_of("stash", stash)[-1:]):
            name = f"stash@{{{position}}}"
            yield Parked(f"It has work in {name}, to commit or to drop.", ("git", "stash", "pop", name))


def _committed(workspace: Workspace, task: Task, places: list[Checkout]) -> Iterator[HandedFile]:
    tips = [checkout.resolve("HEAD") for checkout in places or [workspace.checkout]]
    if not places:  # its worktree was deleted
        tips += map(workspace.checkout.resolve, task.branch_refs)
    limit = f"--max-count={MAX_COMMITS}"
    commits = dict.fromkeys(
        c for tip in tips if tip for c in history.between(workspace.checkout, tip, [task.base], limit)
    )
    told = list(workspace.notices)
    for audited in (audited for batch in Auditor(workspace).audit(commits) for audited in batch):
        for path, file_class in audited.classes.items() if audited.task == task.name else ():
            if file_class != FileClass.CARRIED:
                yield HandedFile("committed", path, file_class)
    workspace.notices = told


def _uncommitted(workspace: Workspace, claims: Ledger, task: Task, checkout: Checkout) -> Iterator[HandedFile]:
    as_task = Who((), Session(task.session)) if task.is_implicit else Who((task,))
    actor, board = sessions.seen_by(as_task, claims, checkout.id, workspace.now, workspace.plans.config_or_default())
    dirty = worktree.dirty_files(checkout)
    shared = worktree.disk_blobs(
        checkout, [file.path for file in dirty if patterns.covers(task.declaration.shared, file.path)]
    )
    changes, hazards = sketch(checkout, workspace.objects, dirty, shared)
    findings = judge_paths(actor, changes, board, hazards)
    barred = {finding.path for finding in findings if finding.rule in (Rule.PROTECTED, Rule.GENERATED)}
    for file in dirty:
        path, owner = file.path, board.owner(file.path)
        is_alone_there = (
            checkout.id == task.worktree and not board.is_pre_existing(task, path) and len(board.at_work()) <= 1
        )
        if path in shared and task.approvals.get(path, {}).get("blob", "") == shared[path]:
            file_class = FileClass.SHARED_APPROVED
        elif owner and actor.holds(owner.name):
            file_class = FileClass.UNEXPECTED if path in barred else FileClass.EXPECTED
            file_class = FileClass.CONCURRENT if board.other_writers(path) else file_class
        elif (
            is_alone_there
            or board.was_written_by_actor(path)
            or (path in shared and (not owner or path in task.offered))
        ):
            file_class = FileClass.UNEXPECTED
        else:
            continue
        states = {
            "staged": file.is_staged,
            "unstaged": file.differs_from_index and not file.is_untracked,
            "untracked": file.is_untracked,
        }
        yield from (HandedFile(state, path, file_class) for state, holds in states.items() if holds)
