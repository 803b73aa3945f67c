"""The formats that put findings beside the code: SARIF, and GitHub's workflow commands.

A code host shows only so many, so both hold their findings back to the end, and give the most important first.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from scopehooks import __version__
from scopehooks.git.changed_lines import ChangedLines
from scopehooks.model.audit import Audited, Verdict
from scopehooks.model.change import Change
from scopehooks.model.finding import Rule
from scopehooks.model.tally import Tally
from scopehooks.report.audit.as_json import JsonList
from scopehooks.report.audit.rule_descriptions import DESCRIPTIONS, Description
from scopehooks.report.audit.wording import sentence
from scopehooks.report.text import counted, printable

MAX_RESULTS = 25_000  # GitHub rejects a SARIF run with more
_GRAVEST = (Rule.PROTECTED, Rule.UNDOES_WORK, Rule.OVERRIDE, Rule.FOREIGN, Rule.MANIFEST_MISMATCH)


class Annotation(NamedTuple):
    rule: Rule
    level: Verdict
    text: str
    commit: str
    task: str | None
    change: Change | None
    repeats: int  # how many of its commit's findings under this rule come before it

    @property
    def rank(self) -> tuple[int, int, int]:
        """One commit that sweeps up many files must not push every other commit off the page."""
        return -self.level, self.repeats, _GRAVEST.index(self.rule) if self.rule in _GRAVEST else len(_GRAVEST)


def annotations(audited: Audited, least: Verdict) -> Iterator[Annotation]:
    commit, seen = audited.logged.commit, Counter[Rule]()
    flags = [flag for flag in audited.flags if flag.level >= least]
    changes = {change.path: change for change in audited.logged.changes} if flags else {}
    # Code hosts show only what has a place, so a finding on the whole commit goes on a file that it leaves in place.
    first = min(audited.not_merged_in or changes.values(), key=lambda c: not c.new, default=None) if flags else None
    for finding, level in flags:
        text = printable(f'{sentence(finding)}. Commit {commit.id[:10]} ({audited.maker}): "{commit.subject}"')
        change = changes.get(finding.path, Change(finding.path, None, None)) if finding.path else first
        yield Annotation(finding.rule, level, text, commit.id, audited.task, change, seen[finding.rule])
        seen[finding.rule] += 1


class _Ranked:
    def __init__(self, least: Verdict, lines: ChangedLines) -> None:
        self._least, self._lines = least, lines
        self._found: list[Annotation] = []
        self._left_out = 0

    def start(self) -> str:
        return ""

    def commit(self, audited: Audited) -> str:
        self._found += annotations(audited, self._least)
        if len(self._found) > 2 * MAX_RESULTS:
            self._cut()
        return ""

    def _cut(self) -> list[str]:
        """Puts them in order, and gives a warning if some did not fit."""
        self._found.sort(key=lambda found: found.rank)
        self._left_out += len(self._found[MAX_RESULTS:])
        del self._found[MAX_RESULTS:]
        return [f"left out as the least important: {counted(self._left_out, 'finding')}"] if self._left_out else []


class SarifFormat(_Ranked):
    def end(self, tally: Tally, warnings: list[str]) -> str:
        notes = [{"level": "warning", "message": _message(warning)} for warning in (*warnings, *self._cut())]
        invocations = json.dumps([{"executionSuccessful": True, "toolExecutionNotifications": notes}])
        tool = json.dumps({"driver": {"name": "scopehooks", "version": __version__, "rules": list(map(_rule, Rule))}})
        results = "".join(map(JsonList().item, map(self._result, self._found)))
        run = f'{{"tool": {tool}, "results": [{results}\n], "invocations": {invocations}}}'
        return f'{{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{run}]}}\n'

    def _result(self, found: Annotation) -> dict[str, object]:
        change = found.change or Change(self._lines.any_file(found.commit), None, None)
        uri = quote(os.fsencode(re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", change.path)))
        region = dict.fromkeys(("startLine", "endLine"), self._lines.first(found.commit, change))
        return {
            "ruleId": found.rule,
            "level": {Verdict.VIOLATION: "error", Verdict.REVIEW: "warning"}.get(found.level, "note"),
            "message": _message(found.text),
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
            "partialFingerprints": {"scopehooks/v1": f"{found.commit}:{found.rule}:{uri}"},
            "properties": {"commit": found.commit, "task": found.task},
        }


class GithubFormat(_Ranked):
    def end(self, tally: Tally, warnings: list[str]) -> str:
        """The warnings lead, since they say how far the rest can be trusted."""
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in sorted(tally.verdicts.items(), reverse=True))
        lines = [f"::warning title=scopehooks::{_escaped(printable(w), '%')}\n" for w in (*warnings, *self._cut())]
        lines += map(self._command, self._found)
        return "".join(lines) + f"scopehooks audited {counted(tally.verdicts.total(), 'commit')}: {counts or 'none'}.\n"

    def _command(self, found: Annotation) -> str:
        kind, place = {Verdict.VIOLATION: "error", Verdict.REVIEW: "warning"}.get(found.level, "notice"), ""
        if change := found.change:
            place = f"file={_escaped(printable(change.path), '%:,')},line={self._lines.first(found.commit, change)},"
        return f"::{kind} {place}title=scopehooks {found.rule}::{_escaped(found.text, '%')}\n"


def _rule(rule: Rule) -> dict[str, object]:
    title, meaning, advice = DESCRIPTIONS.get(rule) or Description(rule, rule, "See the rules in scopehooks' manual.")
    texts = {"shortDescription": title, "fullDescription": meaning, "help": advice}
    return {"id": rule} | {key: {"text": text} for key, text in texts.items()}


def _message(text: str) -> dict[str, str]:
    """In SARIF, brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[][\\]", r"\\\g<0>", text))}


def _escaped(text: str, characters: str) -> str:
    return re.sub(f"[{characters}]", lambda found: f"%{ord(found[0]):02X}", text)
