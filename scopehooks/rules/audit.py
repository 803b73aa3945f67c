"""Judging a commit after the fact: by the same judge as the hooks, and against its own manifest."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache

from scopehooks.model import folding, patterns, trailer
from scopehooks.model.audit import Flag, Verdict
from scopehooks.model.change import Change, Commit
from scopehooks.model.config import Config
from scopehooks.model.declaration import Declaration
from scopehooks.model.effect import Landed
from scopehooks.model.facts import Facts
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.generated import lockfile_at
from scopehooks.model.layer import Layer, Work, Writer
from scopehooks.model.ledger import Ledger
from scopehooks.model.manifest import FileClass, Manifest, NewerManifest, UnreadableManifest
from scopehooks.model.task import Approval, Task
from scopehooks.model.who import Session, Who
from scopehooks.ownership.ownership import Ownership
from scopehooks.rules import scope
from scopehooks.rules.case import Case
from scopehooks.rules.judge import judge
from scopehooks.rules.undoes_work import is_own_to_drop

Scopes = Mapping[str, Declaration]
SHALLOW = Flag(Finding(Rule.SHALLOW), Verdict.UNCHECKED)
_SESSION = Who(session=Session("then"), session_name="then")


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


def judge_recorded(commit: Commit, authored: Sequence[Change], manifest: Manifest, facts: Facts) -> list[Flag]:
    """A manifest supplies the declaration and the excuses. The classes that it gives are worked out again."""
    if manifest.actor == "person" and not manifest.task:
        hazards = facts.hazards(authored)
        added = (change.path for change in authored if change.path in hazards and not change.old)
        flags = [Flag(Finding(Rule.PROTECTED, path, why=hazards[path]), Verdict.REVIEW) for path in added]
    else:
        named = [] if manifest.sources or manifest.rewrites else trailer.tasks_named(commit.message)
        with folding.in_force(manifest.folding):
            found = [*_against_manifest(authored, manifest, facts)]
        found += [Finding(Rule.WRONG_TRAILER, owner=other) for other in named if other != manifest.task]
        flags = [Flag(finding, Verdict.VIOLATION) for finding in found]
    return flags + _noted_in(manifest)


def _against_manifest(authored: Sequence[Change], manifest: Manifest, facts: Facts) -> Sequence[Finding]:
    config = Config(protected=manifest.protected, generated=manifest.generated)
    name, declared = manifest.task if manifest.actor == "task" else None, manifest.declaration or Declaration()
    if not facts.hazards(authored) and all(
        _is_plainly_own(name, declared, config, c.path, manifest.folding) for c in authored
    ):
        return ()
    case = _then(name, {name or "": declared}, config, authored, facts)
    approved = {file.path: file.notes["approvedBy"] for file in manifest.files if "approvedBy" in file.notes}
    if case.who.task:
        case.who.task.approvals = {c.path: Approval(approved[c.path], c.blob) for c in authored if c.path in approved}
    return judge(case.who, Landed(authored), case.ownership, facts).findings


class _NoFacts(Facts):
    pass


NO_FACTS = _NoFacts()


@lru_cache(maxsize=1 << 14)
def _is_plainly_own(name: str | None, declared: Declaration, config: Config, path: str, _: folding.Folding) -> bool:
    """Whatever the change is, and whatever comes with it. A task edits the same files again and again."""
    changes = [Change(path, None, None)]
    who, ownership, facts = _then(name, {name or "": declared}, config, changes, NO_FACTS)
    depends_on_more = path in ownership.split_files or lockfile_at(path) or ownership.generated(path)
    return not depends_on_more and not judge(who, Landed(changes), ownership, facts).findings


def _then(name: str | None, scopes: Scopes, config: Config, changes: Sequence[Change], facts: Facts) -> Case:
    """History shows no uncommitted work, so a change in the committer's scope is taken for its own."""
    tasks = {key: Task(name=key, plan=declared) for key, declared in scopes.items() if key}
    who, files = Who((tasks[name],)) if name else _SESSION, dict[str, Work | None]()
    ownership = Ownership(Ledger(tasks), "", config, 0, files)
    own = Work((Layer(Writer(name, who.session_id)),))
    changed = {change.path for change in changes}
    for path in changed:
        holder = ownership.holder(path)
        if name:
            is_own = not holder or holder.name == name or ownership.shares(tasks[name], path)
            is_own = is_own or scope.is_declared(Case(who, ownership, facts), path, changed)
        else:
            is_own = patterns.covers(scopes[""].write, path)
        files[path] = own if is_own else None
    return Case(who, ownership, facts)


