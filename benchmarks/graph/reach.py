"""The share of traced calls that we find at any confidence, and what that costs in radius.

python reach.py FOLDER traced.json [--errors]
"""

import json
import statistics
import sys
import tempfile
from functools import cache
from pathlib import Path

from code_base import committed, graph_in, half_of, share

from scopehooks.model.symbols import TOP_LEVEL


def report(graph, traced, show_errors):
    callers = cache(graph.callers)
    found = {(caller, callee) for caller, callee, _ in traced if caller in callers(callee)}
    for half in ("tuning", "held-out"):
        rows = [row for row in traced if half_of(row[0]) == half]
        print(f"{half} half")
        print("  plain calls found             ", share(found, {(caller, callee) for caller, callee, _ in rows}))
        print("    those that name the callee  ", share(found, {(a, b) for a, b, is_named in rows if is_named}))
        if show_errors and half == "tuning":
            print(*(f"missed {a} -> {b} {is_named}" for a, b, is_named in rows if (a, b) not in found), sep="\n")
    symbols = [symbol for path in graph.files for symbol in graph.symbols_in(path) if TOP_LEVEL not in symbol]
    radii = [len(graph.within_two_calls([symbol], callers)) - 1 for symbol in symbols]
    for label, sizes in (("all symbols", radii), ("those with a caller", [size for size in radii if size])):
        cuts = statistics.quantiles(sizes, n=100)
        print(f"radius of {label} ({len(sizes)}): p50 {cuts[49]:.0f}, p99 {cuts[98]:.0f}, most {max(sizes)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        repo = committed(Path(sys.argv[1]).resolve(), Path(scratch))
        report(graph_in(repo), json.loads(Path(sys.argv[2]).read_text()), "--errors" in sys.argv)
