"""Runs the `console` blocks of a page in one shell, as a reader would, to compare what they print with the page."""

import re
import subprocess

_BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.S | re.M)
_STEP = re.compile(r"^(\$ .*\n)(?:(?!\$ ).*\n)*", re.M)  # a command, and its output
_END = "\x1e"
# What differs from run to run: object ids, ages, dates, and the numbers of copies.
_VARYING = (
    (r"\b[0-9a-f]{7,40}\b", "ID"),
    (r"\b\d+ s\b", "AGE"),
    (r"(?<=Date:).*", ""),
    (r"^\d+(?= +lost)|(?<=\(copy )\d+", "N"),
    (r"(?<=\S) +", " "),
)


def replayed(page: str, folder, env) -> str:
    """The page, with each command followed by what it prints now."""
    commands = [command for block in _BLOCK.findall(page) for command in _STEP.findall(block)]
    assert commands
    script = "exec 2>&1\n" + "".join(f"{command[2:]}printf {_END}\n" for command in commands)
    done = subprocess.run(["bash", "-c", script], cwd=folder, env=env, input="", capture_output=True, text=True)
    printed = re.sub(r" +$", "", done.stdout.replace(str(folder), "/home/you/try"), flags=re.M)
    outputs = iter(printed.split(_END))
    return _BLOCK.sub(lambda block: _STEP.sub(lambda step: step[1] + next(outputs), block[0]), page)


def steady(page: str) -> str:
    for pattern, stand_in in _VARYING:
        page = re.sub(pattern, stand_in, page, flags=re.M)
    return page
