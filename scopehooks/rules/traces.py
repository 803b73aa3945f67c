"""Hard traces of a sweep, for history that has nothing else to be judged by. A doubtful case is let go."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from scopehooks.model.change import Change, Commit
from scopehooks.model.facts import Hazards
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.secrets import is_secret

RECENT_COMMITS = 20
RECENT_SECONDS = 7 * 86400

_TEST_MATERIAL = re.compile(
    r"(^|[/_.-])(test(s|ing|data)?|specs?|fixtures?|examples?|samples?|demos?|dummy|mocks?)([/_.-]|$)", re.I
)
_SHARED_ENV = re.compile(r"(^|/)(\.env[.-](?!.*local)[^/]*|[^/]+\.env)$")
_CREDENTIAL = re.compile(
    rb"""^(?:export[ ])? (?!\w*PUBLI)
         (?: \w* (?:SECRET|TOKEN|PASSW(?:OR)?D|(?<![a-z])PASS|CREDENTIALS?) [ ]*=[ ]* ["']?[^\s"'$<]
           | (?:\w*_)? (?:API)?KEY (?:_BASE)? [ ]*=[ ]* ["']?[^\s"'$<]{4} )
         | ://\w*:[^\s@/$<]+@""",
    re.M | re.I | re.X,
)
_MORE_THAN_A_SWITCH = re.compile(rb"^[ \t]*[^#\s](?![^=\n]*= *(true|false)?[ \r]*$)", re.M | re.I)
_OWNS_UP = re.compile(
    r"\b(revert|undo(es|ne|ing)?\b|undid|roll(ed|ing|s)? ?back|back(ed|ing|s)? ?out|restor|reinstat|downgrad)", re.I
)
_REMOVES = re.compile(
    r"\b(remov|delet|drop(s|ped|ping)?\b|replac|mov(e[ds]?|ing)\b|renam|clean|release|disabl|turn(s|ed)? off)", re.I
)


def swept_in(changes: Sequence[Change], hazards: Hazards, content: Callable[[Change], bytes]) -> Iterator[Finding]:
    moved = {change.old for change in changes if not change.new and change.path in hazards}
    for change in changes:
        why = hazards.get(change.path) if not change.old and change.new not in moved else None
        if why == Why.SECRET:
            # Projects commit test keys, and settings such as .env.production, on purpose.
            telltale = _CREDENTIAL if _SHARED_ENV.search(change.path) else _MORE_THAN_A_SWITCH
            if _TEST_MATERIAL.search(change.path) or (".env" in change.path and not telltale.search(content(change))):
                continue
        if why:
            yield Finding(Rule.PROTECTED, change.path, why=why)


def silently_undone(
    commit: Commit, changes: Sequence[Change], recent: Iterable[tuple[Commit, Sequence[Change]]]
) -> Iterator[Finding]:
    """The whole of a recent commit is reversed exactly, beside other work, and the message does not say so."""
    if len(changes) < 2:
        return
    reversed_here = {Change(change.path, change.new, change.old) for change in changes}
    undone: dict[str, Finding] = {}
    net: dict[str, Change] = {}  # of all the commits so far together, which is what a stale tree takes back
    for earlier, theirs in recent:
        if abs(commit.author_time - earlier.author_time) > RECENT_SECONDS:
            break
        if len(net) <= len(changes):
            net |= {c.path: Change(c.path, c.old, net.get(c.path, c).new) for c in theirs}
        for taken in (theirs, list(net.values())):
            if taken and reversed_here.issuperset(taken) and not _looks_meant(commit, changes, earlier, taken):
                found = (Finding(Rule.UNDOES_WORK, c.path, commit=earlier.id, detail=earlier.subject) for c in taken)
                undone = {finding.path or "": finding for finding in found} | undone
    if len(undone) < len(changes):
        yield from undone.values()


def _looks_meant(commit: Commit, changes: Sequence[Change], earlier: Commit, theirs: Sequence[Change]) -> bool:
    message = commit.message
    if _OWNS_UP.search(message) or _OWNS_UP.match(earlier.subject.split(": ")[-1]) or earlier.id[:7] in message:
        return True
    if any(_names(message, posixpath.basename(c.path)) or is_secret(c.path, lambda: b"?") for c in theirs):
        return True
    if _REMOVES.search(message) and any(_names(message, word) for word in re.findall(r"(?<= )\w{5,}", earlier.subject)):
        return True
    # Deleting a new file leaves a weaker trace than restoring exact old content: it may have been moved or replaced.
    if all(not change.old for change in theirs):
        added = [change for change in changes if not change.old]
        names, blobs = {posixpath.basename(c.path) for c in added}, {c.blob for c in added}
        return bool(_REMOVES.search(message)) or any(
            posixpath.basename(c.path) in names or c.blob in blobs for c in theirs
        )
    return False


def _names(message: str, word: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", message))
