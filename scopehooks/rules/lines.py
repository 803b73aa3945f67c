"""In a file with several writers: whose lines a version holds, and whose it cannot do without."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from scopehooks.model.change import Change
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.layer import Layer, Origin
from scopehooks.ownership import weave
from scopehooks.rules.case import Case


class Held(NamedTuple):
    own: Sequence[Layer]
    others: Sequence[Layer]


def own_layers(case: Case, path: str, named: Collection[str], is_carrying: bool) -> set[int]:
    """What a merge carries goes with the commit that finishes it."""
    carried = (n for n, layer in enumerate(case.ownership.layers(path)) if layer.origin == Origin.CARRIED)
    return case.ownership.own(case.who, path, named).union(carried if is_carrying else ())


def held_by(case: Case, change: Change, named: Collection[str], is_carrying: bool) -> Held:
    layers, own = case.ownership.layers(change.path), own_layers(case, change.path, named, is_carrying)
    positions: Collection[int] = range(len(layers))
    if len(layers) > 1 and len(own) < len(layers) and (new := case.facts.text(change)) is not None:
        positions = sorted(weave.held(case.facts.lines(change.path), new, own)) or positions
    mine = [layers[n] for n in positions if n in own and layers[n].origin != Origin.CARRIED]
    return Held(mine, [layers[n] for n in positions if n not in own])


def judge_foundations(case: Case, path: str, named: Collection[str], is_carrying: bool) -> list[Finding]:
    """The earlier writer can always commit, since nothing of theirs builds on what came later."""
    layers = case.ownership.layers(path)
    below, why = foundations(case, path, own_layers(case, path, named, is_carrying) if len(layers) > 1 else set())
    if not below:
        return []
    because = case.facts.whole_because(path)
    return [Finding(Rule.BUILDS_ON, path, case.writer_of(layers[min(below)]), why=why, detail=because)]


def foundations(case: Case, path: str, own: set[int]) -> tuple[set[int], Why | None]:
    """The layers that have to be committed before these."""
    if len(own) in (0, len(case.ownership.layers(path))):
        return set(), None
    if (is_whole := case.facts.whole_because(path)) or case.ownership.is_ordered(path):
        return set(range(max(own))) - own, Why.OWNED_WHOLE if is_whole else Why.IN_ORDER
    return weave.foundations(case.facts.lines(path), own), Why.THEIR_LINES


def needed(case: Case, path: str) -> set[int]:
    """The layers without which the actor's cannot be committed."""
    own, count = case.ownership.own(case.who, path), len(case.ownership.layers(path))
    if (below := foundations(case, path, own)[0]) or len(own) in (0, count):
        return below
    stands_alone = not judge_standing_alone(case, path, own, case.facts.version(path, own))
    return set() if stands_alone else set(range(count)) - own


def judge_standing_alone(case: Case, path: str, own: Collection[int], mine: Change | None) -> list[Finding]:
    """`mine` is HEAD with only those layers."""
    others = [layer for n, layer in enumerate(case.ownership.layers(path)) if n not in own]
    owner = case.writer_of(others[0])
    if not mine:
        return [Finding(Rule.CONCURRENT, path, owner, why=Why.OWNED_WHOLE, detail=case.facts.whole_because(path))]
    needs_them = not case.facts.parses(mine) and (whole := case.facts.version(path, None)) and case.facts.parses(whole)
    return [Finding(Rule.BUILDS_ON, path, owner, why=Why.DOES_NOT_PARSE)] if needs_them else []
