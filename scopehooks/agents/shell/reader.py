"""Finds the programs that a command line would run: through `cd`, wrappers, subshells, loops and heredocs."""

import itertools
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from scopehooks.agents.shell import options, printed
from scopehooks.agents.shell.words import BETWEEN_ITEMS, ESCAPED_SPACE, UNKNOWN, native, one_value, source, values
from scopehooks.harnesses.known import FORWARDED_VARIABLES
lazy from scopehooks.agents.shell import powershell, windows_shells

MAX_STEPS = 20_000  # nodes visited. Loops multiply them.
MAX_DEPTH = 8  # of shells within shells, and functions

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
# Each runs the rest of its line. The values are its options that take a value.
_WRAPPERS = {
    "env": ("-u", "--unset", "-C", "--chdir"),
    "sudo": ("-u", "-g", "-D"),
    "timeout": ("-s", "-k", "--signal", "--kill-after"),
    "nice": ("-n",),
    "ionice": ("-c", "-n"),
    "stdbuf": ("-i", "-o", "-e"),
    "xargs": ("-n", "-I", "-P", "-d", "-L", "-a", "-s"),
    **dict.fromkeys(("command", "builtin", "exec", "nohup", "time", "setsid", "doas", "noglob"), ()),
}
_RUNNERS = ("uv", "poetry", "pipenv", "pdm", "pixi")  # as `NAME run COMMAND`


class Call(NamedTuple):
    """One program. A bare redirect is a call of `>` or `<`, and `&` follows one that is left running."""

    words: list[str]
    cwd: Path | None  # None once a `cd` has gone somewhere unknown
    changed: dict[str, str]  # the variables that the command line sets for it. An unset one is empty.
    stdin: str = ""
    written: Mapping[Path, Callable[[], str]] = {}  # by earlier parts of the line. What is not known is empty.

    def content_of(self, typed: str) -> str:
        if typed == "-":
            return self.stdin
        file = joined(self.cwd, typed)
        return self.written[file]() if file and file in self.written else printed.content_of(file)

    @property
    def program(self) -> str:
        """macOS and Windows find a program in any case."""
        return re.split(r"[/\\]", self.words[0])[-1].lower().removesuffix(".exe").removesuffix(".cmd")


Lister = Callable[[Call], list[str] | None]  # the file names that a program would print, if that is known


@dataclass
class Shell:
    cwd: Path | None
    variables: dict[str, str]
    exported: dict[str, str] = field(default_factory=dict)
    functions: dict[str, Node] = field(default_factory=dict)
    earlier: list[Path | None] = field(default_factory=list)
    traps: list[str] = field(default_factory=list)
    depth: int = 0
    cd_worked: bool | None = None  # if the last command was a `cd`, and that is known

    def child(self) -> Shell:
        return replace(self, variables=dict(self.variables), exported=dict(self.exported), earlier=list(self.earlier))


class TooLong(Exception):
    pass


def calls(
    command: str, cwd: Path | None, env: Mapping[str, str], lister: Lister = lambda _: None, dialect: str = "sh"
) -> list[Call]:
    """Every branch is taken, since which one runs is not known."""
    known = {name: env[name] for name in FORWARDED_VARIABLES if name in env}  # the same, warm or cold
    reader = Reader(known, lister)
    try:
        return list((reader.powershell if dialect == "powershell" else reader.script)(command, Shell(cwd, dict(known))))
    except RecursionError:
        raise TooLong("the command is nested too deeply to read") from None


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


