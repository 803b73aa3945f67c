"""Questions about the index and the files on disk. Git answers them: libgit2 cannot read every index."""

import ast
import os
import posixpath
import re
import stat
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from scopehooks.git.checkout import Checkout, nul_joined
from scopehooks.git.kept_status import KeptStatus, Questions
from scopehooks.git.objects import EMPTY_TREE, Objects
from scopehooks.model import patterns
from scopehooks.model.change import Change, Entry

MAX_PATHSPECS = 100  # past this, git is quicker at listing everything, and the command line may not fit
MAX_STASHES = 20


class DirtyFile(NamedTuple):
    path: str
    code: str  # as in `git status --short`

    @property
    def is_untracked(self) -> bool:
        return self.code == "??"

    @property
    def is_staged(self) -> bool:
        return self.code[0] not in " ?"

    @property
    def differs_from_index(self) -> bool:
        return self.code[1] != " "


def dirty_files(checkout: Checkout, within: Collection[str] | None = None, untracked: bool = True) -> list[DirtyFile]:
    """At least the dirty files at or under `within`. The caller filters, since there may be more."""
    if checkout.is_bare or (within is not None and not within):
        return []
    if not untracked:
        return scanned(checkout, within, untracked)
    found = _KEPT.of(checkout, set(_pathspecs(within)[1:] or [""]))
    return sorted(found, key=lambda file: (file.is_untracked, file.path))


def scanned(checkout: Checkout, within: Collection[str] | None = None, untracked: bool = True) -> list[DirtyFile]:
    return _parse_status(checkout, checkout.git(*_status(untracked), *_pathspecs(within)))


def dirty_matching(checkout: Checkout, pathspecs: Collection[str], prefix: str, untracked: bool) -> list[DirtyFile]:
    return _parse_status(checkout, _as_typed(checkout, prefix, _status(untracked), pathspecs))


def tracked_matching(checkout: Checkout, pathspecs: Collection[str], prefix: str) -> list[str]:
    return _as_typed(checkout, prefix, ("ls-files", "-z", "--full-name"), pathspecs).split("\0")[:-1]


def would_clean(checkout: Checkout, flags: Mapping[str, str], pathspecs: Collection[str], prefix: str) -> list[str]:
    """What `git clean` would remove, as patterns."""
    kept = [flag for flag in ("-d", "-x", "-X", "-ff") if flag in flags] + [
        f"-e{flags[f]}" for f in ("-e", "--exclude") if f in flags
    ]
    query = ("--no-literal-pathspecs", "-C", prefix or ".", "-c", "core.quotePath=true", "clean", "-n", *kept)
    said = checkout.attempt(*query, "--", *pathspecs, env={"LC_ALL": "C"}).stdout
    names = [
        ast.literal_eval("b" + name.decode()) if name[:1] == b'"' else name
        for name in re.findall(rb"^Would remove (.+)", said, re.M)
    ]
    found = (posixpath.normpath(posixpath.join(prefix, os.fsdecode(name))) for name in names)
    return [patterns.literal(path) for path in found]


def _as_typed(checkout: Checkout, prefix: str, command: Sequence[str], pathspecs: Collection[str]) -> str:
    """With pathspecs that a user typed in the directory `prefix`. Where git would reject them, nothing matches."""
    if not pathspecs:
        return ""
    return os.fsdecode(
        checkout.attempt("--no-literal-pathspecs", "-C", prefix or ".", *command, "--", *pathspecs).stdout
    )


def _status(untracked: bool) -> tuple[str, ...]:
    return "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", "-uall" if untracked else "-uno"


def _parse_status(checkout: Checkout, output: str) -> list[DirtyFile]:
    files = (DirtyFile(record[3:].removesuffix("/"), record[:2]) for record in output.split("\0")[:-1])
    # A file that is staged for deletion and still on the disk comes twice; the later record describes the disk.
    return list({file.path: file for file in files if not is_special(f"{checkout.root}/{file.path}")}.values())


def is_special(file: str) -> bool:
    """A device, pipe or socket is nobody's work. Git lists one that a sandbox has mounted over a file."""
    try:
        mode = os.lstat(file).st_mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISLNK(mode) or stat.S_ISDIR(mode))


def dirty_paths(checkout: Checkout, within: Collection[str] | None = None, untracked: bool = True) -> set[str]:
    return {file.path for file in dirty_files(checkout, within, untracked)}


def hidden_edits(checkout: Checkout) -> list[str]:
    """Changed files that git has been told not to look at, with skip-worktree or assume-unchanged."""
    records = (record.partition("\t") for record in checkout.git("ls-files", "-z", "-v", "-s").split("\0")[:-1])
    staged = {path: facts.split()[2] for facts, _, path in records if facts[0] != "H"}
    return [path for path, blob in disk_blobs(checkout, staged).items() if blob not in (None, staged[path])]


def staged_changes(checkout: Checkout, head: str | None, within: Collection[str] | None = None) -> list[Change]:
    return _differences(checkout, head, ["--cached", "--ita-invisible-in-index"], within)


def behind(checkout: Checkout, commit: str, paths: Collection[str]) -> set[str]:
    """The paths whose tracked files may not be as in `commit`. A file that was merely touched counts too."""
    return {change.path for change in _differences(checkout, commit, [], paths)}.intersection(paths)


