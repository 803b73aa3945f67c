"""Where to point at a change. A pull request shows a finding only if it is on a line of its diff."""

from collections.abc import Sequence
from functools import cache

from scopehooks.git import history
from scopehooks.git.checkout import Checkout
from scopehooks.git.diff import hunks
from scopehooks.git.objects import Objects
from scopehooks.model.change import Change, Entry
from scopehooks.ownership.text import MAX_BYTES, is_text
from scopehooks.ownership.weave import Hunk


class ChangedLines:
    def __init__(self, checkout: Checkout, objects: Objects, head: str | None) -> None:
        self._objects, self._head = objects, head
        self._is_behind_head = cache(lambda commit: bool(head and history.is_ancestor(checkout, commit, head)))

    def first(self, commit: str, change: Change) -> int:
        """Counted from 1, in the file as HEAD has it if that descends from the commit. Later commits move lines."""
        if not (lines := self._lines(change.new)):
            return 1
        found = hunks(self._lines(change.old), lines)
        # Removed lines have no number, so the line after them stands in.
        changed = [n for hunk in found for n in range(hunk.new_start, hunk.new_end)] or [h.new_start for h in found]
        now = self._objects.entry(self._head, change.path)
        if changed and now != change.new and self._is_behind_head(commit) and (later := self._lines(now)):
            changed, lines = [_moved(changed[0], hunks(lines, later))], later
        return min(changed[0] + 1, len(lines)) if changed else 1

    def any_file(self, commit: str) -> str:
        """For a commit that changes nothing."""
        return next(iter(self._objects.files_in(commit, "")), ".")

    def _lines(self, entry: Entry | None) -> list[bytes]:
        is_large = entry and self._objects.kind_and_size(entry.blob)[1] > MAX_BYTES
        content = b"" if is_large else self._objects.content(entry)
        return (
            [line + b"\n" for line in content.removesuffix(b"\n").split(b"\n")] if content and is_text(content) else []
        )


def _moved(line: int, since: Sequence[Hunk]) -> int:
    last = next((hunk for hunk in reversed(since) if hunk.start <= line), None)
    return line if not last else last.new_start if line < last.end else line - last.end + last.new_end
