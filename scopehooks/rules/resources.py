"""Which tasks can use one resource at the same time."""

from collections.abc import Iterable

from scopehooks.model.task import Task


def clashes(task: Task, name: str, mode: str, tasks: Iterable[Task]) -> list[Task]:
    """The holders that stand in the way. One whose lease ran out may have left the resource in any state."""

    def is_in_the_way(other: Task) -> bool:
        theirs = other.resources[name][0]
        return modes_clash(mode, theirs) and not (other.lapsed and theirs == "immutable")

    return [other for other in tasks if other.name != task.name and name in other.resources and is_in_the_way(other)]


def modes_clash(one: str, other: str) -> bool:
    return "exclusive" in (one, other) and "forbidden" not in (one, other)


def is_quarantined(task: Task, name: str) -> bool:
    return task.lapsed and name in task.resources and task.resources[name][0] in ("exclusive", "partitioned")
