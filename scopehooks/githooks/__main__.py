"""The entry point that installed hooks name, so it stays here from one release to the next."""

import os
import signal
import sys

from scopehooks.install import worker_control

signal.signal(signal.SIGINT, lambda *_: sys.exit(130))
version, git_pid, call, *arguments = sys.argv[1:]
if call not in ("heal", "probe"):
    worker_control.start_for_next_time()

from pathlib import Path  # noqa: E402 (the worker loads meanwhile)

from scopehooks.cli.hook_call import answer  # noqa: E402
from scopehooks.guard.workspace import Invocation  # noqa: E402
from scopehooks.harnesses.known import IDENTITIES  # noqa: E402

invocation = Invocation(Path.cwd(), dict(os.environ), IDENTITIES, int(git_pid))
result = answer(invocation, version, call, arguments, os.fsdecode(sys.stdin.buffer.read()))
sys.stderr.buffer.write(result.err.encode())
sys.exit(result.status)
