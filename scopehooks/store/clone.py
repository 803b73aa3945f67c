"""A random id for this clone, which tells its tasks from those of the same name elsewhere."""

import os
from pathlib import Path

from scopehooks.store import database
from scopehooks.store.files import write_whole

_FILE = "clone-id"


def id_of(common_dir: Path) -> str | None:
    try:
        return (database.directory(common_dir) / _FILE).read_bytes().decode(errors="replace") or None
    except OSError:
        return None


def give_id(common_dir: Path) -> None:
    if not id_of(common_dir):
        write_whole(database.directory(common_dir) / _FILE, os.urandom(6).hex().encode())
