"""SQLite syncs and deletes its log when the last connection closes, which would otherwise be in every call."""

import contextlib
from collections.abc import Callable
from pathlib import Path


class KeptOpen[Held]:
    def __init__(self, file: Path, opened: Callable[[], contextlib.AbstractContextManager[Held]]) -> None:
        self._file, self._opened, self._open = file, opened, contextlib.ExitStack()
        self._identity: int | None = None
        self.held: Held | None = None

    def follow(self) -> None:
        """A repair puts another file in its place."""
        with contextlib.suppress(Exception):  # the calls themselves report a damaged file
            if (identity := self._file.stat().st_ino) != self._identity:
                self._open.close()
                self.held, self._identity = self._open.enter_context(self._opened()), identity
