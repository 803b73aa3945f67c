import os
import sys

from scopehooks.install import worker_control

if worker_control.take_lock(sys.argv[1]) is not None:
    from scopehooks.worker.server import Server

    Server(sys.argv[1]).serve()
    os._exit(0)  # tearing the interpreter down would only keep the lock held for longer
