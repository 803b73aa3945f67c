"""Reads history in bulk. Git compares trees faster than we can, and several copies of it can work at once."""

import itertools
import os
import re
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from scopehooks.git import history, notes
from scopehooks.git.checkout import Checkout
from scopehooks.model.audit import Logged
from scopehooks.model.change import Change, Commit
from scopehooks.model.errors import BadInput
from scopehooks.model.operation import Source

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
_FIRST_BATCHES = (25, 400)  # small, so that the first screen appears at once. Few, since each starts git cold.
_BATCH = 1000
_MEMORY = ("-c", "core.packedGitLimit=48m", "-c", "core.packedGitWindowSize=8m", "-c", "core.deltaBaseCacheLimit=24m")
_BULK = {"GIT_FLUSH": "0", "GIT_NO_REPLACE_OBJECTS": "1"}
_RANGES_IN_A_COMMAND = 350  # Windows takes 32,767 characters
_RANGE = re.compile(r"\w+\n\w+\n((?:\^\w+\n)*)")  # both ends, then the bases


class _Diff(NamedTuple):
    fields: list[str]
    changes: list[Change]
    lines: dict[str, tuple[int, int] | None]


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


def in_batches[T](ids: Iterable[str], work: Callable[[list[str]], T]) -> Iterator[T]:
    """In order. Other threads work a few batches ahead of the caller."""
    remaining, workers = iter(ids), min(os.cpu_count() or 1, 3)
    ahead: deque[Future[T]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for size in itertools.chain(_FIRST_BATCHES, itertools.repeat(_BATCH)):
            if not (batch := list(itertools.islice(remaining, size))):
                break
            ahead.append(pool.submit(work, batch))
            if len(ahead) > workers or size == _FIRST_BATCHES[0]:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


def read(checkout: Checkout, ids: Sequence[str], count_lines: bool) -> list[Logged]:
    """A merge's lines are left to `count_lines_of`."""
    ends = history.shallow_ends(checkout)
    # Where a shallow clone ends there is no parent to compare with, so the commit is compared with itself.
    asked = [f"{commit} {commit}" if commit in ends else commit for commit in ids]
    options = ("--raw", "--root", "--diff-merges=off", f"--notes={notes.REF}", *["--numstat"] * count_lines)
    found = [_logged(diff, ends) for diff in _diffs(checkout, asked, *options, fields=_FIELDS)]
    merges = [logged for logged in found if logged.is_merge]
    for merge, diff in zip(merges, _from_first_parents(checkout, merges, "--raw"), strict=True):
        merge.changes.extend(diff.changes)
    return [logged for logged in found if logged.commit.email != notes.AUTHOR_EMAIL]  # which --reflog would list


def count_lines_of(checkout: Checkout, merges: Sequence[Logged]) -> None:
    """Fills in their lines. Counting for every merge would cost as much as for all the other commits together."""
    for merge, diff in zip(merges, _from_first_parents(checkout, merges, "--numstat"), strict=True):
        merge.lines.update(diff.lines)


def sources_of(checkout: Checkout, merges: Sequence[Commit]) -> list[list[Source]]:
    """For each merge, the parents that it takes in, with what each had changed."""
    sides = [(merge.parents[0], tip) for merge in merges for tip in merge.parents[1:]]
    bases = dict(zip(sides, _merge_bases(checkout, sides), strict=True))
    asked = [f"{tip} {base}" for (_, tip), found in bases.items() for base in found]
    diffs = dict(zip(asked, _diffs(checkout, asked, "--raw"), strict=True))

    def source(head: str, tip: str) -> Source:
        changes: dict[str | None, list[Change]] = {base: diffs[f"{tip} {base}"].changes for base in bases[head, tip]}
        return Source(tip, list(changes) or [None], True, changes=changes)

    return [[source(merge.parents[0], tip) for tip in merge.parents[1:]] for merge in merges]


def _merge_bases(checkout: Checkout, sides: Sequence[tuple[str, str]]) -> Iterator[list[str]]:
    """Unlike `git merge-base`, `rev-parse` takes many pairs at once."""
    for start in range(0, len(sides), _RANGES_IN_A_COMMAND):
        ranges = map("...".join, sides[start : start + _RANGES_IN_A_COMMAND])
        listed = checkout.git(*_MEMORY, "-c", "core.warnAmbiguousRefs=false", "rev-parse", *ranges, env=_BULK)
        yield from (bases.replace("^", "").split() for bases in _RANGE.findall(listed))


def _from_first_parents(checkout: Checkout, merges: Sequence[Logged], option: str) -> list[_Diff]:
    return _diffs(checkout, [f"{merge.commit.id} {merge.commit.parent}" for merge in merges], option)


def _diffs(checkout: Checkout, asked: Sequence[str], *options: str, fields: Sequence[str] = ("%H",)) -> list[_Diff]:
    """One for each commit asked about. A second id after the commit's is what to compare it with."""
    if not asked:
        return []
    diff = ("-r", "-z", "--no-renames", "--ignore-submodules=none", "--no-abbrev", "--always", "--no-notes")
    header = (f"--format={_MARK}{'%x00'.join(fields)}", "--date=raw", "--encoding=UTF-8")
    command = (*_MEMORY, "diff-tree", "--stdin", *diff, *header, *options)
    tokens = iter(checkout.git(*command, stdin="\n".join([*asked, ""]).encode(), env=_BULK).split("\0"))
    found: list[_Diff] = []
    for token in tokens:
        if token.startswith((":", "\n:")):
            found[-1].changes.append(Change.from_raw(token, next(tokens)))
        elif token.startswith(_MARK):
            found.append(_Diff([token[1:], *itertools.islice(tokens, len(fields) - 1)], [], {}))
        elif "\t" in token:
            added, removed, path = token.lstrip("\n").split("\t", 2)
            found[-1].lines[path] = None if added == "-" else (int(added), int(removed))
    return found


def _logged(diff: _Diff, ends: set[str]) -> Logged:
    commit_id, tree, listed, author, email, date, made_at, message, note = diff.fields
    seconds, _, zone = date.partition(" ")
    hours, minutes = divmod(abs(int(zone or 0)), 100)
    offset = (hours * 60 + minutes) * (-1 if zone.startswith("-") else 1)
    parents = () if commit_id in ends else tuple(listed.split())
    commit = Commit(commit_id, tree, parents, message, author, email, int(seconds or 0), offset)
    return Logged(commit, int(made_at or 0), note or None, diff.changes, diff.lines, commit_id in ends)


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