class Reader:
    def __init__(self, env: Mapping[str, str], lister: Lister) -> None:
        self._lister = lister
        self._may_have_made_directories = False
        self._env = env
        self._steps = 0
        self._written: dict[Path, Callable[[], str]] = {}

    def script(self, text: str, shell: Shell) -> Iterator[Call]:
        if shell.depth < MAX_DEPTH:
            # A part that is not known stays so, as an unset variable.
            content = os.fsencode(re.sub(r"(?<![\\\w])\\ ", ESCAPED_SPACE, text).replace(UNKNOWN, "${_unknown_}"))
            shell.traps = []
            yield from self._walk(Parser(_language()).parse(content).root_node, shell)
            for trap in list(shell.traps):
                yield from self.script(trap, replace(shell.child(), depth=shell.depth + 1))

    def powershell(self, text: str, shell: Shell) -> Iterator[Call]:
        if shell.depth < MAX_DEPTH:
            yield from powershell.calls(self, text, shell)

    def count_step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise TooLong("the command is too long to read")

    def note_written(self, files: list[Path | None], content: Callable[[], str]) -> None:
        self._written = self._written | dict.fromkeys(filter(None, files), content)

    def _walk(self, node: Node, shell: Shell, stdin: str = "") -> Iterator[Call]:  # noqa: C901 (a flat table)
        self.count_step()
        match node.type:
            case "command":
                yield from self._command(node, shell, stdin, [])
            case "redirected_statement":
                yield from self._redirected(node, shell)
            case "file_redirect":
                yield from self._redirect(node, shell, [])
            case "subshell" | "process_substitution":
                yield from self._children(node, shell.child())
                shell.cd_worked = None
            case "command_substitution":
                found = list(self._children(node, shell.child()))
                if (names := self.output(found)) is not None:
                    shell.variables[source(node).strip()] = "\n".join(names)  # where `words` looks for it
                yield from found
            case "list":
                yield from self._list(node.children, shell)
            case "pipeline":
                yield from self._pipeline(node, shell)
            case "function_definition":
                shell.functions[source(node.named_children[0]).lower()] = node.child_by_field_name("body") or node
            case "for_statement":
                yield from self._loop(node, shell)
            case "while_statement":
                yield from self._while(node, shell, stdin)
            case "if_statement" | "case_statement":
                yield from self._branches(node, shell)
            case "variable_assignment" | "declaration_command" | "unset_command":
                yield from self._substitutions(node, shell)
                self._assign(node, shell, is_export=source(node).startswith("export"))
            case _:
                yield from self._children(node, shell)

    def _children(self, node: Node, shell: Shell) -> Iterator[Call]:
        for child in node.children:
            if child.is_named:
                yield from self._walk(child, shell)
            elif child.type == "&":
                yield Call(["&"], shell.cwd, {})

    def _list(self, parts: list[Node], shell: Shell) -> Iterator[Call]:
        """Only the outcome of a `cd` is known."""
        for part in parts:
            if (part.type, shell.cd_worked) in (("&&", False), ("||", True)):
                return
            if part.is_named:
                yield from self._walk(part, shell)

    def _substitutions(self, node: Node, shell: Shell) -> Iterator[Call]:
        for child in node.named_children:
            yield from (
                self._walk(child, shell) if child.type.endswith("_substitution") else self._substitutions(child, shell)
            )

    def _pipeline(self, node: Node, shell: Shell) -> Iterator[Call]:
        piped = ""
        for part in node.named_children:
            # In `cd x && make 2>&1 | tail`, the grammar takes the whole list for the first part.
            body = part.child_by_field_name("body") if part.type == "redirected_statement" else None
            holds_list = body is not None and body.type in ("list", "pipeline")
            found = list(self._walk(part, shell if holds_list else shell.child(), piped))
            yield from found
            if holds_list and shell.cd_worked is False:
                return
            piped = self._text_of(found[-1:]) if part != node.named_children[-1] else ""
        shell.cd_worked = None

    def output(self, found: list[Call]) -> list[str] | None:
        """The lines that a program, or a pipeline of them, prints."""
        if not found or not all(call.stdin for call in found[1:]):
            return None
        call = found[-1]
        if call.program == "cat" and call.words[1:]:
            return "\n".join(map(call.content_of, call.words[1:])).splitlines() or None
        lines = printed.lines_of([call.program, *call.words[1:]], call.stdin)
        return self._lister(call) if lines is None else lines

    def _text_of(self, found: list[Call]) -> str:
        return "\n".join(self.output(found) or ())

    def _branches(self, node: Node, shell: Shell) -> Iterator[Call]:
        """What follows runs where the last arm that changed directory, and did not exit, left it."""
        before = after = shell.cwd
        has_left = False
        for part in (*node.named_children, None):
            if not part or part.type in ("elif_clause", "else_clause", "case_item"):
                after = after if has_left or shell.cwd == before else shell.cwd
                shell.cwd, has_left = before, False
            found = list(self._walk(part, shell)) if part else []
            has_left = has_left or any(call.program in ("exit", "return") for call in found[-1:])
            yield from found
        shell.cwd, shell.cd_worked = after, None

    def _while(self, node: Node, shell: Shell, stdin: str) -> Iterator[Call]:
        reading = re.match(r"while\s+(?:IFS=\S*\s+)?read\s+(?:-r\s+|-r?d\s*''\s+)*(\w+)\s*[;\n]", source(node))
        for line in self._followed(reading[1], stdin.splitlines(), node) if reading else [UNKNOWN]:
            shell.variables |= {reading[1]: line} if reading else {}
            yield from self._children(node, shell)

    def _followed(self, name: str, items: list[str], body: Node) -> Iterator[str]:
        """A loop that picks among its items, by tests that are not followed, runs on unknown ones."""
        item = rf'"?\$\{{?{re.escape(name)}\b[^\s"]*"?'
        is_known = items and not re.search(
            rf"\bcase {item} in|(\[|\btest) {item} (==?|!=|=~) |{item} *\| *grep", source(body)
        )
        return itertools.takewhile(lambda _: self._steps < MAX_STEPS // 2, items) if is_known else iter([UNKNOWN])

    def _loop(self, node: Node, shell: Shell) -> Iterator[Call]:
        name, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        items = []
        for word in node.children_by_field_name("value"):
            yield from self._walk(word, shell)
            items += values(word, shell.variables, shell.cwd)
        for item in self._followed(source(name or node), items, body or node):
            if name and body:
                shell.variables[source(name)] = item
                yield from self._walk(body, shell)

    def _assign(self, node: Node, shell: Shell, is_export: bool) -> None:
        for part in [node] if node.type == "variable_assignment" else node.named_children:
            name = source(part.child_by_field_name("name") or part)
            value = part.child_by_field_name("value")
            if value and value.type == "array":
                items = (word for item in value.named_children for word in values(item, shell.variables, shell.cwd))
                earlier = shell.variables.get(f"{name}[@]") if source(part).startswith(f"{name}+=") else None
                shell.variables[f"{name}[@]"] = BETWEEN_ITEMS.join(filter(None, [earlier, *items]))
            if part.type == "variable_assignment" or node.type == "unset_command":
                shell.variables[name] = one_value(value, shell.variables, shell.cwd)
            if is_export or name in self._env or name in shell.exported or node.type == "unset_command":
                shell.exported[name] = shell.variables.get(name, "")

    def _redirected(self, node: Node, shell: Shell) -> Iterator[Call]:
        body = node.child_by_field_name("body")
        # The grammar hangs a redirect on a whole list or pipeline. It belongs to the last command.
        while body and body.type == "list":
            *earlier, operator, body = body.children
            yield from self._list(earlier, shell)
            if (operator.type, shell.cd_worked) in (("&&", False), ("||", True)):
                return
        stdin, later, stray, targets = "", [], list[str](), []
        redirects = node.children_by_field_name("redirect")
        for part in (p for r in redirects for p in (r.named_children if r.type == "heredoc_redirect" else [r])):
            if part.type == "heredoc_body":
                stdin = source(part)
                yield from self._substitutions(part, shell)
            elif part.type == "file_redirect":
                found = list(self._redirect(part, shell, stray))
                yield from found
                targets += [joined(shell.cwd, c.words[1]) for c in found[-1:] if c.words[0] in (">", ">>")]
                if found and source(part).startswith("<"):
                    *feeders, read = found
                    stdin = self._text_of(feeders) if feeders else read.content_of(read.words[1])
            elif part.type in ("word", "string", "raw_string", "concatenation"):
                stray += values(part, shell.variables, shell.cwd)
            elif not part.type.startswith("heredoc_"):
                later.append(part)  # what follows `<<END` on its line
        if body:
            is_simple = body.type == "command"
            found = list(self._command(body, shell, stdin, stray) if is_simple else self._walk(body, shell, stdin))
            yield from found
            # Only a later command can read it, so git is not asked what it would print until one does.
            self.note_written(targets, cache(partial(self._text_of, found)))
        for part in later:
            piped = part.named_children[0] if part.type == "pipeline" else part
            yield from self._walk(piped, shell, stdin if part.type == "pipeline" else "")

    def _redirect(self, node: Node, shell: Shell, stray: list[str]) -> Iterator[Call]:
        """The grammar takes every word after `> file` for a target. All but the first are the command's."""
        yield from self._substitutions(node, shell)
        operator = next(child.type for child in node.children if not child.is_named)
        words = [
            w for part in node.children_by_field_name("destination") for w in values(part, shell.variables, shell.cwd)
        ]
        stray += words[1:]
        if words and words[0] != "/dev/null" and not (operator.endswith("&") and re.fullmatch(r"\d+|-", words[0])):
            program = next((sign for sign in (">>", ">") if sign in operator), "<")
            yield Call([program, words[0]], shell.cwd, {}, written=self._written)

    def _command(self, node: Node, shell: Shell, stdin: str, stray: list[str]) -> Iterator[Call]:
        words, changed = list[str](), dict(shell.exported)
        for child in node.named_children:
            if child.type == "file_redirect":
                yield from self._redirect(child, shell, words)
                continue
            yield from (
                self._walk(child, shell) if child.type.endswith("_substitution") else self._substitutions(child, shell)
            )
            if child.type == "variable_assignment":
                name = source(child.child_by_field_name("name") or child)
                changed[name] = one_value(child.child_by_field_name("value"), shell.variables, shell.cwd)
            elif child.type == "herestring_redirect":
                stdin = one_value(child.named_children[-1], shell.variables, shell.cwd)
            else:
                words += values(child, shell.variables, shell.cwd)
        yield from self.run(Call(words + stray, shell.cwd, changed, stdin), shell)

    def run(self, call: Call, shell: Shell) -> Iterator[Call]:
        if not call.words:
            return
        program, arguments, shell.cd_worked = call.program, call.words[1:], None
        if program in shell.functions and shell.depth < MAX_DEPTH:
            inner = replace(
                shell, depth=shell.depth + 1, functions={k: v for k, v in shell.functions.items() if k != program}
            )
            inner.variables = shell.variables | _positional(arguments)
            yield from self._walk(shell.functions[program], inner)
        elif program in ("cd", "pushd", "popd"):
            _change_directory(shell, program, options.parse(arguments).all_operands, self._may_have_made_directories)
        elif program == "trap":
            shell.traps = [] if arguments[:1] in (["-"], [""]) else shell.traps + arguments[:1]
        elif program == "eval":
            yield from self.script(" ".join(arguments), replace(shell.child(), depth=shell.depth + 1))
        elif program in _SHELLS and (script := _inline_script(call)):
            variables = shell.variables | call.changed | _positional(script[2:])
            yield from self.script(script[0], Shell(call.cwd, variables, call.changed, depth=shell.depth + 1))
        elif program in ("pwsh", "powershell", "cmd") and shell.depth < MAX_DEPTH:
            yield from self._in_windows_shell(call, shell)
        elif program.startswith("python") and ("-m", "scopehooks") in itertools.pairwise(arguments[:4]):
            yield from self.run(call._replace(words=arguments[arguments.index("scopehooks") :]), shell)
        elif program in _WRAPPERS:
            yield from self.run(_unwrapped(call, self._env), shell)
        elif program in _RUNNERS and arguments[:1] == ["run"]:
            yield from self.run(
                call._replace(words=options.parse(arguments[1:], stop_at_operand=True).all_operands), shell
            )
        else:
            self._may_have_made_directories |= program not in ("true", "echo", "pwd", "ls")
            yield call._replace(written=self._written)

    def _in_windows_shell(self, call: Call, shell: Shell) -> Iterator[Call]:
        inner = Shell(call.cwd, {**self._env, **call.changed}, dict(call.changed), depth=shell.depth + 1)
        if call.program == "cmd":
            yield from windows_shells.cmd_calls(self, call, inner)
        elif script := windows_shells.powershell_script(call):
            yield from self.powershell(script, inner)
        else:
            yield call


def _inline_script(call: Call) -> list[str]:
    """The script that a shell is given, and its arguments. Empty if it runs a file."""
    given = options.parse(call.words[1:], ("-o", "-O"), stop_at_operand=True)
    return given.all_operands if given.has("-c") else [call.stdin] if call.stdin and not given.all_operands else []


def _unwrapped(call: Call, env: Mapping[str, str]) -> Call:
    given = options.parse(call.words[1:], _WRAPPERS[call.program], stop_at_operand=True)
    words, changed, cwd = given.all_operands, dict(call.changed), call.cwd
    if call.program == "command" and given.has("-v", "-V"):
        words = []
    elif call.program == "timeout":
        words = words[1:]
    elif call.program == "xargs":
        items, blank = call.stdin.split() or [UNKNOWN], given.value("-I")
        words = (
            [word.replace(blank, item) for word in words for item in (items if blank in word else [""])]
            if blank
            else words + items
        )
    elif call.program == "env":
        if given.has("-i", "--ignore-environment"):
            changed = dict.fromkeys([*env, *changed], "")
        unset = [after for before, after in itertools.pairwise(call.words) if before in ("-u", "--unset")]
        changed |= dict.fromkeys([*unset, *filter(None, [given.value("-u", "--unset")])], "")
        cwd = joined(cwd, given.value("-C", "--chdir") or ".")
    while words and re.match(r"\w+=", words[0]):
        name, _, value = words.pop(0).partition("=")
        changed[name] = value
    return Call(words, cwd, changed, call.stdin)


def _change_directory(shell: Shell, program: str, operands: list[str], may_be_new: bool) -> None:
    if program == "popd" or operands == ["-"]:
        target = shell.earlier.pop() if shell.earlier else None
    else:
        target = joined(shell.cwd, operands[0] if operands else shell.variables.get("HOME", UNKNOWN))
    shell.cd_worked = (os.path.isdir(target) or (None if may_be_new else False)) if target else None
    if shell.cd_worked is False:
        return
    if program != "popd":
        shell.earlier.append(shell.cwd)
    shell.cwd = target


def joined(cwd: Path | None, typed: str) -> Path | None:
    typed = native(typed)
    if UNKNOWN in typed or not (cwd or os.path.isabs(typed)):
        return None
    return Path(os.path.normpath(os.path.join(cwd or "", typed)))


def _positional(arguments: list[str]) -> dict[str, str]:
    return {str(n): word for n, word in enumerate(arguments, 1)} | {
        "@": BETWEEN_ITEMS.join(arguments),
        "*": " ".join(arguments),
    }
