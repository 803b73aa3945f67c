"""A repository that several users write to, as `core.sharedRepository` sets one up."""

import os
import re
from pathlib import Path

_SETTING = re.compile(rb"^\s*sharedrepository\s*=\s*(\w+)", re.M | re.I)
_NAMED = {
    **dict.fromkeys((b"1", b"group", b"true"), 0o070),
    **dict.fromkeys((b"2", b"all", b"world", b"everybody"), 0o075),
}


def shared_bits(common_dir: Path) -> int:
    """The permissions beyond the owner's that git gives to all that it makes here."""
    value = [b"", *_SETTING.findall((common_dir / "config").read_bytes())][-1].lower()
    given = int(value, 8) & 0o066 if re.fullmatch(rb"0[0-7]{3}", value) else _NAMED.get(value, 0)
    return given | (given & 0o044) >> 2


def honour(common_dir: Path) -> None:
    """Neither SQLite nor libgit2 reads that setting."""
    if bits := shared_bits(common_dir):
        os.umask(os.umask(0o007) & ~bits)
