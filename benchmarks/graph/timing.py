"""The cold graph beside a bare parse and query, and `overlap` after a one-file change beside the cold graph.

python timing.py FOLDER
"""

import itertools
import random
import re
import sys
import tempfile
import time
from pathlib import Path

from code_base import committed, graph_in
from rig import medians
from tree_sitter import Parser, QueryCursor

from scopehooks.symbols.languages import extension_of
from scopehooks.symbols.parsing import compiled

ROUNDS, SEED = 11, 1


def pairs(repo, graph):
    """Seeded pairs of a function and one of its callers in another file."""
    symbols = [symbol for path in graph.files for symbol in graph.symbols_in(path)]
    random.Random(SEED).shuffle(symbols)
    for callee in (symbol for symbol in symbols if _edited(repo, symbol)):
        callers = (found for found in sorted(graph.callers(callee)) if _path(found) != _path(callee))
        if caller := next((found for found in callers if _edited(repo, found)), None):
            yield callee, caller


def report(repo):
    graph = graph_in(repo)
    paths, waiting = list(graph.files), list(itertools.islice(pairs(repo, graph), ROUNDS + 1))
    del graph
    repo.run("scopehooks", "install")

    def bare():
        start = time.perf_counter()
        for path in paths:
            language, query = compiled(extension_of(path))
            QueryCursor(query).matches(Parser(language).parse((repo.root / path).read_bytes()).root_node)
        return time.perf_counter() - start

    def cold():
        for file in repo.root.glob(".git/scopehooks/symbols.db*"):
            file.unlink()
        start = time.perf_counter()
        graph_in(repo)
        return time.perf_counter() - start

    def overlap():
        tasks = {
            f"{role}{len(waiting)}": symbol for role, symbol in zip(("callee", "caller"), waiting.pop(), strict=True)
        }
        for task, symbol in tasks.items():
            repo.run("scopehooks", "claim", task, symbol)
        for symbol in tasks.values():  # only the last run is timed, so one file has changed since the one before
            (repo.root / _path(symbol)).write_text(_edited(repo, symbol))
            start = time.perf_counter()
            answer = repo.run("scopehooks", "overlap", "--format", "json", check=False)
            seconds = time.perf_counter() - start
        assert b"blast_radius" in answer, answer
        for task, symbol in tasks.items():
            (repo.root / _path(symbol)).write_bytes(repo.run("git", "show", f"HEAD:{_path(symbol)}"))
            repo.run("scopehooks", "release", task)
        return seconds

    taken = medians({"bare": bare, "cold": cold, "overlap": overlap}, ROUNDS)
    repo.run("scopehooks", "uninstall")
    print(f"{len(paths)} files:", ", ".join(f"{name} {seconds * 1000:.0f} ms" for name, seconds in taken.items()))
    print(f"cold / bare {taken['cold'] / taken['bare']:.2f}, overlap / cold {taken['overlap'] / taken['cold']:.2f}")


def _edited(repo, symbol):
    """Its file with one more space in its definition, or None where that is not plain to find."""
    name = re.escape(re.split(r"::|\.", symbol)[-1])
    text, count = re.subn(rf"\b(def|function) ({name})\b", r"\1  \2", (repo.root / _path(symbol)).read_text())
    return text if count == 1 else None


def _path(symbol):
    return symbol.partition("::")[0]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report(committed(Path(sys.argv[1]).resolve(), Path(scratch)))
