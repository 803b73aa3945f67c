"""Takes the commands and strings out of a PowerShell script, so that the grammar sees only its structure.

The grammar fails on ordinary arguments, such as `--`, `--format=x`, `a,b` and `$folder\\file`, and then loses the
statements around them.
"""

import re
from collections.abc import Iterator

from scopehooks.agents.shell.reader import TooLong

MAX_NESTING = 40
STAND_IN = re.compile(r"zz_(\d+)_")
REDIRECT = re.compile(r"[\d*]?>>?(&\d)?")
VARIABLE = re.compile(r"\$\{[^}\n]{0,200}\}|\$\w+(?::\w+)?|\$\?")
_OPENER = re.compile(r'"|[$@]?\(|@?\{')
_CLOSERS = {'"': '"', "(": ")", "{": "}"}
_IN_STRING = re.compile(rf'""|`.|{VARIABLE.pattern}|[^"`$]+|.', re.S)
_IN_CODE = re.compile(
    rf"""@(['"])[ \t]*\r?\n.*?(?:(?<=\n)\1@|\Z) | '(?:[^']|'')*'? | <\#.*?(?:\#>|\Z) | (?<![^\s;(){{}}|&])\#[^\n]*
    | `\r?\n | `. | {VARIABLE.pattern} | && | \|\| | (?<![^\s"')]){REDIRECT.pattern}
    | [^\S\n]+ | [\w./\\:*?~+%-]+ | .""",
    re.S | re.X,
)
_NAME = re.compile(r"(?!-|\+|[\d.]+\d$|\d+$)[\w./\\:?~%+-]+|&")
_ENDS = (";", "\n", "|", "&&", "||", "&")
_BEFORE_A_STATEMENT = (*_ENDS, "=", "in", "return", "throw")
_KEYWORDS = frozenset(
    """if elseif else for foreach while do until switch try catch finally function filter param begin process end
    return throw break continue trap exit""".split()  # noqa: SIM905
)


def tokens(text: str, in_string: bool = False) -> Iterator[str]:
    """A string, or anything in brackets, is one token. A comment or a continued line is a space."""
    at = 0
    while at < len(text):
        start, at = at, _end(text, at, in_string, 0)
        is_blank = not in_string and text.startswith(("#", "<#", "`\n", "`\r"), start) and text[start:at] != "#"
        yield " " if is_blank else text[start:at]


def _end(text: str, at: int, in_string: bool, depth: int) -> int:
    if depth > MAX_NESTING:
        raise TooLong("the command is nested too deeply to read")
    opener = _OPENER.match(text, at)
    if not opener or (in_string and opener[0] != "$("):
        token = (_IN_STRING if in_string else _IN_CODE).match(text, at)
        return token.end() if token else at + 1
    closer, at = _CLOSERS[opener[0][-1]], opener.end()
    while at < len(text) and (text[at] != closer or text.startswith('""', at)):
        at = _end(text, at, closer == '"', depth + 1)
    return at + 1


def inside(token: str) -> str:
    """What is between a token's brackets or double quotes."""
    opener = _OPENER.match(token)
    return token[opener.end() :].removesuffix(_CLOSERS[opener[0][-1]]) if opener else token


def outline(text: str, taken: list[list[str]]) -> str:
    """Each command and string is added to `taken`, and a stand-in that holds its number is left in its place."""
    parts, rest, before = [], list(tokens(text))[::-1], "\n"
    while rest:
        token = rest.pop()
        is_keyword = token.lower() in _KEYWORDS and before != "|"
        starts_command = before in _BEFORE_A_STATEMENT and _NAME.fullmatch(token) and not is_keyword
        if starts_command or REDIRECT.fullmatch(token):
            command = [token] if starts_command else ["Write-Output", " ", token]
            while rest and rest[-1] not in _ENDS:
                command.append(rest.pop())
            taken.append(command)
            parts.append(f"{'' if starts_command else '| '}zz_{len(taken) - 1}_ ")
        elif token.startswith(("'", '"', "@'", '@"', "@{")):
            taken.append([token])
            parts.append(f"'zz_{len(taken) - 1}_'")
        elif opener := _OPENER.match(token):
            parts.append(opener[0] + outline(inside(token), taken) + _CLOSERS[opener[0][-1]])
        else:
            parts.append(";" if token == "&" else STAND_IN.sub("unknown", token))
        if token.strip(" \t\r") and (token, before) != ("\n", "|"):
            before = token.lower() if not starts_command else ""
    return "".join(parts)


def splatted(table: str) -> list[list[str]]:
    """The arguments that `@{Name = value}` stands for."""
    entries = "".join("\0" if token in (";", "\n") else token for token in tokens(inside(table))).split("\0")
    pairs = (entry.partition("=") for entry in entries)
    return [[f"-{name.strip()}:", f"({value})"] for name, equals, value in pairs if equals]


def words(command: list[str]) -> list[list[str]]:
    """The tokens of each argument. Spaces around a comma do not end one."""
    found: list[list[str]] = [[]]
    for token in command:
        if token == "," and not found[-1] and len(found) > 1:
            found.pop()
        if REDIRECT.fullmatch(token) or token == "&":
            found += [[token], []]
        elif token[0] in "({" and len(found) == 1 and found[0]:  # as in `%{ ... }`
            found.append([token])
        elif not token.isspace():
            found[-1].append(token)
        elif found[-1] and found[-1][-1] != ",":
            found.append([])
    return list(filter(None, found))
