"""Works out a shell word's values, where that needs nothing to be run."""

import glob
import itertools
import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

lazy from tree_sitter import Node

# Stands for whatever is known only once the command runs. No real argument can hold it.
UNKNOWN = "\0"
# The grammar loses an escaped space that follows a quote, so it is parsed as this character instead.
ESCAPED_SPACE = "\uf8e0"
BETWEEN_ITEMS = "\x1f"  # of an array. It splits a word even inside quotes.
MAX_VALUES = 2000

Piece = tuple[str, bool]  # text, and whether it was quoted


def source(node: Node) -> str:
    return os.fsdecode(node.text or b"").replace(ESCAPED_SPACE, "\\ ")


def native(path: str, platform: str = sys.platform) -> str:
    """Git Bash and Cygwin write `C:/x` as `/c/x` and `/cygdrive/c/x`."""
    drive = re.match(r"(?:/cygdrive)?/([A-Za-z])(?:/|$)", path) if platform == "win32" else None
    return f"{drive[1].upper()}:/{path[drive.end() :]}" if drive else path


def values(node: Node, variables: Mapping[str, str], cwd: Path | None) -> list[str]:
    pieces = _pieces(node, variables, cwd)
    if pieces and not pieces[0][1] and re.match(r"~(/|$)", pieces[0][0]):
        pieces[:1] = [(variables.get("HOME", UNKNOWN), True), (pieces[0][0][1:], False)]
    # Quoted characters are moved out of the way, so that only bare ones split, alternate or match.
    marked = "".join(text.translate(_HIDE) if is_quoted else text for text, is_quoted in pieces)
    empty = [""] * any(is_quoted for _, is_quoted in pieces)
    found = (
        match for word in _alternatives(marked) for field in word.split() or empty for match in _matches(field, cwd)
    )
    return list(itertools.islice(found, MAX_VALUES))


def one_value(node: Node | None, variables: Mapping[str, str], cwd: Path | None) -> str:
    return "".join(text for text, _ in _pieces(node, variables, cwd)) if node else ""


_SPECIAL = "*?[]{}, \t\n"
_HIDE = {ord(char): 0xF8F0 + n for n, char in enumerate(_SPECIAL)}
_REVEAL = {hidden: char for char, hidden in _HIDE.items()}


def _pieces(node: Node, variables: Mapping[str, str], cwd: Path | None) -> list[Piece]:
    text = source(node)
    match node.type:
        case "raw_string":
            return [(text[1:-1], True)]
        case "ansi_c_string":
            return [
                (
                    os.fsdecode(
                        os.fsencode(text[2:-1]).decode("unicode_escape", "replace").encode("latin-1", "replace")
                    ),
                    True,
                )
            ]
        case "string":
            return [(_double_quoted(node, variables, cwd), True)]
        case "concatenation" | "command_name":
            return [piece for child in node.children for piece in _pieces(child, variables, cwd)]
        case "simple_expansion" | "expansion":
            name, has_default, default = text.strip().strip("${}").partition(":-")
            if has_default and re.fullmatch(r"[\w./-]+", default):
                return [(variables.get(name) or default, False)]
            return [(str(cwd or UNKNOWN), True) if name == "PWD" else (variables.get(name, UNKNOWN), False)]
        case "command_substitution" if text.strip() in variables:
            return [(variables[text.strip()], False)]
        case "command_substitution":
            return [(_substituted(" ".join(text.strip().strip("$()`").split()), cwd), True)]
        case "arithmetic_expansion" | "process_substitution" | "array":
            return [(UNKNOWN, True)]
        case _:
            return [
                (part[1:], True) if part[:1] == "\\" else (part, False) for part in re.split(r"(\\.)", text) if part
            ]


def _double_quoted(node: Node, variables: Mapping[str, str], cwd: Path | None) -> str:
    raw, at, parts = node.text or b"", 1, []
    for child in [*(child for child in node.named_children if child.type != "string_content"), None]:
        end = child.start_byte - node.start_byte if child else len(raw) - 1
        parts.append(re.sub(r'\\([$`"\\])', r"\1", os.fsdecode(raw[at:end]).replace(ESCAPED_SPACE, "\\ ")))
        if child:
            # The grammar counts the space before an expansion as part of it.
            stripped = source(child).lstrip()
            parts.append(source(child).removesuffix(stripped) + one_value(child, variables, cwd))
            at = child.end_byte - node.start_byte
    return "".join(parts)


def _substituted(typed: str, cwd: Path | None) -> str:
    command = re.sub(r"( 2> ?/dev/null)?( \|\| .*)?$", "", typed, count=1)
    if cwd and command == "pwd":
        return str(cwd)
    if cwd and command == "git rev-parse --show-toplevel":
        return next((str(folder) for folder in (cwd, *cwd.parents) if (folder / ".git").exists()), UNKNOWN)
    return UNKNOWN


def _alternatives(word: str) -> Iterator[str]:
    braces = re.search(r"\{([^{}]*,[^{}]*)}", word)
    if not braces:
        yield word
    for choice in braces[1].split(",") if braces else ():
        assert braces
        yield from _alternatives(word[: braces.start()] + choice + word[braces.end() :])


def _matches(word: str, cwd: Path | None) -> list[str]:
    word = native(word) if word.count("/") > 1 else word  # `/c` alone may be a switch
    plain = word.translate(_REVEAL)
    if not cwd or UNKNOWN in word or not re.search(r"[*?[]", word):
        return [plain]
    pattern = "".join(glob.escape(chr(_REVEAL[ord(char)])) if ord(char) in _REVEAL else char for char in word)
    return sorted(itertools.islice(glob.iglob(pattern, root_dir=cwd), MAX_VALUES)) or [plain]
