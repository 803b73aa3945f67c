"""Gathers the facts for symbol scopes. With no symbol declared, no parser is loaded."""

import contextlib
import difflib
import os
import re
from collections.abc import Callable, Iterable, Sequence

from scopehooks.git.carried import Source
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.guard.copies import read_file
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.change import Change
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import BadInput
from scopehooks.model.finding import Finding
from scopehooks.model.notice import Topic
from scopehooks.model.symbols import SEPARATOR, Unparsed, split
from scopehooks.model.task import Task
from scopehooks.rules.ownership import Board
from scopehooks.rules.symbols import judge_merged_symbols, own_part

_FORGOTTEN_COLON = re.compile(r"(.+\.\w+):([A-Za-z_$][\w$.]*)")


def with_symbols(
    board: Board, objects: Objects, changes: Sequence[Change], content: Callable[[Change], bytes] | None = None
) -> Board:
    """The board, knowing what each change touches in the files where that matters. `content` gives the new version."""
    wanted = [change for change in changes if change.path in board.split_files] if board.split_files else []
    if not wanted:
        return board
    from scopehooks.symbols.changes import touched

    read = content or (lambda change: objects.content(change.new))
    return board.knowing({c.path: touched(c.path, objects.content(c.old), read(c)) for c in wanted})


def on_disk(checkout: Checkout) -> Callable[[Change], bytes]:
    return lambda change: found[1] if (found := read_file(checkout.root / change.path)) else b""


def judge_merge(
    objects: Objects, task: Task, board: Board, head: str, source: Source, changes: Sequence[Change]
) -> list[Finding]:
    """Resolving a conflict in a file gives no right to the other symbols in it."""
    findings, results = [], {change.path: change.new for change in changes}
    for path in sorted(path for path in board.split_files if own_part(task, path)):
        base, ours, theirs = (objects.entry(commit, path) for commit in (source.bases[0], head, source.commit))
        if len({base, ours, theirs}) == 3:  # the other cases are judged by the file
            from scopehooks.symbols.changes import digests

            with contextlib.suppress(Unparsed):
                versions = [digests(path, objects.content(e)) for e in (base, ours, theirs, results.get(path, ours))]
                findings += judge_merged_symbols(task, path, versions, (head, source.commit), board)
    return findings


def note_made(workspace: Workspace, task: Task, board: Board) -> None:
    """A symbol that a task adds stays its own to change."""
    made = [
        patterns.literal(path) + SEPARATOR + name
        for path, touched in board.touched.items()
        if own_part(task, path)
        for name in touched.added
    ]
    if made:
        with workspace.store.editing() as claims:
            stored = claims.tasks.get(task.name, task)
            stored.made = list(dict.fromkeys(stored.made + made))


def require_all(workspace: Workspace, texts: Iterable[str]) -> None:
    for text in texts:
        _checked(workspace, text)


def checked(workspace: Workspace, declaration: Declaration, already: Declaration) -> Declaration:
    """Each new symbol must exist. In a file that cannot be read by symbol, it stands for the whole file."""

    def check(texts: Iterable[str], known: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text if text in known else _checked(workspace, text) for text in texts))

    return Declaration(*map(check, declaration[:4], already[:4]), needs=declaration.needs)  # type: ignore[misc]


def _checked(workspace: Workspace, text: str) -> str:
    if SEPARATOR not in text:
        if (typed := _FORGOTTEN_COLON.fullmatch(text)) and os.path.isfile(workspace.checkout.root / typed[1]):
            raise BadInput(f"{text} names no file", f"For a symbol, write {typed[1]}{SEPARATOR}{typed[2]}.")
        return text
    from scopehooks.symbols.changes import digests

    (file, symbol), path = split(text), patterns.compiled(text).prefix
    committed, present = workspace.objects.entry(workspace.head, path), read_file(workspace.checkout.root / path)
    if not committed and not present:
        raise BadInput(f"{path} does not exist, so it has no symbol {symbol}", "Claim the whole file.")
    names: dict[str, str] = {}
    why = None
    for content in [*([workspace.objects.content(committed)] if committed else []), *([present[1]] if present else [])]:
        try:
            names |= digests(path, content)
        except Unparsed as unparsed:
            why = unparsed
    if symbol in names:
        return text
    if why and not names:
        workspace.tell(Topic.WHOLE_FILE, f"{path} {why}")
        return file
    near = [name for name in names if name.lower().endswith("." + symbol.lower())] + difflib.get_close_matches(
        symbol, names, cutoff=0.5
    )
    hint = (
        f"Did you mean {' or '.join(list(dict.fromkeys(near))[:3])}?"
        if near
        else f"It has: {', '.join(list(names)[:20]) or 'none'}."
    )
    raise BadInput(f"{path} has no symbol {symbol}", hint)
