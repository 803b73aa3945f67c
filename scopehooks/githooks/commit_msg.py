"""Gives a task's commit its trailer."""

import contextlib
import os
import re

from scopehooks.git import committing, intent, operation
from scopehooks.guard import actions, commits
from scopehooks.guard.decisions import decide
from scopehooks.guard.workspace import Workspace
from scopehooks.model import trailer
from scopehooks.model.who import Who

_SCISSORS = b" ------------------------ >8 ------------------------"
_CONFLICTS = b"\n# Conflicts:"
_FORESEEN = "scopehooks-foreseen"
_MAX_FORESEEN = 1000  # bytes, past which sh reads more slowly than it can ask


def run(workspace: Workspace, message_path: str) -> None:
    checkout = workspace.checkout
    scene = actions.act(workspace)
    who = scene.who
    if len(who.tasks) > 1:
        who = decide(scene, commits.staged(scene, commits.index_in_use(workspace))).who
    if not who.name or operation.current(checkout).picking:  # a replayed commit keeps its own message
        return
    file = workspace.invocation.cwd / message_path
    message = file.read_bytes().partition(_SCISSORS)[0]
    was_edited = workspace.env.get("GIT_EDITOR") != ":"
    if not message.strip() or trailer.tasks_named(message.decode(errors="replace")):
        return
    if was_edited:
        # Git aborts on an empty message or an unedited template, and a trailer would make either a real message.
        written, template = (
            committing.cleaned(checkout, text, strip_comments=True) for text in (message, _template(workspace))
        )
        if re.sub(rb"(?m)^Signed-off-by: .*", b"", written).strip() in (b"", template.strip()):
            return
    committing.add_trailer(checkout, file, who.name, has_comments=was_edited or _CONFLICTS in message)


def foresee(workspace: Workspace, who: Who) -> None:
    """Saves the hook its call: it adds this ending itself, if this git's message turns out to be the one typed."""
    file, pid = workspace.checkout.git_dir / _FORESEEN, workspace.invocation.git_pid or 0
    message = os.fsencode("\n\n".join(intent.messages(workspace.caller.arguments)).strip() + "\n")
    is_plain = 1 < len(message) < _MAX_FORESEEN and workspace.env.get("GIT_EDITOR") == ":"
    is_due = is_plain and _CONFLICTS not in message and not trailer.tasks_named(message.decode(errors="replace"))
    with contextlib.suppress(OSError):
        file.unlink(missing_ok=True)
        if who.name and is_due and not operation.current(workspace.checkout).picking:
            ending = trailer.appended(message, who.name).removeprefix(message)
            file.write_bytes(b"%d %s\n%s" % (pid, ending.replace(b"\\", b"\\\\").replace(b"\n", b"\\n"), message))


def _template(workspace: Workspace) -> bytes:
    words = " ".join(workspace.caller.arguments)
    typed = re.search(r"(?:^| )(?:-[aqsvne]*t ?|--template[= ])(\S+)", words)
    name = typed[1] if typed else workspace.checkout.setting("--type=path", "commit.template")
    file = workspace.checkout.root / name
    return file.read_bytes() if file.is_file() else b""
