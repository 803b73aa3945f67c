"""TypeScript types a callback's parameters from the function that takes it. Both ends name the same slot, "0.1"."""

lazy from tree_sitter import Node

_PARAMETERS = ("required_parameter", "optional_parameter")


def passed_to(name: Node) -> tuple[Node, str] | None:
    """For `b` in `run((a, b) => ...)`, `run` and the slot."""
    parameter = _above(name, 1)
    is_listed = parameter.type in _PARAMETERS
    callback = _above(parameter, 2) if is_listed else parameter
    if _above(callback, 1).type != "arguments":
        return None
    call = _above(callback, 2)
    called = call.child_by_field_name("function") or call.child_by_field_name("constructor")
    return (called, f"{_position(callback)}.{_position(parameter) if is_listed else 0}") if called else None


def declared_slot(annotation: Node) -> str | None:
    """For `B` in `function run(callback: (a: A, b: B) => void)`."""
    inner = _above(annotation, 2)
    outer = _above(inner, 3)
    while outer.type in ("type_annotation", "parenthesized_type", "union_type"):
        outer = _above(outer, 1)
    is_own = outer.type in _PARAMETERS and _above(outer, 2).type != "function_type"
    return f"{_position(outer)}.{_position(inner)}" if is_own else None


def _above(node: Node, levels: int) -> Node:
    for _ in range(levels):
        node = node.parent or node
    return node


def _position(node: Node) -> int:
    earlier = (other for other in _above(node, 1).named_children if other.start_byte < node.start_byte)
    return sum(
        other.type != "comment" and not (other.type in _PARAMETERS and other.children[0].type == "this")
        for other in earlier
    )
