"""Answers one call from a harness. It denies, adds context or says nothing: it never allows, and never fails."""

import json
from typing import Any

from scopehooks.agents import command_line
from scopehooks.agents.checkouts import Places, real
from scopehooks.agents.shell.reader import Call
from scopehooks.agents.tool_calls import Handler
from scopehooks.git.checkout import without_location
from scopehooks.guard.decisions import copy_dirty
from scopehooks.guard.workspace import Invocation
from scopehooks.harnesses.event import Moment, text
from scopehooks.harnesses.known import HARNESSES, session_in, without_git_hooks
from scopehooks.install.reader import reader
from scopehooks.model.answer import Answer
from scopehooks.model.errors import BadInput
from scopehooks.model.notice import Notice, Topic
from scopehooks.model.refusal import Refusal
from scopehooks.report import notices, outcome, refusal
from scopehooks.report.text import lines


def to_harness(invocation: Invocation, name: str, stdin: bytes) -> dict[str, Any]:
    try:
        return _answer(invocation, name, json.loads(stdin))
    except Exception as error:
        cause = (
            f"the payload is not as expected ({error})"
            if isinstance(error, ValueError | TypeError | AttributeError)
            else outcome.cause(error)
        )
        return {"systemMessage": lines([notices.line(Notice(Topic.UNGUARDED, cause))]).strip()}


def to_git(invocation: Invocation, arguments: list[str]) -> Answer:
    """For the `git` that `run` puts on PATH: whether the real one may go ahead, and what to say."""
    # Whatever its caller set is passed as if typed, so that it is judged too.
    changed = {name: value for name, value in invocation.env.items() if name.startswith("GIT_")}
    if without_git_hooks(invocation.env):  # which its agent cannot help
        changed = {name: value for name, value in changed.items() if not name.startswith("GIT_CONFIG_KEY")}
    with Places(invocation._replace(env=without_location(invocation.env)), keeps=False) as places:
        try:
            command_line.judge(places, [Call(["git", *arguments], invocation.cwd, changed)])
            for place in places.reached():
                copy_dirty(place.scene, "command")
        except Refusal as refused:
            return Answer(1, err=_explain(places, refused))
        except Exception as error:
            return Answer(0, "", lines([notices.line(Notice(Topic.UNGUARDED, outcome.cause(error)))]), is_certain=False)
        return Answer(0, err=_told(places))


def _answer(invocation: Invocation, name: str, payload: dict[str, Any]) -> dict[str, Any]:
    if name not in HARNESSES:
        raise BadInput(f"{name} is not one of {', '.join(HARNESSES)}")
    harness, event_name = HARNESSES[name], text(payload, "hook_event_name", "hookEventName")
    event = harness.event(harness.MOMENTS[event_name], payload) if event_name in harness.MOMENTS else None
    if not event:
        return {}
    env = without_location(invocation.env) | event.variables
    if not text(payload, "session_id") or not (session := session_in(env)):
        raise BadInput("the payload has no session_id")
    with Places(invocation._replace(cwd=invocation.cwd / text(payload, "cwd"), env=env), keeps=True) as places:
        try:
            Handler(places, name, event, session).handle()
        except Refusal as refused:
            assert event.moment == Moment.BEFORE_TOOL
            return harness.denial(event_name, _explain(places, refused))
        told = _told(places)
    if told and event.moment in harness.TELLS_AT:
        return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": told}}
    return {}


def _explain(places: Places, refused: Refusal) -> str:
    place = next(place for place in places.reached() if place.checkout.id == refused.checkout)
    here = place.relative(real(places.invocation.cwd)) if places.around(real(places.invocation.cwd)) is place else None
    seen = reader(place.workspace)._replace(
        directory=here or "", checkout=str(place.checkout.root) if here is None else None
    )
    return _told(places) + refusal.render(refused, seen)


def _told(places: Places) -> str:
    return lines(notices.line(notice) for place in places.reached() for notice in place.workspace.notices)
