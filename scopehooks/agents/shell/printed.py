"""What simple commands print, for the command that they feed."""

import contextlib
import os
import re
from pathlib import Path

from scopehooks.agents.shell import options

MAX_BYTES = 1 << 18


def lines_of(words: list[str], stdin: str) -> list[str] | None:
    """None where that is not known from the words alone."""
    match words:
        case ["echo", *rest]:
            return [" ".join(rest)]
        case ["printf", "%s\\n" | "%s\\0", *rest]:
            return rest
        case ["cat" | "sort" | "uniq"] | ["sort", "-u"] if stdin:
            return stdin.splitlines()
        case ["grep", *rest] if stdin:
            return _matching(options.parse(rest), stdin.splitlines())
        case _:
            return None


def content_of(file: Path | None) -> str:
    """The start of a script, list or patch."""
    with contextlib.suppress(OSError):
        if file and file.is_file():
            with file.open("rb") as stream:
                return os.fsdecode(stream.read(MAX_BYTES)).replace("\0", "\n")
    return ""


def _matching(given: options.Options, lines: list[str]) -> list[str] | None:
    """Only patterns that mean the same to grep and to Python: words, dots and anchors."""
    is_plain = len(given.all_operands) == 1 and re.fullmatch(r"\^?([\w/.-]|\\\.)+\$?", given.all_operands[0])
    if not is_plain or given.flags.keys() - {"-v", "-E"}:
        return None
    return [line for line in lines if bool(re.search(given.all_operands[0], line)) != given.has("-v")]
