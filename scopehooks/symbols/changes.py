"""Which symbols differ between two versions of a file."""

import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache

from scopehooks.model.symbols import TOP_LEVEL, Touched, Unparsed
from scopehooks.symbols.outline import ALL, Span, spans_in
from scopehooks.symbols.parsing import matches_in

_HASH_COMMENT = re.compile(rb"(\A|\r?\n)\s*#.*")
_SLASH_COMMENT = re.compile(rb"(\A|\r?\n)\s*(//.*|/\*(?s:.*?)\*/)")


def digests(path: str, content: bytes) -> dict[str, str]:
    """Of each symbol's own text, without its members'. Overloads are one symbol."""
    return {name: digest for name, digest in _with_top_level(path, content).items() if name != TOP_LEVEL}


def touched(path: str, old: bytes, new: bytes) -> Touched:
    try:
        before, after = digests(path, old), digests(path, new)
    except Unparsed as why:
        return Touched(whole_because=str(why))
    changed = tuple(name for name in before if after.get(name) != before[name])
    return Touched(changed, tuple(name for name in after if name not in before))


def differs_outside_symbols(path: str, old: bytes, new: bytes) -> bool:
    return _with_top_level(path, old).get(TOP_LEVEL) != _with_top_level(path, new).get(TOP_LEVEL)


@lru_cache(maxsize=16)  # one commit is judged twice
def _with_top_level(path: str, content: bytes) -> Mapping[str, str]:
    spans = [Span(0, len(content), TOP_LEVEL, ""), *spans_in(matches_in(path, content), ALL)]
    texts: dict[str, list[bytes]] = {}
    comment = _HASH_COMMENT if path.endswith((".py", ".pyi")) else _SLASH_COMMENT
    for position, (start, end, name, _) in enumerate(spans):
        own, at = texts.setdefault(name, []), start
        for inner in range(position + 1, len(spans)):
            if spans[inner].start >= end:
                break
            if spans[inner].start >= at:
                own.append(content[at : spans[inner].start].strip(b" \t\r\n;,"))  # separators come with a new member
                at = spans[inner].end
        own.append(content[at:end].strip(b" \t\r\n;,"))
        if at != start and name != TOP_LEVEL:  # a comment between members is no part of what holds them
            own[:] = [comment.sub(b"", text).strip() for text in own]
    return {name: hashlib.sha1(b"".join(own).replace(b"\r\n", b"\n")).hexdigest()[:16] for name, own in texts.items()}
