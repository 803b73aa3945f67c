"""Builds a commit's manifest. The copy of a commit keeps its original's record."""

from collections.abc import Sequence
from typing import Any

from scopehooks.git import history
from scopehooks.guard import numbered_files, read_set
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.scene import Scene
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns, trailer
from scopehooks.model.audit import Verdict
from scopehooks.model.change import Change, Commit
from scopehooks.model.declaration import Declaration
from scopehooks.model.effect import Decision, MakeCommit
from scopehooks.model.finding import Rule, Why
from scopehooks.model.folding import Folding
from scopehooks.model.manifest import FileClass, FileRecord, Manifest, Rewrite
from scopehooks.model.notice import Topic
from scopehooks.model.symbols import SEPARATOR
from scopehooks.rules.dropped_commits import made_by, same_maker
from scopehooks.rules.symbols import own_part
lazy from scopehooks.audit.auditor import Auditor
lazy from scopehooks.rules.audit import no_manifest

MAX_REPLACED = 500


def record(scene: Scene, commit: Commit, effect: MakeCommit, decision: Decision) -> None:
    workspace, operation = scene.workspace, effect.operation
    originals = [c for c in (effect.head if effect.amends else None, operation.picking) if c]
    header, inherited = _header(workspace, commit, decision, [workspace.manifests.of(c) for c in originals])
    rewrites = (inherited[0].rewrites if inherited else ()) + _rewrite(workspace, commit, effect, decision, originals)
    if not decision.who.is_person and decision.authored:
        _follow_up(scene, effect, decision)
    changes = workspace.objects.changes(commit.parent, commit.id) if effect.amends else effect.changes
    files = _files(changes, decision, inherited)
    guessed = tuple(source.commit for source in effect.split.sources if source.is_guess)
    if taken := {file.path for file in files if file.file_class == FileClass.CARRIED}:
        is_plain_copy = (
            len(originals) == 1 and not decision.authored and _is_judged_alike(workspace, header, commit, originals[0])
        )
        squashed = [c for tip in operation.squashing for c in history.between(workspace.checkout, tip, [commit.parent])]
        replaced = [*([] if is_plain_copy else originals), *guessed, *squashed[:MAX_REPLACED]]
        header = header._replace(inherited=header.inherited + _findings_on(workspace, replaced, taken))
    sources = tuple(dict.fromkeys(header.sources + operation.merging + operation.squashing + guessed))
    evidence = evidence_for(workspace, commit.tree)
    workspace.manifests.save(
        header._replace(commit=commit.id, sources=sources, rewrites=rewrites, evidence=evidence, files=files)
    )


def _rewrite(
    workspace: Workspace, commit: Commit, effect: MakeCommit, decision: Decision, originals: list[str]
) -> tuple[Rewrite, ...]:
    operation, who = effect.operation, decision.who
    how = operation.name if operation.name and (operation.picking or operation.step) else "amend"
    for original in originals:
        workspace.store.record("rewrite", original, how=how, into=commit.id, actor=who.kind, task=who.name)
    return (Rewrite(how, tuple(originals), who.kind, who.name),) if originals else ()


def _follow_up(scene: Scene, effect: MakeCommit, decision: Decision) -> None:
    """What an agent is told as it commits. And a symbol that a task adds stays its own to change."""
    workspace, task = scene.workspace, decision.who.task
    numbered_files.tell_of_clashes(workspace, effect.head, decision.authored)
    if not task:
        return
    if task.declaration.read:
        read_set.tell_of_changes(workspace, task)
    in_part = (c for c in decision.authored if c.path in scene.ownership.split_files and own_part(task, c.path))
    touched = {change.path: found for change in in_part if (found := LiveFacts(scene).touched(change))}
    if made := [patterns.literal(path) + SEPARATOR + name for path, found in touched.items() for name in found.added]:
        with workspace.store.editing() as ledger:
            stored = ledger.tasks.get(task.name, task)
            stored.made = list(dict.fromkeys(stored.made + made))


