"""Handles one event from a harness: judges a tool call before it runs, and records what it did afterwards."""

from collections.abc import Iterable
from pathlib import Path

from scopehooks.agents import after_command, command_line, presence, reads
from scopehooks.agents import ahead_of_files as files
from scopehooks.agents.checkouts import Place, Places, real
from scopehooks.agents.command_line import Outline
from scopehooks.git import history
from scopehooks.git.objects import blob_id
from scopehooks.guard import copies, edits, marks
from scopehooks.guard import scene as acting
from scopehooks.harnesses.event import Event, Moment, Tool
from scopehooks.harnesses.known import HARNESSES
from scopehooks.install import installer
from scopehooks.model.ledger import Ledger
from scopehooks.model.notice import Topic
from scopehooks.model.session import RESERVATION, Edit, Running
from scopehooks.model.who import Session

SIDE_BY_SIDE = 5.0  # seconds within which a harness starts calls that run in parallel


class Watcher:
    def __init__(self, places: Places, harness: str, event: Event, session: Session) -> None:
        self._places, self._harness, self._event, self._session = places, harness, event, session
        self._cwd = places.invocation.cwd / event.tool.directory
        places.on_open = self._attend

    def handle(self) -> None:
        moment, tool = self._event.moment, self._event.tool
        home = self._places.around(real(self._places.invocation.cwd))
        outline = command_line.outline(tool.command, self._cwd, self._places) if tool.command else Outline([])
        outline.reads += self._absolute(tool.reads)
        if moment == Moment.BEFORE_TOOL:
            self._before(outline)
        elif moment == Moment.AFTER_TOOL:
            self._after(outline)
        elif home and moment in (Moment.SESSION_START, Moment.SUBAGENT_START):
            self._checkpoint(home)
            presence.tell_holdings(home.workspace, home.scene)
        elif home:
            self._give_up_waiting(home, has_stopped=True)
            self._checkpoint(home)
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
                self._give_up_waiting(place, has_stopped=False)
        files.forbid_bypass(places, edited)
        for place, paths in files.grouped(places, edited).items():
            if free := files.not_ignored(place, paths):
                self._reserve(place, free, tool, self._call)
        command_line.judge(places, outline.calls)
        for place in places.reached():
            if place.will_write:
                # Codex reports no end for a patch that is sent through the shell.
                is_patch = any(call.program == "apply_patch" for call in outline.calls)
                self._reserve(place, sorted(place.will_write), None, None if is_patch else self._call)
        for place in changing:
            self._checkpoint(place, begins_command=True)

    def _reserve(self, place: Place, paths: list[str], tool: Tool | None, awaits: str | None) -> None:
        """Judged and recorded under one lock, so that of two sessions that race for a file exactly one gets it."""
        workspace = place.workspace
        with acting.claims_settled(workspace) as claims:
            place.scene = acting.begin(workspace, claims)
            if tool:
                edits_at = [(real(self._places.invocation.cwd / one.path), one) for one in tool.replacements]
                files.judge_write(place, paths, tool.content, edits_at)
            copies.copy_files(
                workspace, place.scene.board, edits.unseen(workspace, filter(place.is_dirty, paths)), "edit"
            )
            edits.record(workspace, claims, place.scene.actor, paths, workspace.now + RESERVATION, awaits)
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
                edits.note_seen(workspace, changed, now_clean=set(paths).difference(changed))
                board = acting.scene_of(workspace, claims).board
            if mingled := [path for path in changed if board.other_writers(path)[:1] == [board.owner(path)]]:
                workspace.tell(Topic.INTRUDED, "", *mingled)
            copies.copy_files(workspace, board, changed, "edit")
            reads.remember(workspace, self._session, paths, only_if_read=True)
        for place, paths in files.grouped(places, outline.reads).items():
            reads.remember(place.workspace, self._session, paths)

    def _checkpoint(self, place: Place, begins_command: bool = False) -> None:
        workspace = place.workspace
        with acting.claims_settled(workspace) as claims:
            changed = edits.checkpoint(workspace, claims, dirty=place.dirty_if_known())
            place.scene = scene = acting.scene_of(workspace, claims)
            if begins_command:
                task = scene.actor.name if scene.actor.has_declared else None
                tips = [] if HARNESSES[self._harness].RUNS_GIT_HOOKS else history.tips(place.checkout)
                command = Running(
                    place.checkout.id, workspace.now, task, self._session.subagent, self._call, workspace.head, tips
                )
                claims.sessions[self._root].running[f"{self._call} {place.checkout.id}"] = command
        copies.copy_files(workspace, scene.board, changed, "command")

    def _give_up_waiting(self, place: Place, has_stopped: bool) -> None:
        """This agent has moved on, so a call of its own that reported no end was declined, or runs beside this one."""
        workspace, subagent = place.workspace, self._session.subagent
        claims = workspace.store.read()
        waiting = {
            key: command for key, command in claims.sessions[self._root].running.items() if command.subagent == subagent
        }
        calls = {command.call for command in waiting.values()}
        if not waiting and not has_stopped:
            return

        def is_unconfirmed(edit: Edit) -> bool:
            is_ours = (edit.session, edit.subagent) == (self._root, subagent)
            return is_ours and bool(edit.awaits) and (has_stopped or (edit.awaits in calls and not edit.reserved_until))

        for command in waiting.values():
            self._catch_up(place, claims, command, set())
        with workspace.store.editing() as claims:
            claims.forget_edits(is_unconfirmed)
            changed = edits.checkpoint(workspace, claims, in_doubt=list(waiting.values()))
            for key, command in waiting.items():
                if has_stopped or workspace.now > command.started_at + SIDE_BY_SIDE:
                    claims.sessions[self._root].running.pop(key, None)
            board = acting.scene_of(workspace, claims).board
        copies.copy_files(workspace, board, changed, "command")

    def _end_command(self, place: Place, outline: Outline) -> None:
        workspace, key = place.workspace, f"{self._call} {place.checkout.id}"
        claims = workspace.store.read()
        if not (command := claims.sessions[self._root].running.get(key)):
            return
        self._catch_up(place, claims, command, outline.git_commands)
        was_dirty = {*command.cleaned, *(workspace.store.scratch(f"seen:{place.checkout.id}") or ())}
        with workspace.store.editing() as claims:
            changed = edits.checkpoint(workspace, claims)
            edits.confirm(claims, self._root, self._call)
            edits.end_reservations(
                workspace, claims, self._root, [p for p in claims.edits.get(place.checkout.id, ()) if p in changed]
            )
            claims.sessions[self._root].running.pop(key, None)
            marks.clear_marks(workspace, claims)
            scene = acting.scene_of(workspace, claims)
        # What a paused merge brought into others' files is committed work, and neither an intrusion nor a loss.
        brought = place.carried | place.operation.conflicts if changed and place.operation.is_carrying else set()
        theirs = {path for path in brought if (o := scene.board.owner(path)) and not scene.actor.holds(o.name)}
        copies.copy_files(workspace, scene.board, [path for path in changed if path not in theirs], "command")
        reads.remember(
            workspace, self._session, list(filter(scene.board.was_written_by_actor, changed)), only_if_read=True
        )
        for topic, _, paths in workspace.observed:
            if left := [path for path in paths if path not in theirs]:
                workspace.tell(topic, "", *left)
        after_command.tell_of_losses(place, scene, command, was_dirty)
        installer.restore_agent_settings(place.checkout)

    def _catch_up(self, place: Place, claims: Ledger, command: Running, git_commands: set[str]) -> None:
        if not HARNESSES[self._harness].RUNS_GIT_HOOKS and command.checkout == place.checkout.id:
            running = {
                key for key, record in claims.sessions.items() if record.running and record.harness == self._harness
            }
            after_command.catch_up(
                place, acting.scene_of(place.workspace, claims), command, git_commands, running <= {self._root}
            )

    @property
    def _call(self) -> str:
        tool = self._event.tool
        return self._event.call or blob_id(ascii((self._session.subagent, tool.command, tool.writes)).encode())

    def _absolute(self, paths: Iterable[str]) -> list[Path]:
        return [self._places.invocation.cwd / path for path in paths]
