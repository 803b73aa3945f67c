"""A refusal gives what it declines, the evidence and the safe way, in that order."""

import re
from collections.abc import Iterator

from scopehooks.model.effect import Push
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.refusal import Refusal
from scopehooks.report import advice, findings
from scopehooks.report.remarks import remarks
from scopehooks.report.text import Reader, lines, listed

_AHEAD = {
    "add": "This would stage changes that are not yours.",
    **dict.fromkeys(("discard", "restore", "overwrite"), "This would throw away work that is not yours."),
    "clean": "This would delete untracked files that are not yours.",
    "command": "This would change or remove files that are not yours.",
}
_CAUSES: dict[tuple[Rule, Why | None], str] = {
    (Rule.FOREIGN_STASH, Why.STASH_ENTRY): "All worktrees share one list of stashes, and this entry is someone else's.",
    (Rule.SWEEP, None): "The staged set is everything dirty in this checkout, as `git add .` leaves it.",
    (Rule.SWEEP, Why.SEVERAL_AGENTS): "This would commit everything that is dirty, which is several agents' work.",
    (Rule.SWEEP, Why.CONFIG): "This would commit everything that is dirty, and this repository allows no sweeps.",
    (Rule.NO_TASK, None): "This session has declared no task and named no files, so nothing shows what is yours.",
    (Rule.AMEND_WIP, None): "Another task has uncommitted work in this checkout, and may build on the last commit.",
    (Rule.AMEND_WIP, Why.CONFIG): "This repository lets no agent amend a commit.",
    (Rule.FOREIGN_COMMIT, None): "This would take someone else's commit off the branch.",
    (Rule.FOREIGN_STASH, None): "This would take files off the disk that are not yours.",
    (Rule.UNDOES_WORK, Why.STALE_INDEX): "The index is older than the branch, so this would take back what has landed.",
    (
        Rule.UNDOES_WORK,
        Why.MOVED_BASE,
    ): "The branch moved without these files, so this would take back what has landed.",
    **{
        (Rule.BUILDS_ON, why): "Your change builds on uncommitted work of another's, which has to be committed first."
        for why in (Why.THEIR_LINES, Why.IN_ORDER, Why.OWNED_WHOLE, Why.DOES_NOT_PARSE)
    },
    (Rule.UNSURE, None): "Nothing shows who made these changes, and you may have.",
    (Rule.NO_TASK, Why.SEVERAL_TASKS): "More than one of them has uncommitted work.",
    (Rule.UNDOES_WORK, Why.KEPT_OURS): "This merge keeps your whole file, and drops their lines that met no conflict.",
    (Rule.UNDOES_WORK, Why.DROPPED_FROM_MERGE): "This merge leaves out changes from the other side.",
}


def render(refusal: Refusal, reader: Reader) -> str:
    step = advice.next_step(refusal, reader)
    command = reader.shell(step.command)
    return lines(
        [
            f"scopehooks: {refusal.action} refused{_for_whom(refusal)} [{leading_rule(refusal)}]",
            *dict.fromkeys(_causes(refusal)),
            *findings.table(refusal, reader),
            *(remark for remark in remarks(refusal, reader) if f"`{command}`" not in remark),
            f"{_state(refusal)} {step.lead}",
            f"next: {reader.shell_in(reader.checkout, step.command)}",
        ]
    )


def leading_rule(refusal: Refusal) -> Rule:
    found = {finding.rule for finding in refusal.findings}
    return next(rule for rule in (Rule.NO_TASK, Rule.WRONG_PLACE, *Rule) if rule in found)


def _for_whom(refusal: Refusal) -> str:
    actor = refusal.who
    name = actor.name if actor.tasks else actor.unknown_task
    return f" for task {name}" if name else "" if actor.is_person else " for this session"


def _causes(refusal: Refusal) -> Iterator[str]:
    actor, leading = refusal.who, leading_rule(refusal)
    if len(actor.tasks) > 1:
        names = listed([task.name for task in actor.tasks])
        yield f"This session holds several tasks ({names}), and each {refusal.action} must be the work of one."
    if actor.unknown_task:
        yield f"There is no task {actor.unknown_task}, and no task file for it."
    if isinstance(refusal.effect, Push):
        branches = dict.fromkeys((f.base or "").removeprefix("refs/heads/") for f in refusal.findings)
        remote = re.sub(r"//[^/]*@", "//", refusal.effect.remote)  # a URL may hold a password
        yield f"This would take someone else's commit off {listed(list(branches))} on {remote}."
        return
    if refusal.action in _AHEAD and leading != Rule.BYPASS:
        yield _AHEAD[refusal.action]
    yield from (_misplaced(finding) for finding in refusal.findings if finding.rule == Rule.WRONG_PLACE)
    if leading == Rule.BYPASS:
        yield f"This command {refusal.findings[0].detail}, so commits would go unchecked. Only a person may."
    for rule, why, is_listed in dict.fromkeys((f.rule, f.why, bool(f.path or f.commit)) for f in refusal.findings):
        cause = _CAUSES.get((rule, Why.MOVED_BASE if why == Why.MOVED_BASE_EDITED else why))
        if cause and not (rule == Rule.NO_TASK and actor.unknown_task):
            yield cause if is_listed or rule == leading else f"{cause} [{rule}]"


def _misplaced(finding: Finding) -> str:
    if finding.why == Why.SWITCH:
        return "Others have uncommitted work in this checkout, and it would end up on that branch."
    if finding.why == Why.WORKTREE:
        return (
            f"Your task works in the worktree {(finding.detail or '').partition('/')[2]}, and this is another checkout."
        )
    if finding.why == Why.BRANCH:
        return f"You were working on {finding.base}, and someone else has switched this checkout to {finding.detail}."
    starter = f"task {finding.owner}" if finding.owner else "someone else"
    return f"A {finding.detail} that {starter} started is paused here."


def _state(refusal: Refusal) -> str:
    if refusal.edits_may_be_lost:
        return (
            "Git had already reset the files. The committed content is back, but uncommitted edits in this checkout,"
            " anyone's, may be lost: tell the user. `scopehooks recover` lists the copies that were kept."
        )
    if refusal.staging_is_lost:
        return "No file was changed, but git had already unstaged whatever was staged."
    if refusal.files_are_left:
        return "The branch has not moved, but that commit's files are left on the disk, as they may be someone's work."
    if refusal.put_back:
        return "Git had already begun, and the committed content has been put back."
    return "The branch has not moved." if refusal.action == "rebase" else "Nothing was changed."
