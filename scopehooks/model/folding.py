"""Which spellings of a path name one file. Every comparison of a typed path or pattern goes through here.

A repository's folding is in force for the length of one call, as `decimal`'s context is. So no rule has to pass it on,
and none can forget to.
"""

import contextlib
import unicodedata
from collections.abc import Iterable, Iterator, Set
from contextvars import ContextVar
from typing import NamedTuple


class Folding(NamedTuple):
    case: bool = False
    unicode: bool = False  # an accented letter is the same as that letter followed by the accent

    def key(self, path: str) -> str:
        """Equal for two spellings of one path."""
        if path.isascii():
            return path.lower() if self.case else path
        return self.composed("".join(map(_caseless, self.composed(path))) if self.case else path)

    def composed(self, path: str) -> str:
        return unicodedata.normalize("NFC", path) if self.unicode else path

    def to_json(self) -> list[str]:
        return [name for name, is_on in self._asdict().items() if is_on]

    @classmethod
    def from_json(cls, names: Iterable[str]) -> Folding:
        return cls._make(map(set(names).__contains__, cls._fields))


def _caseless(letter: str) -> str:
    """Always one letter, so that `?` still matches it."""
    return next(form for form in (letter.casefold(), letter.lower(), letter) if len(form) == 1)


EXACT = Folding()
_in_force = ContextVar("folding", default=EXACT)


def current() -> Folding:
    return _in_force.get()


def use(folding: Folding) -> None:
    """For one who puts the earlier folding back afterwards."""
    _in_force.set(folding)


@contextlib.contextmanager
def in_force(folding: Folding) -> Iterator[None]:
    token = _in_force.set(folding)
    try:
        yield
    finally:
        _in_force.reset(token)


def key(path: str) -> str:
    return _in_force.get().key(path)


class Paths(Set[str]):
    """A set that has each of its paths in every spelling."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._key = current().key
        self._by_key = {self._key(path): path for path in paths}

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and self._key(path) in self._by_key

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_key.values())

    def __len__(self) -> int:
        return len(self._by_key)
