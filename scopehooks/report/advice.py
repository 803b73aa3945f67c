"""What a refused reader should do, by rule and effect. The first row that has something to say is followed."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.refusal import Refusal
from scopehooks.report import steps
from scopehooks.report.steps import Advice, Refused
from scopehooks.report.text import Reader

_ANY = ()
_COMMITS = ("commit", "amend")
_OTHERS_LINES = (Rule.FOREIGN, Rule.CONCURRENT)
_OTHERS_WORK = (*_OTHERS_LINES, Rule.FOREIGN_STASH, Rule.AMEND_WIP)


class Row(NamedTuple):
    cases: Collection[Rule | Why]
    actions: Collection[str]
    step: Callable[[Refused], Advice | None]

    def covers(self, finding: Finding) -> bool:
        return not self.cases or finding.rule in self.cases or finding.why in self.cases


TABLE = (
    # First, who and where the reader is.
    Row([Rule.NO_TASK], _ANY, steps.claim_the_name),
    Row(_ANY, ["commit", "verify"], steps.run_in_own_worktree),
    Row(_ANY, ["verify", "status"], steps.declare),
    Row([Why.PAUSED], _ANY, steps.wait_for_the_pause),
    Row([Why.WORKTREE], _ANY, steps.enter_own_worktree),
    Row([Why.BRANCH], _ANY, steps.return_to_branch),
    Row([Why.SWITCH], _ANY, steps.switch_in_a_worktree),
    Row(_ANY, ["rebase"], steps.leave_rebase),
    Row([Rule.FOREIGN_COMMIT, Rule.BUILDS_ON, *_OTHERS_WORK], _ANY, steps.take_over),
    # Then what must happen before any of their work can go on.
    Row(_OTHERS_LINES, ["write"], steps.wait),
    Row([Rule.BUILDS_ON], _ANY, steps.wait_for_foundations),
    Row([Rule.STALE_WRITE, Rule.PRE_EXISTING], ["write"], steps.read_first),
    Row(_ANY, _ANY, steps.name_the_task),
    Row([Rule.UNSURE], ["commit", "add"], steps.settle_doubt),
    Row(_ANY, _ANY, steps.quit_sequence),
    Row(_ANY, _ANY, steps.keep_to_symbols),
    Row([Why.MOVED_BASE_EDITED], _ANY, steps.reapply),
    Row([Why.KEPT_OURS], _ANY, steps.merge_again),
    # Then the same, done to their own work alone.
    Row(_ANY, ["discard", "restore", "clean"], steps.discard_own),
    Row([Why.STASH_ENTRY], _ANY, steps.take_own_stash),
    Row(_ANY, ["pull"], steps.pull),
    Row(_ANY, ["push"], steps.catch_up),
    Row(_ANY, ["push"], steps.push_beside),
    Row([Rule.FOREIGN_COMMIT], ["reset"], steps.revert_own),
    Row([Rule.FOREIGN_COMMIT], ["reset"], steps.branch_off),
    Row([Why.SEVERAL_AGENTS, Rule.NO_TASK], _ANY, steps.commit_by_name),
    Row(_ANY, [*_COMMITS, "add", "stash", "command"], steps.commit_own),
    # With none of their own, what or whom it is up to.
    Row([Rule.PROTECTED, Why.STALE_INDEX, Why.MOVED_BASE], ["commit"], steps.unstage),
    Row([Rule.OUT_OF_SCOPE], _ANY, steps.widen),
    Row(_OTHERS_WORK, _ANY, steps.wait),
    Row([Rule.UNSURE, Rule.PRE_EXISTING, *_OTHERS_WORK], _ANY, steps.adopt),
    Row(_ANY, _ANY, steps.ask),
)


def next_step(refusal: Refusal, reader: Reader) -> Advice:
    return chosen(refusal, reader)[1]


def chosen(refusal: Refusal, reader: Reader) -> tuple[Row, Advice]:
    for row in (row for row in TABLE if not row.actions or refusal.action in row.actions):
        found = list(filter(row.covers, refusal.findings))
        if found and (advice := row.step(Refused(refusal, reader, found))):
            return row, advice
    raise AssertionError("the last row covers every refusal")
