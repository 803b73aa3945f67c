"""A commit that no hook has vouched for, against the claims that the team held when it was written.

A person's commit, and one whose manifest is still on its way, look much the same. So it is a violation only where the
commit shows that an agent made it, and the claim surely stood then and stands now.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from scopehooks.model import patterns
from scopehooks.model.audit import Flag, Verdict
from scopehooks.model.change import Change, Commit
from scopehooks.model.config import Config
from scopehooks.model.declaration import Declaration
from scopehooks.model.facts import Facts
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.symbols import whole
from scopehooks.model.team_claims import CLONE_MARK
from scopehooks.ownership.holders import Holders
from scopehooks.rules.audit import judge_unknown_task
from scopehooks.rules.symbols import applies, symbol_hit

_AGENT_ADDRESS = (
    r"noreply@anthropic\.com|cursoragent@cursor\.com|(codex|noreply)@openai\.com|openhands@all-hands\.dev"
    r"|(\d+\+)?(claude|cursor|copilot-swe-agent|chatgpt-codex-connector|devin-ai-integration|google-labs-jules"
    r"|factory-droid)\[bot]@users\.noreply\.github\.com"
)
# Editors add Copilot as a co-author of people's own commits, so only its authorship counts.
_AGENT_AUTHOR = re.compile(rf"{_AGENT_ADDRESS}|(\d+\+)?copilot@users\.noreply\.github\.com", re.I)
_AGENT_CO_AUTHOR = re.compile(rf"^co-authored-by:[^<\n]*<({_AGENT_ADDRESS})>", re.I | re.M)


class InForce(NamedTuple):
    then: Holders
    certain: Collection[str]  # the others may have taken some of their paths later
    now: Holders

    def is_firm(self, name: str, path: str) -> bool:
        present = self.now.holder(path)
        return name in self.certain and present is not None and present.name == name


def has_agent_author(commit: Commit) -> bool:
    return bool(_AGENT_AUTHOR.fullmatch(commit.email))


def is_by_an_agent(commit: Commit) -> bool:
    return has_agent_author(commit) or bool(_AGENT_CO_AUTHOR.search(commit.message))


def judge_protected(commit: Commit, changes: Sequence[Change], config: Config) -> Iterator[Flag]:
    """Of an agent that names no task. A person may have had it draft the settings, or have committed its work."""
    for finding, level in judge_unknown_task((), changes, {}, config):
        yield Flag(finding, level if finding.why == Why.CONFIG and has_agent_author(commit) else Verdict.REVIEW)


def judge_by_claims(
    commit: Commit, changes: Sequence[Change], names: Sequence[str], own: Declaration, claims: InForce, facts: Facts
) -> Iterator[Flag]:
    """`names` are the tasks that the message names, and `own` is all that they are known to have declared."""
    may_violate = len(commit.parents) < 2 and (names or is_by_an_agent(commit))  # a merge has to settle conflicts
    for change in changes:
        path, holder = change.path, claims.then.holder(change.path)
        if not holder or holder.name.partition(CLONE_MARK)[0] in names or patterns.covers(own.write, path):
            continue
        held = holder.declaration.write
        is_by_symbol = patterns.covers(held, path) and not patterns.covers(whole(held), path)
        touched = facts.touched(change) if is_by_symbol else None
        if touched and not applies(held, path, touched):
            continue
        # Of a lockfile that only goes with a claimed manifest, or of a shared path, the hooks may have allowed it.
        is_plain = applies(held, path, touched) and not patterns.covers(own.shared, path)
        level = Verdict.VIOLATION if may_violate and is_plain and claims.is_firm(holder.name, path) else Verdict.REVIEW
        yield Flag(Finding(Rule.FOREIGN, path, holder.name, symbol=symbol_hit(held, path, touched)), level)
