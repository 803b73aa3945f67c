"""Handles one event from a harness: judges a tool call before it runs, and records what it did afterwards."""

from collections.abc import Iterable
from pathlib import Path

from scopehooks.agents import ahead_of_files as files
from scopehooks.agents import foresight, hindsight, presence, reads
from scopehooks.agents.event import Event, Moment
from scopehooks.agents.foresight import Outline
from scopehooks.agents.harnesses import HARNESSES
from scopehooks.agents.places import Place, Places, real
from scopehooks.guard import acting, copying, edits
from scopehooks.model.actor import Session
from scopehooks.model.notice import Topic
from scopehooks.model.session import RESERVATION, Running


class Watcher:
    def __init__(self, places: Places, harness: str, event: Event, session: Session) -> None:
        self._places, self._harness, self._event, self._session = places, harness, event, session
        self._cwd = places.invocation.cwd / event.tool.directory
        places.on_open = self._attend

    def handle(self) -> None:
        moment, tool = self._event.moment, self._event.tool
        home = self._places.around(real(self._places.invocation.cwd))
        outline = foresight.outline(tool.command, self._cwd, self._places) if tool.command else Outline([])
        outline.reads += self._absolute(tool.reads)
        if moment == Moment.BEFORE_TOOL:
            self._before(outline)
        elif moment == Moment.AFTER_TOOL:
            self._after(outline)
        elif home and moment in (Moment.SESSION_START, Moment.SUBAGENT_START):
            self._checkpoint(home)
            presence.tell_holdings(home.workspace, home.scene)
        elif home:
            self._end_command(home, outline)
            with home.workspace.store.editing() as claims:
                presence.leave(claims, self._session, claims.sessions[self._root], self._event)
        if moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL) and moment in HARNESSES[self._harness].TELLS_AT:
            reading = files.grouped(self._places, outline.reads)
            for place in self._places.reached():
                reads.tell_of_changes(place.workspace, self._session, reading.get(place, ()))

    @property
    def _root(self) -> str:
        return self._session.root or ""

    def _attend(self, place: Place) -> None:
        with place.workspace.store.editing() as claims:
            presence.attend(place.workspace, claims, self._session, self._harness, self._event)

    def _before(self, outline: Outline) -> None:
        tool, places = self._event.tool, self._places
        edited = self._absolute(tool.writes + tool.removes)
        changing = {place for folder in outline.directories if (place := places.around(real(folder)))}
        if edited or outline.writes or changing:
            for place in places.reached():
                self._end_command(place, Outline([]))  # one that was declined, or that never reported its end
        files.forbid_bypass(places, edited)
        for place, paths in files.grouped(places, edited).items():
            if free := files.not_ignored(place, paths):
                self._reserve(place, free, tool.content)
        foresight.judge(places, outline.calls)
        for place in places.reached():
            if place.will_write:
                self._reserve(place, sorted(place.will_write), None)
        for place in changing:
            self._checkpoint(place, begins_command=True)

    def _reserve(self, place: Place, paths: list[str], content: str | None) -> None:
        """Judged and recorded under one lock, so that of two sessions that race for a file exactly one gets it."""
        workspace = place.workspace
        with acting.claims_settled(workspace) as claims:
            place.scene = acting.begin(workspace, claims)
            if content is not None:
                files.judge_write(place, paths, content)
            copying.copy_files(workspace, place.scene.board, [path for path in paths if place.is_dirty(path)], "edit")
            edits.record(workspace, claims, place.scene.actor, paths, workspace.now + RESERVATION)
        for path in paths:
            elsewhere = (
                made[0] for key, held in claims.edits.items() if key != place.checkout.id and (made := held.get(path))
            )
            if others := [claims.sessions[edit.session].name for edit in elsewhere if edit.session != self._root]:
                workspace.tell(Topic.ALSO_EDITED, path, *others)

    def _after(self, outline: Outline) -> None:
        tool, places = self._event.tool, self._places
        for folder in outline.directories:
            places.around(real(folder))
        written = files.grouped(places, [*self._absolute(tool.writes + tool.removes), *outline.writes])
        for place in places.reached() if tool.command else ():
            self._end_command(place, outline)
        for place, paths in written.items():
            workspace, paths = place.workspace, files.not_ignored(place, paths)
            with workspace.store.editing() as claims:
                # A command's target that is clean now was committed by it, or never written.
                changed = [path for path in paths if place.is_dirty(path)]
                edits.record(workspace, claims, acting.scene_of(workspace, claims).actor, changed)
                edits.end_reservations(workspace, claims, self._root, paths)
                edits.note_seen(workspace, changed)
                board = acting.scene_of(workspace, claims).board
            copying.copy_files(workspace, board, changed, "edit")
            reads.remember(workspace, self._session, paths, only_if_read=True)
        for place, paths in files.grouped(places, outline.reads).items():
            reads.remember(place.workspace, self._session, paths)

    def _checkpoint(self, place: Place, begins_command: bool = False) -> None:
        workspace = place.workspace
        with acting.claims_settled(workspace) as claims:
            changed = edits.checkpoint(workspace, claims)
            place.scene = scene = acting.scene_of(workspace, claims)
            if begins_command:
                task = scene.actor.name if scene.actor.has_declared else None
                stash = None if HARNESSES[self._harness].RUNS_GIT_HOOKS else place.checkout.resolve("refs/stash")
                command = Running(place.checkout.id, workspace.now, task, workspace.head, stash)
                claims.sessions[self._root].running[self._key(place)] = command
        copying.copy_files(workspace, scene.board, changed, "command")

    def _end_command(self, place: Place, outline: Outline) -> None:
        workspace = place.workspace
        claims = workspace.store.read()
        if not (command := claims.sessions[self._root].running.get(self._key(place))):
            return
        if not HARNESSES[self._harness].RUNS_GIT_HOOKS:
            others = {
                key
                for key, _, _ in edits.running_here(workspace, claims)
                if claims.sessions[key].harness == self._harness
            }
            hindsight.catch_up(
                place, acting.scene_of(workspace, claims), command, outline.git_commands, others <= {self._root}
            )
        has_ended_now = self._event.moment == Moment.AFTER_TOOL
        with workspace.store.editing() as claims:
            running = claims.sessions[self._root].running
            if not has_ended_now:  # nothing says when it ended, so what changed since may be anyone's
                running.pop(self._key(place), None)
            changed = edits.checkpoint(workspace, claims)
            running.pop(self._key(place), None)
            board = acting.scene_of(workspace, claims).board
        copying.copy_files(workspace, board, changed, "command")
        reads.remember(
            workspace, self._session, [path for path in changed if board.was_written_by_actor(path)], only_if_read=True
        )
        workspace.notices += workspace.observed if has_ended_now else []

    def _key(self, place: Place) -> str:
        return f"{self._session.subagent or ''} {place.checkout.id}"

    def _absolute(self, paths: Iterable[str]) -> list[Path]:
        return [self._places.invocation.cwd / path for path in paths]
