"""Says whose a change is, at the moment that it is first seen."""

import itertools
import posixpath
from collections.abc import Collection, Iterable, Sequence

from scopehooks.model import patterns
from scopehooks.model.folding import Paths
from scopehooks.model.generated import Generated, is_for_packages
from scopehooks.model.layer import PERSON, Layer, Origin, Writer
from scopehooks.model.session import Call
from scopehooks.model.who import Who
from scopehooks.ownership.ownership import Ownership


class Attribution:
    """For one look at the disk, which may find many thousands of files."""

    def __init__(self, ownership: Ownership, calls: Iterable[Call]) -> None:
        self._ownership = ownership
        self._calls = [
            call._replace(names=Paths(call.names), writes=Paths(call.writes), had_lines=frozenset(call.had_lines))
            for call in calls
        ]
        self._sources: dict[Generated, list[str]] = {}

    def of(self, path: str, changed_at: float = 0) -> Layer:
        """It is a running call's only if something ties it there. Otherwise each that runs a command is asked."""
        ownership, calls = self._ownership, self._calls
        work = ownership.files.get(path)
        earlier = work.layers if work else ()
        places = list(itertools.accumulate(path.split("/"), posixpath.join))
        commands = [call for call in calls if call.is_command]
        tied = (
            [call for call in calls if any(place in call.writes for place in places)][-1:]
            or [call for call in commands if path in call.names or (call.installs and is_for_packages(path))]
            or [call for call in commands if not call.is_background and self._has_a_hand_in(call, path, earlier)]
        )
        if len({call.session for call in tied}) == 1:
            layer = layer_of(ownership, tied[-1], path)
            is_one_agent = len({call.subagent for call in tied}) == 1
            return layer if is_one_agent else layer._replace(writer=layer.writer._replace(subagent=None))
        presumed = Layer() if tied else ownership.presumed(path, earlier, changed_at)
        if presumed.writer != PERSON:
            return presumed
        asked = [writer_of(ownership, call, path) for call in tied or commands]
        if asked and not earlier and ownership.is_held_apart(path) and not ownership.sharers(path):
            presumed = presumed._replace(origin=Origin.INTRUDED)  # whichever of them says that it made the change
        return presumed._replace(unsure_for=tuple(dict.fromkeys((*presumed.unsure_for, *asked))))

    def _has_a_hand_in(self, call: Call, path: str, earlier: Sequence[Layer]) -> bool:
        """It holds the path, or has lines in it or in the source that it is generated from."""
        ownership = self._ownership
        writer, holder = writer_of(ownership, call, path), ownership.holder(path)
        layers = itertools.chain(
            earlier, (one for source in self._dirty_sources(path) for one in ownership.layers(source))
        )
        holds = holder is not None and holder.name == writer.task
        return holds or path in call.had_lines or any(_is_by(call, writer, layer) for layer in layers)

    def _dirty_sources(self, path: str) -> list[str]:
        if not (generated := self._ownership.generated(path)):
            return []
        if generated not in self._sources:
            self._sources[generated] = [one for one in self._ownership.files if patterns.covers(generated.sources, one)]
        return self._sources[generated]


def layer_of(ownership: Ownership, call: Call, path: str) -> Layer:
    """For a change that this call made."""
    writer, holder = writer_of(ownership, call, path), ownership.holder(path)
    task, work = ownership.tasks.get(writer.task or ""), ownership.files.get(path)
    had_begun = work and any(one.origin == Origin.WRITTEN and _is_by(call, writer, one) for one in work.layers)
    is_welcome = had_begun or writer == PERSON or (task and ownership.shares(task, path))
    intrudes = holder and holder.name != writer.task and not is_welcome
    return Layer(writer, (), Origin.INTRUDED if intrudes else Origin.WRITTEN, None if call.is_under_way else call.id)


def by_actor(ownership: Ownership, who: Who, path: str) -> Layer:
    return layer_of(ownership, call_by(who, ownership.checkout, [path]), path)


def call_by(who: Who, checkout: str, paths: Collection[str]) -> Call:
    """Stands for a command that is known to have changed these files for `who`."""
    session, tasks = who.session_id if who.session_name else None, [task.name for task in who.tasks]
    call = Call("", checkout, session or "", who.subagent, tasks, writes=list(paths))
    return call._replace(is_command=True, is_under_way=True)


def writer_of(ownership: Ownership, call: Call, path: str) -> Writer:
    tasks = ownership.tasks_of(call)
    fitting = [task for task in tasks if ownership.would_hold(task, path) or ownership.shares(task, path)]
    chosen = fitting or (tasks if len(tasks) == 1 else [])
    return Writer(chosen[0].name if chosen else None, call.session or None, call.subagent)


def _is_by(call: Call, writer: Writer, layer: Layer) -> bool:
    is_same = layer.writer.session == call.session or (writer.task is not None and layer.writer.task == writer.task)
    return is_same and not layer.unsure_for
