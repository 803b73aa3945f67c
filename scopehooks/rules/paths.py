"""Which paths an actor may commit."""

from collections.abc import Mapping, Sequence

from scopehooks.model import patterns
from scopehooks.model.change import EMPTY_BLOB, Change
from scopehooks.model.config import DIRECTORY
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.generated import lockfile_at
from scopehooks.model.task import Task
from scopehooks.model.who import Who
from scopehooks.rules.generated import may_commit
from scopehooks.rules.ownership import Board
from scopehooks.rules.symbols import applies, held_in, judge_symbols, maintainer, symbol_hit

_SETTINGS = DIRECTORY + "/"

Hazards = Mapping[str, Why]  # the secrets and embedded repositories among the changes


def judge_paths(actor: Who, changes: Sequence[Change], board: Board, hazards: Hazards) -> list[Finding]:
    if actor.is_person:
        owners = ((change.path, board.owner_at_work(change.path)) for change in changes)
        return [Finding(Rule.FOREIGN, path, owner.name) for path, owner in owners if owner]
    if actor.task:
        return judge_for_task(actor.task, changes, board, hazards)
    found = (_protected(c.path, (), board, hazards) or _foreign(c.path, board.owner(c.path)) for c in changes)
    return [finding for finding in found if finding]


def judge_for_task(task: Task, changes: Sequence[Change], board: Board, hazards: Hazards) -> list[Finding]:
    declared, changed = task.declaration, {change.path for change in changes}

    def judge(change: Change) -> Finding | None:
        path = change.path
        if protected := _protected(path, declared.protected, board, hazards):
            return protected
        if (board.config.generated or lockfile_at(path)) and (derived := may_commit(task, path, changed, board)):
            if derived is not True:
                return derived
            return Finding(Rule.PRE_EXISTING, path) if board.is_pre_existing(task, path) else None
        owner = board.owner(path)
        other = owner if owner and owner.name != task.name else None
        # In a file that tasks share by symbol, the symbols decide. But one checkout's file has one owner.
        is_split = path in board.split_files and bool(held_in(declared.write + declared.shared, path))
        if declared.shared and applies(declared.shared, path, board.touched.get(path)):
            keeper, symbol = maintainer(task, path, board), symbol_hit(declared.shared, path, board.touched.get(path))
            unapproved = Finding(Rule.SHARED_UNAPPROVED, path, keeper.name if keeper else None, symbol=symbol)
            return None if is_approved(task, change) else unapproved
        if other and not (is_split and not other.is_at_work(board.checkout) and held_in(other.declaration.write, path)):
            return _foreign(path, other)
        if not is_split and not (owner if task.is_implicit else patterns.covers(declared.write, path)):
            return Finding(Rule.OUT_OF_SCOPE, path)
        return Finding(Rule.PRE_EXISTING, path) if board.is_pre_existing(task, path) else None

    findings = [finding for finding in map(judge, changes) if finding]
    if board.touched:
        passed = board.touched.keys() - {finding.path for finding in findings if finding.rule != Rule.SHARED_UNAPPROVED}
        for path in (change.path for change in changes if change.path in passed):
            findings += judge_symbols(task, path, board.touched[path], board)
    for path, others in ((change.path, board.other_writers(change.path)) for change in changes):
        if others and (board.owner(path) is task or (not task.is_implicit and patterns.covers(declared.write, path))):
            findings.append(Finding(Rule.CONCURRENT, path, others[0].name))
    return findings


def judge_rename_targets(changes: Sequence[Change], findings: Sequence[Finding]) -> list[Finding]:
    """A file stays its owner's when it is moved: it may hold their uncommitted edits."""
    refused = {finding.path: finding for finding in findings}
    moved = {
        c.old: refused[c.path]
        for c in changes
        if not c.new and c.path in refused and c.old and c.old.blob != EMPTY_BLOB
    }
    targets = (change for change in changes if not change.old and change.path not in refused)
    return [moved[c.new]._replace(path=c.path) for c in targets if c.new in moved and moved[c.new].rule == Rule.FOREIGN]


def is_approved(task: Task, change: Change) -> bool:
    return change.path in task.approvals and task.approvals[change.path]["blob"] == change.blob


def lent_by_others(actor: Who, changes: Sequence[Change], board: Board) -> list[Finding]:
    """Shared content that another task has tried to commit, or had approved, is its edit and not the maintainer's."""
    others = (t for t in board.tasks.values() if t.offered and not actor.holds(t.name))
    return [
        Finding(Rule.FOREIGN, change.path, other.name)
        for other in others
        for change in changes
        if (change.path, change.blob) in other.offered.items()
    ]


def best_fit(actor: Who, changes: Sequence[Change], board: Board, hazards: Hazards) -> Who:
    """A session may hold several tasks. A commit must fit wholly inside one, so it is judged as the nearest."""
    if len(actor.tasks) < 2 or not changes:
        return actor
    nearest = min(actor.tasks, key=lambda task: len(judge_for_task(task, changes, board, hazards)))
    return actor._replace(tasks=(nearest,))


def _protected(path: str, protected_set: Sequence[str], board: Board, hazards: Hazards) -> Finding | None:
    if path in hazards or path.startswith(_SETTINGS):
        return Finding(Rule.PROTECTED, path, why=hazards.get(path, Why.SETTINGS))
    for why, declared in ((Why.CONFIG, board.config.protected), (Why.PROTECTED_SET, protected_set)):
        if declared and applies(declared, path, touched := board.touched.get(path)):
            return Finding(Rule.PROTECTED, path, why=why, symbol=symbol_hit(declared, path, touched))
    return None


def _foreign(path: str, owner: Task | None) -> Finding | None:
    return Finding(Rule.FOREIGN, path, owner.name) if owner else None
