"""What may go with a task's files from outside its writeSet: generated output, and lockfiles further up."""

import os
from collections.abc import Sequence
from pathlib import PurePosixPath

from scopehooks.guard.workspace import Workspace
from scopehooks.model import patterns
from scopehooks.model.config import Config
from scopehooks.model.generated import LOCKFILES


def outputs(config: Config, write: Sequence[str]) -> list[str]:
    """As patterns."""
    made = (generated for generated in config.generated if generated.has_source_in(write))
    return [text for generated in made for text in generated.paths if not text.startswith("!")]


def lockfiles(workspace: Workspace, write: Sequence[str]) -> set[str]:
    root = workspace.checkout.root
    folders = {parent for top in patterns.roots(write) for parent in PurePosixPath(top).parents}
    present = ((folder, name) for folder in folders if (root / folder).is_dir() for name in os.listdir(root / folder))
    return {(folder / name).as_posix() for folder, name in present if name in LOCKFILES}
