"""Judging a commit after the fact, by the same path rules as the hooks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from scopehooks.model import patterns, trailer
from scopehooks.model.audit import Flag, Verdict
from scopehooks.model.change import Change, Commit
from scopehooks.model.config import Config
from scopehooks.model.declaration import Declaration
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.generated import Generated, lockfile_at
from scopehooks.model.manifest import FileClass, Manifest
from scopehooks.model.task import Task
from scopehooks.rules.ownership import Board
from scopehooks.rules.paths import Hazards, judge_for_task

Scopes = tuple[tuple[str, Declaration], ...]


@lru_cache(maxsize=1024)
def board_of(scopes: Scopes, protected: tuple[str, ...], generated: tuple[Generated, ...] = ()) -> Board:
    tasks = [Task(name, claimed_at=0, active_at=0, home="", plan=declaration) for name, declaration in scopes]
    return Board(tasks, "").under(Config(protected=protected, generated=generated))


def judge_fit(commit: Commit, changes: Sequence[Change], manifest: Manifest) -> Iterator[Flag]:
    """Where a manifest and its commit disagree."""

    def mismatch(path: str | None, why: Why | None, other: str | None = None) -> Flag:
        return Flag(Finding(Rule.MANIFEST_MISMATCH, path, why=why, commit=other), Verdict.VIOLATION)

    if manifest.commit != commit.id:
        yield mismatch(None, None, manifest.commit)
    listed = {file.path: file for file in manifest.files}
    for change in changes:
        file = listed.pop(change.path, None)
        if not file or (file.blob, file.status, file.mode) != (change.blob, change.status, change.mode):
            yield mismatch(change.path, Why.OTHER_CONTENT if file else Why.NOT_LISTED)
    for path in listed:
        yield mismatch(path, Why.NOT_CHANGED)


def judge_recorded(
    commit: Commit,
    authored: Sequence[Change],
    manifest: Manifest,
    hazards: Hazards,
    informed: Callable[[Board], Board] = lambda board: board,
) -> list[Flag]:
    """A manifest supplies the declaration and the excuses. The classes that it gives are worked out again."""
    if manifest.actor == "person" and not manifest.task:
        flags = [Flag(_hazard(c, hazards), Verdict.REVIEW) for c in authored if c.path in hazards and not c.old]
    else:
        name = manifest.task or ""
        board = board_of(((name, manifest.declaration or Declaration()),), manifest.protected, manifest.generated)
        flags = []
        if hazards or not all(_is_plainly_own(board, name, change.path) for change in authored):
            approved = {file.path for file in manifest.files if "approvedBy" in file.notes}
            found = judge_for_task(board.tasks[name], authored, informed(board), hazards)
            flags = [
                Flag(f, Verdict.VIOLATION) for f in found if f.rule != Rule.SHARED_UNAPPROVED or f.path not in approved
            ]
        if not (manifest.sources or manifest.rewrites):
            others = [other for other in trailer.tasks_named(commit.message) if other != name]
            flags += [Flag(Finding(Rule.WRONG_TRAILER, owner=other), Verdict.VIOLATION) for other in others]
    if manifest.override:
        flags.append(Flag(Finding(Rule.OVERRIDE, detail=manifest.override), Verdict.REVIEW))
    flags += inherited_flags(manifest) if manifest.inherited else ()
    for file in manifest.files:
        if file.file_class == FileClass.UNEXPECTED:
            finding = Finding.from_json(file.notes | {"path": file.path})
            flags.append(Flag(finding, Verdict.REVIEW if manifest.override else Verdict.VIOLATION))
        elif not file.notes:
            continue
        elif rule_taken := Rule.ADOPTED if file.notes.get("adopted") else file.notes.get("widened") and Rule.WIDENED:
            flags.append(Flag(Finding(rule_taken, file.path), Verdict.REVIEW))
    return flags


@lru_cache(maxsize=1 << 14)
def _is_plainly_own(board: Board, name: str, path: str) -> bool:
    """Whatever the change is, and whatever comes with it. A task edits the same files again and again."""
    depends_on_more = path in board.split_files or lockfile_at(path) or board.generated(path)
    return not depends_on_more and not judge_for_task(board.tasks[name], [Change(path, None, None)], board, {})


def inherited_flags(manifest: Manifest) -> list[Flag]:
    levels = {"review": Verdict.REVIEW, "unchecked": Verdict.UNCHECKED}
    return [
        Flag(Finding.from_json(data), levels.get(str(data.get("level")), Verdict.VIOLATION))
        for data in manifest.inherited
    ]


def judge_for_any_task(authored: Sequence[Change], protected: tuple[str, ...]) -> list[Flag]:
    """Whatever a task had declared, it may not commit these."""
    board = board_of((("", Declaration()),), protected)
    return [
        Flag(f, Verdict.VIOLATION)
        for f in judge_for_task(board.tasks[""], authored, board, {})
        if f.rule == Rule.PROTECTED
    ]


def judge_unnamed_owners(names: Sequence[str], authored: Sequence[Change], board: Board) -> list[Flag]:
    """The message names a task that is not known, and which may have claimed these paths while their owner was idle."""
    owners = ((change.path, board.owner(change.path)) for change in authored)
    return [
        Flag(Finding(Rule.FOREIGN, path, o.name), Verdict.REVIEW) for path, o in owners if o and o.name not in names
    ]


def judge_by_trailers(
    names: Sequence[str],
    authored: Sequence[Change],
    board: Board,
    hazards: Hazards,
    widened: Mapping[str, Sequence[str]],
) -> Iterator[Flag]:
    """Each path must suit one of the tasks that the message names. A squash names several."""
    by_task = [{f.path: f for f in judge_for_task(board.tasks[name], authored, board, hazards)} for name in names]
    for change in authored:
        findings = [found[change.path] for found in by_task if change.path in found]
        if len(findings) < len(names):
            granting = [(name, patterns.deciding(board.declared[name].write, change.path)) for name in names]
            if any(pattern in widened.get(name, ()) for name, pattern in granting):
                yield Flag(Finding(Rule.WIDENED, change.path), Verdict.REVIEW)
        elif shared := next((f for f in findings if f.rule == Rule.SHARED_UNAPPROVED), None):
            yield Flag(shared._replace(why=Why.APPROVAL_UNKNOWN), Verdict.REVIEW)
        else:
            yield Flag(next((f for f in findings if f.rule == Rule.PROTECTED), findings[0]), Verdict.VIOLATION)


def _hazard(change: Change, hazards: Hazards) -> Finding:
    return Finding(Rule.PROTECTED, change.path, why=hazards[change.path])
