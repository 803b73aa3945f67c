"""The formats that put findings beside the code: SARIF, and GitHub's workflow commands."""

import json
import os
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from scopehooks import __version__
from scopehooks.model.audit import Audited, Verdict
from scopehooks.model.finding import Rule
from scopehooks.model.tally import Tally
from scopehooks.report.audit.as_json import JsonList
from scopehooks.report.audit.wording import sentence
from scopehooks.report.text import counted, printable


class Annotation(NamedTuple):
    rule: Rule
    level: Verdict
    path: str | None
    text: str


def annotations(audited: Audited, least: Verdict) -> Iterator[Annotation]:
    commit, changes = audited.logged.commit, audited.logged.changes
    for finding, level in audited.flags:
        if level >= least:
            text = printable(f'{sentence(finding)}. Commit {commit.id[:10]} ({audited.maker}): "{commit.subject}"')
            # Code hosts show only what has a place, so a finding on the whole commit goes on its first file.
            yield Annotation(finding.rule, level, finding.path or (changes[0].path if changes else None), text)


class SarifFormat(JsonList):
    def __init__(self, least: Verdict) -> None:
        super().__init__()
        self._least = least

    def start(self) -> str:
        tool = {"driver": {"name": "scopehooks", "version": __version__, "rules": [{"id": rule} for rule in Rule]}}
        schema = "https://json.schemastore.org/sarif-2.1.0.json"
        return f'{{"$schema": "{schema}", "version": "2.1.0", "runs": [{{"tool": {json.dumps(tool)}, "results": ['

    def commit(self, audited: Audited) -> str:
        return "".join(self.item(_result(found, audited)) for found in annotations(audited, self._least))

    def end(self, tally: Tally, warnings: list[str]) -> str:
        notes = [{"level": "warning", "message": _message(warning)} for warning in warnings]
        invocations = json.dumps([{"executionSuccessful": True, "toolExecutionNotifications": notes}])
        return f'\n], "invocations": {invocations}}}]}}\n'


class GithubFormat(NamedTuple):
    least: Verdict

    def start(self) -> str:
        return ""

    def commit(self, audited: Audited) -> str:
        lines = []
        for rule, level, path, text in annotations(audited, self.least):
            kind = {Verdict.VIOLATION: "error", Verdict.REVIEW: "warning"}.get(level, "notice")
            place = f"file={_escaped(printable(path), '%:,')}," if path else ""
            lines.append(f"::{kind} {place}title=scopehooks {rule}::{_escaped(text, '%')}\n")
        return "".join(lines)

    def end(self, tally: Tally, warnings: list[str]) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in sorted(tally.verdicts.items(), reverse=True))
        lines = [f"::warning title=scopehooks::{_escaped(printable(warning), '%')}\n" for warning in warnings]
        return "".join(lines) + f"scopehooks audited {counted(tally.verdicts.total(), 'commit')}: {counts or 'none'}.\n"


def _result(found: Annotation, audited: Audited) -> dict[str, object]:
    commit = audited.logged.commit.id
    uri = quote(os.fsencode(re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", found.path or "")))
    place = {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}}
    return {
        "ruleId": found.rule,
        "level": {Verdict.VIOLATION: "error", Verdict.REVIEW: "warning"}.get(found.level, "note"),
        "message": _message(found.text),
        "locations": [place] if found.path else [],
        "partialFingerprints": {"scopehooks/v1": f"{commit}:{found.rule}:{uri}"},
        "properties": {"commit": commit, "task": audited.task},
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF, brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[][\\]", r"\\\g<0>", text))}


def _escaped(text: str, characters: str) -> str:
    return re.sub(f"[{characters}]", lambda found: f"%{ord(found[0]):02X}", text)
