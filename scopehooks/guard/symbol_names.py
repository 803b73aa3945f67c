"""Checks the symbols that a declaration names. With none named, no parser is loaded."""

import difflib
import os
import re
from collections.abc import Iterable, Sequence

from scopehooks.guard.disk import read_file
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import BadInput
from scopehooks.model.notice import Topic
from scopehooks.model.symbols import SEPARATOR, Unparsed, split
lazy from scopehooks.symbols.changes import digests

_FORGOTTEN_COLON = re.compile(r"(.+\.\w+):([A-Za-z_$][\w$.]*)")


def require_all(workspace: Workspace, texts: Iterable[str]) -> None:
    for text in texts:
        _checked(workspace, text)


def checked(workspace: Workspace, declaration: Declaration, already: Declaration) -> Declaration:
    """Each new symbol must exist. In a file that cannot be read by symbol, it stands for the whole file."""

    def check(texts: Iterable[str], known: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text if text in known else _checked(workspace, text) for text in texts))

    return Declaration(*map(check, declaration[:4], already[:4], strict=True), needs=declaration.needs)  # type: ignore[misc]


def _checked(workspace: Workspace, text: str) -> str:
    if SEPARATOR not in text:
        if (typed := _FORGOTTEN_COLON.fullmatch(text)) and os.path.isfile(workspace.checkout.root / typed[1]):
            raise BadInput(f"{text} names no file", f"For a symbol, write {typed[1]}{SEPARATOR}{typed[2]}.")
        return text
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
