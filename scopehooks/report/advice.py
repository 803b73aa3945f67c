"""What a refused reader should do. An agent will do what this says, so it never points at anyone else's files."""

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scopehooks.model.actor import OVERRIDE_VARIABLE, TASK_VARIABLE
from scopehooks.model.errors import SELF
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.refusal import Refusal, WayBack
from scopehooks.report.text import Raw, Reader, listed

MAX_NAMED = 20
_STATUS = (SELF, "status")
_COMMIT = (SELF, "commit", "-m", "<message>")


class Advice(NamedTuple):
    lead: str
    command: Sequence[str]


def next_step(refusal: Refusal, reader: Reader) -> Advice:
    actor, action = refusal.actor, refusal.action
    if actor.unknown_task:
        return Advice("See which tasks there are, and use the right name or claim it:", _STATUS)
    if refusal.way_back:
        return Advice(
            "Go back to where the rebase started, and keep those commits next time:", _leave_rebase(refusal.way_back)
        )
    if refusal.put_back and refusal.in_progress in ("revert", "am"):
        return Advice("End it, and leave those files as they are:", ("git", refusal.in_progress, "--quit"))
    if _needs_task_name(refusal):
        if action == "commit":
            return Advice("Say which task you are, and commit only its files:", (*_COMMIT, "--task", "<your task>"))
        return Advice("Say which task you are:", (Raw(f"{TASK_VARIABLE}=<your task>"), "git", "<the same arguments>"))
    if action in ("reset", "branch move"):
        lead = "Leave those commits in place. To undo one of your own, `git revert` it. See whose each is:"
        return Advice(
            lead, ("git", "--no-pager", "log", "-10", "--format=%h %s %(trailers:key=Scope-Task,separator=%x20)")
        )
    if action == "stash" and refusal.own and actor.tasks:
        return Advice("Leave those files on the disk. To put your own work away safely, commit it:", _commit(refusal))
    if action in ("stash", "revert"):
        return Advice("Leave those files as they are. See whose each is:", _STATUS)
    if edited := [f for f in refusal.findings if f.why == Why.MOVED_BASE_EDITED]:
        return Advice("Bring those changes into your files, then commit again:", _reapply(edited, reader))
    if not actor.is_person and not actor.tasks:
        lead = "Commit by naming each file that you changed yourself, and no other:"
        return Advice(lead, (*_COMMIT, "--", "<each file>"))
    return _commit_own(refusal, reader)


def remarks(refusal: Refusal, reader: Reader) -> Iterator[str]:
    """The ways forward that depend on what only the reader knows."""
    actor, rules = refusal.actor, {finding.rule for finding in refusal.findings}
    if actor.unknown_task and (near := difflib.get_close_matches(actor.unknown_task, refusal.tasks, n=1)):
        yield f"Did you mean task {near[0]}?"
    if not (actor.is_person or actor.tasks):
        declare = reader.shell((SELF, "claim", actor.unknown_task or "<name>", "<paths>"))
        yield f"To declare a task: `{declare}`, with `--adopt <file>` for each file that you have already changed."
    unowned = Rule.FOREIGN_STASH in rules and any(not finding.owner for finding in refusal.findings)
    if actor.task and (unowned or rules & {Rule.OUT_OF_SCOPE, Rule.PRE_EXISTING}):
        if actor.task.reviewed and Rule.OUT_OF_SCOPE in rules:
            yield "Your scope is a reviewed plan. If you need more, ask a person to widen it."
        else:
            adopt = reader.shell((SELF, "claim", actor.task.name, "--adopt", "<file>"))
            yield f"Only if every change in such a file is yours, you can take it on the record: `{adopt}`."
    if shared := [f.path for f in refusal.findings if f.rule == Rule.SHARED_UNAPPROVED and f.path]:
        approve = reader.shell((SELF, "approve", actor.name or "<task>", *map(reader.relative, shared[:MAX_NAMED])))
        yield f"Ask its maintainer to review your change and run `{approve}`."
    if actor.is_person:
        yield from _for_person(refusal, reader)


def _for_person(refusal: Refusal, reader: Reader) -> Iterator[str]:
    owners = list(dict.fromkeys(finding.owner for finding in refusal.findings if finding.owner))
    if owners:
        name = owners[0] if len(owners) == 1 else "<task>"
        yield f"If task {listed(owners)} is you, put {TASK_VARIABLE}={name} in front of the command."
    if lapsed := [name for name in owners if name in refusal.tasks and refusal.tasks[name].lapsed]:
        yield f"If that agent is gone for good: `{reader.shell((SELF, 'release', lapsed[0], '--abandon'))}`."
    if any(finding.rule == Rule.PROTECTED for finding in refusal.findings):
        yield "To keep such a file out, add it to .gitignore and run `git rm --cached` on it."
    yield f'A person can go ahead on the record, with {OVERRIDE_VARIABLE}="<reason>" in front of the command.'


def _commit_own(refusal: Refusal, reader: Reader) -> Advice:
    actor, rules = refusal.actor, {finding.rule for finding in refusal.findings}
    carrying = refusal.in_progress is not None and refusal.action == "commit"
    if not refusal.own and not carrying:
        return Advice(
            "You have nothing of your own to commit. Leave things as they are, and see whose each is:", _STATUS
        )
    named = actor.is_person and not carrying
    if named and len(refusal.own) > MAX_NAMED:
        return Advice("Commit only your own files, by name:", (*_COMMIT, "--", "<your files or directories>"))
    command = (*_commit(refusal), *(("--", *map(reader.relative, refusal.own)) if named else ()))
    if refusal.action == "amend":
        return Advice("Make a new commit instead:", command)
    if rules == {Rule.WRONG_TRAILER}:
        return Advice("Commit without that line. Your own is added for you:", command)
    if rules == {Rule.SWEEP}:
        return Advice("Commit without sweeping:", command)
    if carrying:
        return Advice(f"Finish the {refusal.in_progress} with only what it brings in and your own changes:", command)
    return Advice("Leave those files as they are, and commit only your own:", command)


def _commit(refusal: Refusal) -> tuple[str, ...]:
    actor = refusal.actor
    return (*_COMMIT, "--task", actor.name) if actor.is_named and actor.name else _COMMIT


def _needs_task_name(refusal: Refusal) -> bool:
    actor = refusal.actor
    return len(actor.tasks) > 1 and (refusal.action == "commit" or any(actor.holds(f.owner) for f in refusal.findings))


def _leave_rebase(way_back: WayBack) -> tuple[str, ...]:
    """`git rebase --abort` would also wipe what neighbours have edited since."""
    back = ("git", "reset", "-q", "--merge", Raw("&&"), "git", "checkout", "-q", way_back.start)
    return (
        *back,
        Raw("&&"),
        "git",
        "rebase",
        "--quit",
        *((Raw("&&"), "git", "stash", "pop") if way_back.has_autostash else ()),
    )


def _reapply(findings: list[Finding], reader: Reader) -> tuple[str, ...]:
    first = findings[0]
    paths = [reader.relative(f.path) for f in findings if f.path and f.base == first.base][:MAX_NAMED]
    diff = ("git", "diff-tree", "-p", "--binary", first.base or "<base>", "HEAD", "--", *paths)
    return ("git", "add", "--", *paths, Raw("&&"), *diff, Raw("|"), "git", "apply", "--3way")
