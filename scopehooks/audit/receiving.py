"""Judges the commits of a push on the server: as `audit` does, and by the settings from before the push."""

from collections.abc import Collection, Iterator, Sequence

from scopehooks.audit.auditor import Auditor
from scopehooks.audit.past_scopes import PastScopes
from scopehooks.git import history, incoming, notes
from scopehooks.git.incoming import Update
from scopehooks.guard.content_facts import ContentFacts
from scopehooks.guard.workspace import Workspace
from scopehooks.model import config, team_claims
from scopehooks.model.audit import Audited, Flag, Verdict
from scopehooks.model.manifest import FileClass
from scopehooks.model.notice import Topic
from scopehooks.model.received import Received
from scopehooks.rules import receiving as rules

ALLOW_SETTING = "scopehooks.allow"
MAX_BRANCHES = 1000
_NOT_FOR_A_PUSHER = (Topic.NOT_FETCHED, Topic.SHALLOW)


def judge(server: Workspace, updates: Sequence[Update], since: int) -> list[Received]:
    """`since` is when the hook was installed."""
    checkout, judged = server.checkout, list[Received]()
    pushed_notes = next((update.new for update in updates if update.ref == notes.REF), None)
    refs = {notes.REF: pushed_notes or checkout.resolve(notes.REF), team_claims.REF: checkout.resolve(team_claims.REF)}
    typed = checkout.setting("--get-all", ALLOW_SETTING).split()
    allowed = {commit for word in typed if (commit := checkout.resolve(word))}
    tips = history.recent_branches(checkout, MAX_BRANCHES).values()
    default = server.head or next(iter(tips), None)
    with (
        incoming.scratch_view(checkout, {ref: to for ref, to in refs.items() if to}) as view,
        Workspace(server.invocation._replace(cwd=view.root, env={**view.env, "GIT_DIR": str(view.git_dir)})) as scratch,
    ):
        judge = _Judge(scratch, tips, allowed, since if default else None)
        for old, new, ref in updates:
            if new and ref.startswith("refs/heads/"):
                ids = incoming.on_no_branch(checkout, new, but=(earlier.tip for earlier in judged))
                judged.append(judge.branch(Received(ref, new), ids, standing=old or default))
        server.notices += [notice for notice in scratch.notices if notice.topic not in _NOT_FOR_A_PUSHER]
    return judged


class _Judge:
    def __init__(
        self, workspace: Workspace, tips: Collection[str], allowed: Collection[str], since: int | None
    ) -> None:
        self._workspace, self._allowed, self._since = workspace, allowed, since
        self._auditor = Auditor(workspace, tips)
        self._standing_plans, self._pushed_plans = PastScopes(workspace), PastScopes(workspace)

    def branch(self, received: Received, ids: Sequence[str], standing: str | None) -> Received:
        """`standing` is the commit whose settings were in force before the push."""
        edits = self._settings_edits(ids) if standing else []
        for audited in (one for batch in self._auditor.audit(ids) for one in batch):
            if audited.logged.commit.id in self._allowed:
                continue
            if more := [flag for flag in self._by_standing(audited, standing, edits) if flag not in audited.flags]:
                audited = audited._replace(flags=[*more, *audited.flags], verdict=Verdict.VIOLATION)
                received.settings_commit = edits[0] if edits else None
            if rules.is_refused(audited, self._since):
                received.refused.append(audited)
            elif audited.verdict >= Verdict.REVIEW and not audited.manifest:
                received.noted.append(audited)
        if received.refused:
            received.sound_base = self._sound_base(received, standing)
        return received

    def _settings_edits(self, ids: Sequence[str]) -> list[str]:
        objects = self._workspace.objects

        def is_edit(commit: str) -> bool:
            parents = objects.commit(commit).parents or (None,)
            mine = objects.directory_id(commit, config.DIRECTORY)
            return all(objects.directory_id(parent, config.DIRECTORY) != mine for parent in parents)

        return list(filter(is_edit, ids))

    def _by_standing(self, audited: Audited, standing: str | None, edits: Collection[str]) -> Iterator[Flag]:
        workspace, parent = self._workspace, audited.logged.commit.parent
        ids = (workspace.objects.directory_id(commit, config.DIRECTORY) for commit in (standing, parent))
        if not (standing and rules.is_bound_by_settings(audited)) or len(set(ids)) == 1:
            return
        before, then = self._standing_plans.planned(standing), self._pushed_plans.planned(parent)
        if before.problem:
            workspace.tell(Topic.UNREADABLE_CONFIG, before.problem)
        authored = [c for c in audited.logged.changes if audited.classes.get(c.path) != FileClass.CARRIED]
        facts = ContentFacts(workspace.checkout, workspace.objects, parent)
        # Task files that differ only since the branch is behind are no doing of this push.
        scopes = then.declarations | before.declarations if edits else {}
        yield from rules.judge_by_standing(audited, authored, before.config, scopes, facts)

    def _sound_base(self, received: Received, standing: str | None) -> str | None:
        """Going back past a merge of that commit would make what it brought look like the pusher's own."""
        checkout, objects = self._workspace.checkout, self._workspace.objects
        oldest = received.refused[-1].logged.commit.id
        bases = history.merge_bases(checkout, received.tip, standing) if standing else []
        parent = objects.commit(oldest).parent
        if not bases or (parent and history.is_ancestor(checkout, bases[0], parent)):
            return parent
        return bases[0]
