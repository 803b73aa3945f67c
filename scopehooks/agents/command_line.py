"""Judges a whole command line, one program after another."""

import itertools
import os
import shlex
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from scopehooks.agents import ahead_of_files as files
from scopehooks.agents.ahead_of_git import Ahead
from scopehooks.agents.checkouts import Place, Places, real
from scopehooks.agents.listings import names_printed
from scopehooks.agents.shell import bypass, options, reader
from scopehooks.agents.shell.files import effect_of
from scopehooks.agents.shell.git import READ_ONLY, GitCall, git_call
from scopehooks.agents.shell.reader import Call, joined
from scopehooks.model.finding import Finding, Rule
from scopehooks.model.who import TASK_VARIABLE

_MOVE_HEAD = ("merge", "rebase", "pull", "cherry-pick", "revert", "am")


@dataclass
class Outline:
    """What a command line does, as far as can be told without looking at any repository."""

    calls: list[Call]
    reads: list[Path] = field(default_factory=list)
    writes: list[Path] = field(default_factory=list)
    directories: list[Path] = field(default_factory=list)  # where it may change files in other ways
    git_commands: set[str] = field(default_factory=set)


def outline(command: str, cwd: Path, places: Places) -> Outline:
    found = Outline(reader.calls(command, cwd, places.invocation.env, partial(names_printed, places)))
    for call in found.calls:
        if call.program == "git":
            git = git_call(call)
            found.git_commands.add(git.name)
            found.directories += [git.cwd or cwd] if git.name not in READ_ONLY else []
        else:
            effect = effect_of(call)
            found.reads += effect.reads
            found.writes += effect.writes
            found.directories += [] if effect.is_known else [call.cwd or cwd, *effect.removes]
    return found


def judge(places: Places, calls: list[Call], aliases: tuple[str, ...] = ()) -> None:
    for position, call in enumerate(calls):
        if call.program == "git":
            if not _is_in_new_repository(git := git_call(call), calls[:position]):
                _judge_git(places, git, aliases)
        elif call.program == "scopehooks":
            _judge_own_command(places, call)
        else:
            effect = effect_of(call)
            modes = (
                options.parse(call.words[1:]).all_operands if call.program == "chmod" and "+x" not in call.words else []
            )
            named = [path for word in modes if (path := joined(call.cwd, word))]
            files.forbid_bypass(places, [*effect.writes, *([] if effect.only else effect.removes), *named])
            files.judge_removal(places, effect.removes, effect.only)
            files.judge_overwrite(places, effect.writes)


def _is_in_new_repository(git: GitCall, earlier: list[Call]) -> bool:
    """A directory that is not there yet is part of the checkout around it, unless the line may make it otherwise."""
    absent = {folder.name for folder in (git.cwd, *git.cwd.parents) if not os.path.isdir(folder)} if git.cwd else ()
    if not absent or any(_may_make_a_repository(call) for call in earlier):
        return bool(absent)
    makers = {call.program for call in earlier if any(name in word for name in absent for word in call.words[1:])}
    # A script may have made it. The git hooks will still judge a commit, but nothing brings back what is discarded.
    return "mkdir" not in makers and (bool(makers) or git.name in ("add", "commit"))


def _may_make_a_repository(call: Call) -> bool:
    if call.program == "git":
        return git_call(call).name in ("init", "clone", "worktree", "submodule")
    return not {"clone", "--worktree"}.isdisjoint(call.words)


def _judge_git(places: Places, git: GitCall, aliases: tuple[str, ...]) -> None:
    place = places.around(git.cwd and real(git.cwd)) if git.name not in READ_ONLY else None
    if not place:
        return
    if how := bypass.by_git(git, places.invocation.env):
        files.refuse(place, "command", [Finding(Rule.BYPASS, detail=how)])
    if task := git.changed.get(TASK_VARIABLE):
        place.act_as(task)
    ahead = Ahead(places, place, git)
    if ahead.judge() or git.name in aliases:
        place.moves_head = place.moves_head or git.name in _MOVE_HEAD
    elif alias := git.settings.get(f"alias.{git.name}") or place.checkout.setting(f"alias.{git.name}"):
        # Git runs a shell alias from the root, with its arguments after it.
        line, cwd = (alias[1:], place.checkout.root) if alias.startswith("!") else (f"git {alias}", git.cwd)
        calls = reader.calls(f"{line} {shlex.join(git.arguments)}", cwd, places.invocation.env)
        settings = [word for key, value in git.settings.items() for word in ("-c", f"{key}={value}")]
        inner = [
            c._replace(words=["git", *settings, *c.words[1:]], changed=git.changed | c.changed)
            if c.program == "git"
            else c
            for c in calls
        ]
        judge(places, inner, (*aliases, git.name))


def _judge_own_command(places: Places, call: Call) -> None:
    if not (place := places.around(call.cwd and real(call.cwd))):
        return
    if call.words[1:2] == ["uninstall"] and not options.parse(call.words).has("-h", "--help"):
        files.refuse(place, "command", [Finding(Rule.BYPASS, detail="uninstalls scopehooks")])
    place.will_claim = place.will_claim or call.words[1:2] == ["claim"]
    adopted = (joined(call.cwd, after) for before, after in itertools.pairwise(call.words) if before == "--adopt")
    place.will_adopt |= {place.relative(real(path, follows_link=False)) for path in adopted if path}
    if call.words[1:2] == ["commit"]:
        _keep_siblings_apart(place, call)
        place.moves_head = True


def _keep_siblings_apart(place: Place, call: Call) -> None:
    """In its shell, a Claude Code subagent cannot be told from its siblings. Here it can."""
    actor, _, board = place.scene
    if not (actor.session and actor.session.subagent and not actor.session.parent):
        return
    given = options.parse(call.words[2:], ("-m", "--message", "-F", "--file", "--task", "--session", "--format"))
    named = [real(path, follows_link=False) for word in given.all_operands if (path := joined(call.cwd, word))]
    task = board.tasks.get(given.value("--task") or call.changed.get(TASK_VARIABLE, ""))
    taken = [path for path in place.dirty if not named or any(map((place.checkout.root / path).is_relative_to, named))]
    taken = [path for path in taken if not task or board.owner(path) is task]
    theirs = {path: w.name for path in taken for w in board.other_writers(path) if w.session == actor.session.root}
    findings = [Finding(Rule.FOREIGN, path, name) for path, name in theirs.items()]
    files.refuse(
        place, "commit", findings, [path for path in taken if board.was_written_by_actor(path) and path not in theirs]
    )
