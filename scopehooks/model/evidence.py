"""The result of a check, which counts for one tree only."""

import re
import shlex
from collections.abc import Sequence

_ASSIGNMENT = re.compile(r"""(^|(?<=[\s;&|('"]))[A-Za-z_]\w*=(?:"[^"]*"|'[^']*'|[^\s;&|'"]*)\s*""")
_ABSOLUTE = re.compile(r"""(?<![\w./:*)}-])(?:[A-Za-z]:[\\/]|~?/)[^\s'";&|<>):]+""")
_ADDRESS = re.compile(r"""(?<=\w://)[^\s'"]+""")
_GLUED_PATH = re.compile(r"""(?<![^\s'"])(-[A-Za-z])/(?:[^\s'"/]*/)*""")  # as in -I/usr/include
_CREDENTIAL = re.compile(r"""(--[\w-]*(?:token|passw|secret|key|auth)[\w-]*=)[^\s'"]+""", re.I)


def shareable(command: Sequence[str] | str, root: str) -> str:
    """A manifest holds nothing about the machine: no variable's value, address, credential or absolute path."""

    def scrubbed(text: str) -> str:
        text = _ASSIGNMENT.sub("", text.replace(root + "/", "").replace(root, "."))
        text = _GLUED_PATH.sub(r"\1", _CREDENTIAL.sub(r"\1...", _ADDRESS.sub("...", text)))
        return _ABSOLUTE.sub(lambda found: re.split(r"[\\/]", found[0].rstrip("/"))[-1], text)

    if isinstance(command, str):
        return scrubbed(command)
    # Only the word after -c is a script. In any other, all that follows `NAME=` is the value.
    pairs = zip(["", *command], command, strict=False)
    words = [word for before, word in pairs if re.fullmatch(r"-\w*c", before) or not re.match(r"[A-Za-z_]\w*=", word)]
    # A word that is one path may have spaces in it.
    paths_cut = (w.rstrip("/").rpartition("/")[2] if w.startswith("/") and not w.startswith(root) else w for w in words)
    return shlex.join(map(scrubbed, paths_cut))
