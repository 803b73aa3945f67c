"""Judges commits in history. Each commit's files come from git, never from its manifest."""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from scopehooks.audit import merges
from scopehooks.audit.credits import with_credits
from scopehooks.audit.exchange import last_synced
from scopehooks.audit.holders_work import less_holders_work
from scopehooks.audit.originals import Originals
from scopehooks.audit.past import GitPast
from scopehooks.audit.past_claims import PastClaims
from scopehooks.audit.past_scopes import Known, PastScopes
from scopehooks.git import carried, log
from scopehooks.git.checkout import GitFailed
from scopehooks.guard.content_facts import ContentFacts
from scopehooks.guard.workspace import Workspace
from scopehooks.model import manifest as manifests
from scopehooks.model import trailer
from scopehooks.model.audit import Audited, Flag, Logged, Verdict
from scopehooks.model.change import Change, Commit, Entry
from scopehooks.model.config import DIRECTORY
from scopehooks.model.declaration import Declaration
from scopehooks.model.finding import Rule, Why
from scopehooks.model.manifest import FileClass, Manifest, UnreadableManifest
from scopehooks.model.notice import Topic
from scopehooks.model.operation import Operation, Split
from scopehooks.rules import audit as rules
from scopehooks.rules import traces, unhooked

_CROSSINGS = frozenset(
    (Rule.FOREIGN, Rule.GENERATED, Rule.OUT_OF_SCOPE, Rule.PROTECTED, Rule.SHARED_UNAPPROVED, Rule.UNDOES_WORK)
) | {Rule.STRAY_FILE}
_EXCUSED = (FileClass.SHARED_APPROVED, FileClass.CONCURRENT)


