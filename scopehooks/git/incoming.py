"""A push that the server has not yet accepted. Its objects are in quarantine, and no ref may be changed."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from scopehooks.git.checkout import Checkout, GitFailed

_QUARANTINE_VARIABLES = ("GIT_QUARANTINE_PATH", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES")


class Update(NamedTuple):
    old: str | None
    new: str | None
    ref: str


def updates_in(stdin: bytes) -> list[Update]:
    rows = (os.fsdecode(line).split(" ", 2) for line in stdin.split(b"\n") if line)
    return [Update(old if old.strip("0") else None, new if new.strip("0") else None, ref) for old, new, ref in rows]


def on_no_branch(checkout: Checkout, tip: str, but: Iterable[str]) -> list[str]:
    """Newest first. A commit that only a tag or a pull request's ref holds has never been judged, so it counts."""
    query = ("--no-replace-objects", "rev-list", "--topo-order", "--stdin", tip, "--not", "--branches", "--")
    return checkout.git(*query, stdin="".join(f"^{commit}\n" for commit in but).encode()).split()


@contextlib.contextmanager
def scratch_view(checkout: Checkout, refs: Mapping[str, str]) -> Iterator[Checkout]:
    """A repository that borrows every object, pushed ones included, and has these refs.

    It reads like any other, and what is written to it, such as a merged blob, reaches neither the quarantine nor the
    repository.
    """
    own = checkout.git("rev-parse", "--path-format=absolute", "--git-path", "objects").rstrip("\n")
    counted = checkout.git("-c", "core.quotePath=false", "count-objects", "-v").split("\n")
    borrowed = [line.removeprefix("alternate: ") for line in counted if line.startswith("alternate: ")]
    stores = dict.fromkeys([own, str(checkout.common_dir / "objects"), *borrowed])
    env = {name: value for name, value in checkout.env.items() if name not in _QUARANTINE_VARIABLES}
    with tempfile.TemporaryDirectory(prefix="scopehooks-push-") as name:
        folder = Path(name).resolve()
        command = ["git", "init", "-q", "--bare", "--template=", "--object-format=sha1", str(folder)]
        if (done := subprocess.run(command, env=env, capture_output=True)).returncode:
            raise GitFailed("git init failed", *os.fsdecode(done.stderr).splitlines())
        (folder / "objects/info/alternates").write_bytes(os.fsencode("".join(f"{store}\n" for store in stores)))
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(checkout.common_dir / "shallow", folder / "shallow")
        view = Checkout(folder, folder, folder, True, env)
        view.git("update-ref", "--stdin", stdin="".join(f"create {ref} {to}\n" for ref, to in refs.items()).encode())
        yield view
