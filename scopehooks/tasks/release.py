"""The handover: paths and resources are freed only when nothing is left unsettled. It never deletes work."""

from collections.abc import Iterator, Sequence

from scopehooks.audit.auditor import Auditor
from scopehooks.git import history, linked, operation, private_copy, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.guard import actions, leases, read_set
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.effect import Gather
from scopehooks.model.errors import SELF, BadInput, Declined, asking
from scopehooks.model.folding import Paths
from scopehooks.model.handover import STATES, HandedFile, Handover, Parked
from scopehooks.model.intersection import NamesDirectory, first_overlap
from scopehooks.model.layer import PERSON
from scopehooks.model.manifest import FileClass
from scopehooks.model.task import Task
from scopehooks.model.who import Session, Who
from scopehooks.ownership import relabel
from scopehooks.ownership.ownership import wrote
from scopehooks.ownership.relabel import Relabel
from scopehooks.rules.claims import may_manage
from scopehooks.rules.judge import judge
from scopehooks.tasks.approve import existing

MAX_COMMITS = 5000


def release(workspace: Workspace, name: str, abandon: bool) -> Handover:
    """`name` is a task's, or a session's."""
    with actions.settled(workspace) as scene:
        leaver = _leaver(scene, name, abandon)
        task, recorded = leaver.task, workspace.store.files.checkouts()
        places = list(scene.unsettled(leaver, {*recorded, *(task.checkouts if task else ())}))
        left = [file for there, paths in places for file in _uncommitted(there, leaver, paths)]
        checkouts = [there.checkout for there, _ in places if not task or there.checkout.id in task.checkouts]
        parked = list(_parked(scene, name, task, checkouts))
        if is_released := abandon or not (left or parked):
            for there, paths in places:
                there.relabel(_to_person(leaver), paths)
                there.relabel(_to_person(leaver))
            ended_on = [c.branch() or c.resolve("HEAD") for c in checkouts if task and c.id == task.worktree]
            facts = {
                "abandoned": [file.path for file in left],
                "ended_on": [*ended_on, *(task.branch_refs if task else ())],
            }
            workspace.store.record("release", name, by=scene.who.kind, **facts)
            scene.ledger.tasks.pop(name, None)
            if task and task.worktree:
                linked.unlock(scene.checkout.common_dir / task.worktree)
            scene.ledger.waiters = [waiter for waiter in scene.ledger.waiters if waiter.name != name]
            for other in scene.ledger.tasks.values():
                other.yields_to = [taker for taker in other.yields_to if taker != name]
    if is_released:
        private_copy.discard(private_copy.folder_for(workspace.checkout, name))
    files = sorted({*_committed(workspace, name, task, checkouts), *left}, key=lambda f: (STATES.index(f.state), f))
    return Handover(
        name, task, files, read_set.changed_since_claim(workspace, task) if task else [], is_released, parked
    )


def give_up(workspace: Workspace, name: str, texts: Sequence[str], abandon: bool) -> Task:
    with actions.settled(workspace) as scene:
        leaver, task = _leaver(scene, name, abandon), existing(scene.ledger, name)
        claimed = _without(task, texts, leases.directory_test(workspace))
        for there, paths in list(scene.unsettled(leaver, task.checkouts)):
            if (inside := [path for path in paths if patterns.covers(texts, path)]) and not abandon:
                commit = (SELF, "commit", "-m", "<message>", "--task", name)
                raise Declined(f"task {name} has uncommitted work in those paths", *inside[:20], next_command=commit)
            there.relabel(_to_person(leaver), inside)
        leases.keep_owners(scene, task, task.declaration)
        task.claimed, task.widened = claimed, [text for text in task.widened if text not in Paths(texts)]
        facts = {"declaration": task.declaration.to_json(), "widened": task.widened}
        workspace.store.record("widen", name, by=scene.who.kind, **facts)
    return task


