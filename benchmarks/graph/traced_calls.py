"""Writes [caller, callee, whether the call names its callee] for the plain calls that a sample of Django's tests makes.

python traced_calls.py UNPACKED_SDIST traced.json, in an environment with asgiref and sqlparse
"""

import builtins
import contextlib
import dis
import inspect
import json
import os
import random
import runpy
import sys
from functools import cache
from pathlib import Path

from python_source import Source, called_name

SEED, APPS = 1, 90
CALLED_BY_ANY_NAME = ("__new__", "__init__", "__call__")
RESUMED = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def trace(root: Path):
    seen, package = {}, f"{root}/django/"

    def on_call(frame, event, argument):
        if (back := frame.f_back) and (key := (id(back.f_code), back.f_lasti, id(frame.f_code))) not in seen:
            seen[key] = (back.f_code, back.f_lasti, frame.f_code)

    apps = sorted(file.parent.name for file in root.glob("tests/*/tests.py"))
    sys.path[:0] = [str(root), str(root / "tests")]
    sys.argv = ["runtests.py", "--parallel=1", *random.Random(SEED).sample(apps, APPS)]
    os.environ["PYTHONPATH"] = str(root)
    sys.settrace(on_call)
    with contextlib.suppress(SystemExit):
        runpy.run_path(str(root / "tests/runtests.py"), run_name="__main__")
    sys.settrace(None)
    return [row for row in seen.values() if all(code.co_filename.startswith(package) for code in row[::2])]


def plain_calls(root: Path, rows):
    """Leaves out what no call expression made: operators, properties, generators, and calls from inside builtins."""
    source = cache(lambda file: Source(Path(file)))
    for outer, offset, inner in rows:
        instruction = [found for found in dis.get_instructions(outer) if found.offset <= offset][-1]
        if "CALL" not in instruction.opname or inner.co_flags & RESUMED or inner.co_name == "<module>":
            continue
        at, here, there = instruction.positions, source(outer.co_filename), source(inner.co_filename)
        call = next(
            (c for c in here.calls if (c.end_lineno, c.end_col_offset) == (at.end_lineno, at.end_col_offset)), None
        )
        ends = here.around(at.lineno), there.around(inner.co_firstlineno)
        if not call or hasattr(builtins, getattr(call.func, "id", "")):
            continue
        if inner.co_name.endswith("__") and inner.co_name not in (*CALLED_BY_ANY_NAME, called_name(call)):
            continue  # as `__hash__` is from inside `set.add`
        if all(end and end[1] in ("function", "method") for end in ends):
            paths = (Path(code.co_filename).relative_to(root) for code in (outer, inner))
            caller, callee = (f"{path}::{end[0]}" for path, end in zip(paths, ends, strict=True))
            if caller != callee:
                yield caller, callee, called_name(call) in ends[1][0].split(".")


if __name__ == "__main__":
    sdist, output = (Path(argument).resolve() for argument in sys.argv[1:])
    output.write_text(json.dumps(sorted(set(plain_calls(sdist, trace(sdist)))), indent=0))
