"""One line for each finding."""

from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.refusal import Refusal
from scopehooks.report.text import Reader, columns, duration, listed

MAX_PER_RULE = 10

_PROTECTED = {
    Why.SECRET: "looks like a secret",
    Why.EMBEDDED_REPOSITORY: "is an embedded repository, not a declared submodule",
    Why.SETTINGS: "is a scopehooks setting, which only a person commits",
    Why.CONFIG: "is protected in .scopehooks/config.yaml",
    Why.PROTECTED_SET: "is in the task's protectedSet",
}
_ABOUT_LINES = {
    Why.THEIR_LINES: "your change is to, or among, uncommitted lines of {owner}",
    Why.UNKNOWN_RESULT: "what this edit would do cannot be worked out, and the file holds lines of {owner}",
    Why.BEING_WRITTEN: "is being written just now by {owner}",
    Why.OWNED_WHOLE: "is owned whole, as it {detail}, and holds a change by {owner}",
    Why.IN_ORDER: "is made by a tool, on top of an uncommitted change by {owner}",
    Why.DOES_NOT_PARSE: "does not parse without the uncommitted lines of {owner}",
    Why.HALF_A_MOVE: "is one end of a move, and the other is not yours to commit: {detail}",
}
_REASONS = {
    Rule.SHARED_UNAPPROVED: "is shared, and this change needs approval from {owner}",
    Rule.CONCURRENT: "also holds edits by {owner}",
    Rule.AMEND_WIP: "is uncommitted work of {owner}",
    Rule.WRONG_TRAILER: "names a task that is not yours",
    Rule.UNSURE: "has a change that may be yours, or not",
    Rule.STALE_WRITE: "has changed since you last saw it",
}


def protected_because(why: Why | None) -> str:
    return _PROTECTED[why] if why in _PROTECTED and why else "is protected"


def table(refusal: Refusal, reader: Reader) -> list[str]:
    rows = []
    for rule in Rule:
        found = [f for f in refusal.findings if f.rule == rule and (f.path or f.commit or rule == Rule.WRONG_TRAILER)]
        rows += [(_subject(f), f"{_reason(f, refusal, reader)} [{rule}]") for f in found[:MAX_PER_RULE]]
        if len(found) > MAX_PER_RULE:
            rows.append(("...", f"and {len(found) - MAX_PER_RULE:,} more [{rule}]"))
    return columns(rows)


def place_of(finding: Finding) -> str | None:
    if finding.why == Why.WHOLE_FILE:
        return f"{finding.path} ({finding.detail}, so is judged whole)"
    return f"{finding.path}::{finding.symbol}" if finding.symbol else finding.path


def _subject(finding: Finding) -> str:
    return place_of(finding) or (finding.commit[:10] if finding.commit else f"Scope-Task: {finding.owner}")


def _reason(finding: Finding, refusal: Refusal, reader: Reader) -> str:
    owner = _writer(finding.owner, refusal, reader)
    if finding.why in _ABOUT_LINES and finding.why:
        return _ABOUT_LINES[finding.why].format(owner=owner or "a person", detail=finding.detail)
    if finding.commit and finding.rule in (Rule.FOREIGN_STASH, Rule.FOREIGN_COMMIT):
        verb = "stashed" if finding.rule == Rule.FOREIGN_STASH else "made"
        return f"{_quoted(finding, refusal)} was {verb} by {owner or finding.detail or 'a person, or another session'}"
    if finding.rule in _REASONS:
        return _REASONS[finding.rule].format(owner=owner or "a person")
    match finding.rule:
        case Rule.PROTECTED:
            return protected_because(finding.why)
        case Rule.OUT_OF_SCOPE | Rule.PRE_EXISTING:
            return _against_scope(finding, refusal)
        case Rule.GENERATED:
            made = f"is made from {finding.base}" + (f" by `{finding.detail}`" if finding.detail else "")
            return f"{made}, and that {f'belongs to {owner}' if owner else 'is not yours'}"
        case Rule.UNDOES_WORK:
            landed = f"{finding.commit[:10]} {_quoted(finding, refusal)}" if finding.commit else "a commit"
            return f"would lose the change from {landed}" + (f" of task {finding.owner}" if finding.owner else "")
        case _:
            return f"belongs to {owner}" if owner else "is not known to be yours"


def _quoted(finding: Finding, refusal: Refusal) -> str:
    return f'"{refusal.subjects.get(finding.commit or "", "")[:50]}"'


def _against_scope(finding: Finding, refusal: Refusal) -> str:
    tasks = refusal.who.tasks
    if finding.rule == Rule.PRE_EXISTING:
        was_claimed = tasks and refusal.action in ("commit", "amend")
        return (
            "already had uncommitted changes when you claimed it"
            if was_claimed
            else "has uncommitted changes that are not yours"
        )
    write_set = [text for task in tasks for text in task.declaration.write] or ["(empty)"]
    return f"is not in your writeSet: {listed(write_set, 4)}" if tasks else "is not among this session's recorded edits"


def _writer(name: str | None, refusal: Refusal, reader: Reader) -> str:
    if not name:
        return ""
    if task := refusal.ledger.tasks.get(name):
        state = "whose lease ran out" if task.lapsed else f"active {duration(reader.now - task.active_at)} ago"
        return f"task {name}, {state}"
    if name in refusal.ledger.team.tasks():
        return f"task {name}, in another clone as of {duration(reader.now - refusal.ledger.team.fetched_at)} ago"
    if record := refusal.ledger.sessions.named(name):
        state = "active" if record.is_present(reader.now) else "which left"
        return f"session {name}, {state} {duration(reader.now - record.active_at)} ago"
    return "another session" if " " in name else f"agent {name}" if "/" in name else f"task {name}"
