"""Gathers the facts for symbol scopes. With no symbol declared, no parser is loaded."""

import difflib
from collections.abc import Callable, Iterable, Sequence

from scopehooks.git.objects import Objects
from scopehooks.guard.copying import read_file
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.change import Change
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import BadInput
from scopehooks.model.notice import Topic
from scopehooks.model.symbols import SEPARATOR, Touched, Unparsed, split
from scopehooks.rules.ownership import Board

Versions = Callable[[Change], tuple[bytes, bytes] | None]


def with_symbols(board: Board, objects: Objects, changes: Sequence[Change], versions: Versions | None = None) -> Board:
    """The board, knowing what each change touches in the files where that matters."""
    wanted = [change for change in changes if change.path in board.split_files] if board.split_files else []
    if not wanted:
        return board
    from scopehooks.symbols.changes import touched

    read = versions or (lambda change: (objects.content(change.old), objects.content(change.new)))
    found: dict[str, Touched] = {c.path: touched(c.path, *pair) for c in wanted if (pair := read(c))}
    return board.knowing(found)


def checked(workspace: Workspace, declaration: Declaration, already: Declaration) -> Declaration:
    """Each new symbol must exist. In a file that cannot be read by symbol, it stands for the whole file."""

    def check(texts: Iterable[str], known: Sequence[str]) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(
                text if SEPARATOR not in text or text in known else _checked(workspace, text) for text in texts
            )
        )

    return Declaration(*map(check, declaration[:4], already[:4]), needs=declaration.needs)  # type: ignore[misc]


def _checked(workspace: Workspace, text: str) -> str:
    from scopehooks.symbols.changes import digests

    (file, symbol), path = split(text), patterns.compiled(text).prefix
    committed, on_disk = workspace.objects.entry(workspace.head, path), read_file(workspace.checkout.root / path)
    if not committed and not on_disk:
        raise BadInput(f"{path} does not exist, so it has no symbol {symbol}", "Claim the whole file.")
    names: dict[str, str] = {}
    why = None
    for content in [*([workspace.objects.content(committed)] if committed else []), *([on_disk[1]] if on_disk else [])]:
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
