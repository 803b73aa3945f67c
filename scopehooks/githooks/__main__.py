import os
import sys

from scopehooks.install import worker_control

version, git_pid, call, *arguments = sys.argv[1:]
if call not in ("heal", "probe"):
    worker_control.start_for_next_time()

from pathlib import Path  # noqa: E402 (the worker loads meanwhile)

from scopehooks.githooks.dispatch import answer  # noqa: E402
from scopehooks.guard.workspace import Invocation  # noqa: E402

invocation = Invocation(Path.cwd(), dict(os.environ), int(git_pid))
result = answer(invocation, version, call, arguments, os.fsdecode(sys.stdin.buffer.read()))
sys.stderr.buffer.write(result.err.encode())
sys.exit(result.status)
