"""Answers one call from the sh entry points: a git hook, or the `git` that `run` puts on PATH."""

from collections.abc import Sequence

from scopehooks.githooks import dispatch
from scopehooks.guard.workspace import Invocation
from scopehooks.model.answer import Answer
lazy from scopehooks.agents.answer import to_git


def answer(invocation: Invocation, version: str, call: str, arguments: Sequence[str], stdin: str) -> Answer:
    if call != "git":
        return dispatch.answer(invocation, version, call, arguments, stdin)
    found = to_git(invocation, list(arguments))
    return found._replace(status=dispatch.STOP if found.status else dispatch.GO)