def disk_blobs(checkout: Checkout, paths: Collection[str]) -> dict[str, str | None]:
    """The blob that `git add` would make of each path, or None where there is no file."""
    blobs: dict[str, str | None] = dict.fromkeys(paths)
    regular = []
    for path in paths:
        file = checkout.root / path
        if file.is_symlink():
            blobs[path] = checkout.git("hash-object", "--stdin", stdin=os.fsencode(os.readlink(file))).strip()
        elif file.is_file():
            regular.append(path)
        elif (file / ".git").exists():
            blobs[path] = checkout.git(f"--git-dir={file / '.git'}", "rev-parse", "HEAD").strip()
    if regular:
        quoted = "".join('"' + re.sub(r'["\\\n]', lambda m: f"\\{ord(m[0]):03o}", path) + '"\n' for path in regular)
        ids = checkout.git("hash-object", "--stdin-paths", stdin=os.fsencode(quoted)).split()
        blobs.update(zip(regular, ids, strict=True))
    return blobs


def ignored(checkout: Checkout, paths: Collection[str]) -> set[str]:
    query = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
    found = checkout.attempt(*query, stdin=nul_joined("./" + path for path in paths)).stdout
    return {path.removeprefix("./") for path in os.fsdecode(found).split("\0")[:-1]}


def ignored_entries(checkout: Checkout) -> list[str]:
    """A directory that is ignored whole stands for all that is in it."""
    listed = checkout.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [entry.removesuffix("/") for entry in listed.split("\0")[:-1]]


def excluding(checkout: Checkout, paths: Collection[str]) -> bytes:
    """The user's own excludes file, with these files added."""
    home = checkout.env.get("XDG_CONFIG_HOME") or f"{checkout.env.get('HOME')}/.config"
    file = checkout.root / (checkout.setting("--type=path", "core.excludesFile") or f"{home}/git/ignore")
    escaped = (re.sub(r"[][*?\\ ]", r"\\\g<0>", path) for path in paths if "\n" not in path)
    return (file.read_bytes() if file.is_file() else b"") + os.fsencode("".join(f"\n/{path}" for path in escaped))


def unmerged_paths(checkout: Checkout) -> list[str]:
    records = checkout.git("ls-files", "--unmerged", "--sparse", "-z").split("\0")[:-1]
    return list(dict.fromkeys(record.partition("\t")[2] for record in records))


def tracked_paths(checkout: Checkout, within: Collection[str] | None = None) -> list[str]:
    return checkout.git("ls-files", "-z", *_pathspecs(within)).split("\0")[:-1]


def directories(checkout: Checkout, commit: str | None) -> list[str]:
    return checkout.git("ls-tree", "-r", "-d", "-z", "--name-only", commit or EMPTY_TREE).split("\0")[:-1]


def submodule_paths(checkout: Checkout, gitmodules: Entry | None) -> set[str]:
    if not gitmodules:
        return set()
    source = ("--blob", gitmodules.blob) if gitmodules.blob else ("--file", ".gitmodules")  # not hashed yet
    records = checkout.setting(*source, "-z", "--get-regexp", r"^submodule\..*\.path$")
    return {record.partition("\n")[2] for record in records.split("\0")}


def parked_paths(checkout: Checkout, objects: Objects) -> set[str]:
    """Files whose edits are in an autostash, or in one of the latest stashes."""
    names = ("rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH")
    stashes = [*map(checkout.state_file, names), *stash_entries(checkout)[:MAX_STASHES]]
    return {path for stash in stashes if stash for path in stash_contents(objects, stash.strip()).everything}


def stash_entries(checkout: Checkout) -> list[str]:
    """Newest first. All checkouts share the one list."""
    return checkout.attempt("log", "--walk-reflogs", "--format=%H", "refs/stash", "--").stdout.decode().split()


class StashContents(NamedTuple):
    from_disk: set[str]  # unstaged edits and untracked files, which git records only if it is to take them
    staged: set[str]  # a stash holds the whole index, even with a pathspec

    @property
    def everything(self) -> set[str]:
        return self.from_disk | self.staged


def stash_contents(objects: Objects, stash: str) -> StashContents:
    def paths(old: str | None, new: str) -> set[str]:
        return {change.path for change in objects.changes(old, new)}

    parents = objects.commit(stash).parents
    if len(parents) < 2:
        return StashContents(set(), set())
    untracked = paths(None, parents[2]) if len(parents) > 2 else set()
    return StashContents(paths(parents[1], stash) | untracked, paths(parents[0], parents[1]))


def staged_matching(checkout: Checkout, pathspecs: Collection[str], prefix: str, commit: str = "HEAD") -> set[str]:
    return set(
        _as_typed(checkout, prefix, ("diff-index", "--cached", "--name-only", "-z", commit), pathspecs).split("\0")[:-1]
    )


def _differences(
    checkout: Checkout, commit: str | None, options: list[str], within: Collection[str] | None
) -> list[Change]:
    query = ["-z", "--no-renames", "--ignore-submodules=none", *options, commit or EMPTY_TREE]
    fields = checkout.git("diff-index", *query, *_pathspecs(within)).split("\0")
    records = zip(fields[::2], fields[1::2], strict=False)
    return [Change.from_raw(record, path) for record, path in records if not record.endswith("U")]


def _pathspecs(within: Collection[str] | None) -> list[str]:
    return ["--"] if within is None or len(within) > MAX_PATHSPECS or "" in within else ["--", *within]


_KEPT = KeptStatus(Questions(scanned, ignored))
