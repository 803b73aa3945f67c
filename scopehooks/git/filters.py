"""Between a file's bytes on the disk and in a commit: line endings, encodings and the user's own filters."""

import os
import time
from pathlib import PurePosixPath
lazy import tempfile

import pygit2

from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import blob_id

_REMEMBERED_FOR = 300  # seconds, since attributes can also come from files outside the repository
_MAX_REMEMBERED = 200
_rewritten: dict[object, bool] = {}


def cleaned(checkout: Checkout, path: str, content: bytes, committed: bytes) -> bytes:
    """What `git add` would store. Nothing is written to the repository."""
    if b"\r" not in content and not _is_rewritten(checkout, path):
        return content
    command = ("-c", "core.safecrlf=false", "hash-object", f"--path={path}", "--stdin")
    if checkout.git(*command, stdin=content).strip() == blob_id(content):
        return content
    with tempfile.TemporaryDirectory() as folder:
        blob = checkout.git(*command, "-w", stdin=content, env={"GIT_OBJECT_DIRECTORY": folder}).strip()
        result = bytes(pygit2.Odb(folder).read(blob)[1])
    # `git add` leaves the line endings of a file that was committed with CRLF. `hash-object` does not look.
    return content if b"\r\n" in committed and result == content.replace(b"\r\n", b"\n") else result


def _is_rewritten(checkout: Checkout, path: str) -> bool:
    """Whether git may change more than its line endings. Remembered, since starting git costs more than an edit."""
    sources = [checkout.root / folder / ".gitattributes" for folder in PurePosixPath(path).parents]
    sources += [checkout.common_dir / "info/attributes", checkout.common_dir / "config"]
    rules = tuple(
        (file, hash(file.read_bytes())) for file in sources if os.path.isfile(file) and os.access(file, os.R_OK)
    )
    key = checkout.root, path, rules, time.monotonic() // _REMEMBERED_FOR
    if (known := _rewritten.get(key)) is None:
        if len(_rewritten) >= _MAX_REMEMBERED:
            _rewritten.clear()
        said = checkout.git("check-attr", "-z", "filter", "ident", "working-tree-encoding", "--", path)
        _rewritten[key] = known = not set(said.split("\0")[2::3]) <= {"unspecified", "unset"}
    return known


def smudged(checkout: Checkout, path: str, blob: str) -> bytes:
    """What a checkout would write."""
    return checkout.attempt("cat-file", "--filters", f"--path={path}", blob).stdout


def trusts_modes(checkout: Checkout) -> bool:
    return checkout.setting("--type=bool", "core.fileMode") != "false"
