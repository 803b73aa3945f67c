"""The signs of `git add -A` or of a shared index: files that have no part in the rest of the commit."""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence

from scopehooks.model.change import Change, Commit
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.generated import lockfile_at
from scopehooks.model.past import Past
from scopehooks.rules.mentions import Message, holds_word, is_test_material, name_words, squashed, stem_of, topic_of
from scopehooks.rules.moves import MAX_FILES_READ, lives_on, newly_added, telling

LARGE_BYTES, LARGE_PICTURE_BYTES = 2_000_000, 5_000_000
LEAST_BYTES = 500  # a smaller file has too few words to tell what it is about
MAX_BYTES_READ = 20_000
LEAST_CODE_LINES = 20
DETAILED_WORDS = 30  # a message this long would be expected to cover all of its commit

_LITTER = re.compile(r"\.(sw[op]|pyc|DS_Store)$|(^|/)nohup\.out$")  # no use even as test material
_SCRATCH = re.compile(
    r"(\.(log|orig|rej|bak|backup|tmp|pid|(db|sqlite3?)(-wal|-shm)?)|~)$|^\.?(tmp|temp|scratch)/"
    r"|(^|/)(node_modules|\.venv|\.(pytest|mypy|ruff)_cache|\.playwright-mcp)(/|$)"
)
_PICTURE = re.compile(r"\.(png|jpe?g|gif|svg|webp|avif|ico|pdf|mp4)$", re.I)
_ONLY_PROSE = re.compile(r"(docs?|documentation|plans?|readme|changelog|notes?)(\([^)]*\))?:", re.I)
_PROSE = re.compile(
    r"\.(mdx?|rst|txt|adoc|html|css|cff)$|(^|/)\.?[^./]+$"
    r"|(^|/)\.?(docs?|documentation|plan\w*|\w*site|www|man|examples?|github)/",
    re.I,
)
_SOURCE = re.compile(r"\.([cm]?[jt]sx?|py|go|rs|java|kt|rb|c|cc|cpp|cs|swift|php|sh|ps1)$")
_STATEMENT = re.compile(rb"(?![#*]|//|/\*|>>>).*( :?= |[{;]$|\w\(.*\):?$)")


def unwanted_files(commit: Commit, message: Message, changes: Sequence[Change], past: Past) -> Iterator[Finding]:
    """New files of a kind that is seldom committed on purpose."""
    for change in newly_added(changes):
        if posixpath.basename(change.path) not in message.text and (
            finding := _unwanted(commit, message, change, past)
        ):
            yield finding


def _unwanted(commit: Commit, message: Message, change: Change, past: Past) -> Finding | None:
    path = change.path
    if stem_of(path) in ("gitkeep", "keep", "gitignore"):
        return None
    if is_test_material(posixpath.dirname(path)) and not _LITTER.search(path):
        return None
    if pattern := past.ignoring(commit, path):
        is_said = "*" not in pattern and message.names(pattern.strip("/"))
        return None if is_said else Finding(Rule.STRAY_FILE, path, why=Why.IGNORED, detail=pattern)
    if _LITTER.search(path) or _SCRATCH.search(path):
        return Finding(Rule.STRAY_FILE, path, why=Why.SCRATCH)
    size = 0 if _SOURCE.search(path) or path.endswith(".md") or lockfile_at(path) else past.size(change.new)
    if size >= (LARGE_PICTURE_BYTES if _PICTURE.search(path) else LARGE_BYTES):
        return Finding(Rule.STRAY_FILE, path, why=Why.LARGE, detail=f"{size / 1e6:.0f} MB")
    return None


