"""A file that was left behind when its branch moved without it, as after `git reset --soft main`."""

from typing import NamedTuple


class StaleFile(NamedTuple):
    base: str | None  # the commit from which `tip` changed the file
    tip: str  # the commit that the branch moved to
    previous: str  # the commit that the branch moved from
