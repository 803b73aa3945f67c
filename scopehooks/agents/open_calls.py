"""The tool calls that have begun and not ended. While one is open, what changes on the disk may be its doing."""

from collections.abc import Collection, Mapping

from scopehooks.guard.look import Undo
from scopehooks.guard.scene import Scene
from scopehooks.model.ledger import Ledger
from scopehooks.model.session import Call
from scopehooks.ownership import relabel

SIDE_BY_SIDE = 5.0  # seconds within which a harness starts calls that run in parallel


def find(ledger: Ledger, like: Call) -> Call | None:
    return next((call for call in ledger.sessions[like.session].calls if _is_same(call, like)), None)


def begin(scene: Scene, call: Call) -> None:
    _put(scene, call, call._replace(tasks=[task.name for task in scene.who.tasks]))


def end(
    scene: Scene, call: Call, has_run: bool, undo: Mapping[str, Undo] | None = None, stays: bool = False
) -> list[str]:
    """Returns the files that it changed. One that `stays` goes on in the background."""
    with scene.editing():
        tasks = call.tasks or [task.name for task in scene.who.tasks]
        last = call._replace(tasks=tasks, is_under_way=True, started_at=scene.workspace.now)
        _put(scene, call, last if has_run else call if call.is_command else None)
        begun = []
        if has_run:  # so that what was seen half-written and the rest are one layer
            recorded = scene.workspace.store.files.of(scene.checkout.id, None if call.is_command else call.writes)
            begun = [path for path, work in recorded.items() if any(layer.call == call.id for layer in work.layers)]
            scene.relabel(relabel.ended(call.session, {call.id}, has_run), begun)
        seen = scene.look(keep=True) if call.is_command else scene.look_at(call.writes, True, undo)
        earlier = [path for path in scene.files if any(layer.call == call.id for layer in scene.ownership.layers(path))]
        scene.relabel(relabel.ended(call.session, {call.id}, has_run), earlier)
        _put(scene, call, _in_background(last) if stays and call.is_command else None)
    return [path for path in dict.fromkeys([*seen, *begun, *earlier]) if scene.ownership.own(scene.who, path)]


def move_on(scene: Scene, call_id: str) -> None:
    """The agent is starting another call. An earlier one that is still open was declined, or runs beside this one."""
    for call in (call for call in _own(scene) if call.id != call_id and not call.is_background):
        if call.is_under_way and not call.is_command:
            end(scene, call, has_run=True)
        elif call.is_command and scene.workspace.now > call.started_at + SIDE_BY_SIDE:
            with scene.editing():
                scene.look(keep=True)
                _put(scene, call, _in_background(call))


def over(scene: Scene, finished: Collection[str], has_left: bool) -> list[Call]:
    """At the end of a turn, only what was sent to the background still runs."""

    def goes_on(call: Call) -> bool:
        return call.is_background and call.is_under_way and call.is_running(scene.workspace.now) and not has_left

    with scene.editing() as ledger:
        record, here = ledger.sessions[scene.who.session_id or ""], scene.checkout.id
        ended = [
            c
            for c in record.calls
            if c.id in finished or ((has_left or c.subagent == scene.who.subagent) and not goes_on(c))
        ]
        record.calls = [call for call in record.calls if call not in ended or call.checkout == here]
    return [call for call in ended if call.checkout == here]


def _own(scene: Scene) -> list[Call]:
    calls = scene.ledger.sessions[scene.who.session_id or ""].calls
    return [call for call in calls if (call.subagent, call.checkout) == (scene.who.subagent, scene.checkout.id)]


def _in_background(call: Call) -> Call:
    """It may run for hours beside a person's editor, so nothing ties a change to it any longer."""
    return call._replace(is_background=True, writes=(), names=(), rewinds=False, commits=False)


def _put(scene: Scene, old: Call, new: Call | None) -> None:
    with scene.editing() as ledger:
        record = ledger.sessions[old.session]
        record.calls = [call for call in record.calls if not _is_same(call, old)] + ([new] if new else [])


def _is_same(one: Call, other: Call) -> bool:
    return (one.id, one.checkout) == (other.id, other.checkout)
