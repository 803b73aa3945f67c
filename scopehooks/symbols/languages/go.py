from collections.abc import Iterator

lazy import tree_sitter_go
lazy from tree_sitter import Node

from scopehooks.symbols.languages import PACKAGE, Import, text

SELF = CONSTRUCTORS = ()
SHARES_DIRECTORY, HAS_IMPLICIT_SELF = True, False
GAPS: dict[bytes, bytes] = {}

_QUERY = """
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @function
(source_file (type_declaration (_ name: (_) @name) @class))
(source_file (_ [(const_spec name: (_) @name) (var_spec name: (_) @name)] @variable))
(source_file (_ (var_spec_list (var_spec name: (_) @name) @variable)))
(method_elem name: (_) @name) @function
(field_declaration !name type: (_) @base)
(function_declaration result: [(type_identifier) (pointer_type) (qualified_type)] @returns)
(call_expression function: [(identifier) @callee (selector_expression operand: (_) @receiver field: (_) @callee)])
(call_expression function: (index_expression operand: [(identifier) @callee (selector_expression operand: (_) @receiver field: (_) @callee)]))
(type_conversion_expression type: (generic_type type: [(type_identifier) @callee (qualified_type package: (_) @receiver name: (_) @callee)]))
(parameter_declaration name: (identifier) @local type: (_) @type)
(short_var_declaration left: (_ . (identifier) @local) right: (_ . (_) @type))
(field_declaration name: (_) @field type: (_) @type)
[(import_spec) (package_clause)] @import
"""


def grammar(extension: str) -> tuple[object, str]:
    return tree_sitter_go.language(), _QUERY


def imports(node: Node) -> Iterator[Import]:
    if node.type == "package_clause":
        yield Import(PACKAGE, "", text(node.named_children[-1]))
        return
    path, name = text(node.child_by_field_name("path")).strip('"`'), text(node.child_by_field_name("name"))
    yield Import("*" if name == "." else name or path.rpartition("/")[2], path, None)


def candidates(module: str, importer: str) -> Iterator[str]:
    """An import path ends in the package's directory. One with a single part is the standard library's."""
    parts = module.split("/")
    yield from (f"{root}{'/'.join(parts[start:])}/" for root in ("", "**/") for start in range(1, len(parts)))
