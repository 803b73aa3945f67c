"""What a server refuses."""

from collections.abc import Iterator, Sequence

from scopehooks.model.audit import Audited, Flag, Verdict
from scopehooks.model.change import Change
from scopehooks.model.config import Config
from scopehooks.model.facts import Facts
from scopehooks.model.finding import Rule, Why
from scopehooks.rules import audit
from scopehooks.rules.unhooked import has_agent_author


def is_refused(audited: Audited, since: int | None) -> bool:
    """History that never had the hooks is taken as it is, if it is older than `since`, or with None, at any age."""
    is_imported = since is None or audited.logged.commit.author_time < since  # which a rebase keeps
    has_no_record = not audited.scopes and audited.logged.note is None
    return audited.verdict == Verdict.VIOLATION and not (is_imported and has_no_record)


def is_bound_by_settings(audited: Audited) -> bool:
    """It is known to be an agent's, and no person has answered for it."""
    manifest = audited.manifest
    if manifest and manifest.actor != "unknown":
        return manifest.actor != "person" and not manifest.override
    return bool(audited.scopes) or has_agent_author(audited.logged.commit)


def judge_by_standing(
    audited: Audited, authored: Sequence[Change], config: Config, scopes: audit.Scopes, facts: Facts
) -> Iterator[Flag]:
    """A manifest's declaration stands, since a claim may rightly go beyond its task file."""
    names = list(audited.scopes)
    is_by_task_files = audited.judged_by != "manifest" and names and all(name in scopes for name in names)
    # Only what these settings say: the rest has been judged already.
    for flag in audit.judge_unknown_task((), authored, {}, config):
        if flag.finding.why == Why.CONFIG:
            yield flag
    for flag in audit.judge_by_trailers(names, authored, (), scopes, config, {}, facts) if is_by_task_files else ():
        is_said = flag.finding.rule == Rule.PROTECTED and flag.finding.why != Why.PROTECTED_SET
        if flag.level == Verdict.VIOLATION and not is_said:
            yield flag
