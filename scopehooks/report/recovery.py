"""What `recover` says."""

import difflib
from collections.abc import Iterator, Sequence
from typing import Any

from scopehooks.model.copy import Copy
from scopehooks.model.errors import SELF
from scopehooks.report.text import Reader, columns, duration, listed


def listing(found: Sequence[tuple[Copy, str]], reader: Reader) -> Iterator[str]:
    if not found:
        yield "There are no copies of uncommitted work."
        return
    ranked = sorted(found, key=lambda pair: (pair[1] != "lost", pair[0].path))
    rows = [(str(copy.id), state, copy.path, _about(copy, reader)) for copy, state in ranked]
    yield from columns([("id", "state", "path", "whose"), *rows], indent="")
    yield f"To see one: `{reader.shell((SELF, 'recover', '--diff', '<path>'))}`. To bring it back, leave out --diff."


def diff(copy: Copy, on_disk: bytes, content: bytes) -> Iterator[str]:
    names = f"{copy.path} (on the disk)", f"{copy.path} (copy {copy.id})"
    if b"\0" in on_disk + content:
        yield f"Binary files {names[0]} and {names[1]} {'are the same' if on_disk == content else 'differ'}"
        return
    old, new = (text.decode(errors="replace").expandtabs().splitlines() for text in (on_disk, content))
    yield from difflib.unified_diff(old, new, *names, lineterm="")


def restored(chosen: Sequence[Copy], replaced: Sequence[str], reader: Reader) -> Iterator[str]:
    yield "On the disk now:"
    yield from columns([(copy.path, _about(copy, reader)) for copy in chosen])
    if not replaced:
        yield f"`{reader.shell((SELF, 'recover', '--all'))}` lists any other versions."
    else:
        yield f"Newer work in {listed(replaced)} was copied first. See `{reader.shell((SELF, 'recover', '--all'))}`."


def data(copy: Copy, state: str) -> dict[str, Any]:
    return {key: getattr(copy, key) for key in ("id", "path", "owner", "checkout", "time", "reason", "size")} | {
        "state": state
    }


def _about(copy: Copy, reader: Reader) -> str:
    place = f", in worktree {copy.checkout.partition('/')[2]}" if "/" in copy.checkout else ""
    return f"{copy.owner or 'no task'}, {duration(reader.now - copy.time)} ago{place}"
