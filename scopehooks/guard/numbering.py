"""Two files that take one number in a directory, as migrations made side by side do, merge cleanly and then fail."""

import os
import posixpath
import re
from collections.abc import Sequence

from scopehooks.git import history
from scopehooks.guard.workspace import Workspace
from scopehooks.model.change import Change
from scopehooks.model.notice import Topic

MAX_BRANCHES = 200
MAX_DIRECTORIES = 20
_NUMBERED = re.compile(r"[Vv]?(\d+)(?:[_-]+(?!\d)[^.]+)")  # the title stops at a dot, so up and down files are one


def tell_of_clashes(workspace: Workspace, parent: str | None, authored: Sequence[Change]) -> None:
    added: dict[str, list[re.Match[str]]] = {}
    for change in authored:
        directory, name = posixpath.split(change.path)
        if not change.old and (found := _NUMBERED.match(name)):
            added.setdefault(directory, []).append(found)
    if not added:
        return
    checkout, objects = workspace.checkout, workspace.objects
    branches, siblings = history.recent_branches(checkout, MAX_BRANCHES), checkout.siblings()
    changed = {change.path for change in authored}
    for directory, mine in list(added.items())[:MAX_DIRECTORIES]:
        committed = [posixpath.basename(path) for path in objects.files_in(parent, directory)]
        titles = {found[0]: int(found[1]) for name in committed if (found := _NUMBERED.match(name))}
        if titles and len(set(titles.values())) * 2 <= len(titles):
            continue  # numbers here are groups, not a sequence
        places = {name: f"in {other.root.name}" for other in siblings for name in _listing(other.root / directory)}
        places |= {
            posixpath.basename(p): f"on {branch}"
            for branch, tip in branches.items()
            for p in objects.files_in(tip, directory)
        }
        for own in mine:
            rivals = ((name, found) for name in places if (found := _NUMBERED.match(name)) and found[0] != own[0])
            clashes = [
                n for n, found in rivals if int(found[1]) == int(own[1]) and posixpath.join(directory, n) not in changed
            ]
            if clashes:
                workspace.tell(
                    Topic.NUMBER_TAKEN,
                    posixpath.join(directory, own.string),
                    *(f"{n} ({places[n]})" for n in sorted(clashes)),
                )


def _listing(folder: "os.PathLike[str]") -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []
