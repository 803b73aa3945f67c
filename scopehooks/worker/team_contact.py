"""One contact with the team's remote, in the background. Argument: the root of a checkout."""

import contextlib
import os
import sys

with contextlib.suppress(AttributeError, OSError):
    os.setsid()  # first of all, since a harness may end the process group of the hook that started this

from pathlib import Path

from scopehooks.guard import team
from scopehooks.guard.workspace import Invocation, Workspace
from scopehooks.harnesses.known import IDENTITIES
from scopehooks.install.layout import without_git_shim
from scopehooks.model.errors import Problem
from scopehooks.tasks.team import contact

REST_AFTER_REFUSAL = 300.0  # seconds before the next push


def main(root: Path) -> None:
    # What fails is in the ledger, and is told from there.
    with (
        Workspace(Invocation(root, without_git_shim(os.environ), IDENTITIES)) as workspace,
        contextlib.suppress(Problem),
    ):
        if remote := team.remote_of(workspace):
            with contact(workspace, remote, team.FETCH_EVERY) as line:
                is_resting = abs(workspace.now - workspace.store.read().team.refused_at) < REST_AFTER_REFUSAL
                line.fetch() if is_resting else line.share()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