class Auditor:
    def __init__(self, workspace: Workspace, tips: Collection[str] = ()) -> None:
        """`tips` stand for the branches, in a repository that only borrows their objects."""
        self._workspace, self._tips = workspace, tips
        self._scopes = PastScopes(workspace)
        self._claims = PastClaims(workspace)
        self._originals = Originals(workspace)
        self._past = GitPast(workspace.checkout, workspace.objects)

    def audit(self, ids: Iterable[str], count_lines: bool = False) -> Iterator[list[Audited]]:
        checkout = self._workspace.checkout

        def read(some: list[str]) -> tuple[list[Logged], dict[str, Split | None]]:
            batch = log.read(checkout, some, count_lines)
            return batch, merges.split_all(checkout, batch)

        for batch, splits in log.in_batches(ids, read):
            self._past.move_to(batch)
            judged = [self._judge(logged, splits.get(logged.commit.id, Split(logged.changes))) for logged in batch]
            if count_lines:
                log.count_lines_of(checkout, [a.logged for a in judged if a.logged.is_merge and a.not_merged_in])
            if any(map(self._may_be_unfetched, judged)) and self._has_remote:
                self._workspace.tell(Topic.NOT_FETCHED)
            yield [with_credits(audited, self._originals) for audited in judged]

    def quietly(self, ids: Iterable[str]) -> list[Audited]:
        """What a reviewer would be told is no news to a committer."""
        notices = list(self._workspace.notices)
        judged = [audited for batch in self.audit(ids) for audited in batch]
        self._workspace.notices = notices
        return judged

    def is_new_here(self, newest: Iterable[Audited]) -> bool:
        """Nothing shows that this repository has ever used scopehooks."""
        return not (self._workspace.manifests.tip or self._has_settings or any(a.scopes for a in newest))

    def _may_be_unfetched(self, audited: Audited) -> bool:
        """A task's commit had a manifest where it was made. With settings but no notes, any commit may have had one."""
        is_missing = audited.manifest is None and audited.logged.made_at > self._last_synced
        return is_missing and bool(audited.scopes or (self._has_settings and not self._workspace.manifests.tip))

    @cached_property
    def _last_synced(self) -> float:
        return last_synced(self._workspace)

    @cached_property
    def _has_settings(self) -> bool:
        return self._workspace.objects.is_directory(self._workspace.checkout.resolve("HEAD"), DIRECTORY)

    @cached_property
    def _has_remote(self) -> bool:
        return bool(self._workspace.checkout.git("remote"))

    def _judge(self, logged: Logged, split: Split | None) -> Audited:
        manifest, flags = _read(logged)
        if logged.is_cut_off:
            return self._judge_cut_off(logged, manifest, flags)
        if logged.note is None and (original := self._originals.manifest_for(logged)):
            manifest, flags = (
                original,
                [rules.no_manifest(Verdict.CLEAN, Why.COPY, original.commit)],
            )
        elif manifest:
            flags += rules.judge_fit(logged.commit, logged.changes, manifest)
        is_recorded = manifest is not None and manifest.actor != "unknown"
        if not split:
            self._workspace.tell(Topic.SHALLOW)
            flags.append(rules.SHALLOW)
            return _concluded(logged, manifest, None, _scope_in(manifest) if manifest else {}, {}, flags)
        if manifest and is_recorded:
            authored = self._less_carried(logged.commit, split.authored, manifest)
        else:  # no hook has looked at the edits to what merged cleanly
            split = split._replace(authored=[*split.authored, *split.edited])
            authored = split.authored
        facts = ContentFacts(self._workspace.checkout, self._workspace.objects, logged.commit.parent)
        if not manifest or not is_recorded:
            return self._judge_unrecorded(logged, manifest, split, facts, flags)
        flags += rules.judge_recorded(logged.commit, authored, manifest, facts)
        if manifest.actor == "session":  # it declared nothing, and its hooks may not have heard of a claim yet
            claimed = self._claims.judge(logged.commit, authored, {}, facts)
            said = {flag.finding.path for flag in flags}
            flags += [flag._replace(level=Verdict.REVIEW) for flag in claimed if flag.finding.path not in said]
        classes = _classes(logged, authored, flags, FileClass.EXPECTED)
        for file in manifest.files:
            if file.file_class in _EXCUSED and classes.get(file.path) == FileClass.EXPECTED:
                classes[file.path] = file.file_class
        return _concluded(logged, manifest, "manifest", _scope_in(manifest), classes, flags)

    def _judge_unrecorded(
        self, logged: Logged, manifest: Manifest | None, split: Split, facts: ContentFacts, flags: list[Flag]
    ) -> Audited:
        commit, authored, is_merge = logged.commit, split.authored, logged.is_merge
        names = trailer.tasks_named(commit.message, in_squash=True)
        known = self._claims.widen(self._scopes.of(logged, names), commit, names) if names else None
        scopes = {name: known.declarations.get(name) for name in names} if known else {}
        judged_by = "trailer" if known and all(scopes.values()) else None
        if is_merge and not (judged_by or authored or split.dropped):
            return _concluded(logged, manifest, "parents", scopes, _classes(logged, authored, flags, None), flags)
        flags += self._by_trailers(logged, split, names, known, facts) if known else []
        flags += () if judged_by else traces.proofs(authored, facts.hazards(authored), facts.content)
        protected = {finding.path for finding, _ in flags if finding.rule == Rule.PROTECTED}
        signs = traces.signs(commit, authored, self._past, is_declared=bool(judged_by))
        flags += [sign for sign in signs if sign.finding.path not in protected]
        flags += rules.inherited_flags(manifest) if manifest else ()
        if logged.note is None or manifest:
            flags.append(
                rules.no_manifest(Verdict.CLEAN if judged_by and known and not known.problem else Verdict.UNCHECKED)
            )
        flags = list(dict.fromkeys(flags + self._as_unhooked(logged, authored, scopes, facts, flags)))
        classes = _classes(logged, authored, flags, FileClass.EXPECTED if judged_by else None)
        return _concluded(logged, manifest, judged_by, scopes, classes, flags)

    def _by_trailers(
        self, logged: Logged, split: Split, names: list[str], known: Known, facts: ContentFacts
    ) -> Iterator[Flag]:
        if known.problem:
            self._workspace.tell(Topic.UNREADABLE_CONFIG, known.problem)
        recorded = {} if logged.is_merge else self._originals.by_path(logged, split.authored, names)
        by_tasks = [c for c in split.authored if c.path not in recorded or recorded[c.path].actor != "person"]
        for change in (change for change in split.authored if change.path in recorded):
            # A task's file is judged below, beside the others. Its manifest only adds what it had noted.
            own = [change] if recorded[change.path].actor == "person" else []
            yield from rules.judge_recorded(logged.commit._replace(message=""), own, recorded[change.path], facts)
        scopes, config = known.declarations, known.config
        if all(name in scopes for name in names):
            yield from rules.judge_by_trailers(names, by_tasks, split.dropped, scopes, config, known.widened, facts)
        else:
            yield from rules.judge_unknown_task(names, by_tasks, scopes, config)

    def _as_unhooked(
        self,
        logged: Logged,
        authored: Sequence[Change],
        scopes: dict[str, Declaration | None],
        facts: ContentFacts,
        flags: Sequence[Flag],
    ) -> list[Flag]:
        """Not for a file that is refused already, or whose content a replaced commit's manifest has recorded."""
        commit = logged.commit
        claimed = self._claims.judge(commit, authored, scopes, facts)
        found = list(less_holders_work(self._workspace, commit, authored, claimed, self._tips))
        if (
            not scopes
            and unhooked.is_by_an_agent(commit)
            and self._workspace.objects.is_directory(commit.parent, DIRECTORY)
        ):
            found += unhooked.judge_protected(commit, authored, self._scopes.planned(commit.parent).config)
        if not found:
            return []
        settled = {flag.finding.path for flag in flags if flag.level == Verdict.VIOLATION}
        settled |= self._originals.by_path(logged, authored, list(scopes)).keys()
        return [flag for flag in found if flag.finding.path not in settled]

    def _judge_cut_off(self, logged: Logged, manifest: Manifest | None, flags: list[Flag]) -> Audited:
        """With no parent, all that can be checked is that the files which the manifest lists are as it says."""
        commit, objects = logged.commit, self._workspace.objects
        self._workspace.tell(Topic.SHALLOW)
        flags.append(rules.SHALLOW)
        if not manifest:
            return _concluded(logged, None, None, dict.fromkeys(trailer.tasks_named(commit.message, True)), {}, flags)
        for file in manifest.files:
            new = objects.entry(commit.id, file.path)
            old = None if file.status == "A" else Entry(new.mode if new and file.status == "M" else 0, "")
            logged.changes.append(Change(file.path, old, new))
        flags += rules.judge_fit(commit, logged.changes, manifest)
        if manifest.actor != "unknown":
            taken = {file.path for file in manifest.files if file.file_class == FileClass.CARRIED}
            authored = [change for change in logged.changes if change.path not in taken]
            flags += rules.judge_recorded(commit, authored, manifest, rules.NO_FACTS)
        return _concluded(
            logged, manifest, None, _scope_in(manifest), _classes(logged, logged.changes, flags, None), flags
        )

    def _less_carried(self, commit: Commit, changes: Sequence[Change], manifest: Manifest) -> Sequence[Change]:
        """Without what the manifest rightly says that a squash or pick brought in."""
        objects = self._workspace.objects
        if not (manifest.sources or manifest.rewrites):
            return changes
        claimed = {file.path for file in manifest.files if file.file_class == FileClass.CARRIED}
        if not (doubted := [change for change in changes if change.path in claimed]):
            return changes
        originals = manifest.rewrites[-1].commits if manifest.rewrites else ()
        # A source that never left its author's clone cannot be checked, and is taken on the manifest's word.
        if all(objects.find_commit(source) == source for source in (*manifest.sources, *originals)):
            operations = [Operation(squashing=manifest.sources), *(Operation(picking=c) for c in originals)]
            with contextlib.suppress(GitFailed):
                sources = [
                    s
                    for o in operations
                    for s in carried.sources_of(self._workspace.checkout, objects, commit.parent, o)
                ]
                claimed -= {
                    change.path for change in carried.split_files(objects, commit.parent, doubted, sources).authored
                }
        return [change for change in changes if change.path not in claimed]


