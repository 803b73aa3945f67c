"""What one file defines, calls and imports. It depends on the file's bytes alone, so it can be cached by blob id."""

import bisect
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

lazy from tree_sitter import Node

from scopehooks.model.symbols import TOP_LEVEL
from scopehooks.symbols.languages import Import, callbacks, language_of, text
from scopehooks.symbols.outline import CALLABLE, Span, spans_in
from scopehooks.symbols.parsing import Captures, matches_in

MAX_STEPS = 24
CALL = "()"  # in a chain such as `make().save`, which is stored as "make () save"
UNKNOWN = "?"
WITHIN = "@"  # "@Class.method x" is `x` as written in that method
PASSED = "<"  # "run <0.1" is the second parameter of the callback that is the first argument of `run`

_ROLES = ("callee", "local", "field", "returned", "base", "returns", "given", "takes")
_STEPS = {  # an expression -> the field that it starts from, and what it adds to that
    "call": ("function", CALL),
    "call_expression": ("function", CALL),
    "new_expression": ("constructor", CALL),
    "attribute": ("object", "attribute"),
    "member_expression": ("object", "property"),
    "ternary_expression": ("consequence", None),
    "assignment_expression": ("right", None),
    "parenthesized_expression": (None, None),
    "non_null_expression": (None, None),
}
_DOTTED = re.compile(r"[\w.]+")
_SUPER = re.compile(r"super\(\s*(\w+)\s*,")  # `super(Mixin, self)` starts looking after Mixin
_OPTIONAL = re.compile(r"^(?:\w+\.)?Optional\[(.*)]$")
_INNER = re.compile(r"\([^()]*\)|<[^<>()]*>|\{[^{}]*}")
_CHAIN = re.compile(r"[\w$#]+(?:(?:\.|::)[\w$#]+|\0)*")
_NOISE = re.compile(r"\b(?:new|await|mut|dyn|impl|readonly)\s+|\|\s*(?:None|null|undefined)|[\s&*?!'\"]")


@dataclass
class Definition:
    kind: str
    bases: list[str] = field(default_factory=list)
    returns: str | None = None
    calls: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)  # a function's locals or a class's fields -> their type


@dataclass
class Facts:
    definitions: dict[str, Definition]
    imports: list[Import]
    variables: dict[str, str]

    def to_json(self) -> Any:
        return (
            {name: list(vars(found).values()) for name, found in self.definitions.items()},
            self.imports,
            self.variables,
        )

    @classmethod
    def from_json(cls, data: Any) -> Facts:
        return cls(
            {name: Definition(*row) for name, row in data[0].items()}, [Import(*row) for row in data[1]], data[2]
        )


def facts_of(path: str, content: bytes) -> Facts:
    matches = matches_in(path, content, lenient=True)
    spans = spans_in(matches, CALLABLE)
    facts = Facts({}, [], {})
    for span in spans:
        facts.definitions.setdefault(span.name, Definition(span.kind))
    _fill(facts, path, matches, spans)
    return facts


def chain(node: Node) -> str:
    """`a.b(x).c` as "a b () c", where the expression is no more than that."""
    steps: list[str] = []
    while (kind := node.type) in _STEPS:
        inner, member = _STEPS[kind]
        if len(steps) > MAX_STEPS or not (found := node.child_by_field_name(inner) if inner else node.named_child(0)):
            return UNKNOWN
        if kind == "call" and found.text == b"super" and (skipped := _SUPER.match(text(node))):
            return " ".join((f"super:{skipped[1]}", *steps[::-1]))
        if member:
            steps.append(CALL if member == CALL else text(node.child_by_field_name(member)))
        node = found
    start = _plain_chain(node)
    return " ".join((start, *steps[::-1])) if steps and start != UNKNOWN else start


def _plain_chain(node: Node) -> str:
    """From the text, which serves for types and for every language."""
    if node.end_byte - node.start_byte > 400:
        return UNKNOWN
    source = text(node)
    if _DOTTED.fullmatch(source):
        return source.replace(".", " ")
    source = _OPTIONAL.sub(r"\1", source)
    count = 1
    while count:
        source, count = _INNER.subn(lambda inner: "" if inner[0][0] == "<" else "\0", source)
    source = _NOISE.sub("", source)
    source = (
        source.partition("[")[0]
        if node.type in ("subscript", "generic_type", "type")
        and source.endswith("]")
        and node.parent
        and node.parent.type != "attribute"
        else source
    )
    return re.sub(r"\.|::", " ", source).replace("\0", f" {CALL}") if _CHAIN.fullmatch(source) else UNKNOWN


def _fill(facts: Facts, path: str, matches: list[Captures], spans: list[Span]) -> None:
    language, starts = language_of(path), [span[0] for span in spans]
    for captures in (captures for captures in matches if "name" not in captures):
        if "import" in captures:
            facts.imports += language.imports(captures["import"][0])
            continue
        role = next(filter(captures.__contains__, _ROLES))
        node = captures[role][0]
        name, end = _holder(node, spans, starts)
        definition = facts.definitions[name] if name else None
        if role in ("local", "given"):
            if "." in name and text(node) in language.SELF and node.parent and "parameter" in node.parent.type:
                continue
            is_global = not definition or (definition.kind == "variable" and name == text(node))
            _declare(facts.variables if is_global or not definition else definition.variables, node, captures)
        elif role == "callee":
            definition = definition or facts.definitions.setdefault(TOP_LEVEL, Definition("function"))
            definition.calls.append(_called(node, captures, language.CONSTRUCTORS))
        elif definition and (
            role != "field" or "receiver" not in captures or text(captures["receiver"][0]) in language.SELF
        ):
            _describe(facts, name, end, role, captures)
    for definition in facts.definitions.values():
        definition.calls = list(dict.fromkeys(definition.calls))


def _holder(node: Node, spans: list[Span], starts: list[int]) -> tuple[str, int]:
    """The innermost definition around it, and where that ends."""
    at = node.start_byte
    for position in range(bisect.bisect_right(starts, at) - 1, -1, -1):
        if spans[position][1] > at:
            return spans[position][2], spans[position][1]
        if "." not in spans[position][2]:
            break
    return "", 0


def _called(node: Node, captures: Captures, constructors: Sequence[str]) -> str:
    if "receiver" in captures:
        return f"{chain(captures['receiver'][0])} {text(node)}"
    if "in_macro" in captures:
        return _among_tokens(node)
    return f"super {constructors[0]}" if node.type == "super" else text(node)


def _describe(facts: Facts, name: str, end: int, role: str, captures: Captures) -> None:
    definition, node = facts.definitions[name], captures[role][0]
    if role == "field":
        if definition.kind == "class":
            _declare(definition.variables, node, captures)
        elif owner := facts.definitions.get(name.rpartition(".")[0]):
            _declare(owner.variables, node, captures, f"{WITHIN}{name} ")
    elif role == "base" and definition.kind == "class":
        definition.bases.append(chain(node))
    elif role == "returns" and definition.returns is None:
        definition.returns = chain(node)
    elif role == "returned" and definition.returns is None and captures["body"][0].end_byte == end:
        definition.returns = f"{WITHIN}{name} {chain(node)}"
    elif role == "takes" and (slot := callbacks.declared_slot(node)):
        definition.variables.setdefault(PASSED + slot, chain(node))


def _among_tokens(node: Node) -> str:
    """A macro's arguments are bare tokens, so the path or receiver is read back from the name."""
    steps = [text(node)]
    while (mark := node.prev_sibling) and mark.type in (".", "::") and (earlier := mark.prev_sibling):
        steps.append(UNKNOWN if earlier.type == "token_tree" else text(earlier))
        node = earlier
    return " ".join(steps[::-1])


def _declare(variables: dict[str, str], node: Node, captures: Captures, within: str = "") -> None:
    """The first type that is known stands for every use of the name."""
    if variables.get(name := text(node), UNKNOWN) != UNKNOWN:
        return
    found = UNKNOWN
    if "type" in captures:
        found = chain(captures["type"][0])
    elif "whole" in captures:
        found = f"{chain(captures['whole'][0])} {name}"
    elif "given" in captures and (passed := callbacks.passed_to(node)):
        found = f"{chain(passed[0])} {PASSED}{passed[1]}"
    variables[name] = UNKNOWN if found.startswith(UNKNOWN) else within + found
