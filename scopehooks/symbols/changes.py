"""Which symbols differ between two versions of a file."""

from functools import lru_cache

from scopehooks.model.symbols import Touched, Unparsed
from scopehooks.symbols.facts import facts_of


@lru_cache(maxsize=16)  # one commit is judged twice
def digests(path: str, content: bytes) -> dict[str, str]:
    return {name: found.digest for name, found in facts_of(path, content).definitions.items()}


def touched(path: str, old: bytes, new: bytes) -> Touched:
    try:
        before, after = digests(path, old), digests(path, new)
    except Unparsed as why:
        return Touched(whole_because=str(why))
    return Touched(tuple(n for n in before if after.get(n) != before[n]), tuple(n for n in after if n not in before))
