"""Applying, popping or dropping an entry of the stash. One with no record is a person's."""

from collections.abc import Sequence

from scopehooks.model.facts import Stasher
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.rules.case import Case


def judge_entries(case: Case, entries: Sequence[str]) -> list[Finding]:
    makers = {stash: case.facts.stasher(stash) or Stasher("person", None, None, None) for stash in entries}
    return [
        Finding(Rule.FOREIGN_STASH, owner=maker.task, commit=stash, why=Why.STASH_ENTRY)
        for stash, maker in makers.items()
        if not _may_take(case, maker)
    ]


def _may_take(case: Case, maker: Stasher) -> bool:
    who = case.who
    if who.is_person:
        return maker.task not in case.ownership.busy
    is_same_session = maker.session is not None and maker.session == who.session_tag
    if is_same_session and maker.subagent and who.subagent and maker.subagent != who.subagent:
        return False
    return (maker.task is not None and maker.task == who.name) or (is_same_session and maker.actor == "session")