def _read(logged: Logged) -> tuple[Manifest | None, list[Flag]]:
    try:
        return None if logged.note is None else manifests.decode(logged.note), []
    except UnreadableManifest as error:
        return None, [rules.bad_manifest(error)]


def _scope_in(manifest: Manifest) -> dict[str, Declaration | None]:
    return {manifest.task: manifest.declaration} if manifest.task else {}


def _classes(logged: Logged, authored: Sequence[Change], flags: list[Flag], passed: str | None) -> dict[str, str]:
    classes: dict[str, str] = {change.path: passed for change in authored} if passed else {}
    if len(authored) < len(logged.changes):
        classes |= dict.fromkeys({c.path for c in logged.changes} - {c.path for c in authored}, FileClass.CARRIED)
    for finding, _ in flags:
        if finding.path and finding.rule in _CROSSINGS:
            classes[finding.path] = FileClass.UNEXPECTED
    return classes


def _concluded(
    logged: Logged,
    manifest: Manifest | None,
    judged_by: str | None,
    scopes: dict[str, Declaration | None],
    classes: dict[str, str],
    flags: list[Flag],
) -> Audited:
    flags.sort(key=lambda flag: -flag.level)
    return Audited(logged, manifest, judged_by, scopes, classes, flags, flags[0].level if flags else Verdict.CLEAN)
