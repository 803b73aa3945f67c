"""Works out what a name or a chain of members stands for, through imports, inheritance and declared types."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from scopehooks.symbols.facts import CALL, PASSED, UNKNOWN, WITHIN, Definition, Facts
from scopehooks.symbols.languages import PACKAGE, language_of

MAX_DEPTH = 12


class Thing(NamedTuple):
    """A definition, or with no name a module. A class stands for its instances too."""

    path: str  # of a module, it may be a directory, with a final slash
    name: str = ""


class Resolver:
    def __init__(self, files: Mapping[str, str], facts: Callable[[str], Facts]) -> None:
        self._files, self._facts = files, facts
        self.module = cache(self._module)
        self.bases = cache(self._bases)
        self._exported = cache(self._find_exported)
        self.lineage = cache(self._lineage)
        self._depth, self._climbing = 0, set[Thing]()

    def definition(self, thing: Thing) -> Definition | None:
        return self._facts(thing.path).definitions.get(thing.name) if thing.name else None

    def chain(self, path: str, holder: str, text: str) -> Thing | None:
        """As written inside the definition `holder`, or with none at the top of the file."""
        if self._depth > MAX_DEPTH or text.startswith(UNKNOWN):
            return None
        self._depth += 1
        try:
            first, *rest = text.split(" ")
            if first.startswith(WITHIN):
                holder, first = first[1:], rest.pop(0)
            if first.partition(":")[0] == "super" and (owner := self._class_around(path, holder)):
                rest = [part for part in rest[:1] if part != CALL] + rest[1:]
                lineage = self.lineage(owner)
                skipped = self._in_scope(path, first.partition(":")[2]) if ":" in first else owner
                ancestors = lineage[lineage.index(skipped) + 1 :] if skipped in lineage else []
                thing = self._first_member(ancestors, rest.pop(0)) if rest else next(iter(ancestors), None)
            else:
                thing = self._first(path, holder, first)
            for part in rest:
                thing = thing and self._step(thing, part)
            return thing
        finally:
            self._depth -= 1

    def member(self, thing: Thing, name: str) -> Thing | None:
        if not thing.name:
            return self._exported(thing.path, name) or self._submodule(thing.path, name)
        if (found := self.definition(thing)) and found.kind == "variable":
            value = self.chain(thing.path, "", self._facts(thing.path).variables.get(thing.name, UNKNOWN))
            return self.member(value, name) if value and value != thing and self._kind(value) != "variable" else None
        return self._first_member(self.lineage(thing), name)

    def _first_member(self, classes: list[Thing], name: str) -> Thing | None:
        for ancestor in classes:
            if own := self._defined(ancestor.path, f"{ancestor.name}.{name}"):
                return own
            if (found := self.definition(ancestor)) and name in found.variables:
                return self.chain(ancestor.path, "", found.variables[name])
        return None

    def is_local(self, holder: Thing, name: str) -> bool:
        if not (inside := self.definition(holder)) or name not in inside.variables:
            return False
        return not any(found.local == name for found in self._facts(holder.path).imports)

    def constructor(self, thing: Thing) -> Thing | None:
        names = language_of(thing.path).CONSTRUCTORS or (thing.name.rpartition(".")[2],)
        return next((found for name in names if (found := self.member(thing, name))), None)

    def _lineage(self, thing: Thing) -> list[Thing]:
        """The class and its ancestors, with a shared one after all that inherit it, as Python orders them."""
        if thing in self._climbing or len(self._climbing) > 4 * MAX_DEPTH:
            return []
        self._climbing.add(thing)
        ancestors = [found for base in self.bases(thing) for found in self.lineage(base) if found != thing]
        self._climbing.remove(thing)
        return [thing, *list(dict.fromkeys(reversed(ancestors)))[::-1]]

    def _bases(self, thing: Thing) -> list[Thing]:
        found = self.definition(thing)
        return [
            base
            for text in (found.bases if found else ())
            if (base := self.chain(thing.path, "", text)) and base != thing
        ]

    def _step(self, thing: Thing, part: str) -> Thing | None:
        if part == CALL:
            return self._result(thing)
        if part.startswith(PASSED):
            taker = self.constructor(thing) if self._kind(thing) == "class" else thing
            found = taker and self.definition(taker)
            return self.chain(taker.path, "", found.variables.get(part, UNKNOWN)) if taker and found else None
        value = self._result(thing) if self._kind(thing) == "function" else thing  # a property, or a getter
        return value and self.member(value, part)

    def _kind(self, thing: Thing) -> str | None:
        return found.kind if (found := self.definition(thing)) else None

    def _class_around(self, path: str, holder: str) -> Thing | None:
        name = holder if self._kind(Thing(path, holder)) == "class" else holder.rpartition(".")[0]
        return (self._in_scope(path, name) or Thing(path, name)) if name else None

    def _first(self, path: str, holder: str, name: str) -> Thing | None:
        language, inside = language_of(path), self.definition(Thing(path, holder))
        is_rebound = inside and name in language.SELF[1:] and name in inside.variables  # as `cls` often is
        if name in language.SELF and not is_rebound and (owner := self._class_around(path, holder)):
            return owner
        if inside and self.is_local(Thing(path, holder), name):
            made_by = inside.variables[name]
            return None if made_by.partition(" ")[0] == name else self.chain(path, holder, made_by)
        owner = self._class_around(path, holder) if language.HAS_IMPLICIT_SELF else None
        return (owner and name != owner.name.rpartition(".")[2] and self.member(owner, name)) or self._in_scope(
            path, name
        )

    def _result(self, thing: Thing) -> Thing | None:
        if not (found := self.definition(thing)) or found.kind == "class":
            return thing if found else None
        if found.returns in language_of(thing.path).SELF or found.returns == "Self":
            return self._class_around(thing.path, thing.name)
        return self.chain(thing.path, "", found.returns) if found.returns else None

    def _in_scope(self, path: str, name: str) -> Thing | None:
        return self._exported(path, name) or self._defined(path, name)

    def _defined(self, path: str, name: str) -> Thing | None:
        shared = self._in_directory[posixpath.dirname(path)] if language_of(path).SHARES_DIRECTORY else ()
        return next((Thing(file, name) for file in (path, *shared) if name in self._facts(file).definitions), None)

    def _find_exported(self, path: str, name: str) -> Thing | None:
        if path.endswith("/"):
            inside = (file for file in self._in_directory[path[:-1]] if language_of(file).SHARES_DIRECTORY)
            return next((Thing(file, name) for file in inside if name in self._facts(file).definitions), None)
        facts = self._facts(path)
        if name in facts.definitions or self._depth > MAX_DEPTH:
            return Thing(path, name) if name in facts.definitions else None
        self._depth += 1
        try:
            for local, module, original in sorted(
                (i for i in facts.imports if i.local in (name, "*")), key=lambda i: i.local == "*"
            ):
                thing = self.module(module, path) if module else Thing(path)
                for part in [*(original.split(".") if original else ()), *[name] * (local == "*")]:
                    is_circular = thing == Thing(path) and part == name
                    thing = thing and (self._submodule(path, part) if is_circular else self.member(thing, part))
                if thing:
                    return thing
            return None
        finally:
            self._depth -= 1

    def _submodule(self, path: str, name: str) -> Thing | None:
        """Python's packages hold their modules without importing them."""
        return (
            self.module(f".{name}", path + "__init__.py" * path.endswith("/"))
            if path.endswith(("/", "__init__.py"))
            else None
        )

    def _module(self, module: str, importer: str) -> Thing | None:
        for candidate in language_of(importer).candidates(module, importer):
            if not candidate.startswith("**/"):
                if candidate in self._files or (candidate.endswith("/") and candidate[:-1] in self._in_directory):
                    return Thing(candidate)
                continue
            ending = candidate[2:]
            found = [
                path
                for path in self._by_last_name.get(ending.rstrip("/").rpartition("/")[2], ())
                if f"/{path}".endswith(ending)
            ]
            # Inside a Python package, a bare name is the standard library's and not a neighbour's.
            found = [path for path in found if f"{path.removesuffix(ending)}/__init__.py" not in self._files]
            if found:
                return Thing(max(found, key=lambda path: len(posixpath.commonpath([path, importer]))))
        return Thing("/") if "/" in module and module.rpartition("/")[2] in self._packages_at_root else None

    @cached_property
    def _packages_at_root(self) -> set[str | None]:
        """No directory's name says which package the top one is."""
        files = (file for file in self._in_directory[""] if language_of(file).SHARES_DIRECTORY)
        return {found.name for file in files for found in self._facts(file).imports if found.local == PACKAGE}

    @cached_property
    def _in_directory(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._files:
            found[path.rpartition("/")[0]].append(path)
        return _Listing(found)

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in (*self._files, *(f"{folder}/" for folder in self._in_directory)):
            found[path.rstrip("/").rpartition("/")[2]].append(path)
        return found


class _Listing(dict[str, list[str]]):
    def __missing__(self, key: str) -> list[str]:
        return []
