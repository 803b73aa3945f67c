"""Everything that stops a command is a kind, a cause and hints. `report.problem` renders it."""

from collections.abc import Sequence

# Stands for the scopehooks command in advice, which is not always on the reader's PATH.
SELF = "\0scopehooks"
SAME_ARGUMENTS = "<the same arguments>"


def asking(what: str) -> tuple[str, ...]:
    """The way forward where only someone else can act. A shell takes it for a comment."""
    return ("#", f"ask {what}")


class Problem(Exception):
    exit_code: int

    def __init__(self, cause: str, *hints: str, next_command: Sequence[str] = ()) -> None:
        super().__init__(cause)
        self.cause = cause
        self.hints = hints
        self.next_command = next_command


class Declined(Problem):
    """A well-formed request that the present state does not allow."""

    exit_code = 1


class BadInput(Problem):
    exit_code = 2


class CannotCheck(Problem):
    exit_code = 3
