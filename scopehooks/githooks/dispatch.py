"""Answers one call from the sh entry points. It prints nothing and keeps no state, so any process can run it."""

from collections.abc import Callable, Sequence

from scopehooks import __version__
from scopehooks.githooks import commit_msg, pre_commit, pre_push, reference_transaction, shield
from scopehooks.guard import marks
from scopehooks.guard.workspace import Invocation, Workspace
from scopehooks.install import framework, installer
from scopehooks.install.health import PROBE_REPLY
from scopehooks.install.reader import reader
from scopehooks.model.answer import Answer
from scopehooks.model.errors import SELF
from scopehooks.report import outcome

GO, STOP = 0, 10  # Python itself exits with 1 or 2 when it cannot start us


def answer(invocation: Invocation, version: str, call: str, arguments: Sequence[str], stdin: str) -> Answer:
    if call == "probe":
        return Answer(GO, err=PROBE_REPLY)
    if call == "git":
        from scopehooks.agents.answer import to_git  # late, because no git hook needs the shell reader

        found = to_git(invocation, list(arguments))
        return found._replace(status=STOP if found.status else GO)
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
                return Answer(GO if shield.is_alone(workspace, *arguments) else STOP)
            if call == "pre-commit" and version != __version__:
                installer.heal(workspace.checkout)
            if not framework.entry_is_gone(workspace):
                calls[call]()
            if call in ("prepared", "committed"):
                framework.remove_if_unwanted(workspace)
                installer.follow_config(workspace)
        except Exception as error:
            failure = error
        if call in ("alone", "post-index-change"):
            return Answer(STOP if failure else GO, is_certain=not failure)  # the next commit will tell
        said = outcome.on_stderr(workspace.notices, failure, lambda: reader(workspace), fallback=(SELF, "doctor"))
    return Answer(STOP if failure else GO, "", said, outcome.is_certain(failure))
