"""A copy of one folder of source in a scratch repository, and its graph."""

import shutil
import sys
import zlib
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from rig import Scratch

from scopehooks.git.checkout import locate
from scopehooks.git.objects import Objects
from scopehooks.symbols.graph import graph_of, source_files


def committed(folder: Path, scratch: Path) -> Scratch:
    repo = Scratch(scratch / "repo")
    shutil.copytree(
        folder, repo.root / folder.name, ignore=shutil.ignore_patterns("__pycache__", "*.po", "*.mo", "static")
    )
    repo.run("git", "add", ".")
    repo.run("git", "commit", "-qm", "Start")
    return repo


def graph_in(repo: Scratch):
    checkout = locate(repo.root, repo.env)
    return graph_of(checkout, Objects(checkout), source_files(checkout, "HEAD"))


def half_of(symbol: str) -> str:
    """By the file, so that the resolver can be tuned on one half and judged on the other."""
    return "held-out" if zlib.crc32(symbol.partition("::")[0].encode()) % 2 else "tuning"


def share(part: set, whole: set) -> str:
    return f"{len(part & whole) / max(len(whole), 1):.3f} ({len(part & whole)} of {len(whole)})"
