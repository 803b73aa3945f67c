"""Turns a git command into effects before it runs. Git itself is asked which files the command would reach."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property

from scopehooks.agents import ahead_of_commits, ahead_of_push
from scopehooks.agents.ahead_of_files import change, discard_ignored, disturb, overwrite
from scopehooks.agents.checkouts import Place, Places, real
from scopehooks.agents.shell import options
from scopehooks.agents.shell.git import GitCall
from scopehooks.agents.shell.options import Options
from scopehooks.agents.shell.reader import joined
from scopehooks.agents.shell.words import UNKNOWN
from scopehooks.git import intent, linked, long_options, operation, worktree
from scopehooks.git.checkout import Checkout
from scopehooks.git.worktree import DirtyFile
from scopehooks.guard.decisions import require
from scopehooks.harnesses import patch
from scopehooks.model import patterns
from scopehooks.model.effect import Finish, How, SwitchBranch, TakeStash

_VALUED = {
    "commit": (
        "-m",
        "--message",
        "-F",
        "--file",
        "-C",
        "-c",
        "-t",
        "--author",
        "--date",
        "--fixup",
        "--squash",
        "--trailer",
    ),
    "checkout": ("-b", "-B", "--orphan"),
    "switch": ("-c", "-C", "--orphan"),
    "restore": ("-s", "--source"),
    "stash": ("-m", "--message"),
    "update-ref": ("-m",),
    "push": ("-o",),
    "clean": ("-e", "--exclude"),
    "apply": ("-p", "-C"),
}
_DESTROY = ("checkout", "restore", "rm", "clean")
_CHOOSES_LATER = ("-p", "--patch", "-i", "--interactive", "--help", "-h")


class Ahead:
    def __init__(self, places: Places, place: Place, git: GitCall) -> None:
        assert git.cwd
        self.places, self.place, self.git = places, place, git
        self.checkout = place.checkout
        self.prefix = place.relative(real(git.cwd)) or ""

    @cached_property
    def given(self) -> Options:
        name, words = self.git.name, self.git.arguments
        has_long = any(word.startswith("--") and word != "--" for word in words)
        verb = [words[0] if words[0].isalpha() else "push"] if has_long and name in ("stash", "worktree") else []
        known = long_options.of(self.checkout, name, *verb) if has_long else []
        valued = [*_VALUED.get(name, ()), *(option[:-1] for option in known if option.endswith("="))]
        given = options.parse(options.spelled_out(words, known), valued)
        if file := given.value("--pathspec-from-file"):
            listed = self.git.content_of(file).split("\0" if given.has("--pathspec-file-nul") else "\n")
            return given._replace(after_dashes=[path for line in listed if (path := line.rstrip("\r"))] or [UNKNOWN])
        return given

    def judge(self) -> bool:
        """False for a command that is not known here."""
        judges: dict[str, Callable[[], None]] = {
            **dict.fromkeys(("add", "stage"), self._add),
            **dict.fromkeys(("merge", "rebase", "pull", "cherry-pick", "revert", "am"), self._integrate),
            **dict.fromkeys(("checkout", "switch"), self._checkout),
            **dict.fromkeys(("read-tree", "checkout-index"), self._plumbing),
            **dict.fromkeys(("branch", "update-ref"), self._set_ref),
            "apply": self._apply,
            "commit": self._commit,
            "push": lambda: ahead_of_push.judge(self.place, self.git, self.given, self.places.runs_git_hooks),
            "reset": self._reset,
            "restore": self._restore,
            "clean": self._clean,
            "stash": self._stash,
            "rm": self._remove,
            "mv": self._move,
            "worktree": self._worktree,
        }
        name = self.git.name
        if name in judges and (name in ("rebase", "commit", "apply") or not self.given.has(*_CHOOSES_LATER)):
            judges[self.git.name]()
        return self.git.name in judges

    def _dirty(self, pathspecs: Sequence[str] | None = None, untracked: bool = False) -> list[DirtyFile]:
        """With no pathspecs, the whole checkout's."""
        if pathspecs and UNKNOWN in "".join(pathspecs) and self.git.name in _DESTROY:
            return self._dirty(None, untracked)  # it may be any of them
        if pathspecs and all(re.fullmatch(r"[\w./][\w./ -]*", word) for word in pathspecs):  # plain paths need no git
            wanted = self._as_patterns(pathspecs)
            return [file for file in self._dirty(None, untracked) if patterns.covers(wanted, file.path)]
        if pathspecs:
            return worktree.dirty_matching(self.checkout, _known(pathspecs), self.prefix, untracked)
        return [file for file in self.place.dirty.values() if untracked or not file.is_untracked]

    def _discard(self, files: Sequence[DirtyFile], also: Sequence[str] = (), action: str = "discard") -> None:
        """`discard` goes back to HEAD, `restore` to the index, and `overwrite` to some other commit."""
        paths = {*(file.path for file in files), *also}
        disturb(self.place, "overwrite" if also else action, How.DISCARD, paths, self._named())
        self.place.will_unstage |= set() if action == "restore" else paths

    def _from_root(self, words: Sequence[str]) -> list[str]:
        """Those that are paths inside the checkout."""
        typed = (real(path, follows_link=False) for word in words if (path := joined(self.git.cwd, word)))
        return [path for path in map(self.place.relative, typed) if path is not None]

    def _as_patterns(self, words: Sequence[str]) -> list[str]:
        return [patterns.literal(path) or "**" for path in self._from_root(words)]

    def _named(self) -> set[str]:
        return set(self._from_root(self.given.all_operands))

    def _in_the_way(self, target: str | None) -> list[str]:
        """Untracked files that a forced move would replace."""
        commit = self.checkout.resolve(target) if target and UNKNOWN not in target else None
        untracked = (file.path for file in self._dirty(untracked=True) if file.is_untracked) if commit else ()
        return [path for path in untracked if self.place.workspace.objects.entry(commit, path)]

    def _unstage(self, files: Sequence[DirtyFile]) -> None:
        """That loses only what is staged and no longer on the disk."""
        disturb(
            self.place,
            "command",
            How.STAGE,
            [file.path for file in files if file.is_staged and file.differs_from_index],
        )
        self.place.will_unstage |= {file.path for file in files}
        self.place.will_stage -= self.place.will_unstage

    def _add(self) -> None:
        given = self.given
        takes_any = given.all_operands or given.has("-A", "--all", "-u", "--update")
        if given.has("-n", "--dry-run") or not takes_any or self._has_own_index():
            return
        found = self._dirty(given.all_operands, untracked=not given.has("-u", "--update"))
        paths = {file.path for file in found if file.differs_from_index}
        disturb(self.place, "add", How.STAGE, paths, self._named())
        self.place.will_stage |= paths | self._about_to_be_written(given.all_operands)
        self.place.will_unstage -= paths

    def _commit(self) -> None:
        given = self.given
        if given.has("--dry-run", "--help", "-h", "-p", "--patch"):
            return
        named = self._dirty(given.all_operands, untracked=True) if given.all_operands else []
        named = [file for file in named if not file.is_untracked or file.path in self.place.will_stage]
        taken = {file.path for file in (self._dirty() if given.has("-a", "--all") else named)}
        if given.has("-a", "--all") or given.all_operands:
            written, workspace = self._about_to_be_written(given.all_operands), self.place.workspace
            taken |= {path for path in written if workspace.objects.entry(workspace.head, path)}
        is_only = (bool(given.all_operands) or given.has("-o", "--only")) and not given.has("-i", "--include")
        messages = intent.messages(self.git.arguments)
        more = {"message": "\n\n".join(messages) or None, "named": self._named(), "takes_all": given.has("-a", "--all")}
        ahead_of_commits.commit(self.place, taken, is_only, given.has("--amend"), **more)

    def _reset(self) -> None:
        given = self.given
        target, pathspecs = self._revision_and_paths()
        if given.has("--hard"):
            self._discard(self._dirty(), self._in_the_way(target))
        elif given.has("--merge"):
            self._discard([file for file in self._dirty() if file.is_staged])
        elif not given.has("--soft"):
            self._unstage(self._dirty(pathspecs))
        if target and not pathspecs:
            self.place.will_take_in = {target}
            ahead_of_commits.move(self.place, target)

    def _restore(self) -> None:
        given = self.given
        if not given.all_operands:
            return
        is_staged, source = given.has("-S", "--staged"), given.value("-s", "--source")
        files = self._dirty(given.all_operands)
        if is_staged and not given.has("-W", "--worktree"):
            self._unstage(files)
        else:
            hit = [file for file in files if file.differs_from_index or is_staged or source]
            self._discard(hit, self._unlike(source, given.all_operands), _reach(source, is_staged))

    def _checkout(self) -> None:
        given = self.given
        source, pathspecs = (
            self._revision_and_paths() if self.git.name == "checkout" else (next(iter(given.operands), None), [])
        )
        if pathspecs and not given.has("-b", "-B"):
            hit = [file for file in self._dirty(pathspecs) if file.differs_from_index or source]
            self._discard(hit, self._unlike(source, pathspecs), _reach(source, bool(source)))
            return
        if given.has("-f", "--force", "--discard-changes"):
            self._discard(self._dirty(), self._in_the_way(source))
        elif given.has("-m", "--merge", "--conflict"):
            disturb(self.place, "autostash", How.STASH, [file.path for file in self._dirty()])
        if branch := given.value("-B", "-C"):
            ahead_of_commits.move(self.place, source or "HEAD", f"refs/heads/{branch}")
        if switch := self._switch(source):
            self.place.look()
            require(self.place.scene, "switch", switch)
            self.place.will_switch = switch
            self.place.moves_head = True
        elif branch:
            self.place.moves_head = True

    def _switch(self, source: str | None) -> SwitchBranch | None:
        """None where the checkout stays on its branch."""
        checkout, created = self.checkout, self.given.value("-b", "-B", "-c", "-C", "--orphan", "--create")
        if source == "-":
            source = checkout.attempt("rev-parse", "--abbrev-ref", "@{-1}").stdout.decode(errors="replace").strip()
        source, created = ((word and UNKNOWN in word and "<branch>") or word for word in (source, created))
        if self.given.has("-d", "--detach"):
            return SwitchBranch(None, start=source)
        if f"refs/heads/{created or source}" == checkout.branch() or (created or source) in (None, "HEAD"):
            return None
        if created or (source and self.given.has("-t", "--track")):
            return SwitchBranch(created or (source or "").partition("/")[2], True, source)
        is_commit = source and not checkout.resolve(f"refs/heads/{source}") and checkout.resolve(source)
        return SwitchBranch(None, start=source) if is_commit else SwitchBranch(source)

    def _set_ref(self) -> None:
        operands, is_branch = self.given.operands, self.git.name == "branch"
        if self.given.has("-d", "-D", "--delete", "-M", "-C"):
            self._delete_refs(operands[-1:] if self.given.has("-M", "-C") else operands, is_branch)
        elif operands and (self.given.has("-f", "--force") if is_branch else len(operands) > 1):
            ref = f"refs/heads/{operands[0]}" if is_branch else None if operands[0] == "HEAD" else operands[0]
            ahead_of_commits.move(self.place, operands[1] if operands[1:] else "HEAD", ref)

    def _delete_refs(self, names: Sequence[str], is_branch: bool) -> None:
        """A branch's reflog goes with it. Without force, git keeps one that is not merged."""
        if not is_branch or (self.given.has("-D", "-M", "-C", "-f", "--force") and not self.given.has("-r")):
            for name in names:
                ahead_of_commits.delete(self.place, f"refs/heads/{name}" if is_branch else name)

    def _plumbing(self) -> None:
        given = self.given
        if given.has("--prefix") or self._has_own_index():
            return
        if self.git.name == "read-tree" and given.has("-u") and given.has("--reset"):
            self._discard(self._dirty())
        elif self.git.name == "checkout-index" and given.has("-f", "--force"):
            self._discard([file for file in self._dirty(given.all_operands or ["."]) if file.differs_from_index])

    def _has_own_index(self) -> bool:
        return bool(self.git.changed.get("GIT_INDEX_FILE"))

    def _apply(self) -> None:
        given = self.given
        only_looks = given.has("--check", "--stat", "--numstat", "--summary") and not given.has("--apply")
        if not only_looks and not given.has("--cached", "--directory", "--include", "--exclude"):
            diff = "\n".join(map(self.git.content_of, given.all_operands or ["-"]))
            named = (self.checkout.root / path for path in patch.files_in_diff(diff, given.value("-p") or "1"))
            if not diff.strip() and given.has("-R", "--reverse"):  # a patch that cannot be seen may undo any change
                self._discard(self._dirty(), action="restore")
            # Git passes over what is outside the current directory.
            overwrite(self.places, [f for f in named if f.is_relative_to(self.checkout.root / self.prefix)])

    def _clean(self) -> None:
        if not self.given.has("-n", "--dry-run"):
            forces = sum(
                w == "--force" or (w.count("f") if re.fullmatch(r"-\w+", w) else 0) for w in self.git.arguments
            )
            flags = self.given.flags | ({"-ff": ""} if forces > 1 else {})
            reach = [] if UNKNOWN in "".join(self.given.all_operands) else self.given.all_operands
            doomed = worktree.would_clean(self.checkout, flags, reach, self.prefix)
            if self.given.has("-x", "-X"):
                secrets = [path for path in linked.ignored_secrets(self.checkout) if patterns.covers(doomed, path)]
                discard_ignored(self.place, "clean", set(secrets) - self._named())
            for checkout in self.checkout.siblings() if forces > 1 else ():
                if (inside := self.place.relative(checkout.root)) and patterns.covers(doomed, inside):
                    self._wipe(checkout)
            files = [
                file.path
                for file in self._dirty(untracked=True)
                if file.is_untracked and patterns.covers(doomed, file.path)
            ]
            disturb(self.place, "clean", How.DISCARD, files, self._named())

    def _stash(self) -> None:
        given, place = self.given, self.place
        verb, operands = (given.operands[0], given.all_operands[1:]) if given.operands else ("push", given.all_operands)
        if verb in ("push", "save"):
            files = self._dirty(
                operands if verb == "push" else None, given.has("-u", "--include-untracked", "-a", "--all")
            )
            paths = sorted(file.path for file in files if file.is_staged or not given.has("-S", "--staged"))
            disturb(place, "stash", How.STASH, paths, self._named())
            place.stashes[:0] = [None] * bool(paths or place.will_write)
        elif verb in ("pop", "apply", "drop", "branch", "clear") and UNKNOWN not in "".join(operands):
            named = re.fullmatch(r"(?:(?:refs/)?stash@\{)?(\d{1,6})}?", operands[-1]) if operands else None
            hit = slice(None) if verb == "clear" else slice(first := int(named[1]) if named else 0, first + 1)
            entries = list(filter(None, place.stashes[hit]))
            if verb == "apply" and operands and not named:  # any commit will do, listed or not
                commit = self.checkout.resolve(operands[-1])
                entries = [entry for entry in place.stashes if entry and entry == commit]
            require(place.scene, f"stash {verb}", TakeStash(entries))
            if verb in ("pop", "apply"):
                disturb(place, "command", How.OVERWRITE, [path for entry in entries for path in self._outdated(entry)])
            if verb != "apply":
                del place.stashes[hit]

    def _outdated(self, stash: str) -> list[str]:
        """A stash by path saves the whole index. These were left staged then, and have changed since."""
        objects = self.place.workspace.objects
        contents = worktree.stash_contents(objects, stash)
        saved = {path: objects.entry(stash, path) for path in contents.staged - contents.from_disk}
        now = worktree.disk_blobs(self.checkout, saved) if saved else {}
        return [path for path, entry in saved.items() if (entry and entry.blob) != now[path]]

    def _integrate(self) -> None:
        given, place = self.given, self.place
        if self.git.name in ("pull", "merge", "rebase") and not given.has("--onto", "-i"):
            place.will_take_in |= set(given.operands[self.git.name == "pull" :] or ["@{upstream}"])
        if given.has("--abort", "--skip", "--continue", "--quit"):
            require(place.scene, self.git.name, Finish())
            if given.has("--abort", "--skip") and operation.current(self.checkout).name:
                # A rebase ends with a hard reset. The others keep what is not staged.
                self._discard([file for file in self._dirty() if file.is_staged or self.git.name == "rebase"])
        elif self._autostashes():
            disturb(
                place,
                "pull" if self.git.name == "pull" else "autostash",
                How.STASH,
                [file.path for file in self._dirty()],
            )

    def _autostashes(self) -> bool:
        given, kind = self.given, self.git.name
        if given.has("--autostash", "--no-autostash") or kind not in ("pull", "rebase", "merge"):
            return given.has("--autostash")

        def setting(key: str) -> bool:
            value = self.git.settings.get(key.lower()) or self.checkout.setting(key)
            return value.lower() not in ("", "false", "no", "off", "0")

        if kind == "pull":
            rebases = given.value("--rebase", "-r") not in (None, "false") or (
                setting("pull.rebase") and not given.has("--no-rebase")
            )
            return setting("pull.autoStash") or setting("rebase.autoStash" if rebases else "merge.autoStash")
        return setting(f"{kind}.autoStash")

    def _remove(self) -> None:
        given = self.given
        if given.has("-n", "--dry-run") or not given.all_operands:
            return
        if given.has("--cached"):
            self._unstage(self._dirty(given.all_operands))
        else:
            removed = worktree.tracked_matching(self.checkout, _known(given.all_operands), self.prefix)
            removed += [file.path for file in self._dirty(given.all_operands)] if given.has("-f", "--force") else []
            change(self.place, How.DISCARD, removed, self._named())

    def _move(self) -> None:
        if not self.given.has("-n", "--dry-run") and (operands := self.given.all_operands):
            overwrites = self.given.has("-f", "--force") and not os.path.isdir(joined(self.git.cwd, operands[-1]) or "")
            moved = _known(operands if overwrites else operands[:-1])
            change(self.place, How.DISCARD, worktree.tracked_matching(self.checkout, moved, self.prefix), self._named())

    def _worktree(self) -> None:
        if self.given.operands[:1] != ["remove"] or not self.given.has("-f", "--force"):
            return  # without force, git keeps a worktree that has work in it
        typed = self.given.all_operands[-1]
        named = joined(self.git.cwd, typed)
        for checkout in self.checkout.siblings():
            is_meant = (named and checkout.inside(real(named)) == "") or checkout.root.as_posix().endswith("/" + typed)
            if is_meant:
                self._wipe(checkout)

    def _wipe(self, checkout: Checkout) -> None:
        if there := self.places.around(checkout.root):
            there.look_as(self.place)
            disturb(there, "command", How.DISCARD, there.dirty)

    def _revision_and_paths(self) -> tuple[str | None, list[str]]:
        operands, after = self.given.operands, self.given.after_dashes
        if after is not None:
            return next(iter(operands), None), after
        if operands == ["-"] or (self.git.name == "checkout" and len(operands) == 1 and self._is_remote(operands[0])):
            return operands[0], []
        is_revision = bool(operands) and (UNKNOWN in operands[0] or self.checkout.resolve(operands[0]) is not None)
        return (operands[0], operands[1:]) if is_revision else (None, operands)

    def _is_remote(self, name: str) -> bool:
        """Git makes a branch for a name that only a remote has."""
        is_plain = re.fullmatch(r"\w[\w./-]*", name) and not os.path.lexists(joined(self.git.cwd, name) or "")
        return bool(is_plain and self.checkout.git("for-each-ref", "--count=1", f"refs/remotes/*/{name}"))

    def _about_to_be_written(self, pathspecs: Sequence[str]) -> set[str]:
        wanted = self._as_patterns(pathspecs)
        return {path for path in self.place.will_write if not pathspecs or patterns.covers(wanted, path)}

    def _unlike(self, source: str | None, pathspecs: Sequence[str]) -> list[str]:
        """Clean files that would be overwritten from another commit."""
        commit = self.checkout.resolve(source) if source and UNKNOWN not in source else None
        return sorted(worktree.staged_matching(self.checkout, _known(pathspecs), self.prefix, commit)) if commit else []


def _reach(source: str | None, is_staged_too: bool) -> str:
    return "discard" if is_staged_too and source in (None, "HEAD") else "overwrite" if source else "restore"


def _known(pathspecs: Sequence[str]) -> list[str]:
    return [pathspec for pathspec in pathspecs if pathspec and UNKNOWN not in pathspec]
