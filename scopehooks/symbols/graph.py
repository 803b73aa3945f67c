"""Who calls whom. Only files' facts are stored. Edges are worked out on demand, so they are never out of date."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.model.change import Entry
from scopehooks.model.symbols import SEPARATOR, Unparsed
from scopehooks.symbols.cache import DEFINES, EXTENDS, MENTIONS, RENAMES, Cache, key_of
from scopehooks.symbols.facts import CALL, Facts, facts_of
from scopehooks.symbols.languages import extension_of, language_of
from scopehooks.symbols.resolve import Resolver, Thing

# A call on something unknown is likely to reach every method of its name, if few have the name or few files call it.
MAX_NAMESAKES = 2
MAX_CALLING_FILES = 10
MAX_LIKELY = 100  # for one call
_BATCH = 500

Edges = dict[str, bool]  # symbol -> whether the call is certain
Progress = Callable[[int, int], None]  # files parsed, of how many


def source_files(checkout: Checkout, commit: str | None) -> dict[str, str]:
    records = checkout.git("ls-tree", "-r", "-z", commit).split("\0") if commit else []
    return {record[53:]: record[12:52] for record in records if record.startswith("100") and extension_of(record)}


def graph_of(
    checkout: Checkout,
    objects: Objects,
    files: Mapping[str, str],
    progress: Progress = lambda done, total: None,
    contents: Mapping[str, bytes] | None = None,
    store: Cache | None = None,
) -> "Graph":
    """`contents` has the blobs that are not among git's objects."""
    store = store or Cache(checkout.common_dir)
    wanted = {key_of(path, blob): path for path, blob in files.items()}
    missing = sorted(wanted.keys() - store.keys.values())

    def parsed(key: str) -> tuple[str, Facts]:
        path, blob = wanted[key], key[:40]
        try:
            content = contents[blob] if contents and blob in contents else objects.content(Entry(0, blob))
            return key, facts_of(path, content, lenient=True)
        except Unparsed:
            return key, Facts({}, [], {})

    for start in range(0, len(missing), _BATCH):
        progress(start, len(missing))
        store.add([parsed(key) for key in missing[start : start + _BATCH]])
    if missing:
        store.drop_unused(wanted)
    return Graph(files, store)


class Graph:
    def __init__(self, files: Mapping[str, str], store: Cache) -> None:
        self.files, self._store = files, store
        self._paths: dict[str, list[str]] = defaultdict(list)
        for path, blob in files.items():
            self._paths[key_of(path, blob)].append(path)
        self._resolver = Resolver(files, self._facts)
        self._with_name = cache(self._find_with_name)
        self._targets = Targets(self._resolver, self._facts, self._with_name)
        self._calls_by_name = cache(self._index_calls)

    def symbols_in(self, path: str) -> list[str]:
        return [path + SEPARATOR + name for name in self._facts(path).definitions]

    def callees(self, symbol: str) -> Edges:
        caller = _thing(symbol)
        found = self._resolver.definition(caller)
        return _merged(edge for text in (found.calls if found else ()) for edge in self._targets.of(caller, text))

    def callers(self, symbol: str) -> Edges:
        callee = _thing(symbol)
        return _merged(
            (caller, is_certain)
            for name in self._names_for(callee)
            for path in {callee.path, *self._with_name(MENTIONS, name)}
            for caller, text in self._calls_by_name(path).get(name, ())
            for target, is_certain in self._targets.of(caller, text)
            if target == callee
        )

    def within_two_calls(self, symbols: Iterable[str], step: Callable[[str], Edges]) -> dict[str, tuple[str, ...]]:
        """Each symbol that is reached, with the shortest chain from one of `symbols` to it."""
        frontier: dict[str, tuple[str, ...]] = {symbol: (symbol,) for symbol in symbols}
        reached = dict(frontier)
        for _ in range(2):
            frontier = {
                found: (*chain, found)
                for symbol, chain in frontier.items()
                for found in step(symbol)
                if found not in reached
            }
            reached |= frontier
        return reached

    def _facts(self, path: str) -> Facts:
        return self._store.facts(key_of(path, self.files[path]) if path in self.files else "")

    def _find_with_name(self, role: str, name: str) -> list[str]:
        return [path for key in self._store.with_name(role, name) for path in self._paths.get(key, ())]

    def _index_calls(self, path: str) -> dict[str, list[tuple[Thing, str]]]:
        """By the name that is called, and by the name that it was imported from."""
        facts, index = self._facts(path), defaultdict(list)
        renamed = {found.local: found.name.rpartition(".")[2] for found in facts.imports if found.name}
        for holder, definition in facts.definitions.items():
            if "." in holder:
                renamed["cls"] = holder.split(".")[-2]
            for text in definition.calls:
                for name in {text.rpartition(" ")[2], renamed.get(text, "")}:
                    index[name].append((Thing(path, holder), text))
        return index

    def _names_for(self, callee: Thing) -> set[str]:
        """Every name that a call to it can end in."""
        owner, _, name = callee.name.rpartition(".")
        names = {name}
        if owner and name in language_of(callee.path).CONSTRUCTORS:
            heirs = self._targets.heirs(Thing(callee.path, owner), name)
            names.update(heir.name.rpartition(".")[2] for heir in heirs)
        for path in () if owner else {callee.path, *self._with_name(RENAMES, name)}:
            names.update(found.local for found in self._facts(path).imports if found.name == name)
        return names


class Targets:
    """What one call reaches: for certain where the resolver can follow it, and otherwise what is likely."""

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


def _thing(symbol: str) -> Thing:
    path, _, name = symbol.rpartition(SEPARATOR)
    return Thing(path, name)


def _merged(edges: Iterable[tuple[Thing, bool]]) -> Edges:
    merged: Edges = {}
    for thing, is_certain in edges:
        symbol = thing.path + SEPARATOR + thing.name
        merged[symbol] = merged.get(symbol, False) or is_certain
    return merged
