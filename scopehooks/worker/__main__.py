"""Arguments: the repository's common directory, and optionally the idle limit in seconds."""

import os
import sys

from scopehooks.install import worker_control

_LATER = ("scopehooks", "tree_sitter")  # ours are all loaded by name, and few repositories need every grammar

if worker_control.take_lock(sys.argv[1]) is not None:
    # An upgrade must not leave us half old and half new.
    sys.set_lazy_imports_filter(
        lambda importer, imported, _: not str(importer).startswith("scopehooks") or imported.startswith(_LATER)
    )
    from scopehooks.worker.server import Server

    if Server(sys.argv[1], *map(float, sys.argv[2:])).serve():
        os.execv(sys.executable, sys.orig_argv)  # which closes the lock
    os._exit(0)  # tearing the interpreter down would only keep the lock held for longer
