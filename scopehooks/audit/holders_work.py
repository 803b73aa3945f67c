"""A forge's squash may name no task, and have no manifest. The holder's branch still shows whose work it is."""

from collections.abc import Collection, Iterator, Sequence

from scopehooks.git import history
from scopehooks.guard.workspace import Workspace
from scopehooks.model import trailer
from scopehooks.model.audit import Flag, Verdict
from scopehooks.model.change import Change, Commit
from scopehooks.model.team_claims import CLONE_MARK

MAX_COMMITS = 200


def less_holders_work(
    workspace: Workspace, commit: Commit, changes: Sequence[Change], flags: Sequence[Flag], tips: Collection[str]
) -> Iterator[Flag]:
    """Each flag names a claimed path and its holder. `tips` are those of branches that this repository lacks."""
    checkout, objects = workspace.checkout, workspace.objects
    by_path = {change.path: change for change in changes}
    paths = [flag.finding.path for flag in flags if flag.finding.path]
    beside: dict[str, list[str]] = {}
    for other in history.elsewhere(checkout, commit.id, paths, MAX_COMMITS, tips) if paths else ():
        for name in trailer.tasks_named(objects.commit(other).message):
            beside.setdefault(name, []).append(other)
    # A commit that builds on this one has its changes too, and shows nothing.
    later = history.descendants(checkout, commit.id, [other for named in beside.values() for other in named])
    for flag in flags:
        change, holder = by_path[flag.finding.path or ""], (flag.finding.owner or "").partition(CLONE_MARK)[0]
        versions = {objects.entry(other, change.path) for other in beside.get(holder, ()) if other not in later}
        if change.new not in versions:
            is_merged = any(objects.holds_change(change.old, change.new, version) for version in versions)
            yield flag._replace(level=Verdict.REVIEW) if is_merged else flag
