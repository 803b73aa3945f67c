"""What a refused reader should do. An agent will do what this says, so it never points at anyone else's files."""

from collections.abc import Sequence
from typing import NamedTuple

from scopehooks.model.errors import SELF
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.refusal import Refusal, WayBack
from scopehooks.model.who import TASK_VARIABLE
from scopehooks.report.text import Raw, Reader

MAX_NAMED = 20
_NOTHING = "You have nothing of your own to commit"
_STATUS = (SELF, "status")
_COMMIT = (SELF, "commit", "-m", "<message>")


class Advice(NamedTuple):
    lead: str
    command: Sequence[str]


def next_step(refusal: Refusal, reader: Reader) -> Advice:
    steps = (_about_identity, _about_an_ended_session, _about_lines, _ahead_of_git, _about_history, _about_content)
    return next(filter(None, (step(refusal, reader) for step in steps)), None) or _commit_own(refusal, reader)


def _about_identity(refusal: Refusal, _: Reader) -> Advice | None:
    if refusal.who.unknown_task:
        return Advice("See which tasks there are, and use the right name or claim it:", _STATUS)
    if away := _own_task_elsewhere(refusal):
        again = _COMMIT if refusal.action == "commit" else (SELF, "verify", "<the same arguments>")
        return Advice(
            f"Task {away} works in its own worktree. Make your changes there, and run this there:",
            (SELF, "run", away, "--", *again),
        )
    if refusal.action in ("verify", "status"):
        return Advice("Declare what is yours, then run it again:", (SELF, "claim", "<name>", "<paths>"))
    misplaced = next((f for f in refusal.findings if f.rule == Rule.WRONG_PLACE), None)
    return _find_place(refusal, misplaced) if misplaced else None


def _about_an_ended_session(refusal: Refusal, reader: Reader) -> Advice | None:
    gone = {record.name for record in refusal.ledger.sessions.values() if not record.is_present(reader.now)}
    owners = {f.owner for f in refusal.findings if f.rule == Rule.FOREIGN_COMMIT or refusal.action == "write"}
    if (
        not refusal.who.session_name
        or refusal.way_back
        or len(owners) != 1
        or not (name := owners.pop())
        or name not in gone
    ):
        return None
    lead = "That session has ended. If the user asked you to carry on its work, take it over and try again:"
    return Advice(lead, (SELF, "claim", name, "--resume"))


def _about_lines(refusal: Refusal, reader: Reader) -> Advice | None:
    is_write = refusal.action == "write"

    def paths(*rules: Rule) -> list[str]:
        found = (f.path for f in refusal.findings if f.rule in rules and f.path and not f.is_about_a_part)
        return list(map(reader.relative, dict.fromkeys(found)))[:MAX_NAMED]

    if held := paths(Rule.FOREIGN, Rule.CONCURRENT) if is_write else paths(Rule.BUILDS_ON):
        lead = "Work on something else meanwhile, or wait for your turn and then try again:"
        if not any(finding.owner for finding in refusal.findings):
            lead = "Ask the user to commit their part first, or whether to adopt it. To wait for their commit:"
        return Advice(lead, (SELF, "wait", *_as_task(refusal), *held))
    if is_write and (unseen := paths(Rule.STALE_WRITE, Rule.PRE_EXISTING)):
        return Advice("Read it, and then edit only the lines that you mean to change:", ("cat", *unseen))
    is_blocked = any(finding.rule == Rule.SHARED_UNAPPROVED for finding in refusal.findings)
    if refusal.action == "commit" and paths(Rule.UNSURE) and not is_blocked and not _needs_task_name(refusal):
        lead = "Say `take` if you made all of those changes, or `leave` if none. To take some, name them after `--`:"
        return Advice(lead, (*_commit(refusal), "--unsure", "<take|leave>"))
    return None


def _about_history(refusal: Refusal, reader: Reader) -> Advice | None:
    action = refusal.action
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
    if action == "stash" and refusal.own and not refusal.who.is_person:
        return Advice(
            "Leave those files on the disk. To put your own work away safely, commit it:",
            _commit_by_name_if_needed(refusal, reader),
        )
    is_taken_off = action in ("stash", "revert")
    return Advice("Leave those files as they are. See whose each is:", _STATUS) if is_taken_off else None


