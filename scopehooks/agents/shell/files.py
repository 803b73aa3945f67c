"""What common file commands read, overwrite and remove."""

import fnmatch
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from scopehooks.agents.shell import options
from scopehooks.agents.shell.reader import Call, joined
from scopehooks.agents.shell.words import UNKNOWN
from scopehooks.harnesses import patch

_IN_PLACE = re.compile(r"-[anpsrlEwuz0-9]*i|--in-place")
_READERS = ("cat", "head", "tail", "nl", "less", "more", "bat", "<")
_CHANGE_NOTHING = (
    *("ls", "pwd", "echo", "printf", "grep", "egrep", "rg", "wc", "diff", "cmp", "file", "stat", "tree", "du", "df"),
    *("which", "type", "test", "[", "true", "false", ":", "sleep", "date", "cut", "tr", "jq", "basename", "dirname"),
    *("realpath", "readlink", "printenv", "whoami", "uname", "ps", "set", "exit", "mkdir", "uniq", "column", "comm"),
    "&",
)


class Effect(NamedTuple):
    reads: tuple[Path, ...] = ()
    writes: tuple[Path, ...] = ()
    removes: tuple[Path, ...] = ()  # with all that is inside
    only: Callable[[Path], bool] | None = None  # which files inside are removed
    is_known: bool = True  # it changes nothing else
    appends: bool = False  # to each file that it writes


def effect_of(call: Call) -> Effect:  # noqa: C901 (a flat table)
    program, words = call.program, call.words[1:]

    def paths(typed: list[str] | tuple[str, ...]) -> tuple[Path, ...]:
        # The slash is kept, since with it a link stands for the directory that it points at.
        found = ((joined(call.cwd, word), word.endswith("/")) for word in typed if word)
        return tuple(path.resolve() if follows else path for path, follows in found if path)

    if program in _CHANGE_NOTHING:
        return Effect()
    if program in _READERS:
        return Effect(
            reads=paths(options.parse(words, ("-n", "-c") if program in ("head", "tail") else ()).all_operands)
        )
    match program:
        case ">" | ">>" | "tee" | "truncate" | "sponge":
            written = words if program in (">", ">>") else options.parse(words, ("-s", "--size")).all_operands
            files = tuple(path for path in paths(written) if path.parts[1:2] != ("dev",))
            appends = program == ">>" or (program != "truncate" and options.parse(words).has("-a", "--append"))
            return Effect(writes=files, is_known=bool(paths(written)) or not written, appends=appends)
        case "rm" | "unlink" | "shred" | "trash":
            given = options.parse(words)
            whole = given.has("-r", "-R", "--recursive") or program == "trash"
            return Effect(
                removes=tuple(p for p in paths(given.all_operands) if whole or not _is_directory(p)), is_known=False
            )
        case "sed" | "perl":
            return _stream_editor(program, words, paths)
        case "cp" | "mv" | "ln" | "install":
            return _transfer(program, words, paths)
        case "rsync":
            given = options.parse(words, ("-e",))
            is_plain = not given.has("-n", "--dry-run", "--exclude", "--filter", "--include", "--exclude-from")
            empties = (
                is_plain and given.has("--delete") and len(given.operands) == 2 and given.operands[0].endswith("/")
            )
            return Effect(removes=paths(given.operands[1:]) if empties else (), is_known=False)
        case "dd":
            return Effect(writes=paths([word[3:] for word in words if word.startswith("of=")]), is_known=False)
        case "sort":
            return Effect(writes=paths([options.parse(words, ("-o", "-k", "-t")).value("-o", "--output") or ""]))
        case "find":
            return _find(words, paths)
        case "patch":
            given = options.parse(words, ("-p", "-i", "-d", "-o", "-F", "--strip", "--input"))
            if given.has("--dry-run", "-C", "-d", "--directory", "-o", "--output"):
                return Effect(is_known=False)
            inputs = [*filter(None, [given.value("-i", "--input")]), *given.all_operands[1:]]
            diff = "\n".join(map(call.content_of, inputs or ["-"]))
            named = given.all_operands[:1] or patch.files_in_diff(diff, given.value("-p", "--strip"))
            return Effect(writes=paths(named), is_known=False)
        case "apply_patch" | "applypatch":
            tool = patch.as_tool(call.stdin or " ".join(words))
            return Effect(writes=paths(tool.writes + tool.removes))
        case _:
            return Effect(is_known=False)


Resolve = Callable[[list[str]], tuple[Path, ...]]


