"""Where a commit is now, and how it got there."""

from collections.abc import Iterator, Mapping, Sequence

from scopehooks.model.audit import Step
from scopehooks.report.text import listed

_COPIED = {
    "amend": "amended",
    "rebase": "rebased",
    "cherry-pick": "cherry-picked",
    "squash": "squashed",
    "merge": "merged",
}
_WHO = {"person": "a person", "unknown": "a forge, or with the hooks off,"}


def story(commit: str, steps: Sequence[Step], branches: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """`branches` has the commit and each of its copies."""
    yield f"{commit[:10]} is {_where(branches[commit])}."
    for step in steps:
        who = f"task {step.task}" if step.task else _WHO.get(step.actor, "a session")
        if step.dropped_from:
            taken = f"was taken off {_short(step.dropped_from)} by {who}"
            how = "which deleted that branch" if step.how == "deletion" else f"in a {step.how} to {step.into[:10]}"
            yield f"{step.commit[:10]} {taken}, {how}."
        else:
            now = (
                f", which is {_where(branches[step.into])}" if branches[step.into] or not _goes_on(step, steps) else ""
            )
            yield f"{step.commit[:10]} was {_COPIED.get(step.how, 'copied')} by {who} into {step.into[:10]}{now}."
    if not steps and not branches[commit]:
        yield "Nothing was recorded of its going: it was on a detached HEAD or a deleted branch, or the hooks were off."


def _goes_on(step: Step, steps: Sequence[Step]) -> bool:
    return any(later.commit == step.into for later in steps)


def _where(refs: Sequence[str]) -> str:
    return f"on {listed([_short(ref) for ref in refs], 4)}" if refs else "on no branch"


def _short(ref: str) -> str:
    return ref.split("/", 2)[-1]
