"""Handles one event from a harness: has a tool call judged before it runs, and records what it did afterwards."""

import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from scopehooks.agents import after_command, command_line, edit_results, open_calls, presence
from scopehooks.agents import ahead_of_files as files
from scopehooks.agents.checkouts import Place, Places, real
from scopehooks.agents.command_line import Outline
from scopehooks.agents.shell import reader
from scopehooks.git import history
from scopehooks.git.objects import blob_id
from scopehooks.guard import disk, queue, reads
from scopehooks.guard.decisions import decide, enforce
from scopehooks.guard.identity import identify
from scopehooks.guard.live_facts import LiveFacts
from scopehooks.guard.look import Undo
from scopehooks.guard.scene import Scene
from scopehooks.harnesses.event import Event, Moment
from scopehooks.harnesses.known import HARNESSES
from scopehooks.install import installer
from scopehooks.model.effect import How, Write
from scopehooks.model.finding import Why
from scopehooks.model.notice import Topic
from scopehooks.model.session import Call
from scopehooks.model.who import Session

WRITE_PATIENCE = 2.0  # seconds for which an edit waits for another's write to the same file to end
MAX_TOLD = 500


def _is_bare_shell(call: reader.Call) -> bool:
    only_options = all(word.startswith("-") and word not in ("--version", "--help") for word in call.words[1:])
    return call.program in ("sh", "bash", "zsh", "dash", "ksh", "fish") and only_options


