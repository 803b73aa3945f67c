"""Builds a commit's manifest. The copy of a commit keeps its original's record."""

from collections.abc import Sequence
from typing import Any

from scopehooks.git import history
from scopehooks.guard import numbered_files, read_set, signatures
from scopehooks.guard.judging import Judgement, Proposal
from scopehooks.guard.scene import Scene
from scopehooks.guard.symbol_scopes import note_made, with_symbols
from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns, trailer
from scopehooks.model.audit import Flag, Verdict
from scopehooks.model.change import Change, Commit
from scopehooks.model.declaration import Declaration
from scopehooks.model.finding import Finding, Rule, Why
from scopehooks.model.manifest import FileClass, FileRecord, Manifest, Rewrite
from scopehooks.model.notice import Topic
from scopehooks.rules.history import made_by, same_maker
from scopehooks.rules.symbols import applies, held_in

MAX_REPLACED = 500


def record(workspace: Workspace, scene: Scene, commit: Commit, proposal: Proposal, judgement: Judgement) -> None:
    actor, operation = judgement.actor, signatures.without_their_squash(workspace, scene, proposal.operation)
    originals = [c for c in (proposal.head if proposal.amends else None, operation.picking) if c]
    earlier = [workspace.manifests.of(original) for original in originals]
    if originals and not judgement.authored:
        header = earlier[0] or Manifest(commit.id, "unknown")
        inherited = [found for found in earlier if found and same_maker(header, found)]
    else:
        inherited = [found for found in earlier if found and made_by(actor, found)]
        header = _header(workspace, commit, judgement)
    for found in inherited:
        header = _merged(header, found)
    if actor.override:
        overridden = tuple(finding.to_json() for finding in judgement.findings)
        header = header._replace(override=actor.override, overridden=header.overridden + overridden)
        if overridden:
            workspace.tell(Topic.OVERRIDDEN, actor.override)
    rewrites = inherited[0].rewrites if inherited else ()
    if originals:
        how = operation.name if operation.name and (operation.picking or operation.step) else "amend"
        rewrites += (Rewrite(how, tuple(originals), actor.kind, actor.name),)
        for original in originals:
            workspace.store.record("rewrite", original, how=how, into=commit.id, actor=actor.kind, task=actor.name)

    if not actor.is_person and judgement.authored:
        numbered_files.tell_of_clashes(workspace, proposal.head, judgement.authored)
        if actor.task and actor.task.declaration.read:
            read_set.tell_of_changes(workspace, actor.task)

    changes = workspace.objects.changes(commit.parent, commit.id) if proposal.amends else proposal.changes
    own = {change.path for change in judgement.authored if not actor.is_person}
    board = with_symbols(scene.board, workspace.objects, [change for change in changes if change.path in own])
    if actor.task and board.touched:
        note_made(workspace, actor.task, board)
    if actor.task and (shared := own.intersection(actor.task.offered)):
        _note_spent(workspace, actor.task.name, shared)
    files = _files(scene._replace(board=board), changes, judgement, inherited)
    if taken := {file.path for file in files if file.file_class == FileClass.CARRIED}:
        is_plain_copy = (
            len(originals) == 1 and not judgement.authored and _is_judged_alike(workspace, header, commit, originals[0])
        )
        squashed = [c for tip in operation.squashing for c in history.between(workspace.checkout, tip, [commit.parent])]
        replaced = [*([] if is_plain_copy else originals), *judgement.guessed, *squashed[:MAX_REPLACED]]
        header = header._replace(inherited=header.inherited + _findings_on(workspace, replaced, taken))
    sources = tuple(dict.fromkeys(header.sources + operation.merging + operation.squashing + judgement.guessed))
    workspace.manifests.save(
        header._replace(
            commit=commit.id,
            sources=sources,
            rewrites=rewrites,
            evidence=evidence_for(workspace, commit.tree),
            files=files,
        )
    )


def evidence_for(workspace: Workspace, tree: str, known: Sequence[dict[str, Any]] = ()) -> tuple[dict[str, Any], ...]:
    """The latest result of each check on exactly this content."""
    here = {event.data["check"]: event.data["result"] for event in workspace.store.events_of("evidence", tree)}
    commands = {result["command"] for result in here.values()}
    return (*(result for result in known if result.get("command") not in commands), *here.values())


