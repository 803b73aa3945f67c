"""What install, uninstall and doctor say."""

from collections.abc import Iterator, Mapping, Sequence

from scopehooks.model.errors import SELF, Problem
from scopehooks.report.text import Reader

NOT_YET = "scopehooks installs its hooks the first time that a commit runs it, which needs `pre-commit install`."


def installed(directory: str, beside_others: bool, agents: Mapping[str, str | None], reader: Reader) -> Iterator[str]:
    yield f"Installed the hooks in {directory}, for every checkout of this repository."
    if beside_others:
        yield "The hooks that were there before still run."
    yield from _first_steps(agents, reader)


def installed_on_server(file: str) -> Iterator[str]:
    yield f"Installed {file}. Any other hook there still runs."
    yield "A push that would bring a violation to a branch is now refused."


def offered(title: str, name: str, obstacle: str, reader: Reader) -> str:
    command = reader.shell((SELF, "install", "--agent", name))
    return f"Added no hooks for {title}: {obstacle}. To add them, run `{command}`."


def to_commit(files: Sequence[str], reader: Reader) -> Iterator[str]:
    yield "Commit these settings, and have each hosted agent's setup install scopehooks and run `scopehooks install`."
    yield f"next: {reader.shell(('git', 'add', '-f', *(f':/{file}' for file in files)))}"


def unchanged(directory: str) -> str:
    return f"scopehooks already guards this repository, from {directory}."


def installed_by_framework(agents: Mapping[str, str | None], reader: Reader) -> Iterator[str]:
    yield "scopehooks has installed its own git hooks, to check amends, resets and stashes too."
    yield "They remove themselves when this entry goes. The command is at:"
    yield f"  {reader.shell([SELF])}"
    yield from _first_steps(agents, reader)


def uninstalled(removed: bool, store: str, entry_file: str | None) -> Iterator[str]:
    if removed:
        yield "Removed the hooks, and put back those that were there before."
        yield f"Manifests stay in refs/notes/scopehooks, and claims in {store}."
    else:
        yield "The hooks are not installed here."
    if entry_file:
        yield f"Remove the scopehooks entry from {entry_file} too, or the next commit will install them again."


def checked(checks: Sequence[tuple[str, Problem | None]], set_aside: str | None, reader: Reader) -> Iterator[str]:
    if set_aside:
        yield f"The damaged store is kept at {set_aside}."
        yield "Each task must claim again, with --adopt for the files that it has already changed."
    for subject, problem in checks:
        yield f"{'FAIL' if problem else 'ok':<5} {subject}"
        yield from (f"        {line}" for line in (problem.cause, *problem.hints)) if problem else ()
    if repair := next((problem.next_command for _, problem in checks if problem and problem.next_command), None):
        yield f"next: {reader.shell(repair)}"


def _first_steps(agents: Mapping[str, str | None], reader: Reader) -> Iterator[str]:
    """`agents` has each settings file with our hooks, and what its user must do if they are new there."""
    for file, reminder in agents.items():
        yield f"Added hooks to {file}. {reminder}" if reminder else f"{file} already has our hooks."
    if agents:
        yield "Those agents have nothing to declare: each commits its own lines."
        return
    yield f"Each agent now declares its paths with `{reader.shell((SELF, 'claim', '<task>', '<paths>'))}`,"
    yield "or works under a file in .scopehooks/tasks/ that SCOPEHOOKS_TASK names."


def stopped_framework() -> Iterator[str]:
    yield "scopehooks: stopped the framework, which had taken unstaged edits off the disk. They are put back."
    yield "It runs behind scopehooks from now on, so run the same command again:"
    yield "next: git <the same arguments>"
