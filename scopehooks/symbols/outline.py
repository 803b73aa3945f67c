"""Which bytes of a file belong to which symbol."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

lazy from tree_sitter import Node

from scopehooks.symbols.languages import text
from scopehooks.symbols.parsing import Captures

DEFAULT = "default"  # what a module exports with no name
CALLABLE = ("class", "function", "variable", "scope")  # where two patterns match one node, the earlier kind wins
ALL = (*CALLABLE, "part")

_WRAPPERS = (
    *("decorated_definition", "export_statement", "lexical_declaration", "variable_declaration"),
    *("type_declaration", "var_declaration", "const_declaration"),
)
_LEADS_IN = ("comment", "line_comment", "block_comment", "attribute_item", "decorator")
_NAME = re.compile(r"[\w$#]+")


class Span(NamedTuple):
    start: int
    end: int
    name: str
    kind: str


def spans_in(matches: Iterable[Captures], kinds: Collection[str]) -> list[Span]:
    """Outer before inner. What is nested in a function is part of it."""
    found: dict[tuple[int, int, str], tuple[str, Captures]] = {}
    for captures in (captures for captures in matches if "name" in captures):
        if kind := next((kind for kind in kinds if kind in captures), None):
            key = (*_extent(captures[kind][0]), _name(captures, kind))
            if key not in found or ALL.index(kind) < ALL.index(found[key][0]):
                found[key] = kind, captures
    spans: list[Span] = []
    around: list[Span] = []
    for (start, end, name), (kind, captures) in sorted(found.items(), key=lambda row: (row[0][0], -row[0][1])):
        while around and around[-1].end <= start:
            around.pop()
        if around and around[-1].kind not in ("class", "scope"):
            continue
        if "listed" in captures and not _is_in_named_object(captures["listed"][0]):
            continue
        span = Span(start, end, f"{around[-1].name}.{name}" if around else name, kind)
        around.append(span)
        if kind != "scope":
            spans.append(span)
        elif "trait" in captures and "part" in kinds:
            spans.append(Span(start, end, f"{span.name}.{_type_name(captures['trait'][0])}", "part"))
    return spans


def _name(captures: Captures, kind: str) -> str:
    if "unnamed" in captures:
        return DEFAULT
    name = _type_name(captures["name"][0]) if kind == "scope" else text(captures["name"][0])
    return f"{_type_name(captures['owner'][0])}.{name}" if "owner" in captures else name


def _is_in_named_object(member: Node) -> bool:
    """One that is declared or exported at the top of the file, and not, say, an argument."""
    holder = member.parent and member.parent.parent
    if holder and holder.type in ("as_expression", "satisfies_expression"):
        holder = holder.parent
    if not holder or holder.type == "export_statement":
        return bool(holder)
    if holder.type == "assignment_expression":
        return text(holder.child_by_field_name("left")) == "module.exports"
    top = holder.parent and holder.parent.parent
    return holder.type == "variable_declarator" and top is not None and top.type in ("program", "export_statement")


def _extent(node: Node) -> tuple[int, int]:
    """With its decorators, `export`, and the comments directly above or beside it."""
    while (parent := node.parent) and parent.type in _WRAPPERS and _is_only_one(node, parent):
        node = parent
    first = node
    while (before := _before(first)) and before.type in _LEADS_IN and before.end_point.row >= first.start_point.row - 1:
        earlier = before.prev_sibling
        if earlier and earlier.end_point.row == before.start_point.row and earlier.type not in (*_LEADS_IN, "{"):
            break  # it trails the line before
        first = before
    return first.start_byte, (_trailing_comment(node) or node).end_byte


def _trailing_comment(node: Node) -> Node | None:
    """Of a definition that fits on one line."""
    if node.start_point.row != node.end_point.row:
        return None
    if node.parent and node.parent.type == "expression_statement":
        node = node.parent
    after = node.next_named_sibling
    return after if after and "comment" in after.type and after.start_point.row == node.end_point.row else None


def _is_only_one(node: Node, parent: Node) -> bool:
    return sum(child.type == node.type for child in parent.named_children) == 1


def _before(node: Node) -> Node | None:
    """Python's grammar puts a comment at the top of a block outside the block."""
    before = node.prev_named_sibling
    return before or (parent.prev_named_sibling if (parent := node.parent) and parent.type == "block" else None)


def _type_name(node: Node) -> str:
    return str((_NAME.findall(re.split(r"[<\[]", text(node))[0]) or ["?"])[-1])
