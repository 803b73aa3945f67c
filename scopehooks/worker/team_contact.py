"""One contact with the team's remote, in the background. Argument: the root of a checkout."""

import contextlib
import os
import sys
from pathlib import Path

lazy from scopehooks.guard.workspace import Invocation, Workspace
lazy from scopehooks.harnesses.known import IDENTITIES
lazy from scopehooks.install.layout import without_git_shim
lazy from scopehooks.model.environment import NESTED_VARIABLE
lazy from scopehooks.tasks.team import catch_up


def main(root: Path) -> None:
    with contextlib.suppress(AttributeError, OSError):
        os.setsid()  # before anything loads, since a harness may end the process group of the hook that started this
    # The hook that started this is over before the disk is looked at.
    env = {name: value for name, value in os.environ.items() if name not in (NESTED_VARIABLE, "PRE_COMMIT")}
    with Workspace(Invocation(root, without_git_shim(env), IDENTITIES)) as workspace:
        catch_up(workspace)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
