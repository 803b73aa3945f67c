"""Which paths of a checkout may have changed, from Linux's inotify.

The kernel queues an event before the write that causes it returns, and says when the queue has overflowed. So once the
queue is read we have caught up, and need no marker file. watchfiles promises neither: it drops overflows in silence.
"""

import os
import posixpath
import stat
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

lazy from inotify_simple import INotify, flags

MAX_WATCHES = 20_000  # the system has only so many for all programs
ROOT = ""
_RULE_FILES = (".git", ".gitignore", ".gitattributes", ".gitmodules")  # each changes what git says of its whole folder
Unwanted = Callable[[Collection[str]], Collection[str]]  # those of some folders in which git never looks


class FolderWatch:
    """A watch keeps every name that it has had. An outdated one costs a needless question, and hides nothing."""

    def __init__(self, root: Path) -> None:
        self._root, self._queue = root, INotify()
        self._names: dict[int, set[str]] = defaultdict(set)  # by watch
        self._opaque: set[str] = set()  # other repositories, and folders that we may not read
        self.passed_over: set[str] = set()
        self._mask = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.DONT_FOLLOW
        self._mask |= flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE  # only the last tells of a write through mmap

    def close(self) -> None:
        self._queue.close()

    def changes(self, also: Iterable[str], unwanted: Unwanted) -> set[str]:
        """Anything at or under these may have changed since the last call. All of it is watched from now on."""
        changed = topmost({*also, *self._events()})
        # A file that has gained a name can now be changed through any of them, and we do not know the others.
        if self._follow(changed, unwanted) and ROOT not in changed:
            self._follow(changed := {ROOT}, unwanted)
        return topmost(changed | self._opaque)

    def _events(self) -> set[str]:
        found = set()
        for event in self._queue.read(timeout=0):
            if event.mask & flags.Q_OVERFLOW:
                found.add(ROOT)
            for path in self._names.get(event.wd, ()):
                found.add(path if event.name in ("", *_RULE_FILES) else posixpath.join(path, event.name))
            if event.mask & flags.IGNORED:
                self._names.pop(event.wd, None)
        return found

    def _follow(self, paths: Collection[str], unwanted: Unwanted) -> bool:
        """Watches the folders and the hard-linked files at or under these. True if such a file is new."""
        has_new_link = False
        folders, linked = self._sorted(paths)
        while folders or linked:
            for path in linked:
                has_new_link |= self._watch(path)
            skipped = set(unwanted(asked) if (asked := folders - {ROOT}) else ())
            self.passed_over = self.passed_over - folders | skipped
            folders, linked = self._sorted(child for folder in folders - skipped for child in self._enter(folder))
        return has_new_link

    def _sorted(self, paths: Iterable[str]) -> tuple[set[str], set[str]]:
        folders, linked = set(), set()
        for path in paths:
            try:
                facts = os.lstat(f"{self._root}/{path}")
            except FileNotFoundError, NotADirectoryError:
                continue
            except OSError:
                self._opaque.add(path)
                continue
            if stat.S_ISDIR(facts.st_mode):
                folders.add(path)
            elif facts.st_nlink > 1:
                linked.add(path)
        return folders, linked

    def _enter(self, folder: str) -> list[str]:
        """It is watched before it is listed, so that nothing falls between the two."""
        self._watch(folder)
        try:
            names = os.listdir(f"{self._root}/{folder}")
        except FileNotFoundError, NotADirectoryError:
            return []
        except OSError:
            names = None
        if names is None or (folder and ".git" in names):
            self._opaque.add(folder)
            return []
        self._opaque.discard(folder)
        return [f"{folder}/{name}" if folder else name for name in names if name != ".git"]

    def _watch(self, path: str) -> bool:
        """True if it was not watched before."""
        if len(self._names) >= MAX_WATCHES:
            raise OSError("too many folders")
        try:
            names = self._names[self._queue.add_watch(f"{self._root}/{path}", self._mask)]
        except FileNotFoundError, NotADirectoryError:  # which the watch on its parent will tell
            return False
        except PermissionError:
            self._opaque.add(path)
            return False
        is_new = not names
        names.add(path)
        return is_new


def lies_under(path: str, places: Collection[str]) -> bool:
    while path:
        if (path := path.rpartition("/")[0]) in places:
            return True
    return False


def topmost(paths: set[str]) -> set[str]:
    return {path for path in paths if not lies_under(path, paths)}
