"""The one place that turns a failure into words and an exit status."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from scopehooks.model.errors import CannotCheck, Problem
from scopehooks.model.notice import Notice
from scopehooks.model.refusal import Refusal
from scopehooks.report import advice, notices, refusal
from scopehooks.report.text import Reader, lines


def exit_code(failure: Exception) -> int:
    return 1 if isinstance(failure, Refusal) else _as_problem(failure).exit_code


def is_certain(failure: Exception | None) -> bool:
    return failure is None or exit_code(failure) != CannotCheck.exit_code


def cause(failure: Exception) -> str:
    return _as_problem(failure).cause


def on_stderr(
    told: Sequence[Notice], failure: Exception | None, reader: Callable[[], Reader], fallback: Sequence[str] = ()
) -> str:
    said = lines(map(notices.line, told))
    if failure is None:
        return said
    if isinstance(failure, Refusal):
        return said + refusal.render(failure, reader())
    problem = _as_problem(failure)
    command = problem.next_command or fallback
    kind = "could not check: " if isinstance(problem, CannotCheck) else ""
    ending = [f"next: {reader().shell(command)}"] if command else []
    return said + lines([f"scopehooks: {kind}{problem.cause}", *(f"  {hint}" for hint in problem.hints), *ending])


def as_json(failure: Exception, reader: Reader) -> dict[str, Any]:
    if isinstance(failure, Refusal):
        return {
            "ok": False,
            "error": f"{failure.action} refused",
            "task": failure.who.name,
            "findings": [finding.to_json() for finding in failure.findings],
            "next": reader.shell(advice.next_step(failure, reader).command),
        }
    problem = _as_problem(failure)
    command = reader.shell(problem.next_command) or None
    return {"ok": False, "error": problem.cause, "hints": problem.hints, "findings": [], "next": command}


def _as_problem(failure: Exception) -> Problem:
    if isinstance(failure, Problem):
        return failure
    if isinstance(failure, OSError):
        return CannotCheck(str(failure))
    frame = failure.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    place = f" at {Path(frame.tb_frame.f_code.co_filename).name}:{frame.tb_lineno}" if frame else ""
    return CannotCheck(
        f"{type(failure).__name__}{place}: {failure}", "This is a fault in scopehooks. Please report it."
    )
