"""The entry point that installed hooks name, so it stays here from one release to the next."""

import os
import signal
import sys
lazy from pathlib import Path

from scopehooks.install import cold_start, worker_control
lazy from scopehooks.cli.hook_call import answer
lazy from scopehooks.githooks import escort
lazy from scopehooks.guard.workspace import Invocation
lazy from scopehooks.harnesses.known import IDENTITIES

cold_start.load_on_demand()
signal.signal(signal.SIGINT, lambda *_: sys.exit(130))
version, git_pid, call, *arguments = sys.argv[1:]
stays = os.environ.pop("SCOPEHOOKS_STAY", None)
if call not in ("heal", "probe"):
    worker_control.start_for_next_time()

invocation = Invocation(Path.cwd(), dict(os.environ), IDENTITIES, int(git_pid))
result = answer(invocation, version, call, arguments, os.fsdecode(sys.stdin.buffer.read()))
sys.stderr.buffer.write(result.err.encode())
sys.stderr.flush()
if stays:
    escort.report_and_stay(Path(stays), invocation, result)
os._exit(result.status)  # tearing the interpreter down would take a tenth of the call
