"""Splits a command's arguments as getopt would, without knowing every option."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Options(NamedTuple):
    flags: dict[str, str]  # "-f" or "--force" -> its value, or ""
    operands: list[str]
    after_dashes: list[str] | None

    def has(self, *names: str) -> bool:
        return any(name in self.flags for name in names)

    def value(self, *names: str) -> str | None:
        return next((self.flags[name] for name in names if name in self.flags), None)

    @property
    def all_operands(self) -> list[str]:
        return self.operands + (self.after_dashes or [])


def parse(words: Sequence[str], valued: Collection[str] = (), stop_at_operand: bool = False) -> Options:
    """`valued` names the options that take a value."""
    flags: dict[str, str] = {}
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            return Options(flags, operands, list(rest))
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            flags[name] = value if equals or name not in valued else next(rest, "")
        elif word.startswith("-") and word != "-":
            for position, letter in enumerate(word[1:], 2):
                if f"-{letter}" in valued:
                    flags[f"-{letter}"] = word[position:] or next(rest, "")
                    break
                flags[f"-{letter}"] = ""
        elif stop_at_operand:
            return Options(flags, [word, *rest], None)
        else:
            operands.append(word)
    return Options(flags, operands, None)
