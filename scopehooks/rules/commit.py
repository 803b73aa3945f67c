"""A commit as a whole: who makes it, what it holds, and its message."""

from collections.abc import Collection, Sequence
from typing import Any

from scopehooks.model import patterns, trailer
from scopehooks.model.change import Change
from scopehooks.model.declaration import Declaration
from scopehooks.model.effect import Decision, MakeCommit
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.layer import PERSON, PERSON_NAME, Origin
from scopehooks.model.manifest import FileClass
from scopehooks.ownership.ownership import wrote
from scopehooks.rules import amend, lines, paths, scope, undoes_work, wrong_place
from scopehooks.rules.case import Case
from scopehooks.rules.symbols import held_in

_NOT_YOURS = (
    *(Rule.PROTECTED, Rule.GENERATED, Rule.SHARED_UNAPPROVED, Rule.FOREIGN, Rule.OUT_OF_SCOPE),
    *(Rule.PRE_EXISTING, Rule.CONCURRENT, Rule.UNSURE),
)


def judge_commit(whole: Case, commit: MakeCommit) -> Decision:
    authored = authored_in(whole, commit)
    named = {*commit.named, *_chosen_by_hand(whole, commit, authored), *_reviewed(whole, commit, authored)}
    case = paths.nearest_task(whole, authored, named)
    by_path = paths.judge_paths(case, authored, named, commit.operation.is_carrying)
    misplaced = wrong_place.judge_place(case, commit.operation, bool(authored)) if commit.from_checkout else []
    findings = [
        *_sweep(case, commit, authored, by_path),
        *_identity(case, commit, authored),
        *by_path,
        *misplaced,
        *undoes_work.judge_undone(case, commit, authored, {finding.path or "" for finding in by_path}),
        *_trailers(case, commit),
        *(amend.judge_amend(whole, commit) if commit.amends else ()),
    ]
    broken = {finding.path: finding for finding in findings if finding.rule != Rule.AMEND_WIP}
    is_made = commit.message is not None and (not findings or case.who.override or not commit.from_checkout)
    return Decision(
        case.who,
        findings,
        [change.path for change in authored if change.path not in broken],
        authored,
        {c.path: _classify(case, commit, c, named, broken.get(c.path)) for c in authored} if is_made else {},
        [c.path for c in authored if c.path in named and case.ownership.is_in_doubt(case.who, c.path)],
        accepts_branch=commit.from_checkout and not misplaced and wrong_place.has_moved(case, commit.operation),
    )


def authored_in(case: Case, commit: MakeCommit) -> list[Change]:
    """A mend to a cleanly merged file counts as carried, unless another agent has made it."""
    if commit.operation.is_unattended and commit.split.sources:
        return []

    def is_anothers(change: Change) -> bool:
        writers = (layer.writer for layer in case.ownership.layers(change.path) if layer.origin != Origin.CARRIED)
        return any(writer != PERSON and not wrote(case.who, writer) for writer in writers)

    return [*commit.split.authored, *filter(is_anothers, commit.split.edited)]


def _chosen_by_hand(case: Case, commit: MakeCommit, authored: Sequence[Change]) -> Collection[str]:
    """A change that is likeliest to be the committer's, and that it staged apart from the rest, is its own."""
    if commit.takes_all or commit.is_gathered:
        return ()
    likely = [
        change.path
        for change in authored
        if any(layer.unsure_for and wrote(case.who, layer.writer) for layer in case.ownership.layers(change.path))
    ]
    return () if likely and len(authored) > 1 and case.facts.takes_everything(commit.changes) else likely


def _reviewed(case: Case, commit: MakeCommit, authored: Sequence[Change]) -> list[str]:
    """The files in which a person has staged an idle session's work."""
    ownership, changes = case.ownership, authored if case.who.is_person and not commit.is_gathered else ()
    return [c.path for c in changes if any(ownership.is_idle(layer.writer) for layer in ownership.layers(c.path))]


def _identity(case: Case, commit: MakeCommit, authored: Sequence[Change]) -> list[Finding]:
    """A merge, a pick or a new message alone needs no task, and nor does an agent that names its files."""
    is_new = not (commit.amends or commit.split.sources or commit.operation.step)
    is_empty = commit.message is not None and is_new
    if not case.who.is_untraced or not (authored or is_empty):
        return []

    def is_declared(path: str) -> bool:
        return path in commit.named or any(layer.writer.session for layer in case.ownership.layers(path))

    is_named = authored and not case.who.unknown_task and all(is_declared(change.path) for change in authored)
    return [] if is_named else [Finding(Rule.NO_TASK)]


