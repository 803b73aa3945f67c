"""Rules for what an agent is about to do to files. They ask whose uncommitted work would suffer."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from scopehooks.model import patterns
from scopehooks.model.change import Change
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.who import Who
from scopehooks.rules import paths
from scopehooks.rules.ownership import Board


def judge_touch(actor: Who, touched: Iterable[str], dirty: Collection[str], board: Board) -> list[Finding]:
    """Taking, overwriting or removing files. Dirty work with no known owner is a person's."""
    shared = [text for task in actor.tasks for text in task.declaration.shared]
    findings = []
    for path in touched:
        owner, others = board.owner(path), board.other_writers(path)
        is_mine = (owner is not None and actor.holds(owner.name)) or patterns.covers(shared, path)
        if owner and not is_mine:
            findings.append(Finding(Rule.FOREIGN, path, owner.name))
        elif others:
            findings.append(Finding(Rule.CONCURRENT, path, others[0].name))
        elif path in dirty and not is_mine and not board.was_written_by_actor(path):
            findings.append(Finding(Rule.PRE_EXISTING, path))
    return findings


def judge_write(
    actor: Who, changes: Sequence[Change], dirty: Collection[str], board: Board, hazards: paths.Hazards
) -> list[Finding]:
    """Denied where a commit would be. But approval can only follow an edit, and one may go on with one's own file."""
    findings = []
    for change in changes:
        one = paths.best_fit(actor, [change], board, hazards)
        found = [f for f in paths.judge_paths(one, [change], board, hazards) if f.rule != Rule.SHARED_UNAPPROVED]
        if not actor.has_declared and any(f.rule == Rule.OUT_OF_SCOPE for f in found):
            found = judge_touch(actor, [change.path], dirty, board)  # its first write is its claim
        findings += [f for f in found if f.rule != Rule.CONCURRENT or not board.was_written_by_actor(change.path)]
    return findings


def judge_stash_entry(actor: Who, stash: str, maker: Mapping[str, str | None] | None, board: Board) -> list[Finding]:
    """A pop or drop. An entry with no record is a person's."""
    task, session = (maker["task"], maker["session"]) if maker else (None, None)
    if actor.is_person:
        is_allowed = not any(other.name == task for other in board.at_work())
    else:
        is_allowed = task == actor.name if task else session is not None and session == actor.session_tag
        is_allowed = is_allowed or bool(
            maker and maker["actor"] == "session" and session and session == actor.session_tag
        )
    subagents = {maker.get("subagent") if maker else None, actor.session and actor.session.subagent}
    is_siblings = len(subagents - {None}) > 1 and session == actor.session_tag
    return (
        []
        if is_allowed and not is_siblings
        else [Finding(Rule.FOREIGN_STASH, owner=task, commit=stash, why=Why.STASH_ENTRY)]
    )
