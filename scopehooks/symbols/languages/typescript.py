"""TypeScript and JavaScript."""

import posixpath
import re
from collections.abc import Iterator

lazy import tree_sitter_javascript
lazy import tree_sitter_typescript
lazy from tree_sitter import Node

from scopehooks.symbols.languages import Import, text

SELF = ("this",)
CONSTRUCTORS = ("constructor",)
SHARES_DIRECTORY = HAS_IMPLICIT_SELF = False
GAPS = {
    rb"(?P<gap>&)": b"|",  # bare, in JSX
    rb"\bexport (?P<gap>type) \*": b" ",
    rb"[<,] ?(?P<gap>in out|in|out) (?=[A-Z]\w* ?(?:[,>=]|extends))": b" ",
    rb"<typeof (?P<gap>import\([^()\n]{1,200}\))": b"x",
    rb"[\w)](?P<gap><(?:[^`<>]|=>|<[^`<>]{0,200}>){1,500}>)`": b" ",  # styled.div<Props>`...`
}

_WORKSPACES = ("packages", "libs")
_SHARED = """
[(function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)] @function
(class_body (method_definition name: (_) @name) @function)
(object [(method_definition name: (property_identifier) @name) (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)])] @function @listed)
(program (export_statement "default" @name @unnamed value: [(arrow_function) (function_expression) (generator_function)]) @function)
(program (export_statement "default" @name @unnamed value: [(class) (object)]) @class)
(program (export_statement "default" @name @unnamed value: (call_expression arguments: (_ [(object) (arrow_function) (function_expression)]))) @variable)
(program (expression_statement (assignment_expression left: (member_expression) @name @unnamed (#eq? @name "module.exports")
  right: [(arrow_function) (function_expression)])) @function)
(program (expression_statement (assignment_expression left: (member_expression) @name @unnamed (#eq? @name "module.exports") right: (class))) @class)
(program (expression_statement (assignment_expression left: (member_expression) @_m (#eq? @_m "module.exports") right: (identifier)) @import))
(program (expression_statement (assignment_expression left: (member_expression
  object: (member_expression object: (identifier) @owner property: (_) @_p (#eq? @_p "prototype")) property: (_) @name))) @function)
(program [(_ (variable_declarator name: (identifier) @name value: (object)) @class) (export_statement (_ (variable_declarator name: (identifier) @name value: (object)) @class))])
(class_declaration name: (_) @name) @class
(program (_ (variable_declarator name: (identifier) @name value: (call_expression function: (_) @_f)?) @variable (#not-eq? @_f "require")))
(program (export_statement (_ (variable_declarator name: (identifier) @name) @variable)))
(program (expression_statement (assignment_expression
  left: (member_expression object: (_) @_e property: (_) @name) (#match? @_e "exports$"))) @variable)
(call_expression function: [(identifier) @callee (super) @callee (member_expression object: (_) @receiver property: (_) @callee)])
(new_expression constructor: [(identifier) @callee (member_expression object: (_) @receiver property: (_) @callee)])
(variable_declarator name: (identifier) @local value: [(new_expression) (call_expression) (member_expression) (identifier) (this) (await_expression) (ternary_expression) (parenthesized_expression)]? @type)
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @local) value: (_) @whole)
(assignment_expression left: (member_expression object: (this) @receiver property: (_) @field) right: [(new_expression) (call_expression) (identifier)] @type)
(arrow_function parameter: (identifier) @given)
[(import_statement) (export_statement)] @import
(variable_declarator value: (call_expression function: (identifier) @_r (#eq? @_r "require"))) @import
"""
_TYPED = """
[(abstract_class_declaration name: (_) @name) (interface_declaration name: (_) @name) (internal_module name: (_) @name)] @class
[(type_alias_declaration name: (_) @name) (enum_declaration name: (_) @name)] @variable
(program [(_ (variable_declarator name: (identifier) @name value: [(as_expression . (object)) (satisfies_expression . (object))]) @class)
          (export_statement (_ (variable_declarator name: (identifier) @name value: [(as_expression . (object)) (satisfies_expression . (object))]) @class))])
(function_signature name: (_) @name) @function
(class_body [(method_signature name: (_) @name) (abstract_method_signature name: (_) @name)] @function)
(interface_body (method_signature name: (_) @name) @function)
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function
(public_field_definition name: (_) @name) @part
(extends_clause value: (_) @base)
[(implements_clause (_) @base) (extends_type_clause (_) @base)]
[(function_declaration return_type: (_ (_) @returns)) (method_definition return_type: (_ (_) @returns))
 (function_signature return_type: (_ (_) @returns)) (method_signature return_type: (_ (_) @returns))]
(variable_declarator name: (identifier) @local type: (_ (_) @type))
(variable_declarator name: (identifier) @local value: (as_expression (_) (_) @type))
[(required_parameter pattern: [(identifier) (this)] @local type: (_ (_) @type)) (optional_parameter pattern: (identifier) @local type: (_ (_) @type))]
[(required_parameter pattern: (identifier) @given !type) (optional_parameter pattern: (identifier) @given !type)]
(required_parameter pattern: (identifier) @local !type value: (_) @type)
(variable_declarator name: (identifier) @local value: (non_null_expression) @type)
(function_type parameters: (_ (_ pattern: (identifier) type: (_ (_) @takes))))
(required_parameter (accessibility_modifier) pattern: (identifier) @field type: (_ (_) @type))
(public_field_definition name: (_) @field type: (_ (_) @type)? value: (new_expression)? @type)
"""
_UNTYPED = """
(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
(field_definition property: (_) @name) @part
(class_heritage (_) @base)
(formal_parameters (identifier) @local)
"""
_JSX = "[(jsx_opening_element name: (identifier) @callee) (jsx_self_closing_element name: (identifier) @callee)]"


