"""Whether two pattern lists can match one path, even a path that does not exist yet.

Each pattern becomes a small automaton, and a breadth-first search looks for a path that both accept.
"""

import re
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from scopehooks.model.patterns import Pattern, covers, folded

MAX_STATES = 20_000
_ANY_NAME, _ANY_CHAR, _ANY_DIRECTORIES, _ANYTHING = range(4)

Token = str | int
Positions = frozenset[tuple[int, bool]]  # a token's index, and whether a `**/` there is part-way through a name
NamesDirectory = Callable[[Pattern], bool]  # it is given the folded pattern


class Overlap(NamedTuple):
    mine: str
    theirs: str


def first_overlap(
    mine: Sequence[str], theirs: Sequence[str], names_directory: NamesDirectory, skip: Sequence[str] = ()
) -> Overlap | None:
    """The first of my patterns, apart from those in `skip`, that shares a path with one of theirs."""
    others = [(j, folded(text)) for j, text in enumerate(theirs) if not text.startswith("!")]
    for i, text in enumerate(mine):
        a = folded(text)
        if a.negated or text in skip:
            continue
        for j, b in others:
            if not (a.prefix.startswith(b.prefix) or b.prefix.startswith(a.prefix)):
                continue
            carved = [folded(later) for later in (*mine[i + 1 :], *theirs[j + 1 :]) if later.startswith("!")]
            if _meet(a, b, carved, names_directory):
                return Overlap(text, theirs[j])
    return None


def _meet(a: Pattern, b: Pattern, carved: list[Pattern], names_directory: NamesDirectory) -> bool:
    def may_be_directory(pattern: Pattern, other: Pattern) -> bool:
        # Claiming `x/y` shows that `x` is a directory, whether or not it exists yet.
        parent = other.prefix.rpartition("/")[0]
        return bool(pattern.body.endswith("/") or (parent and pattern.matches(parent)) or names_directory(pattern))

    for one, other in ((a, b), (b, a)):
        if one.is_literal and not may_be_directory(one, other):
            return covers([other.body, *("!" + c.body for c in carved)], one.prefix)
    mine, theirs = _forms(a.body, may_be_directory(a, b)), _forms(b.body, may_be_directory(b, a))
    return _search(mine, theirs, [form for c in carved for form in _forms(c.body, True)])


def _forms(body: str, may_be_directory: bool) -> list[list[Token]]:
    """The token lists that a pattern stands for: itself, what is inside it, or both."""
    if inside := re.search(r"(?:(?:^|/)\*\*)+/?$|/$", body):
        parent = body[: inside.start()]
        return [[*_tokens(parent + "/" if parent else "*/" if body.endswith("/") else ""), _ANYTHING]]
    itself = _tokens(body)
    return [itself, [*itself, "/", _ANYTHING]] if may_be_directory else [itself]


def _tokens(body: str) -> list[Token]:
    wildcards = {"**/": _ANY_DIRECTORIES, "*": _ANY_NAME, "?": _ANY_CHAR}
    return [wildcards.get(part, part[-1]) for part in re.findall(r"\\.|\*\*/|.", body, re.S)]


def _search(a: list[list[Token]], b: list[list[Token]], carved: list[list[Token]]) -> bool:
    forms = [*a, *b, *carved]
    split = len(a) + len(b)
    alphabet = {token for form in forms for token in form if isinstance(token, str)} | {"/", "\1"}
    start = (tuple(_closure(form, {(0, False)}) for form in forms), True)
    seen, queue = {start}, deque([start])
    while queue:
        state, at_name_start = queue.popleft()
        for char in alphabet - {"/"} if at_name_start else alphabet:
            moved = tuple(_step(form, positions, char) for form, positions in zip(forms, state, strict=True))
            if not (any(moved[: len(a)]) and any(moved[len(a) : split])) or (moved, char == "/") in seen:
                continue
            done = [(len(form), False) in positions for form, positions in zip(forms, moved, strict=True)]
            if char != "/" and any(done[: len(a)]) and any(done[len(a) : split]) and not any(done[split:]):
                return True
            if len(seen) > MAX_STATES:
                return True  # too tangled to prove apart
            seen.add((moved, char == "/"))
            queue.append((moved, char == "/"))
    return False


def _step(form: list[Token], positions: Positions, char: str) -> Positions:
    reached = set()
    for index, _ in positions:
        token = form[index] if index < len(form) else None
        if token == char or (token == _ANY_CHAR and char != "/"):
            reached.add((index + 1, False))
        elif token == _ANYTHING or (token == _ANY_NAME and char != "/"):
            reached.add((index, False))
        elif token == _ANY_DIRECTORIES:
            reached.add((index, char != "/"))
    return _closure(form, reached)


def _closure(form: list[Token], positions: set[tuple[int, bool]]) -> Positions:
    for index, mid_name in list(positions):
        while not mid_name and index < len(form) and form[index] in (_ANY_NAME, _ANY_DIRECTORIES, _ANYTHING):
            index += 1
            positions.add((index, False))
    return frozenset(positions)
