"""The ways in which a layer changes hands. Each gives a function from a layer to what it becomes."""

from collections.abc import Callable, Collection

from scopehooks.model.layer import PERSON, PERSON_NAME, Layer, Origin, Writer
from scopehooks.model.who import Who
from scopehooks.ownership.ownership import Ownership, is_unsure, wrote

Relabel = Callable[[Layer], Layer]


def as_writer(who: Who) -> Writer:
    return Writer(who.task.name if who.task else None, who.session_id if who.session_name else None, who.subagent)


def taken(who: Who) -> Relabel:
    """What was in doubt is `who`'s."""

    def take(layer: Layer) -> Layer:
        own = next((writer for writer in layer.unsure_for if wrote(who, writer)), None)
        origin = Origin.INTRUDED if layer.origin == Origin.INTRUDED else Origin.WRITTEN
        return Layer(own, origin=origin) if own else layer

    return take


def named(session: str, origin: Origin = Origin.WRITTEN) -> Relabel:
    """A session whose edits no harness reports says that a change is its own."""
    return lambda layer: Layer(Writer(session=session), origin=origin) if layer == Layer(PERSON) else layer


def left(who: Who) -> Relabel:
    """What was in doubt is not `who`'s. Anyone else who was asked is still asked, unless it was theirs all along."""

    def leave(layer: Layer) -> Layer:
        if not is_unsure(who, layer):
            return layer
        others = tuple(writer for writer in layer.unsure_for if not wrote(who, writer))
        writer = PERSON if wrote(who, layer.writer) else layer.writer
        return layer._replace(writer=writer, unsure_for=() if others == (writer,) else others)

    return leave


def adopted(who: Who, ownership: Ownership, layers: Collection[Layer]) -> Relabel:
    """On the record, where it was not `who`'s already."""

    def adopt(layer: Layer) -> Layer:
        if layer not in layers:
            return layer
        if wrote(who, layer.writer):
            return Layer(as_writer(who), adopted_from=layer.adopted_from)
        earlier = (*layer.adopted_from, ownership.name_of(layer.writer) or PERSON_NAME)
        return layer if layer.origin == Origin.CARRIED else Layer(as_writer(who), adopted_from=earlier)

    return adopt


def approved(asking: Who, approver: Who, ownership: Ownership, path: str) -> Relabel:
    """To approve a change is to say that it is the asking task's."""
    is_known = bool(ownership.own(asking, path)) or ownership.is_in_doubt(asking, path)

    def give(layer: Layer) -> Layer:
        is_approvers = layer.origin != Origin.CARRIED and (layer.writer == PERSON or wrote(approver, layer.writer))
        return Layer(as_writer(asking)) if (is_unsure(asking, layer) if is_known else is_approvers) else layer

    return give


def claimed(task: str, who: Who, with_edits: bool) -> Relabel:
    """A session's own work goes to the task that it claims for it, and so does what that task alone may have made."""

    def claim(layer: Layer) -> Layer:
        writer = layer.writer
        if layer == Layer(PERSON, (Writer(task),)) or (
            with_edits and writer == PERSON and layer.origin != Origin.CARRIED
        ):
            return Layer(Writer(task))
        is_own = writer.session is not None and wrote(who, writer._replace(task=None))
        return layer._replace(writer=writer._replace(task=task), origin=Origin.WRITTEN) if is_own else layer

    return claim


def ended(session: str, calls: set[str], has_run: bool) -> Relabel:
    """A call that never reported its end may have been declined, so what changed meanwhile is in doubt."""

    def end(layer: Layer) -> Layer:
        if layer.writer.session != session or layer.call not in calls:
            return layer
        return layer._replace(call=None) if has_run else Layer(PERSON, (layer.writer,))

    return end


def renamed(rename: Callable[[Writer], Writer]) -> Relabel:
    """A writer that becomes a person is no longer asked about anything."""

    def apply(layer: Layer) -> Layer:
        writer = rename(layer.writer)
        asked = tuple(dict.fromkeys(one for one in map(rename, layer.unsure_for) if one != PERSON))
        return (
            Layer(PERSON, asked)
            if writer == PERSON != layer.writer
            else layer._replace(writer=writer, unsure_for=asked)
        )

    return apply


def to_present(ownership: Ownership) -> Relabel:
    """Work that comes back may be that of a task which has been released, or a session which is forgotten."""

    def present(writer: Writer) -> Writer:
        task = writer.task if writer.task in ownership.tasks else None
        return writer._replace(task=task) if writer.session in ownership.sessions else Writer(task)

    return lambda layer: renamed(present)(layer._replace(call=None))