def grammar(extension: str) -> tuple[object, str]:
    if extension == "tsx":
        return tree_sitter_typescript.language_tsx(), _SHARED + _TYPED + _JSX
    if extension.endswith("ts"):
        return tree_sitter_typescript.language_typescript(), _SHARED + _TYPED
    return tree_sitter_javascript.language(), _SHARED + _UNTYPED + _JSX


def imports(node: Node) -> Iterator[Import]:
    fields = ("declaration", "value") if node.type == "export_statement" else ("right",)
    if declared := next(filter(None, map(node.child_by_field_name, fields)), None):
        if node.type != "export_statement" or any(child.type == "default" for child in node.children):
            # `memo(Button)` stands for what it wraps.
            while (arguments := declared.child_by_field_name("arguments")) and arguments.named_child_count:
                declared = arguments.named_children[0]
            yield Import("default", "", text(declared.child_by_field_name("name") or declared)[:100])
        return
    clause, module = re.split(r"\bfrom\s*(?=['\"])|=\s*require\(|$", text(node), maxsplit=1)
    module = (re.findall(r"['\"](.*?)['\"]", module) or [""])[0]
    before, _, listed = re.sub(r"^(import|export)\b|\btype\s+(?=[\w{*])|//.*|/\*.*?\*/", "", clause).partition("{")
    for name, alias in re.findall(r"([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?", listed):
        yield Import(alias or name, module, name)
    for star, name in re.findall(r"(\*)(?:\s*as\s+)?([\w$]*)", before) or [
        ("", n) for n in re.findall(r"[\w$]+", before)[:1]
    ]:
        yield Import(name or "*", module, None if star or node.type == "variable_declarator" else "default")


def candidates(module: str, importer: str) -> Iterator[str]:
    if module.startswith("."):
        stems = [posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))]
    else:  # a path alias, or a package of the workspace in a folder of its name
        stems = ["**/" + module.removeprefix("@/").removeprefix("~/")] if "/" in module else []
        package, *inside = re.sub(r"^@[^/]+/", "", module).split("/")
        stems += ["/".join(("**", top, package, *src, *inside)) for top in _WORKSPACES for src in (["src"], [])]
    yield from (
        f"{base}.{kind}"
        for stem in (re.sub(r"\.[cm]?[jt]sx?$", "", stem) for stem in stems)
        for base in (stem, f"{stem}/index")
        for kind in ("ts", "tsx", "js", "jsx", "mts", "mjs", "cjs", "d.ts")
    )
