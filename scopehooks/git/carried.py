"""Tells what a merge, squash or pick brings in from what was added beside it."""

import posixpath
from collections.abc import Collection, Sequence

from scopehooks.git import history, subtree
from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Conflict, Objects
from scopehooks.model.change import Change, Entry
from scopehooks.model.operation import Operation, Source, Split

MAX_GUESSES = 50


def sources_of(
    checkout: Checkout, objects: Objects, head: str | None, operation: Operation, changes: Sequence[Change] = ()
) -> list[Source]:
    def merged(tip: str, is_parent: bool) -> Source:
        return Source(tip, (history.merge_bases(checkout, head, tip) if head else []) or [None], is_parent)

    def picked(commit: str, is_guess: bool = False) -> Source:
        # A merge is picked against one of its parents, and git does not say which. A shallow clone may have none.
        bases: list[str | None] = [parent for parent in objects.commit(commit).parents if objects.has(parent)]
        return Source(commit, bases or [None], False, is_guess)

    sources = [merged(tip, True) for tip in operation.merging] + [merged(tip, False) for tip in operation.squashing]
    if operation.picking:
        sources.append(picked(operation.picking))
    if operation.is_untraced and head and changes:
        # `cherry-pick -n` does not record its source, so look for commits elsewhere whose whole change is here.
        result = {change.path: change.new for change in changes}
        for guess in (picked(c, True) for c in history.elsewhere(checkout, head, result, MAX_GUESSES)):
            theirs = [c for c in objects.changes(guess.bases[0], guess.commit) if c.path not in operation.conflicts]
            now = (result[c.path] if c.path in result else objects.entry(head, c.path) for c in theirs)
            if all(objects.holds_change(c.old, c.new, entry) for c, entry in zip(theirs, now, strict=True)):
                sources.append(guess)
    return [source for source in sources if not is_stash(objects, source.commit)]


def is_stash(objects: Objects, commit: str) -> bool:
    """It holds uncommitted work, which nothing may carry."""
    parents = objects.commit(commit).parents
    return len(parents) > 1 and objects.has(parents[1]) and objects.commit(parents[1]).message.startswith("index on ")


def split(
    objects: Objects,
    head: str | None,
    changes: Sequence[Change],
    sources: Sequence[Source],
    conflicts: Collection[str] = (),
) -> Split:
    """`split_files`, and which of the files that a merge leaves alone lack lines that met no conflict."""
    found = split_files(objects, head, changes, sources, conflicts)
    untaken = found.untaken if len(sources) == 1 and sources[0].is_parent else ()
    return found._replace(kept_ours={c.path: sources[0].commit for c in untaken if _has_clean_lines(objects, c, head)})


def split_files(
    objects: Objects,
    head: str | None,
    changes: Sequence[Change],
    sources: Sequence[Source],
    conflicts: Collection[str] = (),
) -> Split:
    """A path is carried if a source changed it, and the result is the source's or both sides changed it."""
    if not sources:
        return Split(changes)
    left = {change.path: change for change in changes}
    changed = {change.path: change.old for change in changes}
    clean: dict[str, Entry | None] = {}
    dropped: dict[str, str] = {}
    untaken: list[Change] = []
    on_both_sides: set[str] = set()
    for source in sources:
        missing, before = [], changed | clean
        folder, bases = subtree.place_of(objects, head, changes, source)
        for base in bases:
            theirs = objects.brought_by(source, base)
            theirs = [change._replace(path=folder + change.path) for change in theirs] if folder else theirs
            absent, contested = {}, []
            for change in theirs:
                path = change.path
                ours = before[path] if path in before else objects.entry(head, path)
                if ours == change.old:
                    clean[path] = change.new
                    if path not in changed:
                        absent[path] = change
                else:
                    contested.append(change)
                    if not source.is_guess:
                        on_both_sides.add(path)
                    is_clean = (
                        path in left and _merge_into(clean, objects, change, left[path], ours) and len(bases) == 1
                    )
                    if not is_clean and not source.is_guess:
                        left.pop(path, None)
                if path in left and left[path].new == change.new:
                    del left[path]
            is_unexplained = left and (absent or _differing(left, clean))
            if is_unexplained and not source.is_guess:
                _excuse_renames(objects, base, head, source.commit, contested, left)
                _excuse_moves(theirs, left, absent)
            missing.append(set(absent))
            untaken += (change for change in contested if change.path not in changed)
        if source.is_parent:
            dropped |= dict.fromkeys(sorted(set.intersection(*missing)), source.commit)
    differing = [change for change in _differing(left, clean) if change.path not in conflicts]
    edited = [change for change in differing if change.path in on_both_sides]
    return Split(
        [change for change in differing if change.path not in on_both_sides], clean, dropped, edited, sources, untaken
    )


def _differing(left: dict[str, Change], clean: dict[str, Entry | None]) -> list[Change]:
    return [change for path, change in left.items() if path not in clean or clean[path] != change.new]


def _has_clean_lines(objects: Objects, change: Change, head: str | None) -> bool:
    """Whether some of their change to a file that both changed conflicts with nothing."""
    ours = objects.entry(head, change.path)
    if not (change.old and change.new and ours) or ours == change.new:
        return False
    is_here = all(objects.has(entry.blob) for entry in (change.old, change.new, ours))
    return is_here and objects.merged_our_way(change.old, ours, change.new) not in (None, ours.blob)


def _merge_into(
    clean: dict[str, Entry | None], objects: Objects, change: Change, made: Change, ours: Entry | None
) -> bool:
    try:
        clean[change.path] = objects.merged(change.old, ours, change.new, likely=made.new)
    except Conflict:
        return False
    return True


def _excuse_renames(
    objects: Objects,
    base: str | None,
    head: str | None,
    source: str,
    contested: Sequence[Change],
    left: dict[str, Change],
) -> None:
    """Where one side renamed a file that the other edited, the merge lands on the new name."""
    new_names = [path for path in left if not objects.entry(base, path)] if contested else []
    for side in (head, source):
        gone = [change.path for change in contested if change.old and not objects.entry(side, change.path)]
        renames = objects.renames(base, side) if gone and any(objects.entry(side, path) for path in new_names) else {}
        for path in gone:
            left.pop(renames.get(path, ""), None)


def _excuse_moves(theirs: Sequence[Change], left: dict[str, Change], absent: dict[str, Change]) -> None:
    """A renamed directory makes the same change to a file of the same name somewhere else."""

    def effect(change: Change) -> tuple[str, Entry | None, bool]:
        return posixpath.basename(change.path), change.new or change.old, not change.new

    wanted, made = set(map(effect, theirs)), set(map(effect, left.values()))
    for change in [change for change in left.values() if effect(change) in wanted]:
        del left[change.path]
    for change in [change for change in absent.values() if effect(change) in made]:
        del absent[change.path]
    # A directory that they renamed also takes along the files that we added to it.
    emptied = {posixpath.dirname(change.path) for change in theirs if not change.new}
    arrived = {effect(change)[:2]: change.path for change in left.values() if not change.old}
    for change in [c for c in left.values() if not c.new and posixpath.dirname(c.path) in emptied]:
        if path := arrived.pop(effect(change)[:2], ""):
            del left[path], left[change.path]
