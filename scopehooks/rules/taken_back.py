"""The sign of a stale index or working tree: a commit takes back recent work beside other work, and does not say so."""

import bisect
import itertools
import posixpath
from collections.abc import Mapping, Sequence
lazy import difflib

from scopehooks.model.change import Change, Commit
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.generated import lockfile_at
from scopehooks.model.past import Earlier, Past
from scopehooks.model.secrets import is_secret
from scopehooks.rules.mentions import Message, name_words, topic_of, words_in
from scopehooks.rules.moves import MAX_FILES_READ, have_moved, lives_on, telling

HOUR = 3600
RECENT_COMMITS = 20
BUSY_COMMITS, BUSY_SECONDS = 60, 2 * HOUR  # agents can land 20 commits in ten minutes
# The weaker the trace, the sooner it must follow.
WHOLE_COMMIT_SECONDS = 7 * 24 * HOUR
SEVERAL_FILES_SECONDS = 24 * HOUR
ONE_FILE_SECONDS = 2 * HOUR
LINES_SECONDS = HOUR
FEW_LINES_SECONDS = 600
LEAST_LINES_BACK, LEAST_LINES_GONE = 2, 10  # with less than both, in one file, the lines are few
BUILT_ON_PER_TAKEN = 3  # lines that are taken back among other edits can go unseen
VAGUE_WORDS = 3  # "Remove unused files" may be about anything
MAX_LINES_COMPARED = 200
_AROUND = 40  # bytes


def taken_back(commit: Commit, message: Message, changes: Sequence[Change], past: Past) -> list[Finding]:
    mine = {change.path: change for change in changes}
    found: dict[str, Finding] = {}
    for position, earlier in enumerate(itertools.islice(past.before(commit), BUSY_COMMITS)):
        age = abs(commit.author_time - earlier.commit.author_time)
        if age > (WHOLE_COMMIT_SECONDS if position < RECENT_COMMITS else BUSY_SECONDS):
            break
        if not mine.keys().isdisjoint(earlier.changes.keys()):
            for path, why in _taken_from(earlier, age, message, mine, past).items():
                about = earlier.commit
                found.setdefault(path, Finding(Rule.UNDOES_WORK, path, None, about.id, why, detail=about.subject))
    if len(found) == len(mine) and all(finding.why != Why.TAKES_BACK_LINES for finding in found.values()):
        return []  # it is a revert and nothing else
    return [found[path] for path in mine if path in found]


def _taken_from(earlier: Earlier, age: int, message: Message, mine: Mapping[str, Change], past: Past) -> dict[str, Why]:
    theirs = earlier.changes
    shared = [theirs[path] for path in mine.keys() & theirs.keys()]
    exact = [change for change in shared if mine[change.path].new == change.old]
    is_whole = len(exact) == len(theirs)
    if not is_whole and age > (SEVERAL_FILES_SECONDS if len(exact) > 1 else ONE_FILE_SECONDS):
        return {}
    has_own_files = len(shared) < len(mine)
    may_lose_lines = age <= LINES_SECONDS and has_own_files
    if not (exact or may_lose_lines) or (not is_whole and _goes_on_from(message, earlier.commit)):
        return {}
    if _owns_up(message, earlier.commit):
        return {}
    undone = {change.path for change in exact}
    rest = [change for change in mine.values() if change.path not in undone]
    taken = {
        change.path: Why.RESTORES_OLD_FILE if change.old else Why.DELETES_NEW_FILE
        for change in exact
        if not _looks_meant(message, earlier.commit, mine[change.path], rest, past)
    }
    if taken or may_lose_lines:
        paths = _losing_lines(message, earlier, rest, age, bool(taken), past)
        taken |= dict.fromkeys(paths, Why.TAKES_BACK_LINES)
    # A stale tree has none of the earlier work. Whoever builds on some of it has seen the rest.
    built_on = len(shared) - len(undone | taken.keys())
    return {} if built_on > (BUILT_ON_PER_TAKEN * len(taken) if has_own_files else 0) else taken


