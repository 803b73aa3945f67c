from collections.abc import Iterator

lazy import tree_sitter_java
lazy from tree_sitter import Node

from scopehooks.symbols.languages import Import, text

SELF = ("this",)
CONSTRUCTORS = ()  # one is named after its class
SHARES_DIRECTORY = HAS_IMPLICIT_SELF = True
GAPS: dict[bytes, bytes] = {}

_QUERY = """
[(method_declaration name: (_) @name) (constructor_declaration name: (_) @name)] @function
[(class_declaration name: (_) @name) (interface_declaration name: (_) @name) (enum_declaration name: (_) @name)
 (record_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @class
(field_declaration declarator: (_ name: (_) @name)) @part
(method_reference . (_) @receiver (identifier) @callee .)
[(superclass (_) @base) (type_list (_) @base)]
(method_declaration type: (_) @returns)
(method_invocation object: (_) @receiver name: (_) @callee)
(method_invocation !object name: (_) @callee)
(object_creation_expression type: [(type_identifier) @callee (generic_type (type_identifier) @callee)])
(formal_parameter type: (_) @type name: (_) @local)
(local_variable_declaration type: (_) @type declarator: (_ name: (_) @local))
(field_declaration type: (_) @type declarator: (_ name: (_) @field))
(import_declaration) @import
"""


def grammar(extension: str) -> tuple[object, str]:
    return tree_sitter_java.language(), _QUERY


def imports(node: Node) -> Iterator[Import]:
    words = text(node).rstrip("; ").split()
    parent, _, name = words[-1].rpartition(".")
    if "static" not in words:
        yield Import(name, parent, None if name == "*" else name)
    else:
        package, _, owner = parent.rpartition(".")
        yield Import(name, package, owner if name == "*" else f"{owner}.{name}")


def candidates(module: str, importer: str) -> Iterator[str]:
    yield from (f"{root}{module.replace('.', '/')}/" for root in ("", "**/"))
