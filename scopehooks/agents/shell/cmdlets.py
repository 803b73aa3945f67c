"""PowerShell's commands for files, as the sh commands that have the same effect."""

import fnmatch
import glob
import itertools
import os
from pathlib import Path
from typing import NamedTuple

from scopehooks.agents.shell.words import MAX_VALUES, UNKNOWN

_PICKING = "filter= include= exclude= force"
# The aliases and parameters of each. `=` marks one that takes a value, and those before `|` need no name.
_CMDLETS = {
    "set-location": ("cd chdir sl", "path= |"),
    "push-location": ("pushd", "path= | stackname="),
    "pop-location": ("popd", "| stackname="),
    "remove-item": ("rm ri del erase rd rmdir", f"path= | recurse {_PICKING}"),
    "set-content": ("sc", f"path= value= | nonewline asbytestream {_PICKING}"),
    "add-content": ("ac", f"path= value= | nonewline asbytestream {_PICKING}"),
    "clear-content": ("clc", f"path= | {_PICKING}"),
    "out-file": ("", "filepath= encoding= | path= append force noclobber nonewline width= inputobject="),
    "tee-object": ("tee", "filepath= | path= append variable= inputobject="),
    "move-item": ("mv mi move", f"path= destination= | {_PICKING}"),
    "copy-item": ("cp cpi copy", f"path= destination= | recurse container {_PICKING}"),
    "rename-item": ("ren rni", "path= newname= | force"),
    "new-item": ("ni", "path= | name= itemtype= type= value= target= force"),
    "get-content": ("cat gc type", f"path= | raw totalcount= head= first= tail= last= readcount= wait {_PICKING}"),
    "get-childitem": ("ls dir gci", f"path= filter= | recurse file directory name depth= {_PICKING}"),
    "get-item": ("gi resolve-path rvpa convert-path", f"path= | {_PICKING}"),
}
_COMMON = "literalpath= lp= pspath= encoding= erroraction= ea= warningaction= whatif confirm verbose passthru"
_NAMES = {alias: name for name, (aliases, _) in _CMDLETS.items() for alias in (name, *aliases.split())}
ALSO_PROGRAMS = ("rm", "rmdir", "mv", "cp", "cat", "ls", "tee")  # on Linux and macOS


class Argument(NamedTuple):
    values: list[str]
    parameter: str | None = None  # the name in `-Name` or `-Name:value`


class Cmdlet(NamedTuple):
    name: str
    given: dict[str, list[str]]
    cwd: Path | None

    def has(self, switch: str) -> bool:
        return self.given.get(switch, ["False"]) != ["False"]

    def all(self, *parameters: str) -> list[str]:
        return [value.replace("\\", "/") for name in parameters for value in self.given.get(name, ())]

    def picks(self, path: str) -> bool:
        def fits(parameter: str) -> list[bool]:
            return [fnmatch.fnmatchcase(os.path.basename(path).lower(), one.lower()) for one in self.all(parameter)]

        return all(fits("filter")) and any(fits("include") or [True]) and not any(fits("exclude"))

    def matching(self, pattern: str) -> list[str]:
        if not self.cwd or UNKNOWN in pattern or not glob.has_magic(pattern):
            return [pattern]
        return sorted(itertools.islice(glob.iglob(pattern, root_dir=self.cwd), MAX_VALUES)) or [pattern]

    @property
    def paths(self) -> list[str]:
        matched = (path for pattern in self.all("path") for path in self.matching(pattern))
        return [*matched, *self.all("literalpath", "lp", "pspath", "filepath")]

    def exists(self, path: str) -> bool:
        return bool(self.cwd) and os.path.lexists(os.path.join(self.cwd or "", path))


def bind(typed: str, arguments: list[Argument], cwd: Path | None) -> Cmdlet | None:
    """None for any other command, and for `rm -rf`, which only the program of that name takes."""
    if not (name := _NAMES.get(typed)):
        return None
    unnamed, _, named = _CMDLETS[name][1].partition("|")
    known = {one.rstrip("="): one.endswith("=") for one in f"{unnamed} {named} {_COMMON}".split()}
    given, loose, rest = dict[str, list[str]](), [], iter(arguments)
    for values, parameter in rest:
        if parameter is None:
            loose += [values] * (values != ["--"])
            continue
        fitting = [parameter] if parameter in known else [one for one in known if one.startswith(parameter)]
        if len(fitting) != 1 and typed in ALSO_PROGRAMS:
            return None
        for one in fitting[:1]:
            given[one] = values or (next(rest, Argument([])).values if known[one] else ["True"])
    has_path = not given.keys().isdisjoint(("path", "literalpath", "lp", "pspath"))
    free = [
        one for one in unnamed.replace("=", "").split() if one not in given and not (has_path and one.endswith("path"))
    ]
    if len(loose) > len(free) and typed in ALSO_PROGRAMS:
        return None
    return Cmdlet(name, given | dict(zip(free, loose, strict=False)), cwd)


def as_sh(cmdlet: Cmdlet, paths: list[str], may_be_program: bool) -> list[list[str]]:
    match cmdlet.name:
        case "set-location" | "push-location":
            return [["cd" if cmdlet.name == "set-location" else "pushd", "--", *paths]]
        case "pop-location":
            return [["popd"]]
        case "get-content":
            return [["cat", *paths]]
        case "remove-item":
            return [["rm", *["-r"] * cmdlet.has("recurse"), "--", *paths]]
        case "move-item" | "copy-item":
            keeps = cmdlet.name == "move-item" and not (cmdlet.has("force") or may_be_program)
            program = "mv" if cmdlet.name == "move-item" else "cp"
            return [[program, *["-n"] * keeps, "--", *paths, *(cmdlet.all("destination") or ["."])]]
        case "rename-item":
            pairs = zip(paths, cmdlet.all("newname"), strict=False)
            return [["mv", "-nT", "--", old, os.path.join(os.path.dirname(old), new)] for old, new in pairs]
        case "new-item":
            made = [os.path.join(path, *cmdlet.all("name")) for path in paths or ["."]]
            if "".join(cmdlet.all("itemtype", "type")).lower().startswith("d"):
                return [["mkdir", *made]]
            return [[">", path] for path in made if cmdlet.has("force") or not cmdlet.exists(path)]
        case _:
            sign = ">>" if cmdlet.name == "add-content" or cmdlet.has("append") else ">"
            return [
                [sign, path] for path in paths if sign == ">>" or not (cmdlet.has("noclobber") and cmdlet.exists(path))
            ]