def code_among_prose(message: Message, changes: Sequence[Change], past: Past) -> Iterator[Finding]:
    """The subject starts with `docs:` or the like, and the commit also holds code that its message does not name."""
    if not _ONLY_PROSE.match(message.subject):
        return
    code = [c for c in changes if not (_PROSE.search(c.path) or _PICTURE.search(c.path))]
    if len(code) == len(changes):
        return
    added = newly_added(changes)
    for change in [change for change in code if not message.names(change.path)][:MAX_FILES_READ]:
        if change.old and change.new:
            is_stray = bool(_SOURCE.search(change.path)) and _statements_changed(change, past) >= LEAST_CODE_LINES
        elif change.new:
            is_stray = change in added and f"{posixpath.dirname(change.path)}/" not in message.text.split()
        else:
            is_stray = not message.says_remove(name_words(change.path)) and not lives_on(change, changes, past)
        if is_stray:
            yield Finding(Rule.STRAY_FILE, change.path, why=Why.NOT_PROSE)


def _statements_changed(change: Change, past: Past) -> int:
    return sum(bool(_STATEMENT.match(line)) for line in telling(past.lines(change.old) ^ past.lines(change.new)))


def unrelated_files(commit: Commit, message: Message, changes: Sequence[Change], past: Past) -> list[Finding]:
    """The message describes some of the files. It leaves out these new or deleted ones, and so do those files."""
    deleted = [change for change in changes if not change.new]
    if not (whole := [*newly_added(changes), *deleted]) or (deleted and message.says_remove()) or message.says_undo():
        return []
    topic = topic_of(message.subject)
    if len(topic) < 3 or not (named := [change for change in changes if message.names(change.path)]):
        return []
    known = message.words.union(*(name_words(change.path) for change in named))
    apart = [change for change in whole if not _has_name_like(change.path, known) and change not in named]
    if len(named) > MAX_FILES_READ or not _stand_out(apart, named, message):
        return []
    apart = [c for c in apart[:MAX_FILES_READ] if _is_off_topic(past.text(c.new or c.old), topic)]
    apart = [change for change in apart if not _is_in_named_folder(commit, message, change, past)]
    if not _stand_out(apart, named, message):
        return []
    others = [change for change in changes if change not in apart][:MAX_FILES_READ]
    # A peer's new file comes with the peer's edits that use it, so only the named files can vouch for it.
    by_named, by_any = _edits_in(named, past), _edits_in(others, past) if deleted else ""
    apart = [c for c in apart if squashed(stem_of(c.path)) not in (by_named if c.new else by_any)]
    apart = [change for change in apart if change.new or not lives_on(change, changes, past)]
    if not _stand_out(apart, named, message):
        return []
    return [Finding(Rule.STRAY_FILE, c.path, why=Why.UNRELATED if c.new else Why.UNRELATED_DELETION) for c in apart]


def _edits_in(changes: Sequence[Change], past: Past) -> str:
    lines = (line for change in changes for line in past.lines(change.old) ^ past.lines(change.new))
    return squashed(b"\n".join(lines).decode(errors="replace"))


def _has_name_like(path: str, known: frozenset[str]) -> bool:
    own = name_words(path)
    return not own or 2 * len(own & known) > len(own)


def _is_in_named_folder(commit: Commit, message: Message, change: Change, past: Past) -> bool:
    """One that this commit makes. An old folder that the message names is where others work too."""
    folders = itertools.accumulate(change.path.split("/")[:-1], posixpath.join)
    return any(message.names(folder) and not past.is_directory(commit.parent, folder) for folder in folders)


def _stand_out(strays: Sequence[Change], named: Sequence[Change], message: Message) -> bool:
    """Any commit may add a helper or a test without a word. It takes two more things to be worth a look."""
    if all(is_test_material(change.path) for change in strays):
        return False
    homes = {posixpath.dirname(change.path) for change in named}
    folders = {posixpath.dirname(change.path) for change in strays}
    is_elsewhere = any(folder not in homes and not (folder and message.names(folder)) for folder in folders)
    return is_elsewhere + (len(strays) > 1) + (len(message.words) >= DETAILED_WORDS) >= 2


def _is_off_topic(text: bytes, topic: frozenset[str]) -> bool:
    start = text[:MAX_BYTES_READ].decode("latin-1")
    return len(text) >= LEAST_BYTES and 2 * sum(holds_word(start, word) for word in topic) <= len(topic)
