"""Gives a task's commit its trailer."""

from scopehooks.git import committing, operation
from scopehooks.guard import acting, judging
from scopehooks.guard.workspace import Workspace
from scopehooks.model import trailer

_SCISSORS = b" ------------------------ >8 ------------------------"


def run(workspace: Workspace, message_path: str) -> None:
    checkout = workspace.checkout
    scene = acting.act(workspace)
    actor = scene.actor
    if len(actor.tasks) > 1:
        actor = judging.judge(workspace, scene, judging.staged(workspace, judging.index_in_use(workspace))).actor
    if not actor.name or operation.current(checkout).picking:  # a replayed commit keeps its own message
        return
    file = workspace.invocation.cwd / message_path
    message = file.read_bytes().partition(_SCISSORS)[0]
    # A trailer would turn the empty message that aborts a commit into a real one.
    is_empty = not message.lstrip()[:1].isalnum() and not committing.cleaned(checkout, message, strip_comments=True)
    if not is_empty and not trailer.tasks_named(message.decode(errors="replace")):
        committing.add_trailer(checkout, file, actor.name)
