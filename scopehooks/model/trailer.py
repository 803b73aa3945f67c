"""The line in a commit message that names its task."""

import re

KEY = "Scope-Task"
_TRAILER = re.compile(rf"^{KEY}[ \t]*:[ \t]*(\S+)[ \t\r]*$", re.M | re.I)


_QUOTED_TRAILER = re.compile(_TRAILER.pattern.replace("^", r"^[ \t*-]*", 1), _TRAILER.flags)


def tasks_named(message: str, in_squash: bool = False) -> list[str]:
    """A squash's message quotes the messages of its commits, often indented."""
    return list(dict.fromkeys((_QUOTED_TRAILER if in_squash else _TRAILER).findall(message)))


def appended(message: bytes, task: str) -> bytes:
    """It joins the last paragraph if that is already trailers."""
    body = message.rstrip()
    *earlier, last = re.split(rb"\n\s*\n", body.lstrip())
    has_trailers = earlier and re.fullmatch(rb"([\w-]+:.*(\n[ \t].*)*(\n|$))+", last)
    return body + (b"\n" if has_trailers else b"\n\n") + f"{KEY}: {task}\n".encode()
