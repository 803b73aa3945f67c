"""Tasks that git would merge cleanly, and that may break each other all the same."""

import itertools
from collections.abc import Iterator, Sequence

from scopehooks.guard import actions
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.config import Invariant
from scopehooks.model.intersection import first_overlap
from scopehooks.model.notice import Topic
from scopehooks.model.overlap import Meeting
from scopehooks.model.symbols import SEPARATOR
from scopehooks.model.task import Task
from scopehooks.model.who import Session, Who
from scopehooks.rules.symbols import can_share_file
from scopehooks.tasks.footprints import QUICK, Atlas, Footprint

MAX_CHAINS = 5  # for each pair of tasks
MAX_QUICK_SYMBOLS = 1000


def among_live_tasks(workspace: Workspace, declared_only: bool) -> list[Meeting]:
    """By what each task or session has changed or, while that is nothing, by what it declared."""
    scene, recorded = actions.observe(workspace), workspace.store.files.checkouts()
    agents = [(Who((task,)), task.checkouts) for task in scene.ledger.tasks.values() if not task.lapsed]
    sessions = {} if declared_only else scene.ledger.sessions.open_or(workspace.store.files.sessions_in(recorded))
    agents += [
        (Who((), Session(key), one.name), [c for c in recorded if c in one.branches]) for key, one in sessions.items()
    ]
    if len(agents := [(who, places) for who, places in agents if who.task or places]) < 2:
        return []
    atlas, prints, scopes = Atlas(workspace, workspace.head), [], dict[str, Sequence[str]]()
    for who, checkouts in agents:
        if not declared_only and (actual := atlas.actual(scene, who, checkouts)).files:
            prints.append(actual)
            scopes[actual.task] = _as_patterns(actual)
        elif who.task:
            prints.append(atlas.declared(who.task.name, who.task.declaration.write))
            scopes[who.task.name] = who.task.declaration.write
    direct = [found for one, other in itertools.combinations(prints, 2) for found in _direct(one, other)]
    calls = [found for one in prints for found in _calls(atlas, one, prints, outward=True)]
    pairs = itertools.combinations(scopes.items(), 2)
    return (
        direct
        + calls
        + [m for one, other in pairs for m in _invariants(workspace.plans.config().invariants, one, other)]
    )


def for_claim(workspace: Workspace, task: Task, added: Sequence[str]) -> list[Meeting]:
    others = [other for other in workspace.store.read().tasks.values() if other.name != task.name and not other.lapsed]
    if not others or not added:
        return []
    invariants = workspace.plans.config_or_default().invariants
    found = [
        m
        for other in others
        for m in _invariants(invariants, (task.name, added), (other.name, other.declaration.write))
    ]
    atlas = Atlas(workspace, workspace.head)
    # Tasks that name no symbol have not asked to wait for a large graph.
    is_asked = any(SEPARATOR in text for one in (task, *others) for text in one.declaration.write)
    mine = atlas.declared(task.name, added) if is_asked or atlas.unparsed <= QUICK else None
    if mine is None or (len(mine.symbols) > MAX_QUICK_SYMBOLS and not is_asked):
        workspace.tell(Topic.NO_GRAPH)
        return found
    theirs = [atlas.declared(other.name, other.declaration.write) for other in others] if mine.symbols else []
    return [*_calls(atlas, mine, theirs, outward=True), *_calls(atlas, mine, theirs, outward=False), *found]


def _direct(one: Footprint, other: Footprint) -> Iterator[Meeting]:
    entire = (one.whole_files & other.files) | (other.whole_files & one.files)
    both = [symbol for symbol in one.named & other.named if symbol.rpartition(SEPARATOR)[0] not in entire]
    return (Meeting("direct", (one.task, other.task), (place,)) for place in sorted([*entire, *both])[:MAX_CHAINS])


def _calls(atlas: Atlas, one: Footprint, prints: Sequence[Footprint], outward: bool) -> Iterator[Meeting]:
    """Where this task's symbols call another's, as its own version of the code has it, or are called by them."""
    others = [other for other in prints if other.task != one.task]
    graphs = [atlas.over(one.overlay)]
    if earlier := {path: blob for path, blob in atlas.with_removed(others).items() if path not in one.overlay}:
        graphs.append(atlas.over(earlier | one.overlay))
    reached = {
        chain: graph
        for graph in reversed(graphs)
        for chain in graph.within_two_calls(sorted(one.symbols), graph.callees if outward else graph.callers).values()
    }
    for other in others:
        # A chain that has already met the other task says nothing more.
        met = (
            c
            for c in reached
            if c[1:] and c[-1] in other.symbols and other.symbols.isdisjoint(c[1:-1]) and c[0] not in other.named
        )
        chains = {c if outward else c[::-1]: reached[c] for c in met}
        certain = {c: all(graph.callees(a).get(b) for a, b in itertools.pairwise(c)) for c, graph in chains.items()}
        tasks = (one.task, other.task) if outward else (other.task, one.task)
        for chain in sorted(chains, key=lambda chain: (not certain[chain], len(chain), chain))[:MAX_CHAINS]:
            yield Meeting("blast_radius", tasks, chain, certain[chain])


def _invariants(invariants: Sequence[Invariant], *scopes: tuple[str, Sequence[str]]) -> Iterator[Meeting]:
    (one, _), (other, _) = scopes
    for invariant in invariants:
        parts = [next((text for text in invariant.covers if _touches(scope, text)), "") for _, scope in scopes]
        if all(parts):
            yield Meeting("shared_invariant", (one, other), tuple(parts), True, invariant.name, invariant.about)


def _touches(scope: Sequence[str], covered: str) -> bool:
    return (
        not covered.startswith("!")
        and not can_share_file(covered, scope)
        and bool(first_overlap([covered], scope, lambda _: False))
    )


def _as_patterns(footprint: Footprint) -> list[str]:
    symbols = [
        patterns.literal(path) + SEPARATOR + name
        for path, _, name in (s.rpartition(SEPARATOR) for s in footprint.named)
    ]
    with_symbols = {symbol.rpartition(SEPARATOR)[0] for symbol in footprint.named}
    # A file whose changes are outside every symbol still comes under an invariant that covers all of it.
    return symbols + [
        patterns.literal(path) + f"{SEPARATOR}-" * (path not in footprint.whole_files)
        for path in footprint.files - with_symbols
    ]
