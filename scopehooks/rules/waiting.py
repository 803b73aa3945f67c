"""Who is in a waiter's way: those who have what it wants, and those who asked for it first."""

import itertools
import posixpath
from collections.abc import Iterator, Mapping, Sequence

from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.intersection import NamesDirectory, first_overlap
from scopehooks.model.layer import PERSON, PERSON_NAME, Origin, Writer
from scopehooks.model.task import Task
from scopehooks.model.waiter import Waiter
from scopehooks.ownership.ownership import Ownership
from scopehooks.rules import claims, lines, resources, scope
from scopehooks.rules.case import Case


def party(ownership: Ownership, writer: Writer) -> str:
    name = ownership.name_of(writer) or PERSON_NAME
    return f"{name}/{writer.subagent[:8]}" if writer.subagent else name


def builds_on_another(case: Case, path: str) -> bool:
    return bool(lines.needed(case, path))


def holders(case: Case, waiter: Waiter, names_directory: NamesDirectory) -> list[str]:
    """`case` is the waiter's own."""
    tasks = case.ownership.tasks
    task = tasks.get(waiter.writer.task or "") or Task(name=waiter.name)
    wish = Task(name=task.name, claimed=Declaration(tuple(waiter.write)), checkouts=task.checkouts or [waiter.checkout])
    found = list(claims.overlaps(wish, tasks.values(), names_directory))
    for name, mode in _modes(waiter).items():
        found += [other.name for other in resources.clashes(task, name, mode, tasks.values())]
    found += _holders_inside(case, [patterns.literal(p) for p in waiter.paths if p not in case.ownership.files])
    for path in waiter.paths:
        found += _in_the_way(case, path, path in waiter.to_commit)
    return [name for name in dict.fromkeys(found) if name != waiter.name]


def ahead(waiter: Waiter, queue: Sequence[Waiter], names_directory: NamesDirectory) -> list[str]:
    """One that is itself waiting for this one is passed, or neither would ever be served."""
    earlier = (other for other in queue if other.since < waiter.since and other.name != waiter.name)
    rivals = (other.name for other in earlier if are_rivals(waiter, other, names_directory))
    return [name for name in rivals if not chain(name, waiter.name, queue)]


def are_rivals(one: Waiter, other: Waiter, names_directory: NamesDirectory) -> bool:
    mine, theirs = _modes(one), _modes(other)
    if any(resources.modes_clash(mine[name], theirs[name]) for name in mine.keys() & theirs.keys()):
        return True
    is_apart = one.checkout != other.checkout and not (one.write or other.write)
    return not is_apart and bool(first_overlap(_patterns(one), _patterns(other), names_directory))


def chain(start: str, end: str, queue: Sequence[Waiter]) -> list[str]:
    """The names from one to the other, of which each waits for the next. Empty if there are none."""
    routes = {start: [start]}
    for name in (reached := [start]):
        for holder in (holder for waiter in queue if waiter.name == name for holder in waiter.holders):
            if holder == end:
                return [*routes[name], end]
            if holder not in routes:
                routes[holder] = [*routes[name], holder]
                reached.append(holder)
    return []


def _holders_inside(case: Case, folders: Sequence[str]) -> Iterator[str]:
    """A directory is not free while a part of it is claimed, even if no file in it is dirty here."""
    for name, task in case.ownership.tasks.items() if folders else ():
        roots = patterns.roots(text for text in task.declaration.write if patterns.compiled(text).prefix not in folders)
        if not (task.lapsed or case.who.holds(name)) and any(patterns.covers(folders, root) for root in roots):
            yield name


def _in_the_way(case: Case, path: str, is_to_commit: bool) -> Iterator[str]:
    """Lines that build on the waiter's own are not: they go in only after its commit."""
    ownership, layers = case.ownership, case.ownership.layers(path)
    own = ownership.own(case.who, path, [path] * case.who.is_person)  # who need not wait for an idle session
    if is_to_commit:
        yield from (party(ownership, layers[n].writer) for n in sorted(lines.needed(case, path)))
        return
    closed = scope.judge_holder(case, path, [layers[n] for n in own], ())
    if closed and closed.owner and not scope.is_shared(case, path, None):
        yield closed.owner
    for position, layer in enumerate(layers):
        is_theirs = position not in own and layer.writer != PERSON and layer.origin != Origin.CARRIED
        if is_theirs and not (own and own & lines.foundations(case, path, {position})[0]):
            yield party(ownership, layer.writer)


def _modes(waiter: Waiter) -> Mapping[str, str]:
    return dict(need.rpartition(":")[::2] for need in waiter.needs)


def _patterns(waiter: Waiter) -> list[str]:
    """A directory stands for the files in it, which may be thousands."""
    paths = set(waiter.paths).difference(waiter.to_commit)
    outermost = {
        next(filter(paths.__contains__, itertools.accumulate(p.split("/"), posixpath.join))): p for p in sorted(paths)
    }
    return [*waiter.write, *(patterns.literal(top) + "/" * (top != last) for top, last in outermost.items())]
