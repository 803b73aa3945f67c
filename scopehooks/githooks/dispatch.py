"""Answers one call from the sh entry points. It prints nothing and keeps no state, so any process can run it."""

from collections.abc import Callable, Sequence

from scopehooks import __version__
from scopehooks.githooks import commit_msg, framework, installer, pre_commit, pre_push, reference_transaction, shield
from scopehooks.githooks.health import PROBE_REPLY
from scopehooks.githooks.reading import reader
from scopehooks.guard import marks
from scopehooks.guard.workspace import Invocation, Workspace
from scopehooks.model.errors import SELF
from scopehooks.report import outcome

GO, STOP = 0, 10  # Python itself exits with 1 or 2 when it cannot start us


def answer(invocation: Invocation, version: str, call: str, arguments: Sequence[str], stdin: str) -> tuple[int, str]:
    """The exit status, and what to say on stderr."""
    if call == "probe":
        return GO, PROBE_REPLY
    if call == "git":
        from scopehooks.agents.answer import to_git  # late, because no git hook needs the shell reader

        may_run, said = to_git(invocation, list(arguments))
        return (GO if may_run else STOP), said
    with Workspace(invocation) as workspace:
        calls: dict[str, Callable[[], object]] = {
            "pre-commit": lambda: pre_commit.run(workspace),
            "commit-msg": lambda: commit_msg.run(workspace, arguments[0]),
            "prepared": lambda: reference_transaction.prepared(workspace, stdin),
            "committed": lambda: reference_transaction.committed(workspace, stdin),
            "post-index-change": lambda: marks.look_for_clean(workspace),
            "pre-push": lambda: pre_push.run(workspace, arguments[0], stdin),
            "heal": lambda: installer.heal(workspace.checkout),
        }
        failure = None
        try:
            if call == "alone":
                return (GO if shield.is_alone(workspace, *arguments) else STOP), ""
            if call == "pre-commit" and version != __version__:
                installer.heal(workspace.checkout)
            if not framework.entry_is_gone(workspace):
                calls[call]()
            if call in ("prepared", "committed"):
                workspace.look_again()
                framework.remove_if_unwanted(workspace)
            if call == "committed":
                installer.follow_config(workspace)
        except Exception as error:
            failure = error
        if call in ("alone", "post-index-change"):
            return (STOP if failure else GO), ""  # the next commit will tell
        said = outcome.on_stderr(workspace.notices, failure, lambda: reader(workspace), fallback=(SELF, "doctor"))
    return (STOP if failure else GO), said
