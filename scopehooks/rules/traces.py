"""What a sweep leaves in a commit that has nothing else to be judged by."""

import re
from collections.abc import Callable, Iterator, Sequence

from scopehooks.model.audit import Flag, Verdict
from scopehooks.model.change import Change, Commit
from scopehooks.model.facts import Hazards
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.past import Past
from scopehooks.rules import stray_files
from scopehooks.rules.mentions import Message, is_test_material
from scopehooks.rules.taken_back import taken_back

_SHARED_ENV = re.compile(r"(^|/)(\.env[.-](?!.*local)[^/]*|[^/]+\.env)$")
_CREDENTIAL = re.compile(
    rb"""^(?:export[ ])? (?!\w*PUBLI)
         (?: \w* (?:SECRET|TOKEN|PASSW(?:OR)?D|(?<![a-z])PASS|CREDENTIALS?) [ ]*=[ ]* ["']?(?!\w+://)[^\s"'$<]
           | (?:\w*_)? (?:API)?KEY (?:_BASE)? [ ]*=[ ]* ["']?(?!\w+://)[^\s"'$<]{4} )
         | ://\w*:[^\s@/$<]+@""",
    re.M | re.I | re.X,
)
_MORE_THAN_A_SWITCH = re.compile(rb"^[ \t]*[^#\s](?![^=\n]*= *(true|false)?[ \r]*$)", re.M | re.I)


def proofs(changes: Sequence[Change], hazards: Hazards, content: Callable[[Change], bytes]) -> Iterator[Flag]:
    """A secret or an embedded repository is wrong in a commit, whoever meant it to be there."""
    moved = {change.old for change in changes if not change.new and change.path in hazards}
    for change in changes:
        why = hazards.get(change.path) if not change.old and change.new not in moved else None
        if why == Why.SECRET:
            # Projects commit test keys, and settings such as .env.production, on purpose.
            telltale = _CREDENTIAL if _SHARED_ENV.search(change.path) else _MORE_THAN_A_SWITCH
            if is_test_material(change.path) or (".env" in change.path and not telltale.search(content(change))):
                continue
        if why:
            yield Flag(Finding(Rule.PROTECTED, change.path, why=why), Verdict.VIOLATION)


def signs(commit: Commit, changes: Sequence[Change], past: Past, is_declared: bool = False) -> list[Flag]:
    """People also do each of these on purpose, so none is more than a reason to look. A file gets one at most.

    Where a declaration says which files belong, there is no need to guess at that.
    """
    message = Message(commit.message)
    findings = [] if is_declared else [*stray_files.unwanted_files(commit, message, changes, past)]
    if len(changes) > 1 and len(commit.parents) == 1:  # the others are seen beside the work that was meant
        findings += taken_back(commit, message, changes, past)
        if not is_declared:
            findings += stray_files.code_among_prose(message, changes, past)
            findings += stray_files.unrelated_files(commit, message, changes, past)
    first = {finding.path: finding for finding in reversed(findings)}
    return [Flag(finding, Verdict.REVIEW) for finding in findings if first[finding.path] is finding]
