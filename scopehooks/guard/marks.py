"""A mark on a file (pre-existing, adopted, kept, stale or edited) lasts until the file is clean again."""

from collections.abc import Collection

from scopehooks.git import worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.dirt import dirty_among
from scopehooks.guard.edits import note_seen, running_here
from scopehooks.guard.workspace import Workspace
from scopehooks.model.ledger import Ledger
from scopehooks.model.task import set_marks
from scopehooks.model.who import session_in
from scopehooks.store.ledger import is_watching

# Set by the sh hooks around the user's own. Those may hide edits for a while, which makes no file clean.
NESTED_VARIABLE = "SCOPEHOOKS_NESTED"


def look_for_clean(workspace: Workspace, just_committed: Collection[str] = ()) -> None:
    if is_watching(workspace.checkout.common_dir):
        with workspace.store.editing() as claims:
            clear_marks(workspace, claims, just_committed)


def clear_marks(workspace: Workspace, claims: Ledger, just_committed: Collection[str] = ()) -> None:
    if workspace.env.get(NESTED_VARIABLE) or workspace.env.get("PRE_COMMIT"):
        return
    here = workspace.checkout
    # A write that was announced and never reported was declined. Any change in the file is someone else's.
    claims.forget_edits(lambda edit: bool(edit.awaits) and 0 < edit.reserved_until < workspace.now)
    _clear_in(workspace, claims, here, just_committed)
    # Kept files bind every checkout, so they are looked at from every checkout.
    elsewhere = {key for task in claims.tasks.values() for key in task.kept} - {here.id}
    existing = {checkout.id: checkout for checkout in here.siblings()} if elsewhere else {}
    for key in elsewhere:
        if key in existing:
            _clear_in(workspace, claims, existing[key], ())
        else:
            for task in claims.tasks.values():
                task.kept.pop(key, None)
                task.in_doubt.pop(key, None)


def _clear_in(workspace: Workspace, claims: Ledger, checkout: Checkout, just_committed: Collection[str]) -> None:
    all_marks = [marks for task in claims.tasks.values() for marks in task.marks if checkout.id in marks]
    stale = claims.stale.get(checkout.id, {})
    # Until its command ends, a session may still pop its own stash, or have to show what an unhooked commit took.
    running, session = {key for key, _, _ in running_here(workspace, claims)}, session_in(workspace.env)
    busy = {key for key in running if (session and key == session.root) or claims.sessions[key].harness == "gemini"}
    edited = claims.edits.get(checkout.id, {})
    settled = {
        p
        for p, edits in edited.items()
        if not any(e.reserved_until > workspace.now or e.session in busy for e in edits)
    }
    marked = {path for marks in all_marks for path in marks[checkout.id]}.union(stale, settled)
    if not marked and not edited:
        return
    clean = marked - dirty_among(checkout, workspace.objects, marked)
    # `git commit -a` updates the index only after its last hook.
    for path, blob in worktree.disk_blobs(checkout, marked.union(edited).intersection(just_committed)).items():
        entry = workspace.objects.entry(workspace.head, path)
        if blob == (entry and entry.blob):
            clean.add(path)
    freed = clean & settled | clean.intersection(just_committed, edited)
    if in_use := [path for path in freed if any(edit.session in running for edit in edited[path])]:
        note_seen(workspace, (), now_clean=in_use)  # so that the command's next change to one is its own
    for path in freed:
        del edited[path]
    if clean and (all_marks or stale):
        since = min((task.claimed_at for task in claims.tasks.values() if any(task.marks)), default=workspace.now)
        clean -= worktree.parked_paths(checkout, workspace.objects, since).difference(just_committed)
    for marks in all_marks:
        set_marks(marks, checkout.id, set(marks[checkout.id]) - clean)
    for path in clean:
        stale.pop(path, None)
