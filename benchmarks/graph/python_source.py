"""Symbols and call expressions by Python's own parser, so that the references owe nothing to ours."""

import ast
from pathlib import Path


class Source:
    def __init__(self, file: Path):
        text = file.read_text()
        self.lines, tree = text.split("\n"), ast.parse(text)
        self.calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        self.symbols = list(_symbols(tree, ""))  # first line, last line, name, kind, the line that names it

    def around(self, line: int) -> tuple[str, str] | None:
        return next(((name, kind) for first, last, name, kind, _ in self.symbols[::-1] if first <= line <= last), None)

    def defined_at(self, line: int, word: str) -> tuple[str, str] | None:
        found = ((name, kind) for _, _, name, kind, at in self.symbols if at == line)
        return next((row for row in found if row[0].rpartition(".")[2] == word), None)


def called_name(call: ast.Call) -> str | None:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", None)


def _symbols(parent: ast.AST, prefix: str):
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            kind = "class" if isinstance(node, ast.ClassDef) else "method" if prefix else "function"
            first = min(part.lineno for part in (node, *node.decorator_list))
            yield first, node.end_lineno, prefix + node.name, kind, node.lineno
            if kind == "class":
                yield from _symbols(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(parent, ast.Module) and isinstance(target, ast.Name):
                yield node.lineno, node.end_lineno, target.id, "variable", node.lineno
        else:
            yield from _symbols(node, prefix)
