"""Turns a whole command line into effects, one program after another."""

import itertools
import os
import re
import shlex
from collections.abc import Iterator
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
from scopehooks.guard import reach
from scopehooks.guard.decisions import require
from scopehooks.model.effect import Bypass, How
from scopehooks.model.generated import PACKAGE_MANAGERS
from scopehooks.model.who import TASK_VARIABLE

_MOVE_HEAD = ("merge", "rebase", "pull", "cherry-pick", "revert", "am")


_REWINDS = ("reset", "revert", "am", "mv", "apply", "restore")
_ONLY_RUNS = ("run", "test", "start", "exec", "build", "dev", "dlx")  # as a package manager's first word
_NAME = re.compile(r"""[^\s'"`=,;:()<>]+""")
MAX_NAMES = 2000


@dataclass
class Outline:
    """What a command line does, as far as can be told without looking at any repository."""

    calls: list[Call]
    reads: list[Path] = field(default_factory=list)
    writes: list[Path] = field(default_factory=list)
    directories: list[Path] = field(default_factory=list)  # where it may change files in other ways
    git_commands: set[str] = field(default_factory=set)
    named: list[Path] = field(default_factory=list)  # by a program that may change them
    new_worktrees: list[Path] = field(default_factory=list)
    rewinds: bool = False

    @property
    def installs(self) -> bool:
        return any(c.program in PACKAGE_MANAGERS and not set(c.words[1:2]) & {*_ONLY_RUNS} for c in self.calls)

    @property
    def commits(self) -> bool:
        return any(call.program == "scopehooks" and call.words[1:2] in (["commit"], ["wait"]) for call in self.calls)

    @property
    def is_unreported(self) -> bool:
        """A harness may apply a patch that is sent through the shell itself, and report no end."""
        return any(call.program == "apply_patch" for call in self.calls)

    @property
    def leaves_running(self) -> bool:
        programs = [call.program for call in self.calls]
        return "&" in programs and "wait" not in programs

    def names_in(self, root: Path) -> list[str]:
        return inside(root, self.named)


def inside(root: Path, paths: list[Path]) -> list[str]:
    normal = (Path(os.path.normpath(path)) for path in paths)
    return list(dict.fromkeys(path.relative_to(root).as_posix() for path in normal if path.is_relative_to(root)))


def outline(command: str, cwd: Path, places: Places, dialect: str = "sh") -> Outline:
    """`dialect` is the language of the line: "sh" or "powershell"."""
    found = Outline(reader.calls(command, cwd, places.invocation.env, partial(names_printed, places), dialect))
    for call in found.calls:
        if call.program == "git":
            git = git_call(call)
            found.git_commands.add(git.name)
            found.new_worktrees += _made_by(git)
            found.rewinds |= git.name in _REWINDS or (git.name == "checkout" and "--" in git.arguments)
            may_change, call = git.name not in READ_ONLY, call._replace(cwd=git.cwd)
        else:
            effect = effect_of(call)
            found.reads += effect.reads
            found.writes += effect.writes
            found.directories += effect.removes
            may_change = not effect.is_known
        if may_change:
            found.directories.append(call.cwd or cwd)
            found.named += itertools.islice(_named(call), max(MAX_NAMES - len(found.named), 0))
    return found


def _made_by(git: GitCall) -> list[Path]:
    operands = options.parse(git.arguments, ("-b", "-B", "--reason")).all_operands if git.name == "worktree" else []
    return [real(path) for word in operands[1:2] if operands[0] == "add" and (path := joined(git.cwd, word))]


def _named(call: Call) -> Iterator[Path]:
    """A commit's message names no file, while a script that is given inline may."""
    pairs = itertools.pairwise(call.words)
    words = [
        word
        for before, word in pairs
        if not re.fullmatch(r"-\w*m|--message", before) or call.program not in ("git", "scopehooks")
    ]
    cwd, names = call.cwd and real(call.cwd), [*words, *_NAME.findall(" ".join([*words, call.stdin]))]
    return (
        real(path, follows_link=False) if os.path.isabs(name) else path for name in names if (path := joined(cwd, name))
    )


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
            files.remove(places, effect.removes, effect.only)
            files.overwrite(places, effect.writes, How.APPEND if effect.appends else How.OVERWRITE)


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
    place = places.around(git.cwd and real(git.cwd)) if git.name == "push" or git.name not in READ_ONLY else None
    if not place:
        return
    if how := bypass.by_git(git, places.invocation.env):
        require(place.scene, "command", Bypass(how))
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
        require(place.scene, "command", Bypass("uninstalls scopehooks"))
    place.will_claim = place.will_claim or call.words[1:2] == ["claim"]
    adopted = (joined(call.cwd, after) for before, after in itertools.pairwise(call.words) if before == "--adopt")
    place.will_adopt |= {place.relative(real(path, follows_link=False)) or "" for path in adopted if path}
    if call.words[1:2] == ["pull"]:
        place.will_take_in.add("@{upstream}")
        place.moves_head = True
    if call.words[1:2] == ["commit"]:
        _keep_siblings_apart(place, call)
        place.moves_head = True


def _keep_siblings_apart(place: Place, call: Call) -> None:
    """A subagent's shell may not say which it is. It is then known by being the only one whose commit is running."""
    scene, who = place.scene, place.scene.who
    rivals = [
        c for c in scene.ownership.calls if c.commits and c.session == who.session_id and c.subagent != who.subagent
    ]
    if rivals and who.subagent and who.session and not who.session.parent:
        given = options.parse(
            call.words[2:], ("-m", "--message", "-F", "--file", "--task", "--session", "--format", "--unsure")
        )
        typed = (real(path, follows_link=False) for word in given.all_operands if (path := joined(call.cwd, word)))
        named = {place.relative(path) or "" for path in typed}
        place.look()
        taken = scene.ownership.work_of(who._replace(session=who.session._replace(subagent=None)))
        files.disturb(place, "commit", How.STAGE, [path for path in taken if reach.is_under(path, named or None)])
