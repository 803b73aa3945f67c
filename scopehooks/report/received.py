"""What a server says to a pusher, who may have nothing but git."""

import re
from collections.abc import Iterator, Sequence

from scopehooks.model.audit import Audited, Flag, Verdict
from scopehooks.model.errors import SELF
from scopehooks.model.finding import Rule
from scopehooks.model.received import Received
from scopehooks.model.team_claims import CLONE_MARK
from scopehooks.report.audit.wording import sentence
from scopehooks.report.text import Raw, Reader, counted
from scopehooks.rules.unhooked import has_agent_author

MAX_COMMITS = 5
MAX_FLAGS = 8
MAX_PATHS = 30
_READER = Reader("scopehooks", "", 0)
_ABOUT_THE_RECORD = (Rule.MANIFEST_MISMATCH, Rule.BAD_MANIFEST, Rule.WRONG_TRAILER)  # a new commit mends these
_AND = Raw("&&")


def noted(branches: Sequence[Received]) -> Iterator[str]:
    if commits := [audited for branch in branches for audited in branch.noted]:
        yield f"scopehooks: let through, for a reviewer to look at: {counted(len(commits), 'commit')}"
        yield from _evidence(commits, Verdict.REVIEW)


def refusal(branch: Received) -> Iterator[str]:
    found = {flag.finding.rule for flag in _violations(branch.refused)}
    name = branch.ref.removeprefix("refs/heads/")
    yield f"scopehooks: push to {name} refused [{next(rule for rule in Rule if rule in found)}]"
    yield from _evidence(branch.refused, Verdict.VIOLATION)
    yield from _other_ways(branch)
    lead, command = _next_step(branch)
    yield f"Nothing was pushed. {lead}"
    yield f"next: {_READER.shell(command)}"


def _evidence(commits: Sequence[Audited], least: Verdict) -> Iterator[str]:
    for audited in commits[::-1][:MAX_COMMITS]:
        commit, flags = audited.logged.commit, [flag for flag in audited.flags if flag.level >= least]
        maker = f" by task {audited.maker}" if audited.scopes else ""
        yield f'  {commit.id[:10]}{maker}: "{commit.subject[:100]}"'
        yield from (f"    {sentence(finding)} [{finding.rule}]" for finding, _ in flags[:MAX_FLAGS])
        if len(flags) > MAX_FLAGS:
            yield f"    and {len(flags) - MAX_FLAGS:,} more"
    if len(commits) > MAX_COMMITS:
        yield f"  and {counted(len(commits) - MAX_COMMITS, 'more commit')}"


def _other_ways(branch: Received) -> Iterator[str]:
    if branch.settings_commit:
        first = _READER.shell(("git", "push", "<remote>", f"{branch.settings_commit[:10]}:{branch.ref}"))
        yield f"A push is judged by the settings from before it. A person's change to them goes first: `{first}`"
    elif any(map(_may_have_had_hooks, branch.refused)):
        send = _READER.shell((SELF, "sync", "--ahead", branch.tip[:10]))
        yield f"No manifest came with it. If the hooks passed it, run `{send}`, and push again."
    is_recorded = any(audited.manifest for audited in branch.refused)  # and a manifest's findings stay
    if not is_recorded and all(CLONE_MARK in (flag.finding.owner or "") for flag in _violations(branch.refused)):
        yield "It can be pushed as it is once that task is released."


def _may_have_had_hooks(audited: Audited) -> bool:
    """A person's commit names no task, and may credit an agent."""
    return not audited.manifest and bool(audited.scopes or not has_agent_author(audited.logged.commit))


def _next_step(branch: Received) -> tuple[str, list[str]]:
    """`update-ref` is a soft reset that does nothing unless HEAD is what was pushed."""
    tip, base, newest = branch.tip[:12], branch.sound_base, branch.refused[0].logged
    flags = _violations(branch.refused)
    paths = sorted({f.path for f, _ in flags if f.path and f.rule not in _ABOUT_THE_RECORD})
    command = ["git", "update-ref", *(("HEAD", base[:12]) if base else ("-d", "HEAD")), tip]
    if paths:
        command += [_AND, "git", "reset", "-q", "--", *(map(_pathspec, paths) if len(paths) <= MAX_PATHS else [":/"])]
    is_last_alone = (newest.commit.id, newest.commit.parent) == (branch.tip, base) and not newest.is_merge
    has_more = len(paths) <= MAX_PATHS and any(change.path not in paths for change in newest.changes)
    if is_last_alone and has_more and paths:
        lead = "Make the commit again without those files, whose changes stay on the disk, and push:"
        return lead, [*command, _AND, "git", "commit", "-C", tip]
    return "Take the commits back, which leaves every change on the disk, and commit only what is yours:", command


def _violations(commits: Sequence[Audited]) -> list[Flag]:
    return [flag for audited in commits for flag in audited.flags if flag.level == Verdict.VIOLATION]


def _pathspec(path: str) -> str:
    return f":/{path}" if re.fullmatch(r"[\w.][^*?[\\]*", path) else f":(top,literal){path}"