def _sweep(case: Case, commit: MakeCommit, authored: Sequence[Change], found: Sequence[Finding]) -> list[Finding]:
    """Whether it takes everything is a look at the whole checkout, so that is asked only when the answer matters."""
    is_by_name = all(change.path in commit.named for change in authored) and not commit.takes_all
    if commit.is_gathered or not commit.from_checkout or (is_by_name and len(authored) == 1):
        return []
    several, swept_in = len(authored) > 1, []
    if case.who.is_person and several:
        hazards = case.facts.hazards(authored)
        added = [change.path for change in authored if not change.old and change.path in hazards]
        added = [path for path in added if not case.facts.was_added_by_name(path)]
        forced = case.facts.ignored(added) if added else ()  # an ignored file takes `git add -f`, which is no accident
        swept_in = [Finding(Rule.PROTECTED, path, why=hazards[path]) for path in added if path not in forced]
    is_wrong = swept_in or any(f.rule in _NOT_YOURS and not f.is_about_a_part for f in found)
    is_banned = several and case.ownership.config.sweep == "always"
    layers = (layer for c in authored for layer in case.ownership.layers(c.path)) if case.who.is_person else ()
    is_mixed = (
        not commit.named and len({layer.writer.session for layer in layers if case.ownership.is_idle(layer.writer)}) > 1
    )
    if (is_wrong or is_banned or is_mixed) and case.facts.takes_everything(commit.changes):
        why = None if is_wrong else Why.SEVERAL_AGENTS if is_mixed else Why.CONFIG
        return [Finding(Rule.SWEEP, why=why), *swept_in]
    return []


def _trailers(case: Case, commit: MakeCommit) -> list[Finding]:
    who = case.who
    if who.is_person or not (named := trailer.tasks_named(commit.message or "")):
        return []
    quoted = [source.commit for source in commit.split.sources] + [commit.head] * bool(commit.operation.step)
    allowed = {who.name, *(task.name for task in who.tasks), *(who.took_over if commit.amends else ())}
    if not allowed.issuperset(named):
        allowed.update(name for other in quoted if other for name in trailer.tasks_named(case.facts.message(other)))
    return [Finding(Rule.WRONG_TRAILER, owner=name) for name in named if name not in allowed]


def _classify(
    case: Case, commit: MakeCommit, change: Change, named: Collection[str], finding: Finding | None
) -> tuple[str, dict[str, Any]]:
    """The file's class in the manifest, and what is noted beside it."""
    who, held = case.who, lines.held_by(case, change, named, commit.operation.is_carrying)
    earlier = [name for layer in held.own for name in layer.adopted_from]
    writers = case.ownership.writers([*held.others, *(held.own if who.is_person else ())])
    writers = list(dict.fromkeys([*earlier, *writers, *([who.name] if who.name and held.own else [])]))
    touched = None if who.is_person else case.touched(change)
    notes: dict[str, Any] = {
        "writers": writers if writers != [who.name or PERSON_NAME] else None,
        "adopted": bool(earlier),
    }
    if finding:
        file_class, notes = FileClass.UNEXPECTED, notes | {"rule": finding.rule, "owner": finding.owner}
    elif who.task and change.path in who.task.approvals and scope.is_shared(case, change.path, touched):
        file_class, notes = FileClass.SHARED_APPROVED, notes | {"approvedBy": who.task.approvals[change.path].by}
    else:
        file_class = FileClass.CONCURRENT if set(earlier) - {PERSON_NAME} else FileClass.EXPECTED
        notes["widened"] = _is_widened(case, change)
    symbols = {"symbols": sorted(touched.changed + touched.added)} if touched and not touched.whole_because else {}
    return file_class, {name: value for name, value in notes.items() if value} | symbols


def _is_widened(case: Case, change: Change) -> bool:
    """It is in a scope that the task gave itself."""
    if not (task := case.who.task) or not task.widened:
        return False
    given = task.declaration.minus(Declaration(write=tuple(task.widened), protected=tuple(task.widened)))
    touched = case.touched(change)
    by_symbol = touched is not None and any(map(touched.hits, held_in(task.widened, change.path)))
    return by_symbol or not patterns.covers(given.write, change.path) or patterns.covers(given.protected, change.path)
