"""Between a file's bytes on the disk and in a commit: line endings, encodings and the user's own filters."""

import tempfile

import pygit2

from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import blob_id


def cleaned(checkout: Checkout, path: str, content: bytes, committed: bytes) -> bytes:
    """What `git add` would store. Nothing is written to the repository."""
    command = ("-c", "core.safecrlf=false", "hash-object", f"--path={path}", "--stdin")
    if checkout.git(*command, stdin=content).strip() == blob_id(content):
        return content
    with tempfile.TemporaryDirectory() as folder:
        blob = checkout.git(*command, "-w", stdin=content, env={"GIT_OBJECT_DIRECTORY": folder}).strip()
        result = bytes(pygit2.Odb(folder).read(blob)[1])
    # `git add` leaves the line endings of a file that was committed with CRLF. `hash-object` does not look.
    return content if b"\r\n" in committed and result == content.replace(b"\r\n", b"\n") else result


def smudged(checkout: Checkout, path: str, blob: str) -> bytes:
    """What a checkout would write."""
    return checkout.attempt("cat-file", "--filters", f"--path={path}", blob).stdout


def trusts_modes(checkout: Checkout) -> bool:
    return checkout.setting("--type=bool", "core.fileMode") != "false"
