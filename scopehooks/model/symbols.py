"""`file::Symbol`, and which symbols a change touches."""

from collections.abc import Iterable
from typing import NamedTuple

SEPARATOR = "::"
TOP_LEVEL = "(top-level)"  # stands for a file's code outside any symbol, which calls and cannot be claimed


class Unparsed(Exception):
    """Why a file is judged whole."""


class Touched(NamedTuple):
    changed: tuple[str, ...] = ()  # edited or removed
    added: tuple[str, ...] = ()
    whole_because: str | None = None

    def hits(self, symbol: str) -> bool:
        return bool(self.whole_because) or any(is_within(name, symbol) for name in self.changed + self.added)


def is_within(name: str, symbol: str) -> bool:
    return name == symbol or name.startswith(symbol + ".")


def are_nested(one: str, other: str) -> bool:
    return is_within(one, other) or is_within(other, one)


def split(text: str) -> tuple[str, str]:
    """The file's pattern, and the symbol or nothing."""
    file, _, symbol = text.partition(SEPARATOR)
    return file, symbol


def whole(patterns: Iterable[str]) -> list[str]:
    return [text for text in patterns if SEPARATOR not in text]
