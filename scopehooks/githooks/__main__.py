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
# A worker that loads beside a commit would take a core from it. A hung one must go at once.
starts_later = stays and os.environ.get(worker_control.SWITCH_VARIABLE) != "hung"
if call not in ("heal", "probe") and not starts_later:
    worker_control.start_for_next_time()

invocation = Invocation(Path.cwd(), dict(os.environ), IDENTITIES, int(git_pid))
result = answer(invocation, version, call, arguments, os.fsdecode(sys.stdin.buffer.read()))
sys.stderr.buffer.write(result.err.encode())
sys.stderr.flush()
if stays:
    escort.report_and_stay(Path(stays), invocation, result)
if starts_later:
    worker_control.start_for_next_time(str(invocation.cwd))
os._exit(result.status)  # tearing the interpreter down would take a tenth of the call
