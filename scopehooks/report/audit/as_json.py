"""One object, with one commit a line."""

import json
from collections.abc import Iterator
from typing import Any

from scopehooks.model.audit import Audited, Flag, Verdict
from scopehooks.model.tally import Tally
from scopehooks.report.audit.wording import sentence

_encode = json.JSONEncoder(check_circular=False).encode


class JsonList:
    """Writes the items of a JSON list as they come."""

    def __init__(self) -> None:
        self._separator = "\n"

    def item(self, value: object) -> str:
        separator, self._separator = self._separator, ",\n"
        return separator + _encode(value)


class JsonFormat(JsonList):
    def start(self) -> str:
        return '{"version": 1, "commits": ['

    def commit(self, audited: Audited) -> str:
        return self.item(commit_data(audited))

    def end(self, tally: Tally, warnings: list[str]) -> str:
        counts = {str(verdict): tally.verdicts[verdict] for verdict in Verdict}
        tasks = [
            {
                "task": name,
                "commits": task.commits,
                "declared": [{"pattern": pattern, "files": len(files)} for pattern, files in task.declared.items()],
                "outside": sorted(task.outside),
            }
            for name, task in sorted(tally.tasks.items())
        ]
        rest = {"summary": counts | {"withoutManifest": tally.without_manifest}, "tasks": tasks, "warnings": warnings}
        return f"\n], {_encode(rest)[1:]}\n"


def commit_data(audited: Audited) -> dict[str, Any]:
    commit = audited.logged.commit
    return {
        "commit": commit.id,
        "task": audited.task,
        "verdict": str(audited.verdict),
        "findings": [finding_data(flag) for flag in audited.flags],
        "tasks": list(audited.scopes),
        "actor": audited.manifest.actor if audited.manifest else "unknown",
        "judgedBy": audited.judged_by,
        "evidence": audited.evidence,
        "author": commit.author,
        "time": audited.logged.made_at,
        "subject": commit.subject,
        "files": list(_files(audited)),
    }


def _files(audited: Audited) -> Iterator[dict[str, Any]]:
    classes, writers, credits, own = audited.classes, audited.writers, audited.credits, audited.own_credit
    for change in audited.logged.changes:
        path = change.path
        actor, task, _ = credits.get(path, own)
        data = {"path": path, "status": change.status, "class": classes.get(path), "task": task, "actor": actor}
        yield data | {"writers": writers[path]} if path in writers else data


def finding_data(flag: Flag) -> dict[str, Any]:
    return flag.finding.to_json() | {"level": str(flag.level), "message": sentence(flag.finding)}
