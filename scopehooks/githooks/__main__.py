import os
import sys
from pathlib import Path

from scopehooks.githooks.dispatch import answer
from scopehooks.guard.workspace import Invocation

version, git_pid, call, *arguments = sys.argv[1:]
invocation = Invocation(Path.cwd(), dict(os.environ), int(git_pid))
status, said = answer(invocation, version, call, arguments, os.fsdecode(sys.stdin.buffer.read()))
sys.stderr.buffer.write(said.encode())
sys.exit(status)
