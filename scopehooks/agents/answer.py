"""Answers one call from a harness. It denies, adds context or says nothing: it never allows, and never fails."""

import json
from collections.abc import Mapping
from pathlib import Path

from scopehooks.agents import command_line, untold
from scopehooks.agents.checkouts import Places, real
from scopehooks.agents.shell.reader import Call
from scopehooks.agents.tool_calls import Handler
from scopehooks.git.checkout import without_location
from scopehooks.guard.decisions import copy_dirty
from scopehooks.guard.workspace import Invocation
from scopehooks.harnesses.adapter import Reply
from scopehooks.harnesses.event import Moment, Payload, text
from scopehooks.harnesses.known import HARNESSES, session_in, without_git_hooks
from scopehooks.install import agent_settings
from scopehooks.install.reader import reader
from scopehooks.model.answer import Answer
from scopehooks.model.environment import SHELL_VARIABLE
from scopehooks.model.errors import BadInput
from scopehooks.model.notice import Notice, Topic
from scopehooks.model.refusal import Refusal
from scopehooks.model.who import Session
from scopehooks.report import notices, outcome, refusal
from scopehooks.report.text import lines


def to_harness(invocation: Invocation, name: str, stdin: bytes) -> Reply:
    sender, event_name = name, ""
    try:
        if name not in HARNESSES:
            raise BadInput(f"{name} is not one of {', '.join(HARNESSES)}")
        payload = json.loads(stdin)
        sender = next((key for key, one in HARNESSES.items() if one.is_sender(payload, invocation.env)), name)
        event_name = HARNESSES[sender].event_name(payload)
        return _answer(invocation, sender, event_name, payload, is_borrowed=sender != name)
    except Exception as error:
        cause = (
            f"the payload is not as expected ({error})"
            if isinstance(error, ValueError | TypeError | AttributeError | KeyError)
            else outcome.cause(error)
        )
        warning, harness = lines([notices.line(Notice(Topic.UNGUARDED, cause))]).strip(), HARNESSES.get(sender)
        # The model is told too, since nobody reads the system messages of a headless run.
        if harness and (harness.tells(event_name) or not harness.shows_system_messages):
            return {"systemMessage": warning} | harness.context(event_name, warning)
        return {"systemMessage": warning}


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
            return Answer(1, err=_told(places) + _explain(places, refused))
        except Exception as error:
            return Answer(0, "", lines([notices.line(Notice(Topic.UNGUARDED, outcome.cause(error)))]), is_certain=False)
        return Answer(0, err=_told(places))


def _answer(invocation: Invocation, name: str, event_name: str, payload: Payload, is_borrowed: bool) -> Reply:
    """A borrowed call has come through the settings of another harness, which this one loads too."""
    harness = HARNESSES[name]
    event = harness.event(harness.moments[event_name], payload) if event_name in harness.moments else None
    if not event:
        return {}
    env, cwd = without_location(invocation.env) | event.variables, invocation.cwd / (event.cwd or text(payload, "cwd"))
    if is_borrowed and _comes_directly_too(name, cwd, env):
        return {}
    if event.tool.command:
        env[SHELL_VARIABLE] = event.tool.dialect
    session = session_in(env)
    assert session
    with Places(invocation._replace(cwd=cwd, env=env), keeps=True) as places:
        places.runs_git_hooks = harness.shell.runs_git_hooks
        try:
            Handler(places, name, event, session).handle()
        except Refusal as refused:
            assert event.moment == Moment.BEFORE_TOOL
            return harness.denial(event_name, _all_told(places, session) + _explain(places, refused))
        if harness.tells(event_name):
            return harness.context(event_name, told) if (told := _all_told(places, session)) else {}
        for place in places.reached():
            untold.keep(place, session)
    return {}


def _comes_directly_too(name: str, cwd: Path, env: Mapping[str, str]) -> bool:
    root = next((folder for folder in (cwd, *cwd.parents) if (folder / ".git").exists()), cwd)
    return bool(agent_settings.holding_ours(root, name, env))


def _all_told(places: Places, session: Session) -> str:
    return lines(line for place in places.reached() for line in untold.take(place, session))


def _explain(places: Places, refused: Refusal) -> str:
    place = next(place for place in places.reached() if place.checkout.id == refused.checkout)
    here = place.relative(real(places.invocation.cwd)) if places.around(real(places.invocation.cwd)) is place else None
    seen = reader(place.workspace)._replace(
        directory=here or "", checkout=str(place.checkout.root) if here is None else None
    )
    return refusal.render(refused, seen)


def _told(places: Places) -> str:
    return lines(notices.line(notice) for place in places.reached() for notice in place.workspace.notices)
