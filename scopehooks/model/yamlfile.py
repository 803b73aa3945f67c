"""Reads the YAML that users write. Every scalar is text, and every error names its file and line."""

import difflib
from collections.abc import Callable, Collection
from typing import NamedTuple

lazy import yaml

from scopehooks.model import patterns
from scopehooks.model.errors import BadInput

MAX_BYTES = 256 * 1024
MAX_DEPTH = 20
QUOTE_HINT = 'Put a pattern in quotes if it starts with * or !, or holds brackets: "**/*.py".'

_SYNTAX_HINTS = {
    b"```": "Remove the ``` lines around it.",
    "\N{NO-BREAK SPACE}".encode(): "The file has a no-break space, as pasted text often does. Type a plain one.",
    b"\n\t": "Indent with spaces, not tabs.",
}


class Field(NamedTuple):
    file: str
    node: yaml.Node

    def error(self, cause: str, *hints: str) -> BadInput:
        return BadInput(f"{self.file}:{self.node.start_mark.line + 1}: {cause}", *hints)

    @property
    def is_empty(self) -> bool:
        return self.node.tag == "tag:yaml.org,2002:null"

    @property
    def is_text(self) -> bool:
        return isinstance(self.node.value, str)

    @property
    def is_mapping(self) -> bool:
        return self.node.tag == "tag:yaml.org,2002:map"

    def text(self) -> str:
        if not self.is_text:
            raise self.error("expected text here, not a list or a mapping", QUOTE_HINT)
        return "" if self.is_empty else str(self.node.value).strip()

    def parsed[T](self, parse: Callable[[str], T]) -> T:
        text = self.text()
        try:
            return parse(text)
        except BadInput as problem:
            raise self.error(problem.cause, *problem.hints) from None

    def choice(self, *allowed: str) -> str:
        if (word := self.text().lower()) not in allowed:
            raise self.error(f"expected {' or '.join(allowed)}, not {self.text()!r}")
        return word

    def items(self) -> list[Field]:
        """The entries of a list. A single value is a list of one."""
        if self.is_text or self.is_mapping:
            return [] if self.is_empty else [self]
        return [item for node in self.node.value if not (item := Field(self.file, node)).is_empty]

    def mapping(self, known: Collection[str] | None = None) -> dict[str, Field]:
        if self.is_empty:
            return {}
        if not self.is_mapping:
            raise self.error("expected `key: value` lines here", "A colon needs a space after it.")
        fields: dict[str, Field] = {}
        for key_node, value in self.node.value:
            key = Field(self.file, key_node)
            name = key.text()
            if known is not None and name not in known:
                raise key.error(f"unknown key {name!r}", _nearest(name, known))
            if name in fields:
                raise key.error(f"{name} is given twice", "Join the two into one.")
            fields[name] = Field(self.file, value)
        return fields

    def patterns(self) -> tuple[str, ...]:
        items = self.items()
        if len(items) > patterns.MAX_PATTERNS:
            raise self.error(f"more than {patterns.MAX_PATTERNS} patterns", "Name directories instead of files.")
        for item in items:
            text = item.text()
            # YAML folds these into one string, which would silently match nothing.
            spans_lines = item.node.end_mark.line > item.node.start_mark.line and len(text.split()) > 1
            if spans_lines or ", " in text or (item is self and len(text.split()) > 1):
                raise item.error(f"{text!r} reads as one pattern", "Give each pattern its own line, after `- `.")
        found = tuple(item.parsed(patterns.canonical) for item in items)
        if found and found[0].startswith("!"):
            raise items[0].error(f"{found[0]} has nothing before it to carve from", "Put it after what it narrows.")
        return found


def load(file: str, content: bytes, known: Collection[str]) -> dict[str, Field]:
    if len(content) > MAX_BYTES:
        raise BadInput(f"{file} is larger than {MAX_BYTES // 1024} KiB")
    try:
        depth = 0
        for event in yaml.parse(content, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            tag = getattr(event, "tag", None)
            if depth > MAX_DEPTH:
                raise yaml.MarkedYAMLError(None, None, "nested too deeply", event.start_mark)  # type: ignore[arg-type]
            if tag and tag.startswith("!"):
                raise yaml.MarkedYAMLError(None, None, f"{tag} reads as a tag", event.start_mark)  # type: ignore[arg-type]
        documents = [Field(file, node) for node in yaml.compose_all(content, yaml.SafeLoader)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = next((hint for sign, hint in _SYNTAX_HINTS.items() if sign in content), QUOTE_HINT)
        raise BadInput(f"{file}:{line}: not valid YAML: {error.problem}", hint) from None
    except yaml.YAMLError as error:
        raise BadInput(f"{file}: not readable as text: {str(error).splitlines()[0]}", "Save it as UTF-8.") from None
    documents = [document for document in documents if not document.is_empty]
    if len(documents) > 1:
        raise documents[1].error("a second YAML document starts here", "Keep one document in each file.")
    return documents[0].mapping(known) if documents else {}


def _nearest(name: str, known: Collection[str]) -> str:
    by_lower = {key.lower(): key for key in known}
    near = difflib.get_close_matches(name.lower(), by_lower, n=1)
    return f"Did you mean {by_lower[near[0]]}?" if near else f"The keys are: {', '.join(known)}."
