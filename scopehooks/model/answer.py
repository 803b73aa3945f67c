"""What one call prints and returns. Nothing below the entry points prints, so the worker can serve any call."""

from typing import NamedTuple


class Answer(NamedTuple):
    status: int
    out: str = ""
    err: str = ""
    is_certain: bool = True  # False if something stopped the check itself
