"""A harness passes context on only at some moments. What there is to tell at any other waits here."""

from scopehooks.agents.checkouts import Place
from scopehooks.model.who import Session
from scopehooks.report import notices

MAX_WAITING = 30  # the latest


def keep(place: Place, session: Session) -> None:
    if place.workspace.notices:
        with place.workspace.store.editing():
            place.workspace.store.keep_scratch(_name(place, session), _all(place, session)[-MAX_WAITING:])


def take(place: Place, session: Session) -> list[str]:
    told, store = _all(place, session), place.workspace.store
    if told and store.scratch(_name(place, session)):
        store.keep_scratch(_name(place, session), [])
    return told


def _all(place: Place, session: Session) -> list[str]:
    waiting = place.workspace.store.scratch(_name(place, session)) or []
    return list(dict.fromkeys([*waiting, *map(notices.line, place.workspace.notices)]))


def _name(place: Place, session: Session) -> str:
    return f"untold:{place.checkout.id}:{session.root}:{session.subagent}"
