import posixpath
from collections.abc import Iterator

lazy import tree_sitter_python
lazy from tree_sitter import Node

from scopehooks.symbols.languages import Import, text

SELF = ("self", "cls")
CONSTRUCTORS = ("__init__",)
SHARES_DIRECTORY = HAS_IMPLICIT_SELF = False
GAPS = {
    rb"\b(?:def|class|type) \w+\[(?P<gap>[^()=\n]{1,200}=[^()\n]{1,200}?)] *[(:=]": b"x",  # def f[T = int]
    rb"(?m)^[ \t]*lazy(?P<gap> ) *(?:import|from)\b": b";",  # lazy import x
    rb"[\[({]\s*(?P<gap>\*\*?)(?=[^,:]{1,200}?\sfor\s)": b" ",  # [*x for x in y]
    rb"\bcase [^:\n]{0,200}?(?P<gap>\+)\d": b"-",  # case +1:
}

_QUERY = """
(function_definition name: (identifier) @name) @function
(class_definition name: (identifier) @name) @class
(module (expression_statement (assignment left: (identifier) @name)) @variable)
(class_definition body: (block (expression_statement (assignment left: (identifier) @name)) @part))
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(function_definition return_type: (type) @returns)
(function_definition body: (block (return_statement [(call) (attribute) (identifier)] @returned)) @body)
(call function: [(identifier) @callee (attribute object: (_) @receiver attribute: (identifier) @callee)])
(parameters [(identifier) @local (default_parameter name: (identifier) @local)])
(typed_parameter . (identifier) @local type: (type) @type)
(typed_default_parameter name: (identifier) @local type: (type) @type)
(assignment left: (identifier) @local type: (type)? @type right: [(call) (attribute) (identifier)]? @type)
(assignment left: (attribute object: (identifier) @receiver attribute: (identifier) @field) type: (type)? @type right: [(call) (attribute) (identifier)]? @type)
(with_item (as_pattern . (call) @type alias: (_ (identifier) @local)))
(for_statement left: (identifier) @local)
[(import_statement) (import_from_statement)] @import
"""


def grammar(extension: str) -> tuple[object, str]:
    return tree_sitter_python.language(), _QUERY


def imports(node: Node) -> Iterator[Import]:
    source = text(node.child_by_field_name("module_name"))
    if node.named_children[-1].type == "wildcard_import":
        yield Import("*", source, None)
    for item in node.children_by_field_name("name"):
        name, alias = text(item.child_by_field_name("name") or item), text(item.child_by_field_name("alias"))
        top = name.partition(".")[0]
        yield Import(alias or name, source, name) if source else Import(alias or top, name if alias else top, None)


def candidates(module: str, importer: str) -> Iterator[str]:
    name = module.lstrip(".").replace(".", "/")
    if dots := len(module) - len(module.lstrip(".")):
        stems = [posixpath.normpath(posixpath.join(importer, *[".."] * dots, name))]
    else:
        stems = [name, f"**/{name}"]
    for stem in stems:
        yield from (f"{stem}.py", f"{stem}/__init__.py".removeprefix("./"), f"{stem}/")