def _about_content(refusal: Refusal, reader: Reader) -> Advice | None:
    if strayed := [f for f in refusal.findings if f.is_about_a_part and f.rule != Rule.SHARED_UNAPPROVED]:
        return _keep_to_symbols(strayed, reader)
    if edited := [f for f in refusal.findings if f.why == Why.MOVED_BASE_EDITED]:
        return Advice("Bring those changes into your files, then commit again:", _reapply(edited, reader))
    if kept := [reader.relative(f.path) for f in refusal.findings if f.why == Why.KEPT_OURS and f.path]:
        lead = "Bring the conflict back, settle only the marked lines, stage the file, and commit again:"
        return Advice(lead, ("git", "checkout", "--merge", "--", *kept[:MAX_NAMED]))
    if any(finding.why == Why.SEVERAL_AGENTS for finding in refusal.findings):
        lead = "`scopehooks status` shows whose each file is. Commit them by name:"
        return Advice(lead, (*_COMMIT, "--", "<each file>"))
    if refusal.who.is_untraced and not refusal.own:
        lead = "Commit by naming each file that you changed yourself, and no other:"
        return Advice(lead, (*_COMMIT, "--", "<each file>"))
    return None


def _own_task_elsewhere(refusal: Refusal) -> str | None:
    """A session that claimed a worktree is that task only inside it."""
    actor = refusal.who
    if refusal.action == "verify" and actor.task:
        return actor.task.name if actor.task.worktree else None
    if refusal.action not in ("commit", "verify") or actor.tasks or not actor.session or refusal.own:
        return None
    claimed = [
        task.name for task in refusal.ledger.tasks.values() if task.worktree and task.session in actor.session.ids
    ]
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
        back = (
            ("git", "switch", finding.base)
            if finding.base and finding.base != "HEAD"
            else ("git", "switch", "--detach", "-")
        )
        return Advice("Go back to your branch, which keeps what is uncommitted, and commit again:", back)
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


def claim(refusal: Refusal, *more: str) -> tuple[str, ...]:
    task = refusal.who.task
    return (SELF, "claim", *([task.name] if task else []), *more)


def _commit_by_name_if_needed(refusal: Refusal, reader: Reader) -> tuple[str, ...]:
    """A person's changes are not known, and a commit that leaves some work out must say so."""
    if not (refusal.who.is_person and not refusal.in_progress) and not refusal.is_held_back:
        return _commit(refusal)
    named = map(reader.relative, refusal.own) if len(refusal.own) <= MAX_NAMED else ["<your files>"]
    return (*_commit(refusal), "--", *named)


def _commit_own(refusal: Refusal, reader: Reader) -> Advice:
    rules = {finding.rule for finding in refusal.findings}
    carrying = refusal.in_progress is not None and refusal.action == "commit"
    if not refusal.own and not carrying:
        nothing = "None of your work can be committed as it is" if refusal.is_held_back else _NOTHING
        return Advice(f"{nothing}. Leave things as they are, and see whose each is:", _STATUS)
    command = _commit_by_name_if_needed(refusal, reader) if refusal.own else _commit(refusal)
    if refusal.action == "amend":
        return Advice("Make a new commit instead:", command)
    if rules == {Rule.WRONG_TRAILER}:
        return Advice("Commit without that line. Your own is added for you:", command)
    if rules == {Rule.SWEEP}:
        return Advice("Commit without sweeping:", command)
    if carrying:
        return Advice(f"Finish the {refusal.in_progress} with only what it brings in and your own changes:", command)
    if refusal.is_held_back:
        return Advice("If the rest of your work stands without those files, commit that alone:", command)
    return Advice("Leave those files as they are, and commit only your own:", command)


def _commit(refusal: Refusal) -> tuple[str, ...]:
    return (*_COMMIT, *_as_task(refusal))


def _as_task(refusal: Refusal) -> tuple[str, ...]:
    who = refusal.who
    return ("--task", who.task.name) if who.is_named and who.task else ()


def _needs_task_name(refusal: Refusal) -> bool:
    actor = refusal.who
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
