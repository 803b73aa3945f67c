"""Finds the programs that a PowerShell line would run, as the same calls that an sh line gives."""

import os
import re
from dataclasses import replace
from functools import cache

import tree_sitter_powershell
from tree_sitter import Language, Node, Parser

from scopehooks.agents.shell import cmdlets
from scopehooks.agents.shell.cmdlets import Argument, Cmdlet
from scopehooks.agents.shell.powershell_tokens import (
    REDIRECT,
    STAND_IN,
    VARIABLE,
    inside,
    outline,
    splatted,
    tokens,
    words,
)
from scopehooks.agents.shell.reader import MAX_DEPTH, MAX_STEPS, Call, Reader, Shell, joined
from scopehooks.agents.shell.words import BETWEEN_ITEMS, MAX_VALUES, UNKNOWN, source

Items = list[str]  # what an expression or a command gives. A file is its path.

_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": UNKNOWN}
_SAME_ITEM = re.compile(r"\.(fullname|path|providerpath|trim|tostring)\b(\(\))?", re.I)
_CONSTANTS = {"$true": "True", "$false": "False", "$null": ""}
_PASS_ON = ("sort-object", "out-string", "get-unique")
_CHANGE_NOTHING = re.compile(
    r"(get|test|write|select|where|measure|format|split|compare|convertto|convertfrom)-\w+"
    r"|out-(null|host)|start-sleep|select|where|sls|ft|fl|\?"
)
_FILE_METHOD = re.compile(
    r"\[(?:system\.)?io\.(?:file|directory)\]::(writeall|appendall|readall|delete|move|copy)", re.I
)
_METHODS = {"writeall": ">", "appendall": ">>", "readall": "cat", "delete": "rm -r", "move": "mv", "copy": "cp"}


@cache
def _language() -> Language:
    return Language(tree_sitter_powershell.language())


def calls(reader: Reader, text: str, shell: Shell) -> list[Call]:
    script = _Script(reader)
    script.read(text, shell)
    return script.found


