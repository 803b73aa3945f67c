"""What one call reaches: for certain where the resolver can follow it, and otherwise what is likely."""

from collections.abc import Callable, Iterator
from functools import cache

from scopehooks.symbols.cache import DEFINES, EXTENDS, MENTIONS
from scopehooks.symbols.facts import CALL, Facts
from scopehooks.symbols.languages import language_of
from scopehooks.symbols.outline import DEFAULT
from scopehooks.symbols.resolve import Resolver, Thing

# A call on something unknown is likely to reach every method of its name, if few have the name or few files call it.
MAX_NAMESAKES = 2
MAX_CALLING_FILES = 10
MAX_LIKELY = 100  # for one call


class Targets:
    def __init__(
        self, resolver: Resolver, facts: Callable[[str], Facts], with_name: Callable[[str, str], list[str]]
    ) -> None:
        self._resolver, self._facts, self._with_name = resolver, facts, with_name
        self.of = cache(self._find)
        self._methods = cache(self._methods_named)
        self._overrides = cache(self._find_overrides)

    def heirs(self, ancestor: Thing, method: str) -> list[Thing]:
        """The class, and those below it that take this method from it."""
        found, own = [ancestor], self._resolver.member(ancestor, method)
        for parent in found:
            found += [c for c in self._children(parent) if c not in found and self._resolver.member(c, method) == own]
        return found

    def _children(self, parent: Thing) -> Iterator[Thing]:
        for path in self._with_name(EXTENDS, parent.name.rpartition(".")[2]):
            classes = (Thing(path, name) for name, found in self._facts(path).definitions.items() if found.bases)
            yield from (child for child in classes if parent in self._resolver.bases(child))

    def _find(self, caller: Thing, text: str) -> list[tuple[Thing, bool]]:
        resolver, (receiver, _, name) = self._resolver, text.rpartition(" ")
        if text in ("super", "self"):  # Python's `super()` and `self()` build nothing
            return []
        owner = resolver.chain(caller.path, caller.name, receiver) if receiver else None
        target = resolver.chain(caller.path, caller.name, text)
        if target and not target.name:  # a module that is called, as what `require` returns may be
            target = resolver.member(target, DEFAULT)
        if not target or not (definition := resolver.definition(target)):
            is_foreign = not owner.name if owner else not receiver or self._is_imported(caller.path, receiver)
            return [] if is_foreign else [(found, False) for found in self._namesakes(caller, name)]
        is_member = bool(owner and owner.name)
        if not target.name.endswith(f".{name}") if is_member else not receiver and resolver.is_local(caller, name):
            return []  # a variable, which may hold something else by the time it is called
        if definition.kind == "class":
            return [(found, True) for found in (target, resolver.constructor(target)) if found]
        if "." not in target.name or receiver.removesuffix(f" {CALL}").partition(":")[0] == "super":
            return [(target, True)]
        if not owner or (found := resolver.definition(owner)) is None or found.kind != "class":
            owner = _class_of(target)
        return [(target, True), *((found, False) for found in self._overrides(owner, name) if found != target)]

    def _is_imported(self, path: str, receiver: str) -> bool:
        """From outside the code base."""
        first = receiver.partition(" ")[0]
        is_imported = any(found.local == first for found in self._facts(path).imports)
        return is_imported and not self._resolver.chain(path, "", first)

    def _namesakes(self, caller: Thing, name: str) -> list[Thing]:
        language = language_of(caller.path)
        if name in language.CONSTRUCTORS:
            return []
        is_rare = len(self._with_name(MENTIONS, name)) <= MAX_CALLING_FILES
        methods = [found for found in self._methods(name) if language_of(found.path) is language]
        return methods if len(methods) <= (MAX_LIKELY if is_rare else MAX_NAMESAKES) else []

    def _methods_named(self, name: str) -> list[Thing]:
        ending, paths = f".{name}", self._with_name(DEFINES, name)
        return [Thing(path, own) for path in paths for own in self._facts(path).definitions if own.endswith(ending)]

    def _find_overrides(self, owner: Thing, name: str) -> list[Thing]:
        if name in language_of(owner.path).CONSTRUCTORS:
            return []
        found = [method for method in self._methods(name) if owner in self._resolver.lineage(_class_of(method))]
        return found if len(found) <= MAX_LIKELY else []


def _class_of(method: Thing) -> Thing:
    return Thing(method.path, method.name.rpartition(".")[0])
