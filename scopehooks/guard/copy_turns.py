"""One user at a time for each private copy."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from scopehooks.git.private_copy import PrivateCopy, folder_for
from scopehooks.guard.workspace import Workspace
from scopehooks.store.files import turn_taken

TURN_PATIENCE = 3600.0


@contextlib.contextmanager
def copy_for(workspace: Workspace, name: str) -> Iterator[PrivateCopy]:
    folder = folder_for(workspace.checkout, name)
    folder.parent.mkdir(exist_ok=True)
    with turn_taken(folder.with_name(f"{name}.turn"), TURN_PATIENCE), ThreadPoolExecutor(1) as background:
        yield PrivateCopy(workspace.checkout, folder, background)