def _goes_on_from(message: Message, earlier: Commit) -> bool:
    ours, theirs = topic_of(message.subject), topic_of(earlier.subject)
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _owns_up(message: Message, earlier: Commit) -> bool:
    """Or it does again what that commit had undone."""
    return earlier.id[:7] in message.text or message.says_undo() or Message(earlier.subject).says_undo()


def _looks_meant(message: Message, earlier: Commit, change: Change, rest: Sequence[Change], past: Past) -> bool:
    path, topic = change.path, topic_of(earlier.subject)
    if posixpath.basename(path) in message.text or is_secret(path, lambda: b"?") or message.says_undo(name_words(path)):
        return True
    if change.new:
        return not topic.isdisjoint(message.words) and message.says_remove(topic)
    # Deleting a new file leaves a weaker trace than restoring exact old content: it may have been moved or replaced.
    about, said = topic | words_in(path), topic_of(message.subject)
    may_mean_it = (
        len(said) <= VAGUE_WORDS or not about.isdisjoint(said) or not name_words(path).isdisjoint(message.words)
    )
    is_said = message.names(path) or (may_mean_it and message.says_remove(topic | name_words(path)))
    return is_said or lives_on(change, rest, past)


def _losing_lines(
    message: Message, earlier: Earlier, changes: Sequence[Change], age: int, has_other_trace: bool, past: Past
) -> list[str]:
    pairs = [(earlier.changes[change.path], change) for change in changes if change.path in earlier.changes]
    edited = [(theirs, mine) for theirs, mine in pairs if theirs.old and theirs.new and mine.old and mine.new]
    is_related = not topic_of(earlier.commit.subject).isdisjoint(topic_of(message.subject))
    if (is_related and len(edited) + has_other_trace < 2) or message.says_remove():
        return []
    paths, is_enough = [], has_other_trace
    for theirs, mine in edited[:MAX_FILES_READ]:
        if lockfile_at(mine.path) or message.names(mine.path):
            continue
        gone, back = _lines_taken_back(theirs, mine, past)
        if (gone or back) and not message.says_undo(name_words(mine.path)) and not have_moved(gone, changes, past):
            paths.append(mine.path)
            is_enough |= len(paths) > 1 or len(back) >= LEAST_LINES_BACK or len(gone) >= LEAST_LINES_GONE
            is_enough |= age <= FEW_LINES_SECONDS and not is_related and not _are_reworded(gone, mine, past)
    return paths if is_enough else []


def _are_reworded(gone: set[bytes], mine: Change, past: Past) -> bool:
    gained = [*telling(past.lines(mine.new) - past.lines(mine.old))][:MAX_LINES_COMPARED]
    return any(difflib.get_close_matches(line[:200], [other[:200] for other in gained], 1) for line in gone)


def _lines_taken_back(theirs: Change, mine: Change, past: Past) -> tuple[set[bytes], set[bytes]]:
    """Their new lines that go and the old ones that return. None, unless that is the bulk of their edit."""
    if _plainly_holds(past.text(mine.new), past.text(theirs.old), past.text(theirs.new)):
        return set(), set()
    was, now = past.lines(mine.old), past.lines(mine.new)
    lost, gained = telling(was - now), telling(now - was)
    if not (now and (lost or (gained and mine.old == theirs.new))):
        return set(), set()
    before, after = past.lines(theirs.old), past.lines(theirs.new)
    added, removed = telling(after - before), telling(before - after)
    added, removed = added - removed, removed - added
    gone, back = added & (lost - gained), removed & (gained - lost)
    return (gone, back) if 4 * len(gone) >= 3 * len(added) and 3 * len(back) >= len(removed) else (set(), set())


def _plainly_holds(now: bytes, before: bytes, after: bytes) -> bool:
    """Both ends of an edit are still there. That is nearly always so, and far quicker to see than comparing lines."""
    sizes, view = range(min(len(before), len(after))), memoryview(before)
    start = bisect.bisect(sizes, False, key=lambda size: not after.startswith(view[: size + 1]))
    end = len(after) - bisect.bisect(sizes, False, key=lambda size: not after.endswith(view[-size - 1 :]))
    ends = (after[max(at - _AROUND, 0) : at + _AROUND] for at in (start, end))
    return all(text in now and text not in before for text in ends)
