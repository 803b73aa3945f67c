"""Finds the secrets and embedded repositories among changes."""

from collections.abc import Callable, Sequence
from functools import partial

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.model.change import GITLINK, Change, Entry
from scopehooks.model.finding import Why
from scopehooks.model.secrets import is_secret

GITMODULES = ".gitmodules"


def hazards_in(
    checkout: Checkout,
    objects: Objects,
    parent: str | None,
    changes: Sequence[Change],
    content: Callable[[Change], bytes] | None = None,
) -> dict[str, Why]:
    read = content or (lambda change: objects.content(change.new))
    found = {change.path: Why.SECRET for change in changes if is_secret(change.path, partial(read, change))}
    if linked := [c.path for c in changes if _is_link(c.new) and not _is_link(c.old)]:
        changed = [change.new for change in changes if change.path == GITMODULES]
        declared = worktree.submodule_paths(checkout, changed[0] if changed else objects.entry(parent, GITMODULES))
        found |= {path: Why.EMBEDDED_REPOSITORY for path in linked if path not in declared}
    return found


def _is_link(entry: Entry | None) -> bool:
    return entry is not None and entry.mode == GITLINK
