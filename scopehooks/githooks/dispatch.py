"""Answers one call from the sh entry points. It prints nothing and keeps no state, so any process can run it."""

from collections.abc import Callable, Sequence

from scopehooks import __version__
from scopehooks.githooks import (
    commit_msg,
    named_files,
    own_view,
    pre_commit,
    pre_push,
    reference_transaction,
    saved,
    shield,
)
from scopehooks.guard import actions
from scopehooks.guard.workspace import Invocation, Workspace
from scopehooks.install import framework, installer
from scopehooks.install.health import PROBE_REPLY
from scopehooks.install.reader import reader
from scopehooks.model.answer import Answer
from scopehooks.model.errors import SELF
from scopehooks.report import outcome

GO, STOP = 0, 10  # Python itself exits with 1 or 2 when it cannot start us
# What a process other than the hook's own child can answer.
WARM_CALLS = (
    *("pre-commit", "commit-msg", "prepared", "committed", "post-index-change"),
    *("alone", "hook-staged", "saved", "named", "pre-push"),
)


def answer(invocation: Invocation, version: str, call: str, arguments: Sequence[str], stdin: str) -> Answer:
    if call == "probe":
        return Answer(GO, err=PROBE_REPLY)
    with Workspace(invocation) as workspace:
        calls: dict[str, Callable[[], object]] = {
            "pre-commit": lambda: pre_commit.run_in_turn(workspace),
            "commit-msg": lambda: commit_msg.run(workspace, arguments[0]),
            "prepared": lambda: reference_transaction.prepared(workspace, stdin),
            "committed": lambda: reference_transaction.committed(workspace),
            "post-index-change": lambda: actions.look_for_clean(workspace),
            "pre-push": lambda: pre_push.judge(workspace, arguments[0], arguments[-1], stdin),
            "sync-on-push": lambda: pre_push.send_manifests(workspace, arguments[0], arguments[1], stdin),
            "saved": lambda: saved.run(workspace, stdin),
            "hook-staged": lambda: shield.tell_of_inputs(workspace, stdin.splitlines()),
            "named": lambda: named_files.declare(workspace),
            "heal": lambda: installer.heal(workspace.checkout),
        }
        questions: dict[str, Callable[[], bool]] = {
            "alone": lambda: shield.is_alone(workspace, *arguments),
            "in-view": lambda: own_view.run(workspace, arguments[0], arguments[1:]),
        }
        failure = None
        try:
            if call in questions:
                return Answer(GO if questions[call]() else STOP)
            if call in ("pre-commit", "prepared", "pre-push") and version != __version__:
                installer.heal(workspace.checkout)
            if not framework.entry_is_gone(workspace):
                calls[call]()
            if call in ("prepared", "committed"):
                framework.remove_if_unwanted(workspace)
                installer.follow_config(workspace)
        except Exception as error:
            failure = error
        if call in ("alone", "named", "post-index-change"):
            return Answer(STOP if failure else GO, is_certain=not failure)  # the next commit will tell
        said = outcome.on_stderr(workspace.notices, failure, lambda: reader(workspace), fallback=(SELF, "doctor"))
    return Answer(STOP if failure else GO, "", said, outcome.is_certain(failure))