def _without(task: Task, texts: Sequence[str], is_directory: NamesDirectory) -> Declaration:
    """A pattern is dropped where the claim has it, and otherwise carved out."""
    sets = {"write": task.claimed.write, "shared": task.claimed.shared}
    for text in texts:
        if text.startswith("!") or not any(
            first_overlap([text], getattr(task.declaration, key), is_directory) for key in sets
        ):
            raise BadInput(f"task {task.name} does not hold {text}", next_command=(SELF, "status"))
        for key, held in sets.items():
            kept = tuple(other for other in held if other not in Paths((text, f"!{text}")))
            remains = first_overlap([text], getattr(task.plan, key) + kept, is_directory)
            sets[key] = (*kept, f"!{text}") if remains else kept
    return task.claimed._replace(write=sets["write"], shared=sets["shared"])


def _leaver(scene: Scene, name: str, abandon: bool) -> Who:
    who, ledger = scene.who, scene.ledger
    session = None if name in ledger.tasks else ledger.sessions.id_of(name)
    leaver = Who((), Session(session), name) if session else Who((existing(ledger, name),))
    if not (may_manage(who, leaver.task) if leaver.task else who.is_person or who.session_id == session):
        raise Declined(
            f"only task {name} itself, or a person, can release it", next_command=asking(f"{name} or the user")
        )
    if abandon and not who.is_person:
        hint = "A person does that from the main checkout, outside any agent's shell."
        raise Declined("only a person can abandon a task's work", hint, next_command=asking("the user to abandon it"))
    return leaver


def _to_person(leaver: Who) -> Relabel:
    return relabel.renamed(lambda writer: PERSON if wrote(leaver, writer) else writer)


def _parked(scene: Scene, name: str, task: Task | None, places: list[Checkout]) -> Iterator[Parked]:
    for checkout in places:
        if task and checkout.id == task.worktree and (paused := operation.current(checkout).name):
            yield Parked(f"A {paused} is paused in its worktree.", ("git", "status"))
    facts = LiveFacts(scene)
    for position, stash in enumerate(worktree.stash_entries(scene.checkout)):
        if (maker := facts.stasher(stash)) and maker.task == name:
            entry = f"stash@{{{position}}}"
            yield Parked(f"It has work in {entry}, to commit or to drop.", ("git", "stash", "pop", entry))


def _committed(workspace: Workspace, name: str, task: Task | None, places: list[Checkout]) -> Iterator[HandedFile]:
    tips = [checkout.resolve("HEAD") for checkout in places or [workspace.checkout]]
    if task and not places:  # its worktree was deleted
        tips += map(workspace.checkout.resolve, task.branch_refs)
    base, limit = task.base if task else None, f"--max-count={MAX_COMMITS}"
    commits = dict.fromkeys(c for tip in tips if tip for c in history.between(workspace.checkout, tip, [base], limit))
    for audited in Auditor(workspace).quietly(commits):
        for path, file_class in audited.classes.items() if audited.task == name else ():
            if file_class != FileClass.CARRIED:
                yield HandedFile("committed", path, file_class)


def _uncommitted(scene: Scene, leaver: Who, paths: Sequence[str]) -> Iterator[HandedFile]:
    ownership = scene.ownership
    committable = set(judge(leaver, Gather(paths), ownership, LiveFacts(scene)).own) if paths else ()
    for file in filter(None, map(scene.status.get, paths)):
        if 0 < len(ownership.own(leaver, file.path)) < len(ownership.layers(file.path)):
            file_class = FileClass.CONCURRENT
        elif file.path not in committable:
            file_class = FileClass.UNEXPECTED
        else:
            file_class = (
                FileClass.SHARED_APPROVED if leaver.task and file.path in leaver.task.approvals else FileClass.EXPECTED
            )
        states = {
            "staged": file.is_staged,
            "unstaged": file.differs_from_index and not file.is_untracked,
            "untracked": file.is_untracked,
        }
        yield from (
            HandedFile(s, file.path, file_class, file.path in committable) for s, holds in states.items() if holds
        )
