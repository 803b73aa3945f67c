"""Whether a file parses. One in a language that is not read is taken to."""

import json
import warnings
lazy import ast
lazy import tomllib

lazy import yaml

from scopehooks.model.symbols import Unparsed
from scopehooks.symbols.languages import extension_of
from scopehooks.symbols.parsing import MAX_BYTES, matches_in


def is_well_formed(path: str, content: bytes) -> bool:
    if len(content) > MAX_BYTES:
        return True
    try:
        match path.rpartition(".")[2]:
            case "json" | "ipynb":
                json.loads(content)
            case "py" | "pyi":  # tree-sitter passes wrong indentation
                with warnings.catch_warnings(action="ignore"):
                    ast.parse(content)
            case "toml":
                tomllib.loads(content.decode())
            case "yaml" | "yml":
                list(yaml.compose_all(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
            case _ if extension_of(path):
                matches_in(path, content)
    except ValueError, SyntaxError, RecursionError, yaml.YAMLError, Unparsed:
        return False
    return True
