"""A dirty file is HEAD plus its layers: one for each writer's uncommitted change."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from scopehooks.model.change import Entry

PERSON_NAME = "person"  # stands beside the names of tasks and sessions


class Writer(NamedTuple):
    task: str | None = None
    session: str | None = None
    subagent: str | None = None


PERSON = Writer()


class Origin(StrEnum):
    WRITTEN = "written"
    INTRUDED = "intruded"  # into a path that another task held
    CARRIED = "carried"  # by a merge or pick that is paused. It is committed work, and nobody's here.


class Layer(NamedTuple):
    writer: Writer = PERSON  # the likeliest, while any is unsure
    unsure_for: tuple[Writer, ...] = ()  # each of these may have made it, and is asked
    origin: Origin = Origin.WRITTEN
    call: str | None = None  # the tool call whose end will confirm it. The user may yet decline that call.
    adopted_from: tuple[str, ...] = ()


class Line(NamedTuple):
    """Each number is a layer's position. A line that no layer added is HEAD's."""

    text: bytes
    added: int | None = None
    removed: int | None = None
    within: int | None = None  # the layer whose new block or file it lies in


class Work(NamedTuple):
    """One dirty file, as it was last seen."""

    layers: tuple[Layer, ...]
    base: Entry | None = None  # in HEAD
    seen: Entry | None = None  # on the disk, before any of git's filters
    stamp: tuple[int, ...] | None = None  # while the file has these times and this size, it need not be read
    lines: Sequence[Line] = ()  # only where there are several layers


# For a file whose writers are known, and whose content has yet to be looked at.
UNSEEN = Entry(0, "")
