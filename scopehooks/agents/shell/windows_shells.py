"""What `pwsh`, `powershell` and `cmd` are told to run."""

import base64
import contextlib
import os
import re
from collections.abc import Iterator

from scopehooks.agents.shell.cmdlets import Cmdlet
from scopehooks.agents.shell.reader import Call, Reader, Shell
from scopehooks.agents.shell.words import UNKNOWN

_VALUED = ("executionpolicy", "ep", "workingdirectory", "wd", "windowstyle", "inputformat", "outputformat", "version")
_CMD_TOKEN = re.compile(r'\d?>>?&\d|\d?>>?|[&|\n()]+|(?:"[^"]*"?|\^.|[^\s"&|>()])+')
_BUILT_IN = {
    **dict.fromkeys(("del", "erase", "rd", "rmdir"), "rm"),
    **dict.fromkeys(("ren", "rename", "move"), "mv"),
    "copy": "cp",
    "type": "cat",
    "cd": "cd",
    "chdir": "cd",
    "pushd": "pushd",
    "md": "mkdir",
    "dir": "ls",
}


def powershell_script(call: Call) -> str:
    """Empty if it runs a file."""
    rest, folder = iter(call.words[1:]), ""
    for word in rest:
        name = word.lstrip("-/").lower() if word.startswith(("-", "/")) else None
        if name is None:  # only Windows PowerShell takes it for a command
            return " ".join([word, *rest]) if call.program == "powershell" else ""
        if name and "command".startswith(name):
            script = " ".join(rest)
            return folder + (call.stdin if script == "-" else script)
        if name and (name == "ec" or "encodedcommand".startswith(name)):
            with contextlib.suppress(ValueError):
                return folder + base64.b64decode(next(rest, "")).decode("utf-16-le")
        elif name and "file".startswith(name):
            return ""
        elif name and any(one.startswith(name) for one in _VALUED):
            value = next(rest, "").replace("'", "''")
            folder = f"cd '{value}'; " if name.startswith(("wd", "wo")) else folder
    return call.stdin


def cmd_calls(reader: Reader, call: Call, shell: Shell) -> Iterator[Call]:
    """Simple commands, one after another. Git Bash needs the switch to be typed as `//c`."""
    start = next((n for n, word in enumerate(call.words, 1) if re.fullmatch(r"//?[ck]", word, re.I)), len(call.words))
    given = call.words[start:]
    line = given[0] if len(given) == 1 else " ".join(f'"{word}"' if " " in word else word for word in given)
    line = re.sub(r"%(\w+)%", lambda name: shell.variables.get(name[1].upper(), UNKNOWN), line)
    words, rest = list[str](), iter([*_CMD_TOKEN.findall(line), "&"])
    for token in rest:
        if token[0] in "&|\n()":
            yield from reader.run(Call(_as_sh(words, shell), shell.cwd, dict(shell.exported)), shell)
            if (token, shell.cd_worked) in (("&&", False), ("||", True)):
                return
            words = []
        elif not re.match(r"\d?>", token):
            words.append(_unquoted(token))
        elif "&" not in token and (target := _unquoted(next(rest, "nul"))).lower() != "nul":
            yield Call([token.lstrip("0123456789"), target], shell.cwd, {})


def _unquoted(token: str) -> str:
    return re.sub(r"\^(.)", r"\1", token).replace('"', "").replace("\\", "/")


def _as_sh(words: list[str], shell: Shell) -> list[str]:
    name = words[0].lower().lstrip("@") if words else ""
    if name == "set" and "=" in "".join(words):
        variable, _, value = " ".join(words[1:]).partition("=")
        shell.variables[variable.upper()] = shell.exported[variable.upper()] = value
        return []
    if name not in _BUILT_IN:
        return words[name == "call" :]
    switches = [word.lower() for word in words[1:] if re.fullmatch(r"(//?\w)+", word)]
    paths = Cmdlet(name, {"path": [word for word in words[1:] if word.lower() not in switches]}, shell.cwd).paths
    if name.startswith("ren") and len(paths) == 2:
        paths[1] = os.path.join(os.path.dirname(paths[0]), paths[1])
    is_whole = name in ("del", "erase") or (name in ("rd", "rmdir") and "/s" in "".join(switches))
    return [_BUILT_IN[name], *["-r"] * is_whole, "--", *paths]
