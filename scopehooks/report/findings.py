"""One line for each finding."""

from collections.abc import Sequence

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
    owner = _task(finding.owner, refusal, reader)
    subject = refusal.subjects.get(finding.commit or "", "")[:50]
    match finding.rule:
        case Rule.PROTECTED:
            return protected_because(finding.why)
        case Rule.SHARED_UNAPPROVED:
            maintainer = f"task {finding.owner}" if finding.owner else "a person"
            return f"is shared, and this content needs approval from {maintainer}"
        case Rule.OUT_OF_SCOPE:
            if not refusal.actor.has_declared:
                return "is not among this session's recorded edits"
            return f"is not in your writeSet: {listed(_write_set(refusal), 4)}"
        case Rule.PRE_EXISTING:
            was_claimed = refusal.actor.has_declared and refusal.action in ("commit", "amend", "write")
            return (
                "already had uncommitted changes when you claimed it"
                if was_claimed
                else "has uncommitted changes that are not yours"
            )
        case Rule.GENERATED:
            made = f"is made from {finding.base}" + (f" by `{finding.detail}`" if finding.detail else "")
            return f"{made}, and that {f'belongs to {owner}' if owner else 'is not yours'}"
        case Rule.CONCURRENT:
            return f"also holds edits by {owner}"
        case Rule.FOREIGN_STASH if finding.commit:
            return f'"{subject}" was stashed by {owner or "a person, or another session"}'
        case Rule.AMEND_WIP:
            return f"is uncommitted work of {owner}"
        case Rule.FOREIGN_COMMIT:
            return f'"{subject}" was made by {owner or "a person, or another session"}'
        case Rule.UNDOES_WORK:
            landed = f'{finding.commit[:10]} "{subject}"' if finding.commit else "a commit"
            return f"would lose the change from {landed}" + (f" of task {finding.owner}" if finding.owner else "")
        case Rule.WRONG_TRAILER:
            return "names a task that is not yours"
        case _:
            return f"belongs to {owner}" if owner else "is not known to be yours"


def _write_set(refusal: Refusal) -> Sequence[str]:
    return [text for task in refusal.actor.tasks for text in task.declaration.write] or ["(empty)"]


def _task(name: str | None, refusal: Refusal, reader: Reader) -> str:
    task = refusal.tasks.get(name or "")
    if not task:
        return f"task {name}" if name else ""
    idle = duration(reader.now - task.active_at)
    if task.is_implicit:
        return f"session {name}, {'active' if task.checkouts else 'which left'} {idle} ago"
    return f"task {name}, whose lease ran out" if task.lapsed else f"task {name}, active {idle} ago"
