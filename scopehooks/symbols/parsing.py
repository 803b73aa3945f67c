"""Runs a language's query on one file."""

import re
from functools import cache

lazy from tree_sitter import Language, Node, Parser, Query, QueryCursor

from scopehooks.model.symbols import Unparsed
from scopehooks.symbols.languages import extension_of, language_of

MAX_BYTES = 1 << 20

Captures = dict[str, list["Node"]]


@cache
def compiled(extension: str) -> tuple[Language, Query]:
    grammar, query = language_of(f".{extension}").grammar(extension)
    language = Language(grammar)
    return language, Query(language, query)


def matches_in(path: str, content: bytes, lenient: bool = False) -> list[Captures]:
    """`lenient` takes what it can from a file with syntax errors, which suits the graph and not the rules."""
    if not (extension := extension_of(path)):
        raise Unparsed("is in a language that is not read")
    if len(content) > MAX_BYTES or b"\0" in content:
        raise Unparsed("is binary" if b"\0" in content else "is larger than 1 MiB")
    language, query = compiled(extension)
    root = Parser(language).parse(content).root_node
    if root.has_error:
        root = Parser(language).parse(_without_gaps(path, content) + b"\n").root_node
    if root.has_error and not lenient:
        raise Unparsed(f"does not parse, near line {_first_error(root).start_point.row + 1}")
    return [captures for _, captures in QueryCursor(query).matches(root)]


def _without_gaps(path: str, content: bytes) -> bytes:
    """Valid code that the grammar lacks is overwritten, with every other byte left in its place."""
    filled = bytearray(content)
    for pattern, filler in language_of(path).GAPS.items():
        for found in re.finditer(pattern, content):
            filled[slice(*found.span("gap"))] = re.sub(rb"[^\n]", filler, found["gap"])
    return bytes(filled)


def _first_error(node: Node) -> Node:
    while not node.is_error and (inner := next((child for child in node.children if child.has_error), None)):
        node = inner
    return node
