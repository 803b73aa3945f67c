import posixpath
import re
from collections.abc import Iterator

lazy import tree_sitter_rust
lazy from tree_sitter import Node

from scopehooks.symbols.languages import Import, text

SELF = ("self", "Self")
CONSTRUCTORS = ()
SHARES_DIRECTORY = HAS_IMPLICIT_SELF = False
GAPS: dict[bytes, bytes] = {}

_QUERY = """
[(function_item name: (_) @name) (function_signature_item name: (_) @name) (macro_definition name: (_) @name)] @function
[(struct_item name: (_) @name) (enum_item name: (_) @name) (trait_item name: (_) @name) (mod_item name: (_) @name body: (_))] @class
[(const_item name: (_) @name) (static_item name: (_) @name) (type_item name: (_) @name)] @variable
(impl_item trait: (_)? @trait type: (_) @name) @scope
(function_item return_type: (_) @returns)
(call_expression function: [(identifier) @callee (field_expression value: (_) @receiver field: (_) @callee)
                            (scoped_identifier path: (_) @receiver name: (_) @callee)])
(generic_function function: [(identifier) @callee (field_expression value: (_) @receiver field: (_) @callee)
                             (scoped_identifier path: (_) @receiver name: (_) @callee)])
(token_tree (identifier) @callee . (token_tree . "(")) @in_macro
(macro_invocation macro: (identifier) @callee)
(parameter pattern: (identifier) @local type: (_) @type)
(let_declaration pattern: (identifier) @local type: (_)? @type value: [(call_expression) (struct_expression)]? @type)
(field_declaration name: (_) @field type: (_) @type)
[(use_declaration) (mod_item !body) (source_file)] @import
"""


def grammar(extension: str) -> tuple[object, str]:
    return tree_sitter_rust.language(), _QUERY


def imports(node: Node) -> Iterator[Import]:
    if node.type == "source_file":
        yield from (Import(root, root, None) for root in ("crate", "super"))
    elif node.type == "mod_item":
        yield Import(name := text(node.child_by_field_name("name")), f"self::{name}", None)
    else:
        yield from _used(node.child_by_field_name("argument") or node, "")


def _used(node: Node, prefix: str) -> Iterator[Import]:
    if node.type in ("scoped_use_list", "use_list"):
        path = text(node.child_by_field_name("path"))
        for item in (node.child_by_field_name("list") or node).named_children:
            yield from _used(item, f"{prefix}{path}::" if path else prefix)
        return
    path, _, alias = (prefix + text(node)).partition(" as ")
    module, _, name = path.removesuffix("::self").rpartition("::")
    if module:
        yield Import(alias or name, module, None if name == "*" else name)


def candidates(module: str, importer: str) -> Iterator[str]:
    folder, file = posixpath.split(importer.removesuffix(".rs"))
    own = folder if file in ("mod", "lib", "main") else posixpath.join(folder, file)
    root = f"/{importer}".rpartition("/src/")[0].lstrip("/") + "/src" if "/src/" in f"/{importer}" else folder
    first, *rest = module.replace("super", "..").split("::")
    start = {"crate": [root], "self": [own], "..": [own, ".."]}.get(first, [own, first])
    stems = [posixpath.normpath(posixpath.join(*start, *rest)).lstrip("/")]
    if first not in ("crate", "self", "..", "std", "core", "alloc"):
        # A crate by its name: one of the workspace, or the library beside a binary, test or example.
        names = dict.fromkeys((first, first.replace("_", "-")))
        stems += [posixpath.join("**", name, "src", *rest) for name in names]
        stems.append(posixpath.join("**/crates", first.partition("_")[2] or first, "src", *rest))  # with no prefix
        if user := re.match(r"(|.*/)(src/main\.rs|src/bin/|tests/|examples/|benches/)", importer):
            stems.append(posixpath.join(user[1], "src", *rest))
    yield from (posixpath.normpath(stem + end) for stem in stems for end in (".rs", "/mod.rs", "/lib.rs", "/main.rs"))
