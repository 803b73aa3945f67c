"""One working tree, and how to run git in it."""

import os
import re
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from scopehooks.git import refs
from scopehooks.git.discovery import installed_around
from scopehooks.model.environment import LOCATION_VARIABLES
from scopehooks.model.errors import BadInput, CannotCheck
from scopehooks.model.folding import Folding

MINIMUM_GIT = (2, 36)  # for `git hook run`
MAIN = "."
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_MOVES_WORK_TREE = re.compile(rb"^\s*(worktree\s*=|bare\s*=\s*true)", re.M | re.I)
_CORE_SECTION = re.compile(rb"^\s*\[core](.*?)(?=^\s*\[|\Z)", re.M | re.I | re.S)
_FOLDING_SETTING = re.compile(rb'^\s*(ignorecase|precomposeunicode)\b[ \t]*(=[ \t]*"?\w*)?', re.M)
_PATHSPEC_VARIABLES = ("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")

# Runs a command in a directory, with more variables, and returns its status. A file may take what it prints.
type Runner = Callable[[Sequence[str], Path, Mapping[str, str], Path | None], int]


class GitFailed(CannotCheck):
    pass


@dataclass(frozen=True)
class Checkout:
    root: Path
    git_dir: Path
    common_dir: Path
    is_bare: bool
    env: Mapping[str, str]  # the caller's, less what points git at a repository or an index
    index: Path | None = None  # where it is not the checkout's own

    @property
    def id(self) -> str:
        return MAIN if self.git_dir == self.common_dir else f"worktrees/{self.git_dir.name}"

    @cached_property
    def folding(self) -> Folding:
        """From the file where `init` and `clone` note what they find, since starting git would slow every call."""
        core = b"\n".join(_CORE_SECTION.findall((self.common_dir / "config").read_bytes())).lower()
        is_on = {
            name: not value or value.lstrip(b'= \t"') not in (b"", b"false", b"no", b"off", b"0")
            for name, value in _FOLDING_SETTING.findall(core)
        }
        return Folding(is_on.get(b"ignorecase", False), is_on.get(b"precomposeunicode", False))

    def inside(self, path: Path) -> str | None:
        """A real path, from the root, which is the empty string. None for one that is outside."""
        root, key = self._real_root, self.folding.key
        is_inside = Path(key(str(path))).is_relative_to(key(str(root)))
        return "/".join(path.parts[len(root.parts) :]) if is_inside else None

    def lies_in(self, folder: Path) -> bool:
        return Path(self.folding.key(str(self._real_root))).is_relative_to(self.folding.key(str(folder)))

    @cached_property
    def _real_root(self) -> Path:
        return self.root.resolve()

    def using(self, index: Path | None) -> Checkout:
        return replace(self, index=index)

    def attempt(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git for our own ends: no hooks fire, paths are literal, and no optional lock is taken."""
        return subprocess.run(**self.launch(args, env), input=stdin, capture_output=True)

    def launch(self, args: Iterable[str], env: Mapping[str, str] | None = None) -> dict[str, Any]:
        place = [f"--git-dir={self.git_dir}", *([] if self.is_bare else [f"--work-tree={self.root}"])]
        command = ["git", *place, *NO_HOOKS, "--no-optional-locks", "--literal-pathspecs", *args]
        plain = {name: value for name, value in self._environment().items() if name not in _PATHSPEC_VARIABLES}
        return {"args": command, "cwd": self.root, "env": plain | dict(env or {})}

    def git(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        done = self.attempt(*args, stdin=stdin, env=env)
        if done.returncode:
            name = next(arg for arg in args if arg != "-c" and "=" not in arg)
            raise GitFailed(f"git {name} failed", *os.fsdecode(done.stderr).splitlines())
        return os.fsdecode(done.stdout)

    def as_user(
        self, *args: str, env: Mapping[str, str] | None = None, capture: bool = False
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git as the user would: hooks fire, and unless captured, all that it prints goes to their stderr."""
        out, err = (subprocess.PIPE, subprocess.PIPE) if capture else (2, None)
        environment = self._environment() | dict(env or {})
        return subprocess.run(["git", *args], cwd=self.root, env=environment, stdout=out, stderr=err)

    def resolve(self, revision: str) -> str | None:
        if loose := refs.read(self.git_dir, self.common_dir, revision):
            return loose
        done = self.attempt("rev-parse", "-q", "--verify", "--end-of-options", revision + "^{commit}")
        return None if done.returncode else done.stdout.decode().strip()

    def branch(self) -> str | None:
        """The full name of the checked-out branch, which may have no commit yet."""
        head = (self.state_file("HEAD") or "").strip()
        if head != "ref: refs/heads/.invalid":  # which reftable leaves in the file
            return head.removeprefix("ref: ") if head.startswith("ref: ") else None
        return os.fsdecode(self.attempt("symbolic-ref", "-q", "HEAD").stdout).strip() or None

    def setting(self, *query: str) -> str:
        return os.fsdecode(self.attempt("config", *query).stdout).strip()

    def state_file(self, name: str) -> str | None:
        try:
            with open(f"{self.git_dir}/{name}", "rb", buffering=0) as stream:  # most are absent, and a Path is slow
                return os.fsdecode(stream.read())
        except FileNotFoundError:
            return None

    @property
    def has_loose_refs(self) -> bool:
        return not (self.common_dir / "reftable").exists()

    def shares(self, branch: str) -> bool:
        """Whether two checkouts are on this branch, as `worktree add --force` allows."""
        if not (self.common_dir / "worktrees").exists():
            return False
        heads = [self.common_dir / "HEAD", *self.common_dir.glob("worktrees/*/HEAD")]
        return sum(head.read_bytes().strip() == os.fsencode(f"ref: {branch}") for head in heads) > 1

    def siblings(self, on_branch: str | None = None) -> list[Checkout]:
        """Every checkout of this repository that is on the disk, this one included."""
        found = []
        for record in self.git("worktree", "list", "--porcelain", "-z").split("\0\0"):
            facts = dict(line.partition(" ")[::2] for line in record.split("\0"))
            wanted = "worktree" in facts and "bare" not in facts and on_branch in (None, facts.get("branch"))
            if wanted and os.path.exists(f"{facts['worktree']}/.git"):
                found.append(locate(Path(facts["worktree"]), self.env))
        listed = self.is_bare or on_branch or any(checkout.id == self.id for checkout in found)
        return found if listed else [self, *found]  # git lists a submodule's main checkout by its git directory

    def _environment(self) -> dict[str, str]:
        return {**self.env, "GIT_INDEX_FILE": str(self.index)} if self.index else dict(self.env)


def locate(cwd: Path, env: Mapping[str, str], git_env: Mapping[str, str] | None = None) -> Checkout:
    """`env` says where the repository is. Git is run with `git_env`, if that is given."""
    place = {name: env[name] for name in LOCATION_VARIABLES if name in env}
    env = {**git_env, **place} if git_env else env
    if found := _ordinary_checkout(cwd, env):
        return found
    query = ["--path-format=absolute", "--git-dir", "--git-common-dir", "--show-object-format", "--show-toplevel"]
    done = subprocess.run(["git", "rev-parse", *query], cwd=cwd, env=env, capture_output=True)
    lines = os.fsdecode(done.stdout).splitlines()
    if len(lines) < 3:
        raise BadInput(*os.fsdecode(done.stderr).strip().removeprefix("fatal: ").expandtabs(2).split("\n"))
    if lines[2] != "sha1":
        raise CannotCheck("this repository uses SHA-256, which scopehooks cannot read", "Nothing was changed.")
    git_dir, common_dir, is_bare = Path(lines[0]), Path(lines[1]), len(lines) < 4
    return Checkout(git_dir if is_bare else Path(lines[3]), git_dir, common_dir, is_bare, without_location(env))


def _ordinary_checkout(cwd: Path, env: Mapping[str, str]) -> Checkout | None:
    """Found without starting git, where nothing moves the work tree or the git directory."""
    found = installed_around(os.path.realpath(cwd))
    if not found or any(name in env for name in ("GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_CEILING_DIRECTORIES")):
        return None
    root, git_dir, common_dir = map(Path, found)
    if "GIT_DIR" in env and (cwd.resolve() != root or (cwd / env["GIT_DIR"]).resolve() != git_dir):
        return None
    is_moved = _MOVES_WORK_TREE.search((common_dir / "config").read_bytes()) or (git_dir / "config.worktree").exists()
    return None if is_moved else Checkout(root, git_dir, common_dir, False, without_location(env))


def without_location(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in LOCATION_VARIABLES}


def require_recent_git(checkout: Checkout, least: tuple[int, int] = MINIMUM_GIT, user: str = "scopehooks") -> None:
    if (version := version_of(checkout)) < least:
        raise CannotCheck(f"{user} needs git {least[0]}.{least[1]} or later, and this is {version[0]}.{version[1]}")


def version_of(checkout: Checkout) -> tuple[int, ...]:
    return tuple(int(part) for part in checkout.git("version").split()[2].split(".")[:2])


def nul_joined(records: Iterable[str]) -> bytes:
    return os.fsencode("".join(record + "\0" for record in records))