def evidence_for(workspace: Workspace, tree: str, known: Sequence[dict[str, Any]] = ()) -> tuple[dict[str, Any], ...]:
    """The latest result of each check on exactly this content."""
    here = {event.data["check"]: event.data["result"] for event in workspace.store.events_of("evidence", tree)}
    commands = {result["command"] for result in here.values()}
    return (*(result for result in known if result.get("command") not in commands), *here.values())


def _is_judged_alike(workspace: Workspace, header: Manifest, copy: Commit, original: str) -> bool:
    """A commit with no record is judged by its trailers, which a reword may drop."""
    if header.actor != "unknown":
        return True
    return trailer.tasks_named(copy.message, True) == trailer.tasks_named(
        workspace.objects.commit(original).message, True
    )


def _findings_on(workspace: Workspace, commits: list[str], paths: set[str]) -> tuple[dict[str, Any], ...]:
    """These commits leave the history that reviewers read, and a squash must not clear what was wrong with them."""
    if not commits:
        return ()
    judged = Auditor(workspace).quietly(commits)
    flags = [flag for audited in judged for flag in audited.flags if flag.level >= Verdict.REVIEW]
    kept = [flag for flag in flags if flag.finding.path in paths or flag.finding.rule == Rule.OVERRIDE]
    kept += [
        no_manifest(Verdict.UNCHECKED, Why.REPLACED, audited.logged.commit.id)
        for audited in judged
        if audited.verdict == Verdict.UNCHECKED and any(change.path in paths for change in audited.logged.changes)
    ]
    return tuple(finding.to_json() | {"level": str(level)} for finding, level in dict.fromkeys(kept))


def _header(
    workspace: Workspace, commit: Commit, decision: Decision, earlier: list[Manifest | None]
) -> tuple[Manifest, list[Manifest]]:
    """With the manifests of the originals whose records it keeps."""
    who = decision.who
    if earlier and not decision.authored:
        header = earlier[0] or Manifest(commit.id, "unknown")
        inherited = [found for found in earlier if found and same_maker(header, found)]
    else:
        header = Manifest(commit.id, who.kind) if who.is_person else _for_agent(workspace, commit, decision)
        inherited = [found for found in earlier if found and made_by(who, found)]
    for found in inherited:
        header = _merged(header, found)
    if who.override:
        overridden = tuple(finding.to_json() for finding in decision.findings)
        header = header._replace(override=who.override, overridden=header.overridden + overridden)
        if overridden:
            workspace.tell(Topic.OVERRIDDEN, who.override)
    return header, inherited


def _for_agent(workspace: Workspace, commit: Commit, decision: Decision) -> Manifest:
    who, config = decision.who, workspace.plans.config()
    if who.task:
        declared, generated = who.task.declaration.plus(Declaration(tuple(who.task.made))), config.generated
    else:
        declared, generated = Declaration(tuple(map(patterns.literal, decision.own))), ()
    settings: dict[str, Any] = {
        "clone": workspace.clone if who.task else None,
        "protected": config.protected,
        "folding": workspace.checkout.folding,
        "generated": tuple(one._replace(by=None) for one in generated),
    }
    return Manifest(commit.id, who.kind, who.name, who.session_tag, declaration=declared, **settings)


def _merged(header: Manifest, earlier: Manifest) -> Manifest:
    """What excused the original's files must still be there to excuse them in the copy."""
    if earlier is header:
        return header
    declaration = header.declaration and (earlier.declaration or Declaration()).plus(header.declaration)
    return header._replace(
        declaration=declaration,
        folding=Folding.from_json(header.folding.to_json() + earlier.folding.to_json()),
        override=header.override or earlier.override,
        overridden=header.overridden + earlier.overridden,
        inherited=header.inherited + earlier.inherited,
        sources=header.sources + earlier.sources,
    )


def _files(changes: Sequence[Change], decision: Decision, inherited: list[Manifest]) -> tuple[FileRecord, ...]:
    earlier = {file.path: (file.file_class, file.notes) for manifest in inherited for file in manifest.files}
    records = []
    for change in changes:
        was, noted = earlier.get(change.path, (FileClass.CARRIED, {}))
        file_class, notes = decision.classes.get(change.path, (was, {}))
        records.append(FileRecord(change.path, change.status, change.blob, change.mode, file_class, noted | notes))
    return tuple(records)
