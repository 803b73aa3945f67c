"""What a refused reader should do. An agent will do what this says, so it never points at anyone else's files."""

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scopehooks.model.errors import SELF
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.refusal import Refusal, WayBack
from scopehooks.model.who import OVERRIDE_VARIABLE, TASK_VARIABLE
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
    if away := _own_task_elsewhere(refusal):
        again = _COMMIT if action == "commit" else (SELF, "verify", "<the same arguments>")
        return Advice(
            f"Task {away} works in its own worktree. Make your changes there, and run this there:",
            (SELF, "run", away, "--", *again),
        )
    if action == "verify":
        return Advice("Declare what is yours, then run the check again:", (SELF, "claim", "<name>", "<paths>"))
    if misplaced := next((f for f in refusal.findings if f.rule == Rule.WRONG_PLACE), None):
        return _find_place(refusal, misplaced)
    if ahead := _ahead_of_git(refusal, reader):
        return ahead
    if refusal.way_back:
        return Advice(
            "Go back to where the rebase started, and keep those commits next time:",
            _leave_rebase(refusal.way_back, reader),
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
        return Advice(
            "Leave those files on the disk. To put your own work away safely, commit it:",
            _commit_by_name_if_needed(refusal, reader),
        )
    if action in ("stash", "revert"):
        return Advice("Leave those files as they are. See whose each is:", _STATUS)
    if strayed := [f for f in refusal.findings if f.is_about_a_part and f.rule != Rule.SHARED_UNAPPROVED]:
        return _keep_to_symbols(strayed, reader)
    if edited := [f for f in refusal.findings if f.why == Why.MOVED_BASE_EDITED]:
        return Advice("Bring those changes into your files, then commit again:", _reapply(edited, reader))
    has_no_record = not actor.tasks or any(finding.rule == Rule.NO_TASK for finding in refusal.findings)
    if not actor.is_person and has_no_record:
        lead = "Commit by naming each file that you changed yourself, and no other:"
        return Advice(lead, (*_COMMIT, "--", "<each file>"))
    return _commit_own(refusal, reader)


def _own_task_elsewhere(refusal: Refusal) -> str | None:
    """A session that claimed a worktree is that task only inside it."""
    actor = refusal.actor
    if refusal.action == "verify" and actor.task:
        return actor.task.name if actor.task.worktree else None
    if refusal.action not in ("commit", "verify") or actor.tasks or not actor.session or refusal.own:
        return None
    claimed = [task.name for task in refusal.tasks.values() if task.worktree and task.session in actor.session.ids]
    return claimed[0] if len(claimed) == 1 else None


def _keep_to_symbols(strayed: Sequence[Finding], reader: Reader) -> Advice:
    paths = dict.fromkeys(reader.relative(finding.path or "") for finding in strayed)
    if right := next((finding.commit for finding in strayed if finding.commit), None):
        lead = f"Make those symbols as {right[:10]} has them, stage the file, and commit again. See the difference:"
    elif any(finding.why == Why.WHOLE_FILE for finding in strayed):
        lead = "Make the file parse, with only your own symbols changed, and commit again. See your edit:"
    else:
        lead = "Undo your edit to those symbols, keep the rest, and commit again. See it:"
    return Advice(lead, ("git", "--no-pager", "diff", right[:10] if right else "HEAD", "--", *paths))


def _find_place(refusal: Refusal, finding: Finding) -> Advice:
    if finding.why == Why.BRANCH:
        return Advice(
            "Ask the user if in doubt. If your work does belong on this branch, accept it, and commit again:",
            _claim(refusal),
        )
    if finding.why == Why.WORKTREE:
        return Advice("Do your work there. See where it is:", ("git", "worktree", "list"))
    return Advice("Leave it alone, and go on once it is over. See whether it is:", ("git", "status"))


def _ahead_of_git(refusal: Refusal, reader: Reader) -> Advice | None:
    action, own = refusal.action, [reader.relative(path) for path in refusal.own]
    if action in ("discard", "restore") and 0 < len(own) <= MAX_NAMED:
        staged_too = ("--staged", "--worktree") if action == "discard" else ()
        return Advice("To discard only your own changes:", ("git", "restore", *staged_too, "--", *own))
    if action == "clean" and 0 < len(own) <= MAX_NAMED:
        return Advice("To delete only your own files:", ("git", "clean", "-f", "--", *own))
    if action == "add" and own:
        return Advice(
            "There is no need to stage. This commits exactly your own changes:",
            _commit_by_name_if_needed(refusal, reader),
        )
    if action.startswith("stash "):
        return Advice(
            "Leave that entry. If one of your own is further down, name it. See them all:",
            ("git", "--no-pager", "stash", "list"),
        )
    if action == "autostash":
        return Advice(
            "Wait until they have committed, or merge without --autostash and --rebase. See whose each is:", _STATUS
        )
    if action in ("write", "add", "discard", "restore", "overwrite", "clean", "command"):
        return Advice(
            "Leave that as it is, and work on something else or ask the user. See whose each file is:", _STATUS
        )
    return None


def _claim(refusal: Refusal, *more: str) -> tuple[str, ...]:
    actor = refusal.actor
    return (SELF, "claim", *([actor.name] if actor.name and actor.has_declared else []), *more)


def _commit_by_name_if_needed(refusal: Refusal, reader: Reader) -> tuple[str, ...]:
    """A person's changes are not known, and a subagent's shell cannot be told from its siblings'."""
    actor = refusal.actor
    named = (actor.is_person and not refusal.in_progress) or (
        actor.session and actor.session.subagent and not actor.session.parent
    )
    if not named:
        return _commit(refusal)
    return (
        *_commit(refusal),
        "--",
        *(map(reader.relative, refusal.own) if len(refusal.own) <= MAX_NAMED else ["<your files>"]),
    )


def remarks(refusal: Refusal, reader: Reader) -> Iterator[str]:
    """The ways forward that depend on what only the reader knows."""
    actor, rules = refusal.actor, {finding.rule for finding in refusal.findings}
    if actor.unknown_task and (near := difflib.get_close_matches(actor.unknown_task, refusal.tasks, n=1)):
        yield f"Did you mean task {near[0]}?"
    if not (actor.is_person or actor.tasks):
        declare = reader.shell((SELF, "claim", actor.unknown_task or "<name>", "<paths>"))
        yield f"To declare a task: `{declare}`, with `--adopt <file>` for each file that you have already changed."
    unowned = any(f.rule == Rule.FOREIGN_STASH and f.path and not f.owner for f in refusal.findings)
    owners = [task for f in refusal.findings if f.rule == Rule.FOREIGN and (task := refusal.tasks.get(f.owner or ""))]
    adopt = reader.shell(_claim(refusal, "--adopt", "<file>"))
    strays = [f for f in refusal.findings if f.is_about_a_part and f.rule == Rule.OUT_OF_SCOPE]
    if actor.task and actor.task.reviewed and Rule.OUT_OF_SCOPE in rules:
        yield "Your scope is a reviewed plan. If you need more, ask a person to widen it."
    elif strays:
        what, blank = ("that symbol", "<file::Symbol>") if strays[0].symbol else ("the whole file", "<file>")
        yield f"If your task needs {what}, widen it on the record: `{reader.shell(_claim(refusal, blank))}`."
    elif actor.task and actor.has_declared and refusal.action == "write" and Rule.OUT_OF_SCOPE in rules:
        yield f"If your task needs it, widen the task on the record: `{reader.shell(_claim(refusal, '<path>'))}`."
    elif actor.task and (
        unowned
        or rules & {Rule.OUT_OF_SCOPE, Rule.PRE_EXISTING, Rule.CONCURRENT}
        or any(not o.checkouts for o in owners if o.is_implicit)
    ):
        yield f"Only if the changes in such a file are yours, or the user asked you to take them on: `{adopt}`."
    if actor.session and not actor.has_declared and (unbound := [o for o in owners if not (o.session or o.worktree)]):
        yield f"Only if the user gave you task {unbound[0].name}: `{reader.shell((SELF, 'claim', unbound[0].name))}`."
    if any(f.why == Why.PAUSED for f in refusal.findings):
        yield f"Only if the user asked you to finish it: `{reader.shell(_claim(refusal, '--resume'))}`."
    if refusal.in_progress == "rebase" and refusal.action == "commit" and owners:
        yield "Git cannot go on with a rebase while those files are dirty, so first wait until they are put away."
    if Rule.GENERATED in rules:
        yield "Do not edit generated files. Whoever owns the source changes that, and runs the command that makes them."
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
    in_doubt = {path for task in refusal.tasks.values() for path in task.in_doubt.get(refusal.checkout, ())}
    if any(finding.path in in_doubt for finding in refusal.findings):
        yield "If a change that was made after the lease ran out is yours, name its file: `git commit -- <file>`."
    if lapsed := [name for name in owners if name in refusal.tasks and refusal.tasks[name].lapsed]:
        yield f"If that agent is gone for good: `{reader.shell((SELF, 'release', lapsed[0], '--abandon'))}`."
    if any(finding.rule == Rule.PROTECTED for finding in refusal.findings):
        yield "To keep such a file out, add it to .gitignore and run `git rm --cached` on it."
    yield f'A person can go ahead on the record, with {OVERRIDE_VARIABLE}="<reason>" in front of the command.'


def _commit_own(refusal: Refusal, reader: Reader) -> Advice:
    rules = {finding.rule for finding in refusal.findings}
    carrying = refusal.in_progress is not None and refusal.action == "commit"
    if not refusal.own and not carrying:
        return Advice(
            "You have nothing of your own to commit. Leave things as they are, and see whose each is:", _STATUS
        )
    command = _commit_by_name_if_needed(refusal, reader)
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


def _leave_rebase(way_back: WayBack, reader: Reader) -> tuple[str, ...]:
    """`git rebase --abort` would also wipe what neighbours have edited since."""
    then, paths = Raw("&&"), list(map(reader.relative, way_back.half_applied))
    undo = ("git", "restore", "--staged", "--worktree", "--", *paths, then) if paths else ()
    pop = (then, "git", "stash", "pop") if way_back.has_autostash else ()
    return (*undo, "git", "checkout", "-q", way_back.start, then, "git", "rebase", "--quit", *pop)


def _reapply(findings: list[Finding], reader: Reader) -> tuple[str, ...]:
    first = findings[0]
    paths = [reader.relative(f.path) for f in findings if f.path and f.base == first.base][:MAX_NAMED]
    diff = ("git", "diff-tree", "-p", "--binary", first.base or "<base>", "HEAD", "--", *paths)
    return ("git", "add", "--", *paths, Raw("&&"), *diff, Raw("|"), "git", "apply", "--3way")