def _noted_in(manifest: Manifest) -> list[Flag]:
    flags = [Flag(Finding(Rule.OVERRIDE, detail=manifest.override), Verdict.REVIEW)] if manifest.override else []
    flags += inherited_flags(manifest) if manifest.inherited else ()
    for file in manifest.files:
        if file.file_class == FileClass.UNEXPECTED:
            finding = Finding.from_json(file.notes | {"path": file.path})
            flags.append(Flag(finding, Verdict.REVIEW if manifest.override else Verdict.VIOLATION))
        elif file.notes and (
            taken := Rule.ADOPTED if file.notes.get("adopted") else file.notes.get("widened") and Rule.WIDENED
        ):
            flags.append(Flag(Finding(taken, file.path), Verdict.REVIEW))
    return flags


def inherited_flags(manifest: Manifest) -> list[Flag]:
    levels = {"review": Verdict.REVIEW, "unchecked": Verdict.UNCHECKED}
    return [
        Flag(Finding.from_json(data), levels.get(str(data.get("level")), Verdict.VIOLATION))
        for data in manifest.inherited
    ]


def no_manifest(level: Verdict, why: Why | None = None, commit: str | None = None) -> Flag:
    return Flag(Finding(Rule.NO_MANIFEST, why=why, commit=commit), level)


def bad_manifest(error: UnreadableManifest) -> Flag:
    why, level = (Why.NEWER_FORMAT, Verdict.REVIEW) if isinstance(error, NewerManifest) else (None, Verdict.VIOLATION)
    return Flag(Finding(Rule.BAD_MANIFEST, why=why, detail=str(error)), level)


def judge_unknown_task(
    names: Sequence[str], authored: Sequence[Change], scopes: Scopes, config: Config
) -> Iterator[Flag]:
    """The message names a task that is not known, and which may have claimed these paths while their owner was idle."""
    case = _then(None, {**scopes, "": Declaration()}, config, (), NO_FACTS)
    for path in (change.path for change in authored):
        if protected := scope.judge_protected(case, path, None, {}):
            yield Flag(protected, Verdict.VIOLATION)
        if not scopes.keys().isdisjoint(names) and (holder := case.ownership.holder(path)) and holder.name not in names:
            yield Flag(Finding(Rule.FOREIGN, path, holder.name), Verdict.REVIEW)


def judge_by_trailers(
    names: Sequence[str],
    authored: Sequence[Change],
    dropped: Collection[str],
    scopes: Scopes,
    config: Config,
    widened: Mapping[str, Sequence[str]],
    facts: Facts,
) -> Iterator[Flag]:
    """Each path must suit one of the tasks that the message names. A squash names several."""
    cases = [_then(name, scopes, config, authored, facts) for name in names]
    by_task = [
        {f.path: f for f in judge(who, Landed(authored), ownership, facts).findings} for who, ownership, _ in cases
    ]
    for change in authored:
        findings = [found[change.path] for found in by_task if change.path in found]
        if len(findings) < len(names):
            if any(patterns.deciding(scopes[name].write, change.path) in widened.get(name, ()) for name in names):
                yield Flag(Finding(Rule.WIDENED, change.path), Verdict.REVIEW)
        elif shared := next((f for f in findings if f.rule == Rule.SHARED_UNAPPROVED), None):
            yield Flag(shared._replace(why=Why.APPROVAL_UNKNOWN), Verdict.REVIEW)
        else:
            yield Flag(next((f for f in findings if f.rule == Rule.PROTECTED), findings[0]), Verdict.VIOLATION)
    for path in dropped:
        if not any(is_own_to_drop(case, path) for case in cases):
            yield Flag(Finding(Rule.UNDOES_WORK, path, why=Why.DROPPED_FROM_MERGE), Verdict.VIOLATION)
