"""Each way forward from a refusal. An agent will do what one says, so none points at anyone else's files."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scopehooks.model.effect import Bypass, DropCommits, Push, SwitchBranch
from scopehooks.model.errors import SAME_ARGUMENTS, SELF, asking
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.refusal import Refusal
from scopehooks.model.who import TASK_VARIABLE
from scopehooks.report.text import Raw, Reader, listed

MAX_NAMED = 20
_COMMIT = (SELF, "commit", "-m", "<message>")
_THEN = Raw("&&")


class Advice(NamedTuple):
    lead: str
    command: Sequence[str]


class Refused(NamedTuple):
    refusal: Refusal
    reader: Reader
    findings: Sequence[Finding]  # those that the row is for

    def paths(self, findings: Iterable[Finding] | None = None) -> list[str]:
        found = dict.fromkeys(f.path for f in (self.findings if findings is None else findings) if f.path)
        return [self.reader.relative(path) for path in list(found)[:MAX_NAMED]]

    @property
    def own(self) -> list[str]:
        own = self.refusal.own
        return list(map(self.reader.relative, own)) if len(own) <= MAX_NAMED else ["<your files>"]

    @property
    def as_task(self) -> tuple[str, ...]:
        who = self.refusal.who
        return ("--task", who.task.name) if who.is_named and who.task else ()

    @property
    def ended(self) -> set[str]:
        """The sessions that have left, among the owners that the refusal names."""
        owners = map(self.refusal.ledger.sessions.named, {f.owner for f in self.refusal.findings if f.owner})
        return {one.name for one in owners if one and not one.is_present(self.reader.now)}

    def claim(self, *more: str) -> tuple[str, ...]:
        task = self.refusal.who.task
        return (SELF, "claim", *([task.name] if task else []), *more)


def claim_the_name(at: Refused) -> Advice | None:
    name = at.refusal.who.unknown_task
    return Advice("If the name is right, declare its paths:", (SELF, "claim", name, "<paths>")) if name else None


def run_in_own_worktree(at: Refused) -> Advice | None:
    """A session that claimed a worktree is that task only inside it."""
    refusal, who = at.refusal, at.refusal.who
    if refusal.action == "verify" and who.task:
        names = [who.task.name] if who.task.worktree else []
    else:
        ids = who.session.ids if who.session and not (who.tasks or refusal.own) else []
        names = [task.name for task in refusal.ledger.tasks.values() if task.worktree and task.session in ids]
    if len(names) != 1:
        return None
    again = _COMMIT if refusal.action == "commit" else (SELF, "verify", SAME_ARGUMENTS)
    lead = f"Task {names[0]} works in its own worktree. Make your changes there, and run this there:"
    return Advice(lead, (SELF, "run", names[0], "--", *again))


def declare(_: Refused) -> Advice:
    return Advice("Declare what is yours, then run it again:", (SELF, "claim", "<name>", "<paths>"))


def wait_for_the_pause(_: Refused) -> Advice:
    return Advice("Leave it alone. Wait until it is over, and then try again:", (SELF, "wait"))


def enter_own_worktree(at: Refused) -> Advice:
    folder = at.refusal.worktree
    return Advice("Do your work there:", ("cd", folder) if folder else at.claim("--worktree", "--resume"))


def return_to_branch(at: Refused) -> Advice:
    base = at.findings[0].base
    if at.refusal.has_company:
        target = (base,) if base and base != "HEAD" else ("-c", "<new branch>", "@{-1}")
        lead = "Others have work here. Take yours to your branch in a worktree, and commit there:"
        return Advice(lead, (SELF, "switch", *at.as_task, *target))
    back = ("git", "switch", base) if base and base != "HEAD" else ("git", "switch", "--detach", "-")
    return Advice("Go back to your branch, which keeps what is uncommitted, and commit again:", back)


def switch_in_a_worktree(at: Refused) -> Advice:
    wish = at.refusal.effect
    assert isinstance(wish, SwitchBranch)
    created = ("-c",) if wish.is_new or not wish.branch else ()
    command = (SELF, "switch", *at.as_task, *created, wish.branch or "<new branch>", *filter(None, [wish.start]))
    return Advice("This makes a worktree for that branch, and moves your own uncommitted work there:", command)


def leave_rebase(at: Refused) -> Advice | None:
    """`git rebase --abort` would also wipe what neighbours have edited since."""
    if not (way_back := at.refusal.way_back):
        return None
    paths = list(map(at.reader.relative, way_back.half_applied))
    undo = ("git", "restore", "--staged", "--worktree", "--", *paths, _THEN) if paths else ()
    pop = (_THEN, "git", "stash", "pop") if way_back.has_autostash else ()
    command = (*undo, "git", "checkout", "-q", way_back.start, _THEN, "git", "rebase", "--quit", *pop)
    return Advice("Go back to where the rebase started, and keep those commits next time:", command)


def take_over(at: Refused) -> Advice | None:
    refusal = at.refusal
    blocking = [finding for finding in at.findings if finding.rule in (Rule.FOREIGN_COMMIT, Rule.BUILDS_ON)]
    owners = {finding.owner or "" for finding in blocking or at.findings}
    if not refusal.who.session_name or (refusal.own and not blocking) or len(owners) > 1 or not owners <= at.ended:
        return None
    lead = "That session has ended. If the user asked you to carry on its work, take it over and try again:"
    return Advice(lead, (SELF, "claim", owners.pop(), "--resume"))


def wait(at: Refused) -> Advice | None:
    """Nothing says when a person, or a session that has ended, is done."""
    held = at.paths(f for f in at.findings if f.owner and f.owner not in at.ended and not f.is_about_a_part)
    lead = "Work on something else meanwhile, or wait for your turn and then try again:"
    return Advice(lead, (SELF, "wait", *at.as_task, *held)) if held else None


def wait_for_foundations(at: Refused) -> Advice:
    lead = "Ask the user to commit their part first, or whether to adopt it. To wait for their commit:"
    is_abandoned = all(finding.owner in at.ended for finding in at.findings)
    return (adopt(at) if is_abandoned else wait(at)) or Advice(lead, (SELF, "wait", *at.as_task, *at.paths()))


def read_first(at: Refused) -> Advice:
    return Advice("Read it, and then edit only the lines that you mean to change:", ("cat", *at.paths()))


def name_the_task(at: Refused) -> Advice | None:
    who, is_commit = at.refusal.who, at.refusal.action == "commit"
    if len(who.tasks) < 2 or not (is_commit or any(who.holds(finding.owner) for finding in at.findings)):
        return None
    if is_commit:
        return Advice("Say which task you are, and commit only its files:", (*_COMMIT, "--task", "<your task>"))
    return Advice("Say which task you are:", (Raw(f"{TASK_VARIABLE}=<your task>"), "git", SAME_ARGUMENTS))


def settle_doubt(at: Refused) -> Advice | None:
    if any(finding.rule == Rule.SHARED_UNAPPROVED for finding in at.refusal.findings):
        return None
    lead = "Say `take` if you made all of those changes, or `leave` if none. To take some, name them after `--`:"
    return Advice(lead, (*_COMMIT, *at.as_task, "--unsure", "<take|leave>"))


def quit_sequence(at: Refused) -> Advice | None:
    paused = at.refusal.in_progress
    is_begun = at.refusal.put_back and paused in ("revert", "am")
    return Advice("End it, and leave those files as they are:", ("git", paused or "", "--quit")) if is_begun else None


def keep_to_symbols(at: Refused) -> Advice | None:
    strayed = [f for f in at.findings if f.is_about_a_part and f.rule != Rule.SHARED_UNAPPROVED]
    if not strayed or at.refusal.action == "write":  # a denied edit was never made
        return None
    if right := next((finding.commit for finding in strayed if finding.commit), None):
        lead = f"Make those symbols as {right[:10]} has them, stage the file, and commit again. See the difference:"
    elif any(finding.why == Why.WHOLE_FILE for finding in strayed):
        lead = "Make the file parse, with only your own symbols changed, and commit again. See your edit:"
    else:
        lead = "Undo your edit to those symbols, keep the rest, and commit again. See it:"
    return Advice(lead, ("git", "--no-pager", "diff", right[:10] if right else "HEAD", "--", *at.paths(strayed)))


def reapply(at: Refused) -> Advice:
    base = at.findings[0].base
    paths = at.paths(finding for finding in at.findings if finding.base == base)
    diff = ("git", "diff-tree", "-p", "--binary", base or "<base>", "HEAD", "--", *paths)
    command = ("git", "add", "--", *paths, _THEN, *diff, Raw("|"), "git", "apply", "--3way")
    return Advice("Bring those changes into your files, then commit again:", command)


def merge_again(at: Refused) -> Advice:
    lead = "Bring the conflict back, settle only the marked lines, stage the file, and commit again:"
    return Advice(lead, ("git", "checkout", "--merge", "--", *at.paths()))


def discard_own(at: Refused) -> Advice | None:
    if not at.refusal.own:
        return None
    if at.refusal.action == "clean":
        return Advice("To delete only your own files:", ("git", "clean", "-f", "--", *at.own))
    staged_too = ("--staged", "--worktree") if at.refusal.action == "discard" else ()
    return Advice("To discard only your own changes:", ("git", "restore", *staged_too, "--", *at.own))


def take_own_stash(at: Refused) -> Advice | None:
    entries, verb = at.refusal.own_entries, at.refusal.action.removeprefix("stash ")
    if not entries or verb not in ("pop", "apply", "drop"):
        return None
    return Advice("Leave that entry. If you meant your own latest one:", ("git", "stash", verb, entries[0]))


def pull(at: Refused) -> Advice:
    return Advice("This pulls, and takes nobody's work off the disk:", (SELF, "pull", *at.as_task))


def catch_up(at: Refused) -> Advice | None:
    push, refs = at.refusal.effect, {finding.base for finding in at.findings}
    assert isinstance(push, Push)
    lead = "Keep those commits. Put yours on top of them, and then push that branch without force:"
    pull = (SELF, "pull", *at.as_task)
    if push.pulled in refs:
        return Advice(lead, pull)
    if not push.checked_out or push.checked_out not in refs or not push.is_to_named_remote:
        return None
    upstream = f"{push.remote}/{push.checked_out.removeprefix('refs/heads/')}"
    return Advice(lead, ("git", "fetch", "-q", push.remote, _THEN, "git", "branch", "-u", upstream, _THEN, *pull))


def push_beside(at: Refused) -> Advice | None:
    push, refs = at.refusal.effect, {finding.base for finding in at.findings}
    assert isinstance(push, Push)
    tips = (drop.new[:10] for drop in push.drops if drop.ref in refs and drop.ref not in push.deleted)
    if not (tip := next(tips, None)):
        return None
    remote = push.remote if push.is_to_named_remote else "<the same remote>"
    lead = "Leave that branch as it is. To publish your commits on a new one:"
    return Advice(lead, ("git", "push", remote, f"{tip}:refs/heads/from-{tip[:7]}"))


def revert_own(at: Refused) -> Advice | None:
    own = [commit[:10] for commit in at.refusal.own_entries]
    lead = "Leave those commits in place. If you meant to undo your own:"
    return Advice(lead, ("git", "revert", "--no-edit", *own)) if own else None


def branch_off(at: Refused) -> Advice:
    move = at.refusal.effect
    assert isinstance(move, DropCommits)
    lead = "Leave those commits in place. To work from that commit, take your own work to a new branch there:"
    return Advice(lead, (SELF, "switch", *at.as_task, "-c", f"from-{move.new[:7]}", move.new[:10]))


def commit_by_name(at: Refused) -> Advice | None:
    if any(finding.why == Why.SEVERAL_AGENTS for finding in at.findings):
        lead = "`scopehooks status` shows whose each file is. Commit them by name:"
    elif at.refusal.who.is_untraced and not at.refusal.own:
        lead = "Commit by naming each file that you changed yourself, and no other:"
    else:
        return None
    return Advice(lead, (*_COMMIT, "--", "<each file>"))


def commit_own(at: Refused) -> Advice | None:
    refusal, who = at.refusal, at.refusal.who
    is_carrying = refusal.in_progress is not None and refusal.action == "commit"
    is_beside_the_point = refusal.action == "command" and not isinstance(refusal.effect, Bypass)
    if not (refusal.own or is_carrying) or is_beside_the_point or (refusal.action == "stash" and who.is_person):
        return None
    # A person's changes are not known, and a commit that leaves some work out must say so.
    needs_names = refusal.own and ((who.is_person and not refusal.in_progress) or refusal.is_held_back)
    return Advice(_why_commit(refusal, is_carrying), (*_COMMIT, *at.as_task, *(("--", *at.own) if needs_names else ())))


def unstage(at: Refused) -> Advice | None:
    lead = "Nothing else is yours to commit. To take those files out of the next commit, and keep them on the disk:"
    return Advice(lead, ("git", "reset", "-q", "--", *at.paths())) if at.refusal.effect else None


def widen(at: Refused) -> Advice | None:
    task, first = at.refusal.who.task, at.findings[0]
    if not task or task.reviewed:
        return None
    if at.refusal.action != "write":
        return adopt(at)
    wanted = [f"{at.paths()[0]}::{first.symbol}"] if first.symbol else at.paths()
    return Advice("Only if your task needs it, widen the task on the record:", at.claim(*wanted))


def adopt(at: Refused) -> Advice | None:
    lead = "Leave that as it is. Only if such a change is yours, or the user asked you to take it on:"
    is_wanted = (
        at.refusal.who.name and at.paths() and at.refusal.action != "stash"
    )  # which only wants it out of the way
    return Advice(lead, at.claim("--adopt", "<file>")) if is_wanted else None


def ask(at: Refused) -> Advice:
    first = at.findings[0]
    what = listed(at.paths() or [finding.commit[:10] for finding in at.findings if finding.commit], 3)
    is_theirs = first.owner and first.owner not in at.ended and first.rule != Rule.WRONG_TRAILER
    whom = first.owner if is_theirs else "the user"
    request = f"{whom} to approve {what}" if first.rule == Rule.SHARED_UNAPPROVED else f"{whom} about {what or 'this'}"
    return Advice("Leave that as it is, and work on something else meanwhile. It is not up to you:", asking(request))


def _why_commit(refusal: Refusal, is_carrying: bool) -> str:
    by_action = {
        "amend": "Make a new commit instead:",
        "add": "There is no need to stage. This commits exactly your own changes:",
        "stash": "Leave those files on the disk. To put your own work away safely, commit it:",
        "command": "If you meant to commit, this takes exactly your own changes:",
    }
    rules = {finding.rule for finding in refusal.findings}
    if refusal.action in by_action:
        return by_action[refusal.action]
    if rules == {Rule.WRONG_TRAILER}:
        return "Commit without that line. Your own is added for you:"
    if rules == {Rule.SWEEP}:
        return "Commit without sweeping:"
    if is_carrying:
        return f"Finish the {refusal.in_progress} with only what it brings in and your own changes:"
    if refusal.is_held_back and not {finding.path for finding in refusal.findings}.intersection(refusal.own):
        return "If the rest of your work stands without those files, commit that alone:"
    return "Leave the rest as it is, and commit only your own changes:"
