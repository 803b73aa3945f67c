"""Precision and recall of the callers that we call certain.

python accuracy.py FOLDER reference.json [--errors]
"""

import json
import sys
import tempfile
from pathlib import Path

from code_base import committed, graph_in, half_of, share

from scopehooks.model.symbols import TOP_LEVEL

CONSTRUCTORS = (".__init__", ".constructor")


def report(graph, reference, show_errors):
    symbols = [symbol for path in graph.files for symbol in graph.symbols_in(path)]
    found = {(caller, symbol): sure for symbol in symbols for caller, sure in graph.callers(symbol).items()}
    found = {edge: sure for edge, sure in found.items() if not edge[0].endswith(TOP_LEVEL)}  # references have none
    classes = {callee for _, callee, kind in reference if kind == "class"}
    builders = {caller for (caller, callee), sure in found.items() if sure and callee in classes}
    for half in ("tuning", "held-out"):
        kinds = {(caller, callee): kind for caller, callee, kind in reference if half_of(caller) == half}
        true, methods = set(kinds), {edge for edge, kind in kinds.items() if kind == "method"}
        certain = {edge for edge, sure in found.items() if sure and half_of(edge[0]) == half}
        # For `Thing()` the references name only the class, so they cannot judge our edge to its constructor.
        certain -= {edge for edge in certain - true if edge[0] in builders and edge[1].endswith(CONSTRUCTORS)}
        print(f"{half} half")
        print("  precision                     ", share(true, certain))
        print("  recall                        ", share(certain, true))
        print("    functions, classes, values  ", share(certain, true - methods))
        print("    methods                     ", share(certain, methods))
        print("  recall at any confidence      ", share(set(found), true))
        if show_errors and half == "tuning":
            for label, edges in (("wrong", certain - true), ("missed", true - certain)):
                print(*(f"{label} {caller} -> {callee}" for caller, callee in sorted(edges)), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        repo = committed(Path(sys.argv[1]).resolve(), Path(scratch))
        report(graph_in(repo), json.loads(Path(sys.argv[2]).read_text()), "--errors" in sys.argv)
