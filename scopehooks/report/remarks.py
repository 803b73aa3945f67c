"""The ways forward from a refusal that depend on what only the reader knows."""

import difflib
from collections.abc import Iterator

from scopehooks.model.errors import SELF
from scopehooks.model.finding import Rule, Why
from scopehooks.model.refusal import Refusal
from scopehooks.model.who import OVERRIDE_VARIABLE, TASK_VARIABLE
from scopehooks.report.steps import MAX_NAMED, Refused
from scopehooks.report.text import Reader, listed


def remarks(refusal: Refusal, reader: Reader) -> Iterator[str]:
    for kind in (_on_who, _on_scope, _on_adopting, _on_others, _for_person):
        yield from kind(refusal, reader)


def _on_who(refusal: Refusal, reader: Reader) -> Iterator[str]:
    who, tasks = refusal.who, refusal.ledger.tasks
    if who.unknown_task and (near := difflib.get_close_matches(who.unknown_task, tasks, n=1)):
        yield f"Did you mean task {near[0]}?"
    if who.is_untraced and refusal.action != "push":
        declare = reader.shell((SELF, "claim", who.unknown_task or "<name>", "<paths>"))
        yield f"To declare a task: `{declare}`, with `--adopt <file>` for each file that you have already changed."
    owners = (tasks.get(finding.owner or "") for finding in refusal.findings if finding.rule == Rule.FOREIGN)
    unbound = [task.name for task in owners if task and not (task.session or task.worktree)]
    if who.session and not who.tasks and unbound:
        yield f"Only if the user gave you task {unbound[0]}: `{reader.shell((SELF, 'claim', unbound[0]))}`."


def _on_scope(refusal: Refusal, reader: Reader) -> Iterator[str]:
    task, strays = refusal.who.task, [f for f in refusal.findings if f.rule == Rule.OUT_OF_SCOPE]
    if not task or not strays:
        return
    if task.reviewed:
        yield "Your scope is a reviewed plan. If you need more, ask a person to widen it."
    elif part := next((finding for finding in strays if finding.is_about_a_part), None):
        what, blank = ("that symbol", "<file::Symbol>") if part.symbol else ("the whole file", "<file>")
        yield f"If your task needs {what}, widen it on the record: `{_claim(refusal, reader, blank)}`."


def _on_adopting(refusal: Refusal, reader: Reader) -> Iterator[str]:
    who = refusal.who
    gone = Refused(refusal, reader, ()).ended
    is_widened = refusal.action == "write" or (who.task and who.task.reviewed)
    may_adopt = any(
        f.rule in (Rule.PRE_EXISTING, Rule.CONCURRENT, Rule.BUILDS_ON)
        or (f.rule == Rule.OUT_OF_SCOPE and not is_widened and not f.is_about_a_part)
        or (f.rule == Rule.FOREIGN_STASH and f.path and not f.owner)
        or (f.rule == Rule.FOREIGN and f.owner in gone)
        for f in refusal.findings
    )
    if who.name and may_adopt:
        adopt = _claim(refusal, reader, "--adopt", "<file>")
        yield f"Only if the changes in such a file are yours, or the user asked you to take them on: `{adopt}`."


def _on_others(refusal: Refusal, reader: Reader) -> Iterator[str]:
    rules = {finding.rule for finding in refusal.findings}
    if any(f.why == Why.BRANCH for f in refusal.findings):
        yield f"Only if your work does belong on this branch: `{_claim(refusal, reader)}`."
    if any(f.why == Why.PAUSED for f in refusal.findings):
        yield f"Only if the user asked you to finish it: `{_claim(refusal, reader, '--resume')}`."
    if refusal.in_progress == "rebase" and refusal.action == "commit" and Rule.FOREIGN in rules:
        yield "Git cannot go on with a rebase while those files are dirty, so first wait until they are put away."
    if Rule.GENERATED in rules:
        yield "Do not edit generated files. Whoever owns the source changes that, and runs the command that makes them."
    if shared := [f.path for f in refusal.findings if f.rule == Rule.SHARED_UNAPPROVED and f.path]:
        paths = map(reader.relative, shared[:MAX_NAMED])
        approve = reader.shell((SELF, "approve", refusal.who.name or "<task>", *paths))
        yield f"Ask its maintainer to review your change and run `{approve}`."
    if Rule.UNSURE in rules and refusal.action not in ("commit", "add"):
        yield "If you made such a change, name its file in the command."


def _for_person(refusal: Refusal, reader: Reader) -> Iterator[str]:
    if not refusal.who.is_person:
        return
    tasks = refusal.ledger.tasks
    owners = list(dict.fromkeys(f.owner for f in refusal.findings if f.owner in tasks and f.owner))
    if owners:
        name = owners[0] if len(owners) == 1 else "<task>"
        yield f"If task {listed(owners)} is you, put {TASK_VARIABLE}={name} in front of the command."
    if lapsed := [name for name in owners if name in tasks and tasks[name].lapsed]:
        yield "If a change that was made after the lease ran out is yours, name its file: `git commit -- <file>`."
        yield f"If that agent is gone for good: `{reader.shell((SELF, 'release', lapsed[0], '--abandon'))}`."
    if any(finding.rule == Rule.PROTECTED for finding in refusal.findings):
        yield "To keep such a file out, add it to .gitignore and run `git rm --cached` on it."
    yield f'A person can go ahead on the record, with {OVERRIDE_VARIABLE}="<reason>" in front of the command.'


def _claim(refusal: Refusal, reader: Reader, *more: str) -> str:
    return reader.shell(Refused(refusal, reader, ()).claim(*more))