class _Script:
    def __init__(self, reader: Reader) -> None:
        self.found: list[Call] = []
        self._reader = reader
        self._taken: list[list[str]] = []
        self._functions: dict[str, Node] = {}

    def read(self, text: str, shell: Shell) -> Items:
        structure = outline(text, self._taken).replace(UNKNOWN, "$_unknown_") + "\n"
        return self._walk(Parser(_language()).parse(structure.encode(errors="replace")).root_node, shell)

    def _walk(self, node: Node, shell: Shell, piped: Items | None = None) -> Items:  # noqa: C901 (a flat table)
        while node.child_count == 1 and node.children[0].is_named:  # one for each level of precedence
            node = node.children[0]
        self._reader.count_step()
        parts = node.named_children
        match node.type:
            case "variable" | "braced_variable":
                return _variable(source(node), shell)
            case "command" if parts:
                return [item for part in parts if source(part).strip() for item in self._walk(part, shell, piped)]
            case "pipeline_chain":
                for part in parts:
                    piped = self._walk(part, shell if part == parts[-1] else shell.child(), piped)
                return piped or []
            case "pipeline":
                return self._chain(parts, shell)
            case "assignment_expression" if len(parts) == 3:
                name, items = source(parts[0]).rpartition("]")[2].strip(), self._walk(parts[2], shell)
                is_plain = source(parts[1]) == "="
                _assign(name, items if is_plain else [*_variable(name, shell), *items], shell)
                return []
            case "foreach_statement" if len(parts) >= 3:
                for item in self._followed(self._walk(parts[-2], shell), source(parts[-1]), source(parts[-3])):
                    _assign(source(parts[-3]), [item], shell)
                    self._walk(parts[-1], shell)
                return []
            case "if_statement":
                self._branches(parts, shell)
                return [UNKNOWN]
            case "function_statement" if parts:
                self._functions[source(parts[0]).lower()] = node
                return []
            case "member_access" | "invokation_expression" if parts:
                return self._member(node, shell)
        if not node.children:  # also where the grammar has failed, so that no command is lost
            numbers = [int(number[:9]) for number in STAND_IN.findall(source(node))]
            taken = [self._taken[number] for number in numbers if number < len(self._taken)]
            return [item for one in taken for item in self._taken_out(one, shell, piped)] if taken else [UNKNOWN]
        each = [self._walk(part, shell) for part in parts if part.type != "empty_statement"]
        if node.type == "additive_expression" and [*map(len, each)] == [1, 1] and node.children[1].type == "+":
            return [each[0][0] + each[1][0]]
        is_list = re.match(r"program|statement_list|script_block|array_|parenthesized|sub_|argument_", node.type)
        return [item for items in each for item in items][:MAX_VALUES] if is_list else [UNKNOWN]

    def _chain(self, parts: list[Node], shell: Shell) -> Items:
        items: Items = []
        for part in parts:
            if part.type != "pipeline_chain_tail":
                items += self._walk(part, shell)
            elif (source(part), shell.cd_worked) in (("&&", False), ("||", True)):
                break
        return items

    def _branches(self, parts: list[Node], shell: Shell) -> None:
        """What follows runs where the last arm that changed directory, and did not exit, left it."""
        before = after = shell.cwd
        for part in parts:
            shell.cwd = before
            self._walk(part, shell)
            if shell.cwd != before and not re.search(r"\b(exit|return|throw)\b", source(part), re.I):
                after = shell.cwd
        shell.cwd, shell.cd_worked = after, None

    def _followed(self, items: Items, body: str, name: str) -> Items:
        """A loop that picks among its items, by tests that are not followed, runs on unknown ones."""
        picks = re.search(rf"{re.escape(name)}[\w.]* +-[ci]?(eq|ne|(not)?(like|match|in))\b", body, re.I)
        return [UNKNOWN] if picks or not items else items[: MAX_STEPS // 40]

    def _member(self, node: Node, shell: Shell) -> Items:
        first, *rest = (self._walk(part, shell) for part in node.named_children)
        if method := _FILE_METHOD.match(source(node)):
            program = _METHODS[method[1].lower()].split()
            paths = [path.replace("\\", "/") for path in rest[-1][: 2 if program[0] in ("mv", "cp") else 1]]
            return self._run([*program, *paths], shell) if paths else []
        member = source(node)[len(source(node.named_children[0])) :]
        if member.lower().startswith(".delete("):
            return self._run(["rm", "-r", "--", *first], shell)
        return first if _SAME_ITEM.fullmatch(member) else [UNKNOWN]

    def _taken_out(self, taken: list[str], shell: Shell, piped: Items | None) -> Items:
        if taken[0].startswith(("'", '"', "@")):
            return self._value(taken[0], shell)
        rest, kept, targets = iter(words(taken)), [], []
        for word in rest:
            table = _variable("".join(word[1:]), shell) if word[0] == "@" and word[1:] else []
            if table and table[0].startswith(f"{UNKNOWN}@{{"):
                kept += splatted(table[0][1:])
            elif not REDIRECT.fullmatch(word[0]):
                kept.append(word)
            elif "&" not in word[0]:
                targets += [(word[0].lstrip("0123456*"), path) for path in self._word(next(rest, []), shell) if path]
        items = self._command(kept[kept[:1] in ([["&"]], [["."]]) :], shell, piped)
        for sign, path in targets:
            self._run([sign, path.replace("\\", "/")], shell, items)
        return items

    def _command(self, typed: list[list[str]], shell: Shell, piped: Items | None) -> Items:
        if not typed or typed[0][0].startswith("{"):
            return self.read(inside(typed[0][0]), shell) if typed else []
        path = "".join(self._word(typed[0], shell)).replace("\\", "/")
        name, blocks = Call([path], None, {}).program, [inside(word[0]) for word in typed[1:] if word[0][0] == "{"]
        if name in ("foreach-object", "foreach", "%"):
            each = self._followed(piped or [], " ".join(blocks), "$_")
            return [out for item in each for block in blocks for out in self._for_item(block, item, shell)]
        if blocks and name not in ("pwsh", "powershell", "git"):
            for block in blocks:
                self._for_item(block, UNKNOWN, shell)
            return [UNKNOWN]
        arguments = [self._argument(word, shell) for word in typed[1:]]
        if name in self._functions and shell.depth < MAX_DEPTH:
            return self._function(self._functions[name], arguments, shell)
        if cmdlet := cmdlets.bind(name, arguments, shell.cwd):
            if piped is not None and "path" in cmdlet.given and name in ("move-item", "copy-item", "mv", "cp"):
                cmdlet.given.setdefault("destination", cmdlet.given.pop("path"))
            return self._cmdlet(cmdlet, shell, piped, name in cmdlets.ALSO_PROGRAMS)
        if (items := self._built_in(name, arguments, shell, piped)) is not None:
            return items
        given = [text for word, one in zip(typed[1:], arguments, strict=True) for text in _for_a_program(word, one)]
        if name in ("git", "scopehooks"):
            given = [word.replace("\\", "/") if re.fullmatch(r"[\w .:~*/\\-]+", word) else word for word in given]
        return self._run([path, *given], shell, piped)

    def _built_in(self, name: str, arguments: list[Argument], shell: Shell, piped: Items | None) -> Items | None:
        values = [value for argument in arguments for value in argument.values]
        if name in ("write-output", "echo", "write", *_PASS_ON):
            return values if piped is None else piped
        if name in ("get-location", "pwd", "gl"):
            return _variable("$pwd", shell)
        if name == "join-path":
            return ["/".join(values)]
        if name in ("invoke-expression", "iex") and shell.depth < MAX_DEPTH:
            return self.read("\n".join(values or piped or ()), replace(shell, depth=shell.depth + 1))
        if name == "md":
            return self._run(["mkdir", *values], shell)
        return [UNKNOWN] if _CHANGE_NOTHING.fullmatch(name) else None

    def _for_item(self, block: str, item: str, shell: Shell) -> Items:
        shell.variables["$_"] = shell.variables["$psitem"] = item
        return self.read(block, shell)

    def _function(self, function: Node, arguments: list[Argument], shell: Shell) -> Items:
        inner = replace(shell, variables=dict(shell.variables), depth=shell.depth + 1)
        declared = re.match(r"\w+\s+[\w-]+\s*(?:\{\s*param\s*)?\(([^)]*)", source(function), re.I)
        names, rest, loose = VARIABLE.findall(declared[1].lower()) if declared else [], iter(arguments), []
        for values, parameter in rest:
            if f"${parameter}" in names:
                names.remove(f"${parameter}")
                _assign(f"${parameter}", values or next(rest, Argument([])).values, inner)
            else:
                loose.append(values)
        for name, values in zip(names, loose, strict=False):
            _assign(name, values, inner)
        _assign("$args", [value for values in loose[len(names) :] for value in values], inner)
        items = self._walk(function.named_children[-1], inner)
        shell.cwd = inner.cwd
        return items

    def _cmdlet(self, cmdlet: Cmdlet, shell: Shell, piped: Items | None, may_be_program: bool) -> Items:
        paths = cmdlet.paths or (piped or [] if "-item" in cmdlet.name or cmdlet.name.startswith("get-") else [])
        if cmdlet.has("whatif"):
            return []
        if paths and all(path.lower().startswith("env:") for path in paths):
            for path in paths if cmdlet.name == "remove-item" else ():
                _assign("$" + path.replace("/", ""), [], shell)
            return [UNKNOWN]
        if cmdlet.name == "get-childitem" or (
            cmdlet.has("recurse") and (cmdlet.has("include") or cmdlet.has("filter"))
        ):
            paths = [child for path in paths or ["."] for child in self._children(cmdlet, path, shell)]
        paths = list(filter(cmdlet.picks, paths))
        if cmdlet.name in ("get-childitem", "get-item"):
            return [str(joined(shell.cwd, path) or UNKNOWN) for path in paths]
        content = cmdlet.given.get("value", piped)
        each = [self._run(words, shell, content) for words in cmdlets.as_sh(cmdlet, paths, may_be_program)]
        return [item for items in each for item in items] if cmdlet.name == "get-content" else []

    def _children(self, cmdlet: Cmdlet, path: str, shell: Shell) -> Items:
        if not (folder := joined(shell.cwd, path)) or not (cmdlet.has("recurse") or os.path.isdir(folder)):
            return [path]
        if cmdlet.has("recurse"):
            top, name = os.path.split(path) if "*" in path else (path, "*")
            found = self._reader.output([Call(["find", top or ".", "-name", name], shell.cwd, {})]) or []
        else:
            found = cmdlet.matching(os.path.join(path, "*"))
        unwanted = "file", "directory"
        return [one for one in found if not cmdlet.has(unwanted[not os.path.isdir(joined(shell.cwd, one) or "")])]

    def _run(self, words: list[str], shell: Shell, piped: Items | None = None) -> Items:
        stdin = "" if UNKNOWN in "".join(piped or ()) else "\n".join(piped or ())
        found = list(self._reader.run(Call(words, shell.cwd, dict(shell.exported), stdin), shell))
        self.found += found
        if words[0] in (">", ">>"):
            self._reader.note_written([joined(shell.cwd, words[1])], lambda: stdin)
        if words[1:] == ["rev-parse", "--show-toplevel"] and shell.cwd:
            return [
                next((str(top) for top in (shell.cwd, *shell.cwd.parents) if os.path.exists(top / ".git")), UNKNOWN)
            ]
        lines = self._reader.output(found)
        return [UNKNOWN] if lines is None else lines

    def _argument(self, word: list[str], shell: Shell) -> Argument:
        if not (named := re.fullmatch(r"-([A-Za-z]\w*)(?::(.*))?", word[0])) or (word[1:] and named[2] is None):
            return Argument(self._word(word, shell))
        return Argument(self._word(list(filter(None, [named[2], *word[1:]])), shell), named[1].lower())

    def _word(self, word: list[str], shell: Shell) -> Items:
        elements: list[list[str]] = [[]]
        for token in word:
            elements += [[]] * (token == ",")
            elements[-1] += [token] * (token != ",")
        return [item for element in filter(None, elements) for item in self._element(element, shell)]

    def _element(self, element: list[str], shell: Shell) -> Items:
        first, rest = element[0], "".join(element[1:])
        if first == "@" and rest:
            return _variable(f"${rest}", shell)
        if not rest and first[0] != "~":
            return self._value(first, shell)
        if first.startswith(("$", "(", "@(")) and rest.startswith((".", "[")):
            items = self._value(first, shell)
            return items if _SAME_ITEM.fullmatch(rest) else [UNKNOWN]
        text = "".join(" ".join(self._value(token, shell)) for token in element)
        return [_variable("$home", shell)[0] + text[1:] if re.match(r"~([/\\]|$)", first) else text]

    def _value(self, token: str, shell: Shell) -> Items:
        if token.startswith(("@'", '@"')):
            body = token.partition("\n")[2].rpartition("\n")[0].removesuffix("\r")
            return [body if token[1] == "'" else self._expanded(body.replace('"', '""'), shell)]
        if token.startswith("'"):
            return [token[1:-1].replace("''", "'")]
        if token.startswith('"'):
            return [self._expanded(inside(token), shell)]
        if token.startswith(("(", "$(", "@(")):
            return self.read(inside(token), shell)
        if token.startswith(("{", "@{")):
            return [inside(token) if token[0] == "{" else UNKNOWN + token]  # a table is known only to splatting
        if token.startswith("`"):
            return [_ESCAPES.get(token[1:], token[1:])]
        return _variable(token, shell) if VARIABLE.fullmatch(token) else [token]

    def _expanded(self, text: str, shell: Shell) -> str:
        return "".join(
            " ".join(self._value(token, shell)) if token[0] in "$`" else token.replace('""', '"')
            for token in tokens(text, in_string=True)
        )


def _for_a_program(word: list[str], argument: Argument) -> Items:
    if argument.parameter:
        return [word[0].partition(":")[0] + "".join(f":{value}" for value in argument.values)]
    return [] if word == ["--%"] else argument.values


def _key(variable: str) -> str:
    """PowerShell's own variables keep their `$`, apart from those of the environment."""
    scope, _, name = variable.strip("${}").rpartition(":")
    return name.upper() if scope.lower() == "env" else f"${name.lower()}"


def _variable(typed: str, shell: Shell) -> Items:
    key = _key(typed)
    if key == "$pwd":
        return [str(shell.cwd or UNKNOWN)]
    value = shell.variables.get("HOME" if key == "$home" else key, _CONSTANTS.get(key, UNKNOWN))
    return value.split(BETWEEN_ITEMS) if value or key == "$home" else []


def _assign(typed: str, items: Items, shell: Shell) -> None:
    key = _key(typed)
    if key not in _CONSTANTS:
        shell.variables[key] = BETWEEN_ITEMS.join(items)[: MAX_VALUES * 200]
    if not key.startswith("$"):
        shell.exported[key] = " ".join(items)
