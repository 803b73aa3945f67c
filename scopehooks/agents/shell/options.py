"""Splits a command's arguments as getopt would, without knowing every option."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

_SHORT = {"--dry-run": "-n", "--force": "-f", "--patch": "-p", "--interactive": "-i", "--staged": "-S"}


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


def spelled_out(words: Sequence[str], known: Collection[str]) -> list[str]:
    """Git takes any prefix that fits one of a command's long options."""
    names = {name.removesuffix("=") for name in known}

    def whole(word: str) -> str:
        name, equals, value = word.partition("=")
        fitting = [one for one in names if one.startswith(name)] if len(name) > 2 and name not in names else []
        return fitting[0] + equals + value if len(fitting) == 1 else word

    end = words.index("--") if "--" in words else len(words)
    return [*map(whole, words[:end]), *words[end:]]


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
            opposite = f"--{name[5:]}" if name.startswith("--no-") else f"--no-{name[2:]}"
            for undone in (opposite, _SHORT.get(opposite, "")):
                flags.pop(undone, None)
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