class Handler:
    def __init__(self, places: Places, harness: str, event: Event, session: Session) -> None:
        self._places, self._name, self._event, self._session = places, harness, event, session
        self._harness, self._tool = HARNESSES[harness], event.tool
        self._is_new = False
        places.on_open = self._attend

    def handle(self) -> None:
        moment, cwd = self._event.moment, self._places.invocation.cwd
        home = self._places.around(real(cwd))
        outline = self._outline()
        if moment == Moment.BEFORE_TOOL:
            self._before(outline)
        elif moment == Moment.AFTER_TOOL:
            self._after(outline)
        elif home and moment in (Moment.SESSION_START, Moment.SUBAGENT_START):
            presence.export_identity(self._event)
            home.scene.look(keep=True)
            presence.tell_holdings(home.scene)
        elif home:
            self._end_turn(home)
            if self._is_new and moment == Moment.PROMPT:  # not every harness says that a session has started
                presence.tell_holdings(home.scene)
        if moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL) and moment in self._harness.tells_at:
            reading = files.grouped(self._places, outline.reads)
            for place in self._places.reached():
                scene = Scene(place.workspace, place.workspace.store.read())
                reads.tell_of_changes(place.workspace, scene.who, reading.get(place, ()))
                reads.tell_of_losses(scene)
                queue.tell(scene)

    def _attend(self, place: Place) -> None:
        self._is_new |= presence.attend(place.workspace, self._session, self._name, self._event)

    def _outline(self) -> Outline:
        tool, cwd = self._tool, self._places.invocation.cwd
        outline = (
            command_line.outline(tool.command, cwd / tool.directory, self._places, tool.dialect)
            if tool.command
            else Outline([])
        )
        outline.reads += self._absolute(tool.reads)
        if tool.may_write is not None:  # watched as a program is that we do not know
            outline.named += map(real, self._absolute(tool.may_write))
            outline.directories += [cwd, *(path.parent for path in outline.named)]
        return outline

    def _before(self, outline: Outline) -> None:
        places, edited = self._places, self._edited()
        changing = {place for folder in outline.directories if (place := places.around(real(folder)))}
        for place in places.reached() if edited or outline.writes or changing else ():
            open_calls.move_on(place.scene, self._id)
        files.forbid_bypass(places, self._absolute(self._tool.writes + self._tool.removes))
        for place, typed in edited.items():
            self._announce_write(place, typed)
        command_line.judge(places, outline.calls)
        for place in changing if self._opens_unseen_shell(outline) else ():
            self._judge_unseen_input(place)
        for place in (place for place in places.reached() if place.will_write or place in changing):
            self._announce_command(place, outline, place in changing or self._goes_on(outline))

    def _goes_on(self, outline: Outline) -> bool:
        """After the harness has reported its end."""
        return self._tool.in_background or outline.leaves_running or self._opens_unseen_shell(outline)

    def _opens_unseen_shell(self, outline: Outline) -> bool:
        is_fed = not {"|", "<"}.isdisjoint(self._tool.command or "")
        return self._tool.takes_unseen_input and not is_fed and any(map(_is_bare_shell, outline.calls))

    def _judge_unseen_input(self, place: Place) -> None:
        """Anything may be typed there, so it is judged as if it discarded other agents' files."""
        place.look()
        who, ownership = place.scene.who, place.scene.ownership
        theirs = [
            path
            for path in place.scene.files
            if any(
                ownership.name_of(one.writer) and not ownership.is_own(who, one, True) for one in ownership.layers(path)
            )
        ]
        if theirs:
            place.workspace.tell(Topic.REMINDER, "no hook sees what you type into a shell. Make each command a call")
            files.disturb(place, "command", How.DISCARD, theirs)

    def _announce_write(self, place: Place, typed: dict[str, str]) -> None:
        """Judged and recorded under one lock, so that of two sessions that race for a file exactly one gets it."""
        scene, deadline = place.scene, time.monotonic() + WRITE_PATIENCE
        while True:
            with scene.editing():
                scene.look_at(typed, keep=True)
                facts = LiveFacts(scene)
                write = self._as_write(place, typed, facts)
                decision = decide(scene, write, facts)
                if not decision.findings:
                    expects = [change.blob for change in write.changes if change.blob]
                    open_calls.begin(scene, self._call(place)._replace(writes=list(typed), expects=expects))
            if not any(f.why == Why.BEING_WRITTEN for f in decision.findings) or time.monotonic() > deadline:
                break
            time.sleep(0.05)
        enforce(scene, "write", decision)
        presence.tell_of_other_checkouts(scene, typed)

    def _as_write(self, place: Place, typed: dict[str, str], facts: LiveFacts) -> Write:
        changes = []
        for path, name in typed.items():
            present = disk.read_file(place.checkout.root / path)
            change = facts.planned(path, edit_results.result_of(self._tool, name, present[1] if present else None))
            changes.append(change._replace(new=None) if name in self._tool.removes else change)
        return Write(
            changes, [path for path, name in typed.items() if name in (*self._tool.contents, *self._tool.removes)]
        )

    def _announce_command(self, place: Place, outline: Outline, is_command: bool) -> None:
        scene, runs_hooks = place.scene, self._harness.shell.runs_git_hooks
        with scene.editing():
            if is_command:
                place.look()
            else:
                scene.look_at(place.will_write, keep=True)
            call = self._call(place)._replace(
                writes=sorted(place.will_write),
                is_command=is_command,
                names=outline.names_in(place.checkout.root),
                had_lines=scene.ownership.work_of(scene.who)[:MAX_TOLD],
                installs=outline.installs,
                rewinds=outline.rewinds,
                commits=outline.commits,
                is_under_way=outline.is_unreported,
                was_unsure=scene.ownership.unsure_of(scene.who)[:MAX_TOLD],
                head=place.workspace.head,
                tips=[] if runs_hooks or not is_command else history.tips(place.checkout),
            )
            open_calls.begin(scene, call)
            for root in outline.new_worktrees:  # the same command may go on to work in it
                there = call._replace(checkout=f"worktrees/{root.name}", names=outline.names_in(root), had_lines=())
                open_calls.begin(scene, there._replace(writes=command_line.inside(root, outline.writes)))
        if not runs_hooks:
            after_command.sign_ahead(place, outline.git_commands)

    def _after(self, outline: Outline) -> None:
        places, edited = self._places, self._edited()
        written = {real(path) for path in (*outline.writes, *self._absolute(self._tool.writes))}
        for path in (*outline.directories, *written):
            places.around(real(path))
        for place in places.reached():
            call = open_calls.find(place.workspace.store.read(), self._call(place))
            if not call and place in edited:  # the hooks may have been installed while it ran
                call = self._call(place)._replace(writes=list(edited[place]))
            if call:
                self._end(place, call, outline, edited.get(place, {}))
            if written or outline.directories:
                installer.restore_agent_settings(place.checkout, written)
        for place, paths in files.grouped(places, outline.reads).items():
            reads.remember(
                place.workspace, identify(place.workspace, place.workspace.store.read()), paths, by_reading=True
            )

    def _end(self, place: Place, call: Call, outline: Outline, typed: dict[str, str]) -> None:
        scene, has_run = place.scene, call.is_command or bool(self._tool.command) or not self._event.has_failed
        if call.is_command and not self._harness.shell.runs_git_hooks:
            after_command.catch_up(scene, call, outline.git_commands)
        undo: dict[str, Undo] = {path: partial(self._undone, call, name) for path, name in typed.items()}
        stays = self._goes_on(outline)
        written = open_calls.end(scene, call, has_run, undo, stays)
        reads.remember(place.workspace, scene.who, [*written, *(call.writes if has_run else ())], by_reading=False)
        after_command.tell_of_harm(scene, call, written)

    def _undone(self, call: Call, typed: str, now: bytes) -> bytes | None:
        """A file that is not as expected was changed by someone else too, perhaps while the user was asked."""
        return (
            edit_results.before(self._tool, typed, now) if call.expects and blob_id(now) not in call.expects else None
        )

    def _end_turn(self, place: Place) -> None:
        scene = place.scene
        for call in open_calls.over(scene, self._event.finished, self._event.moment == Moment.SESSION_END):
            if call.is_command and not self._harness.shell.runs_git_hooks:
                after_command.catch_up(scene, call, set())
            open_calls.end(scene, call, has_run=call.is_under_way)
        scene.look(keep=True)
        presence.leave(scene, self._event)

    def _edited(self) -> dict[Place, dict[str, str]]:
        """Each file of an edit tool's call, with the path that the call gives for it."""
        found: dict[Place, dict[str, str]] = {}
        for typed in self._tool.writes + self._tool.removes:
            for place, paths in files.grouped(self._places, self._absolute([typed])).items():
                found.setdefault(place, {})[paths[0]] = typed
        kept = {place: {p: typed[p] for p in files.not_ignored(place, list(typed))} for place, typed in found.items()}
        return {place: typed for place, typed in kept.items() if typed}

    def _call(self, place: Place) -> Call:
        session = self._session.among(place.workspace.store.read().sessions)
        return Call(self._id, place.checkout.id, session.root or "", session.subagent, started_at=place.workspace.now)

    @property
    def _id(self) -> str:
        tool = self._tool
        return self._event.call or blob_id(
            ascii((self._session.subagent, tool.command, tool.writes, tool.removes, tool.may_write)).encode()
        )

    def _absolute(self, paths: Iterable[str]) -> list[Path]:
        return [self._places.invocation.cwd / path for path in paths]