def _note_spent(workspace: Workspace, name: str, paths: set[str]) -> None:
    """Once committed, shared content is no longer this task's edit in waiting."""
    with workspace.store.editing() as claims:
        if task := claims.tasks.get(name):
            task.offered = {path: blob for path, blob in task.offered.items() if path not in paths}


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
    from scopehooks.audit.auditor import Auditor  # late, because few commits replace others

    notices = list(workspace.notices)
    judged = [audited for batch in Auditor(workspace).audit(commits) for audited in batch]
    workspace.notices = notices  # what a reviewer would be told is no news to a committer
    flags = [flag for audited in judged for flag in audited.flags if flag.level >= Verdict.REVIEW]
    kept = [flag for flag in flags if flag.finding.path in paths or flag.finding.rule == Rule.OVERRIDE]
    kept += [
        Flag(Finding(Rule.NO_MANIFEST, why=Why.REPLACED, commit=audited.logged.commit.id), Verdict.UNCHECKED)
        for audited in judged
        if audited.verdict == Verdict.UNCHECKED and any(change.path in paths for change in audited.logged.changes)
    ]
    return tuple(finding.to_json() | {"level": str(level)} for finding, level in dict.fromkeys(kept))


def _header(workspace: Workspace, commit: Commit, judgement: Judgement) -> Manifest:
    actor = judgement.actor
    if actor.is_person:
        return Manifest(commit.id, actor.kind)
    refused = {finding.path for finding in judgement.findings}
    own = Declaration(write=tuple(patterns.literal(c.path) for c in judgement.authored if c.path not in refused))
    declaration = (
        actor.task.declaration.plus(Declaration(tuple(actor.task.made))) if actor.task and actor.has_declared else own
    )
    config = workspace.plans.config()
    generated = tuple(entry._replace(by=None) for entry in config.generated) if actor.has_declared else ()
    return Manifest(
        commit.id,
        actor.kind,
        actor.name,
        actor.session_tag,
        declaration=declaration,
        protected=config.protected,
        generated=generated,
    )


def _merged(header: Manifest, earlier: Manifest) -> Manifest:
    """What excused the original's files must still be there to excuse them in the copy."""
    if earlier is header:
        return header
    declaration = header.declaration and (earlier.declaration or Declaration()).plus(header.declaration)
    return header._replace(
        declaration=declaration,
        override=header.override or earlier.override,
        overridden=header.overridden + earlier.overridden,
        inherited=header.inherited + earlier.inherited,
        sources=header.sources + earlier.sources,
    )


def _files(
    scene: Scene, changes: Sequence[Change], judgement: Judgement, inherited: list[Manifest]
) -> tuple[FileRecord, ...]:
    authored = {change.path for change in judgement.authored}
    earlier = {file.path: file for manifest in inherited for file in manifest.files}
    broken = {finding.path: finding for finding in judgement.findings if finding.rule != Rule.AMEND_WIP}
    records = []
    for change in changes:
        before = earlier.get(change.path)
        if change.path in authored:
            file_class, notes = _classify(scene, judgement, change.path, broken.get(change.path))
            found = scene.board.touched.get(change.path)
            symbols = {"symbols": sorted(found.changed + found.added)} if found and not found.whole_because else {}
            notes = (before.notes if before else {}) | notes | symbols
        else:
            file_class, notes = (before.file_class, before.notes) if before else (FileClass.CARRIED, {})
        records.append(FileRecord(change.path, change.status, change.blob, change.mode, file_class, notes))
    return tuple(records)


def _classify(scene: Scene, judgement: Judgement, path: str, finding: Finding | None) -> tuple[str, dict[str, Any]]:
    task = judgement.actor.task
    if finding:
        return FileClass.UNEXPECTED, {"rule": finding.rule} | ({"owner": finding.owner} if finding.owner else {})
    if not task:
        return FileClass.EXPECTED, {}
    declared = task.declaration
    if path in task.approvals and applies(declared.shared, path, scene.board.touched.get(path)):
        return FileClass.SHARED_APPROVED, {"approvedBy": task.approvals[path]["by"]}
    given = declared.minus(Declaration(write=tuple(task.widened), protected=tuple(task.widened)))
    touched = scene.board.touched.get(path)
    widened_symbol = touched is not None and any(map(touched.hits, held_in(task.widened, path)))
    flags = {
        "adopted": path in task.adopted.get(scene.board.checkout, ()),
        "widened": bool(task.widened)
        and (not (patterns.covers(given.write, path) and not widened_symbol) or patterns.covers(given.protected, path)),
    }
    return FileClass.CONCURRENT if path in task.mingled.get(scene.board.checkout, ()) else FileClass.EXPECTED, {
        name: True for name, is_set in flags.items() if is_set
    }
