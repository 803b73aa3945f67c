"""The handover: paths and resources are freed only when nothing is left unsettled. It never deletes work."""

from collections.abc import Iterator

from scopehooks.git import history, private_copy, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.guard import acting, read_set
from scopehooks.guard.approving import existing
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.actor import Actor, Session
from scopehooks.model.claims import Claims
from scopehooks.model.errors import SELF, Declined
from scopehooks.model.handover import STATES, HandedFile, Handover
from scopehooks.model.manifest import FileClass
from scopehooks.model.task import Task
from scopehooks.review.auditing import Auditor
from scopehooks.rules import sessions
from scopehooks.rules.claims import may_manage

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
        if abandon or not left:
            _end(claims, task)
            workspace.store.record("release", name, by=actor.kind, abandoned=[file.path for file in left])
    if abandon or not left:
        private_copy.discard(private_copy.folder_for(workspace.checkout, name))
    files = sorted({*_committed(workspace, task, places), *left}, key=lambda file: (STATES.index(file.state), file))
    return Handover(task, files, read_set.changed_since_claim(workspace, task), abandon or not left)


def _end(claims: Claims, task: Task) -> None:
    claims.tasks.pop(task.name, None)
    claims.forget_edits(lambda edit: edit.session == task.session if task.is_implicit else edit.task == task.name)
    for other in claims.tasks.values():
        other.yields_to = [taker for taker in other.yields_to if taker != task.name]


def _committed(workspace: Workspace, task: Task, places: list[Checkout]) -> Iterator[HandedFile]:
    tips = [checkout.resolve("HEAD") for checkout in places or [workspace.checkout]]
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


def _uncommitted(workspace: Workspace, claims: Claims, task: Task, checkout: Checkout) -> Iterator[HandedFile]:
    as_task = Actor((), Session(task.session)) if task.is_implicit else Actor((task,))
    actor, board = sessions.seen_by(as_task, claims, checkout.id, workspace.now, acting.config_or_default(workspace))
    dirty = worktree.dirty_files(checkout)
    shared = worktree.disk_blobs(
        checkout, [file.path for file in dirty if patterns.covers(task.declaration.shared, file.path)]
    )
    for file in dirty:
        path, owner = file.path, board.owner(file.path)
        is_alone_there = (
            checkout.id == task.worktree and not board.is_pre_existing(task, path) and len(board.at_work()) <= 1
        )
        if path in shared and task.approvals.get(path, {}).get("blob", "") == shared[path]:
            file_class = FileClass.SHARED_APPROVED
        elif owner and actor.holds(owner.name):
            file_class = FileClass.CONCURRENT if board.other_writers(path) else FileClass.EXPECTED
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
