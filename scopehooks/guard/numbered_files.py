"""Two files that take one number in a directory, as migrations made side by side do, merge cleanly and then fail."""

import itertools
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from scopehooks.git import history
from scopehooks.git.objects import Objects
from scopehooks.guard.workspace import Workspace
from scopehooks.model.change import Change
from scopehooks.model.notice import Topic

MAX_BRANCHES = 200
MAX_DIRECTORIES = 20
# The title stops at a dot, so that up and down files are one. A date is no number.
_NUMBERED = re.compile(r"([Vv]\d+(?:[._]\d+)*|\d+)(?:[_-]+(?!\d+(?:[_.-]|$))[^.]+|\.(?!up\.|down\.)[^.]+(?=.*\.sql$))")


def tell_of_clashes(workspace: Workspace, parent: str | None, authored: Sequence[Change]) -> None:
    if not (added := _newly_numbered(workspace.objects, parent, authored)):
        return
    checkout, objects = workspace.checkout, workspace.objects
    branches, siblings = history.recent_branches(checkout, MAX_BRANCHES), checkout.siblings()
    changed = {place for change in authored for place in _with_folders(change.path)}
    for directory, mine in list(added.items())[:MAX_DIRECTORIES]:
        titles = {found[0]: _number(found) for found in _numbered(objects.names_in(parent, directory))}
        if titles and len(set(titles.values())) * 2 <= len(titles):
            continue  # numbers here are groups, not a sequence
        places = {name: f"in {other.root.name}" for other in siblings for name in _listing(other.root / directory)}
        places |= {
            name: f"on {branch}" for branch, tip in branches.items() for name in objects.names_in(tip, directory)
        }
        rivals = [found for found in _numbered(places) if posixpath.join(directory, found.string) not in changed]
        for own in _numbered(sorted(mine)):
            if clashes := sorted(r.string for r in rivals if _number(r) == _number(own) and r[0] != own[0]):
                where = (f"{name} ({places[name]})" for name in clashes)
                workspace.tell(Topic.NUMBER_TAKEN, posixpath.join(directory, own.string), *where)


def _newly_numbered(objects: Objects, parent: str | None, authored: Sequence[Change]) -> dict[str, set[str]]:
    """By directory. Some tools make a folder for each migration."""
    added: dict[str, set[str]] = {}
    for place in {place for change in authored if not change.old for place in _with_folders(change.path)}:
        directory, name = posixpath.split(place)
        if _NUMBERED.match(name) and not objects.is_directory(parent, place):
            added.setdefault(directory, set()).add(name)
    return added


def _with_folders(path: str) -> Iterator[str]:
    return itertools.accumulate(path.split("/"), posixpath.join)


def _numbered(names: Iterable[str]) -> list[re.Match[str]]:
    return [found for name in names if (found := _NUMBERED.match(name))]


def _number(found: re.Match[str]) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", found[1])))


def _listing(folder: os.PathLike[str]) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []
