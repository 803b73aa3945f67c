"""What one file defines, calls and imports. It depends on the file's bytes alone, so it can be cached by blob id."""

import bisect
import hashlib
import re
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from scopehooks.model.symbols import Unparsed
from scopehooks.symbols.languages import Import, callbacks, extension_of, language_of, text

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query

MAX_BYTES = 1 << 20
MAX_STEPS = 24
CALL = "()"  # in a chain such as `make().save`, which is stored as "make () save"
UNKNOWN = "?"
WITHIN = "@"  # "@Class.method x" is `x` as written in that method
PASSED = "<"  # "run <0.1" is the second parameter of the callback that is the first argument of `run`

_KINDS = ("function", "class", "variable", "scope")
_ROLES = ("callee", "local", "field", "returned", "base", "returns", "given", "takes")
_WRAPPERS = (
    "decorated_definition",
    "export_statement",
    "lexical_declaration",
    "variable_declaration",
    "type_declaration",
)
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
_LEADS_IN = ("comment", "line_comment", "block_comment", "attribute_item", "decorator")
_NAME = re.compile(r"[\w$#]+")
_DOTTED = re.compile(r"[\w.]+")
_SUPER = re.compile(r"super\(\s*(\w+)\s*,")  # `super(Mixin, self)` starts looking after Mixin
_OPTIONAL = re.compile(r"^(?:\w+\.)?Optional\[(.*)]$")
_INNER = re.compile(r"\([^()]*\)|<[^<>()]*>|\{[^{}]*}")
_CHAIN = re.compile(r"[\w$#]+(?:(?:\.|::)[\w$#]+|\0)*")
_NOISE = re.compile(r"\b(?:new|await|mut|dyn|impl|readonly)\s+|\|\s*(?:None|null|undefined)|[\s&*?!'\"]")


@dataclass
class Definition:
    kind: str
    digest: str = ""  # of its own text, without its members'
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
    def from_json(cls, data: Any) -> "Facts":
        return cls(
            {name: Definition(*row) for name, row in data[0].items()}, [Import(*row) for row in data[1]], data[2]
        )


@cache
def compiled(extension: str) -> tuple["Language", "Query"]:
    from tree_sitter import Language, Query

    grammar, query = language_of(f".{extension}").grammar(extension)
    language = Language(grammar)
    return language, Query(language, query)


def facts_of(path: str, content: bytes, lenient: bool = False) -> Facts:
    """`lenient` takes what it can from a file with syntax errors, which suits the graph and not the rules."""
    from tree_sitter import Parser, QueryCursor

    if not (extension := extension_of(path)):
        raise Unparsed("is in a language that is not read")
    if len(content) > MAX_BYTES or b"\0" in content:
        raise Unparsed("is binary" if b"\0" in content else "is larger than 1 MiB")
    language, query = compiled(extension)
    root = Parser(language).parse(content).root_node
    if root.has_error and not lenient:
        raise Unparsed("does not parse")
    matches = [captures for _, captures in QueryCursor(query).matches(root)]
    facts = Facts({}, [], {})
    spans = _define(facts, content, matches)
    _fill(facts, path, matches, spans)
    return facts


def chain(node: "Node") -> str:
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


def _plain_chain(node: "Node") -> str:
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


Span = tuple[int, int, str]


def _define(facts: Facts, content: bytes, matches: list[dict[str, list["Node"]]]) -> list[Span]:
    """Returns each definition's bytes, outer before inner. What is nested in a function is part of it."""
    found = []
    for captures in matches:
        if "name" in captures:
            kind = next(kind for kind in _KINDS if kind in captures)
            name = text(captures["name"][0]) if kind != "scope" else _type_name(captures["name"][0])
            owner = _type_name(captures["owner"][0]) + "." if "owner" in captures else ""
            found.append((*_extent(captures[kind][0]), owner + name, kind))
    spans: list[Span] = []
    around: list[tuple[int, str, str]] = []
    for start, end, name, kind in sorted(dict.fromkeys(found), key=lambda row: (row[0], -row[1])):
        while around and around[-1][0] <= start:
            around.pop()
        if around and around[-1][2] not in ("class", "scope"):
            continue
        name = f"{around[-1][1]}.{name}" if around else name
        around.append((end, name, kind))
        if kind != "scope":
            facts.definitions.setdefault(name, Definition(kind))  # overloads are one symbol
            spans.append((start, end, name))
    for position, (start, end, name) in enumerate(spans):
        own, at = [], start
        for inner in range(position + 1, len(spans)):
            if spans[inner][0] >= end:
                break
            if spans[inner][0] >= at:
                own.append(content[at : spans[inner][0]].strip())
                at = spans[inner][1]
        definition = facts.definitions[name]
        body = b"".join([definition.digest.encode(), *own, content[at:end].strip()])
        definition.digest = hashlib.sha1(body.replace(b"\r\n", b"\n")).hexdigest()[:16]
    return spans


def _fill(facts: Facts, path: str, matches: list[dict[str, list["Node"]]], spans: list[Span]) -> None:
    language, starts = language_of(path), [span[0] for span in spans]

    def holder(node: "Node") -> tuple[str, int]:
        at = node.start_byte
        for position in range(bisect.bisect_right(starts, at) - 1, -1, -1):
            if spans[position][1] > at:
                return spans[position][2], spans[position][1]
            if "." not in spans[position][2]:
                break
        return "", 0

    for captures in matches:
        if "name" in captures:
            continue
        if "import" in captures:
            facts.imports += language.imports(captures["import"][0])
            continue
        for role in _ROLES:
            if role in captures:
                break
        node = captures[role][0]
        name, end = holder(node)
        definition = facts.definitions[name] if name else None
        if role in ("local", "given"):
            is_global = not definition or (definition.kind == "variable" and name == text(node))
            _declare(facts.variables if is_global or not definition else definition.variables, node, captures)
        elif not definition:
            continue
        elif role == "callee":
            called = text(node)
            if "receiver" in captures:
                called = f"{chain(captures['receiver'][0])} {called}"
            elif node.type == "super":
                called = f"super {language.CONSTRUCTORS[0]}"
            definition.calls.append(called)
        elif role == "field" and ("receiver" not in captures or text(captures["receiver"][0]) in language.SELF):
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
    for definition in facts.definitions.values():
        definition.calls = list(dict.fromkeys(definition.calls))


def _declare(variables: dict[str, str], node: "Node", captures: dict[str, list["Node"]], within: str = "") -> None:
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


def _extent(node: "Node") -> tuple[int, int]:
    """With its decorators, `export`, and the comments directly above it."""
    while (
        (parent := node.parent)
        and parent.type in _WRAPPERS
        and sum(c.type == node.type for c in parent.named_children) == 1
    ):
        node = parent
    first = node
    while (
        (before := first.prev_named_sibling)
        and before.type in _LEADS_IN
        and before.end_point.row >= first.start_point.row - 1
    ):
        if (
            (earlier := before.prev_named_sibling)
            and earlier.end_point.row == before.start_point.row
            and earlier.type not in _LEADS_IN
        ):
            break  # it trails the line before
        first = before
    return first.start_byte, node.end_byte


def _type_name(node: "Node") -> str:
    return str((_NAME.findall(re.split(r"[<\[]", text(node))[0]) or [UNKNOWN])[-1])
