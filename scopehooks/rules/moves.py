"""Tells a rename, a move or a port to another language from work that is lost, or new."""

from collections.abc import Collection, Sequence

from scopehooks.model.change import Change
from scopehooks.model.past import Past
from scopehooks.rules.mentions import name_words, squashed, stem_of

MAX_FILES_READ = 30  # for any one question about a commit


def newly_added(changes: Sequence[Change]) -> list[Change]:
    """Without the files that have the content or the name of a deleted one."""
    if not (added := [change for change in changes if not change.old]):
        return []
    deleted = [change for change in changes if not change.new]
    entries, names = {change.old for change in deleted}, {squashed(stem_of(change.path)) for change in deleted}
    return [change for change in added if change.new not in entries and squashed(stem_of(change.path)) not in names]


def lives_on(deleted: Change, changes: Sequence[Change], past: Past) -> bool:
    """As a new file with the same content or a like name, or as lines of other files."""
    name, words = squashed(stem_of(deleted.path)), name_words(deleted.path)
    for added in (change for change in changes if not change.old):
        if added.new == deleted.old or name == squashed(stem_of(added.path)):
            return True
        if 2 * len(words & name_words(added.path)) > len(words):
            return True
    return have_moved(telling(past.lines(deleted.old)), changes, past)


def have_moved(lines: set[bytes], changes: Sequence[Change], past: Past) -> bool:
    written = [change for change in changes if change.new][:MAX_FILES_READ]
    gained = (telling(past.lines(change.new) - past.lines(change.old)) for change in written)
    return bool(lines) and 2 * len(lines & set().union(*gained)) >= len(lines)


def telling(lines: Collection[bytes]) -> set[bytes]:
    """However they are indented, and without the brackets and blanks that any file has."""
    return {text for line in lines if len(text := line.strip()) > 3}
