"""Rules about a commit as a whole: who makes it, its message, and sweeps."""

from collections.abc import Callable, Collection, Sequence

from scopehooks.model import trailer
from scopehooks.model.change import Change
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.who import Who
from scopehooks.rules.ownership import Board
from scopehooks.rules.paths import Hazards, lent_by_others

_NOT_YOURS = (
    Rule.PROTECTED,
    Rule.GENERATED,
    Rule.SHARED_UNAPPROVED,
    Rule.FOREIGN,
    Rule.OUT_OF_SCOPE,
    Rule.PRE_EXISTING,
    Rule.CONCURRENT,
)


def judge_identity(actor: Who) -> list[Finding]:
    """For a commit with something authored in it. A merge or pick alone needs no task."""
    has_files = any(task.declaration.write or not task.is_implicit for task in actor.tasks)
    return [] if actor.is_person or has_files else [Finding(Rule.NO_TASK)]


def judge_trailers(actor: Who, message: str, carried_messages: Sequence[str]) -> list[Finding]:
    if actor.is_person:
        return []
    carried = {name for text in carried_messages for name in trailer.tasks_named(text)}
    named = trailer.tasks_named(message)
    return [Finding(Rule.WRONG_TRAILER, owner=name) for name in named if name not in carried and not actor.holds(name)]


def judge_sweep(
    actor: Who,
    changes: Sequence[Change],
    findings: Sequence[Finding],
    hazards: Hazards,
    board: Board,
    takes_everything: Callable[[], bool],
    ignored: Callable[[Collection[str]], Collection[str]],
) -> list[Finding]:
    """`takes_everything` looks at the whole checkout, so it is asked only when the answer matters."""
    several = len(changes) > 1
    swept_in = []
    if actor.is_person and several:
        added = [change.path for change in changes if not change.old and change.path in hazards]
        forced = ignored(added) if added else ()  # an ignored file takes `git add -f`, which is no accident
        swept_in = [Finding(Rule.PROTECTED, path, why=hazards[path]) for path in added if path not in forced]
    if several:
        refused, here = {finding.path for finding in findings}, {task.name for task in board.at_work()}
        swept_in += [f for f in lent_by_others(actor, changes, board) if f.owner in here and f.path not in refused]
    wrong = swept_in or any(f.rule in _NOT_YOURS and not f.is_about_a_part for f in findings)
    if (wrong or (several and board.config.sweep == "always")) and takes_everything():
        return [Finding(Rule.SWEEP, why=None if wrong else Why.CONFIG), *swept_in]
    return []
