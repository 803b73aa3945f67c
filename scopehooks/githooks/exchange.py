"""The files in which `hooks/common` asks a process that is already running, and gets its answer."""

import os
import time
from pathlib import Path
from typing import NamedTuple, Self

from scopehooks.model.answer import Answer
from scopehooks.store.files import write_whole

BEAT = 0.5  # seconds between signs that a long job goes on
_SMALL = 2000  # bytes that sh copies faster than it can start `cat`


class Request(NamedTuple):
    env: dict[str, str]
    python: str
    version: str
    cwd: str
    git_pid: int
    stdin: str
    call: str
    arguments: list[str]

    @classmethod
    def taken_from(cls, file: Path) -> Self:
        fields = os.fsdecode(file.read_bytes()).split("\0")
        file.unlink()  # it may hold the content of an edit
        split = fields.index("")
        env = dict(field.partition("=")[::2] for field in fields[:split])
        python, version, cwd, git_pid, stdin, call, *arguments, _ = fields[split + 1 :]
        return cls(env, python, version, cwd, int(git_pid), stdin, call, arguments)


def reply(job: Path, result: Answer | None) -> None:
    """None sends the caller to a cold run."""
    streams = {"out": result.out, "err": result.err} if result else {}
    for suffix, text in streams.items():
        if text:
            Path(f"{job}.{suffix}").write_bytes(text.encode())
    size = "small" if sum(map(len, streams.values())) < _SMALL else "large"
    Path(f"{job}.done").write_bytes(f"{result.status if result else 'cold'} {size}\n".encode())


def beat(job: Path) -> None:
    write_whole(Path(f"{job}.beat"), f"{time.monotonic()}\n".encode())


def pause(since: float) -> None:
    """Between looks for a file: short at first, and never a large share of the whole wait."""
    time.sleep(min(0.05, max(0.0005, (time.monotonic() - since) / 40)))
