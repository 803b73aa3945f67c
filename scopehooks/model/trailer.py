"""The line in a commit message that names its task."""

import re

KEY = "Scope-Task"
_TRAILER = re.compile(rf"^{KEY}[ \t]*:[ \t]*(\S+)[ \t\r]*$", re.M | re.I)


def tasks_named(message: str) -> list[str]:
    return list(dict.fromkeys(_TRAILER.findall(message)))
