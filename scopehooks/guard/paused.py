"""Who moved the checkout, and what a paused merge or pick has put into it."""

import os
from collections.abc import Mapping

from scopehooks.git import carried, operation, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.guard.identity import identify
from scopehooks.guard.workspace import Workspace
from scopehooks.model.change import Entry
from scopehooks.model.layer import UNSEEN, Layer, Origin
from scopehooks.model.ledger import Ledger
from scopehooks.model.operation import Operation, Source
from scopehooks.model.who import Who
from scopehooks.ownership import attribution
from scopehooks.ownership.ownership import Ownership
from scopehooks.store.files import write_whole

# The sh hooks write the actor's variables to these, in the checkout's git directory, without starting Python.
SWITCHER = "scopehooks-switcher"
MERGER = "scopehooks-merger"
REBASERS = ("rebase-merge/scopehooks-starter", "rebase-apply/scopehooks-starter")


def current(workspace: Workspace, checkout: Checkout, ledger: Ledger) -> Operation:
    found = operation.current(checkout)
    names = REBASERS if found.name == "rebase" else (MERGER,) if found.name else ()
    return found._replace(starter=next(filter(None, (signer(workspace, checkout, ledger, n) for n in names)), None))


def signer(workspace: Workspace, checkout: Checkout, ledger: Ledger, name: str) -> Who | None:
    text = checkout.state_file(name)
    return identify(workspace, ledger, dict(line.partition("=")[::2] for line in text.splitlines())) if text else None


def sign(workspace: Workspace, *names: str) -> None:
    """As the sh hooks do, for a harness that turns them off, or an agent that takes an operation over."""
    variables = "".join(f"{name}={workspace.env.get(name, '')}\n" for name in workspace.invocation.identities.variables)
    for file in (workspace.checkout.git_dir / name for name in names):
        if file.parent.is_dir():
            write_whole(file, os.fsencode(variables))


def brought(workspace: Workspace, checkout: Checkout, ownership: Ownership) -> Mapping[str, tuple[Layer, Entry | None]]:
    """Each file's layer, and its content before anyone edited it. That is not known of one that was in conflict."""
    paused, objects, head = current(workspace, checkout, ownership.ledger), workspace.objects, checkout.resolve("HEAD")
    reverted = checkout.resolve("REVERT_HEAD") if paused.reverting and paused.starter else None
    if not paused.is_carrying or (paused.reverting and not reverted):
        return {}
    staged = worktree.staged_changes(checkout, head)
    sources = carried.sources_of(checkout, objects, head, paused, staged)
    sources += [Source(parent, [reverted]) for parent in (objects.commit(reverted).parents if reverted else ())]
    split = carried.split(objects, head, staged, sources, paused.conflicts)
    mended = {change.path for change in (*split.authored, *split.edited)}
    entries = {c.path: split.clean.get(c.path, c.new) for c in staged if c.path not in mended or c.path in split.clean}
    entries |= {c.path: c.new for c in staged if c.path not in mended} | dict.fromkeys(paused.conflicts, UNSEEN)

    def layer(path: str) -> Layer:
        """A revert carries nothing: it is its starter's own change."""
        return (
            attribution.by_actor(ownership, paused.starter, path)
            if reverted and paused.starter
            else Layer(origin=Origin.CARRIED)
        )

    return {path: (layer(path), entry) for path, entry in entries.items()}


def forget_if_given_up(workspace: Workspace) -> None:
    """Git leaves the message of a squash or `cherry-pick -n` behind when its files are restored."""
    checkout, objects = workspace.checkout, workspace.objects
    found = operation.recorded(checkout)
    if found.is_only_staged and not found.reverting:
        sources = carried.sources_of(checkout, objects, workspace.head, found)
        paths = found.conflicts.union(c.path for s in sources for c in objects.changes(s.bases[0], s.commit))
        dirty = worktree.dirty_paths(checkout, paths or None, untracked=False)
        if dirty.isdisjoint(paths) if paths else not dirty:
            operation.forget_message(checkout)
