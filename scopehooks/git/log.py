"""Reads history in bulk. Git compares trees faster than we can, and several copies of it can work at once."""

import itertools
import os
import re
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from scopehooks.git import history, notes
from scopehooks.git.checkout import Checkout
from scopehooks.model.audit import Logged
from scopehooks.model.change import Change, Commit
from scopehooks.model.errors import BadInput

_MARK = "\x01"
_FIELDS = ("%H", "%T", "%P", "%an", "%ae", "%ad", "%ct", "%B", "%N")
_ID_LINE = re.compile(rb"(?:[^\w\x01]|[o_])*\x01([0-9a-f]{40})$")  # after any graph
_TAKES_VALUE = (
    *(
        "-n",
        "-S",
        "-G",
        "-L",
        "--max-count",
        "--skip",
        "--since",
        "--since-as-filter",
        "--after",
        "--until",
        "--before",
    ),
    *("--author", "--committer", "--grep", "--glob", "--exclude", "--date", "--diff-filter"),
)
_FIRST_BATCHES = (25, 100, 400)  # small, so that the first screen appears at once
_BATCH = 1000
_MEMORY = ("-c", "core.packedGitLimit=48m", "-c", "core.packedGitWindowSize=8m", "-c", "core.deltaBaseCacheLimit=24m")


def commit_ids(cwd: Path, env: Mapping[str, str], arguments: Sequence[str]) -> Iterator[str]:
    """The commits that `git log` picks with the user's arguments, whatever they say about display."""
    if unusable := [word for word in arguments if re.fullmatch(r"-z|--stdin|--(line-prefix|output)(=.*)?", word)]:
        raise BadInput(f"audit does not take {unusable[0]}")
    split = arguments.index("--") if "--" in arguments else len(arguments)
    bare = ("--format=%x01%H", "--no-patch", "--no-notes", "--no-color", "--no-show-signature", "--encoding=UTF-8")
    # Ours go after the user's options, since the last format wins.
    paths_from = _first_path(cwd, env, arguments[:split]) if split == len(arguments) else split
    typed = [word for word in arguments[:paths_from] if word not in ("--name-only", "--name-status")]
    if typed and typed[-1] in _TAKES_VALUE and not (typed[1:] and typed[-2] in _TAKES_VALUE):
        raise BadInput(f"{typed[-1]} needs a value")
    options = [w for word in typed for w in ([f"--exclude={notes.REF}"] * (word == "--all")) + [word]]
    command = ["git", *_MEMORY, "log", *options, *bare, *arguments[paths_from:]]
    with tempfile.TemporaryFile() as errors:
        pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": errors}
        with subprocess.Popen(command, cwd=cwd, env={**env, "GIT_FLUSH": "0"}, **pipes) as process:
            assert process.stdout
            try:
                yield from (found[1].decode() for line in process.stdout if (found := _ID_LINE.match(line)))
            except GeneratorExit:
                process.kill()
                raise
        if process.returncode:
            errors.seek(0)
            raise _bad_arguments(os.fsdecode(errors.read()))


def read(checkout: Checkout, ids: Iterable[str], count_lines: bool) -> Iterator[list[Logged]]:
    """In batches, in order, a few ahead of the caller."""
    ends, remaining = history.shallow_ends(checkout), iter(ids)
    workers = min(os.cpu_count() or 1, 3)
    ahead: deque[Future[str]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for size in itertools.chain(_FIRST_BATCHES, itertools.repeat(_BATCH)):
            if not (batch := list(itertools.islice(remaining, size))):
                break
            ahead.append(pool.submit(_describe, checkout, batch, ends, count_lines))
            if len(ahead) > workers or size == _FIRST_BATCHES[0]:
                yield _parse(ahead.popleft().result(), ends)
        while ahead:
            yield _parse(ahead.popleft().result(), ends)


def _describe(checkout: Checkout, ids: list[str], ends: set[str], count_lines: bool) -> str:
    diff = ("-r", "-z", "--raw", "--no-renames", "--root", "--diff-merges=first-parent", "--ignore-submodules=none")
    header = (f"--format={_MARK}{'%x00'.join(_FIELDS)}", "--date=raw", "--encoding=UTF-8", "--always", "--no-abbrev")
    sources = ("--no-notes", f"--notes={notes.REF}", *(["--numstat"] if count_lines else []))
    # Where a shallow clone ends there is no parent to compare with, so the commit is compared with itself.
    lines = "".join(f"{commit} {commit}\n" if commit in ends else f"{commit}\n" for commit in ids)
    command = (*_MEMORY, "--no-replace-objects", "diff-tree", "--stdin", *diff, *header, *sources)
    return checkout.git(*command, stdin=lines.encode(), env={"GIT_FLUSH": "0"})


def _parse(output: str, ends: set[str]) -> list[Logged]:
    found: list[Logged] = []
    tokens = iter(output.split("\0"))
    for token in tokens:
        if token.startswith((":", "\n:")):
            found[-1].changes.append(Change.from_raw(token, next(tokens)))
        elif token.startswith(_MARK):
            tree, parents, author, email, date, made_at, message, note = itertools.islice(tokens, len(_FIELDS) - 1)
            seconds, _, zone = date.partition(" ")
            hours, minutes = divmod(abs(int(zone or 0)), 100)
            offset = (hours * 60 + minutes) * (-1 if zone.startswith("-") else 1)
            is_end = token[1:] in ends
            commit = Commit(
                token[1:],
                tree,
                () if is_end else tuple(parents.split()),
                message,
                author,
                email,
                int(seconds or 0),
                offset,
            )
            found.append(Logged(commit, int(made_at or 0), note or None, [], {}, is_end))
        elif "\t" in token:
            added, removed, path = token.lstrip("\n").split("\t", 2)
            found[-1].lines[path] = None if added == "-" else (int(added), int(removed))
    return [logged for logged in found if logged.commit.email != notes.AUTHOR_EMAIL]  # which --reflog would list


def _first_path(cwd: Path, env: Mapping[str, str], arguments: Sequence[str]) -> int:
    """Git takes no option after a path, and only it can tell `audit main` from `audit src`."""
    for position, word in enumerate(arguments):
        follows_option = position > 0 and arguments[position - 1] in _TAKES_VALUE
        if not word.startswith("-") and not follows_option:
            query = ["git", "rev-parse", "--revs-only", word]
            if not subprocess.run(query, cwd=cwd, env=env, capture_output=True).stdout:
                return position
    return len(arguments)


def _bad_arguments(said: str) -> BadInput:
    first = said.strip().partition("\n")[0].removeprefix("fatal: ")
    if unknown := re.match(r"(?:ambiguous argument|bad revision) '(.*)'(?:: unknown revision.*)?$", first):
        return BadInput(f"unknown revision or path: {unknown[1]}", "If it is on a remote, fetch it first.")
    return BadInput(f"git log: {first}")