def _stream_editor(program: str, words: list[str], paths: Resolve) -> Effect:
    # What follows -i in its word is a backup suffix. BSD sed takes that as a word of its own, often an empty one.
    in_place = list(filter(_IN_PLACE.match, words))
    script_flags = ("-e", "-f", "--expression", "--file") if program == "sed" else ("-e", "-E")
    given = options.parse([word for word in words if word and word not in in_place], script_flags)
    files = paths(given.all_operands if given.has(*script_flags) else given.all_operands[1:])
    if in_place:
        return Effect(writes=tuple(filter(os.path.lexists, files)), is_known=False)
    return Effect(reads=files, is_known=program == "sed")


def _transfer(program: str, words: list[str], paths: Resolve) -> Effect:
    given = options.parse(
        words, ("-t", "--target-directory", "-S", *(("-m", "-o", "-g") if program == "install" else ()))
    )
    folder, operands = given.value("-t", "--target-directory"), given.all_operands
    typed_sources, targets = (operands, paths([folder])) if folder else (operands[:-1], paths(operands[-1:]))
    writes: list[Path] = []
    for typed in typed_sources if targets else ():
        if UNKNOWN in typed and not os.path.isdir(targets[0]):
            writes.append(targets[0])
        for source in paths([typed.rstrip("/")]):
            is_into = (
                os.path.isdir(targets[0]) and not given.has("-T", "--no-target-directory") and not typed.endswith("/.")
            )
            target = targets[0] / source.name if is_into else targets[0]
            merges = program == "cp" and os.path.isdir(source) and os.path.isdir(target)
            writes += (
                [target / f.relative_to(source) for f in source.rglob("*") if not f.is_dir()] if merges else [target]
            )
    if given.has("-n", "--no-clobber") or (program == "ln" and not given.has("-f", "--force")):
        writes = [path for path in writes if not os.path.lexists(path)]
    removes = paths([typed.rstrip("/") for typed in typed_sources]) if program == "mv" else ()
    return Effect(writes=tuple(writes), removes=removes, is_known=False)


def _find(words: list[str], paths: Resolve) -> Effect:
    """Only tests by name, path, type and depth are understood. With any other, what it would change is not known."""
    start = next((n for n, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    action = next((n for n, word in enumerate(words) if word in ("-delete", "-exec", "-execdir", "-ok")), None)
    if action is None:
        return Effect()
    run, tests, rest = words[action + 1 :], [], iter(words[start:action])
    for word in rest:
        is_negated = word in ("!", "-not")
        tests.append((next(rest, "") if is_negated else word, next(rest, ""), is_negated))
    depths = {test: int(value) for test, value, _ in tests if test in ("-mindepth", "-maxdepth") and value.isdecimal()}
    tests = [one for one in tests if one[0] not in depths]
    destroys = (
        words[action] == "-delete"
        or run[:1] == ["rm"]
        or (run[:1] in (["sed"], ["perl"]) and any(map(_IN_PLACE.match, run)))
        or run[:2] in (["git", "checkout"], ["git", "rm"])
        or (run[:2] == ["git", "restore"] and "--staged" not in run)
    )
    if not destroys or any(test not in ("-name", "-iname", "-path", "-type") for test, _, _ in tests):
        return Effect(is_known=False)
    tops = {root: typed for typed in words[:start] or ["."] for root in paths([typed])}
    roots = tuple(tops)

    def passes(entry: Path, is_file: bool) -> bool:
        if not (root := next(filter(entry.is_relative_to, roots), None)):
            return False
        shown, depth = os.path.join(tops[root], entry.relative_to(root)), len(entry.relative_to(root).parts)
        if not depths.get("-mindepth", depth) <= depth <= depths.get("-maxdepth", depth):
            return False
        facts = {"-name": entry.name, "-iname": entry.name.lower(), "-path": shown, "-type": "f" if is_file else "d"}
        wanted = (
            (facts[test], value.lower() if test == "-iname" else value, is_negated) for test, value, is_negated in tests
        )
        return all(fnmatch.fnmatchcase(fact, pattern) != is_negated for fact, pattern, is_negated in wanted)

    def is_hit(file: Path) -> bool:
        is_recursive = run[:1] == ["rm"] and options.parse(run[1:]).has("-r", "-R")
        folders = [folder for folder in file.parents if is_recursive and any(map(folder.is_relative_to, roots))]
        return passes(file, True) or any(passes(folder, False) for folder in folders)

    return Effect(removes=roots, only=is_hit, is_known=False)


def _is_directory(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
