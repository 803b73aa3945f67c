"""One small file for each language: a query, and its rules for imports.

A query's captures:
  @function, @class, @variable  a definition, with its @name, and for a method declared apart from its type, its @owner
  @unnamed                      beside @name, for what a module exports with no name of its own
  @listed                       beside @function, for an object's member, which counts only where the object is named
  @part with @name              a field: it can be claimed and changed, and is no part of the graph
  @scope with @name, any @trait holds members of a type without defining it, as Rust's `impl` does
  @base, @returns               a supertype of the class, or the result type of the function, around it
  @returned in @body            what a function with no result type ends by returning
  @callee with any @receiver    a call; @in_macro where it is only a run of tokens
  @local or @field, any @type   a variable or an instance's field, and its type or the call that makes it
  @local with @whole            a variable that takes the member of its own name out of something
  @given                        a callback's parameter with no type, which the function it is passed to declares
  @takes                        the type of a parameter in a function type
  @import                       given to `imports`
"""

import importlib
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple, Protocol, cast

lazy from tree_sitter import Node

_BY_EXTENSION = {
    **dict.fromkeys(("py", "pyi"), "python"),
    **dict.fromkeys(("ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "jsx"), "typescript"),
    "go": "go",
    "rs": "rust",
    "java": "java",
}
PACKAGE = "(package)"  # as an import's `local`, where the "import" only names the file's own package


class Import(NamedTuple):
    local: str  # "*" for all of the module's names
    module: str  # empty where it only gives another name to something in this file
    name: str | None  # None for the module itself


class Language(Protocol):
    SELF: tuple[str, ...]
    CONSTRUCTORS: tuple[str, ...]
    SHARES_DIRECTORY: bool  # files in one directory see each other's names
    HAS_IMPLICIT_SELF: bool
    GAPS: dict[bytes, bytes]  # a pattern for valid code that the grammar lacks -> the byte to write over its `gap`

    def grammar(self, extension: str) -> tuple[object, str]:
        """The grammar, and the query for it."""

    def imports(self, node: Node) -> Iterable[Import]: ...

    def candidates(self, module: str, importer: str) -> Iterator[str]:
        """Where a module may be, best first. `**/x` is under any source root, and a final `/` means a directory."""


def extension_of(path: str) -> str | None:
    _, dot, extension = path.rpartition(".")
    return extension if dot and extension in _BY_EXTENSION else None


def language_of(path: str) -> Language:
    return _loaded(_BY_EXTENSION[path.rpartition(".")[2]])


@cache
def _loaded(name: str) -> Language:
    return cast(Language, importlib.import_module(f"{__name__}.{name}"))


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""
