"""Who calls whom. Only files' facts are stored. Edges are worked out on demand, so they are never out of date."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.model.change import Entry
from scopehooks.model.symbols import SEPARATOR, Unparsed
from scopehooks.symbols.cache import DEFINES, MENTIONS, Cache, key_of
from scopehooks.symbols.facts import Facts, facts_of
from scopehooks.symbols.languages import extension_of, language_of
from scopehooks.symbols.resolve import Resolver, Thing

MAX_NAMESAKES = 2  # a method that is called on something unknown is likely, if this few have its name
MAX_OVERRIDES = 8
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
        self._targets = cache(self._find_targets)
        self._methods = cache(self._methods_named)
        self._calls_by_name = cache(self._index_calls)

    def symbols_in(self, path: str) -> list[str]:
        return [path + SEPARATOR + name for name in self._facts(path).definitions]

    def callees(self, symbol: str) -> Edges:
        caller = _thing(symbol)
        found = self._resolver.definition(caller)
        return _merged(edge for text in (found.calls if found else ()) for edge in self._targets(caller, text))

    def callers(self, symbol: str) -> Edges:
        callee = _thing(symbol)
        *owners, name = callee.name.split(".")
        names = {name, *(owners[-1:] if owners and name in language_of(callee.path).CONSTRUCTORS else ())}
        names |= {found.local for found in self._facts(callee.path).imports if not found.module and found.name == name}
        edges = []
        for wanted in names:
            for path in self._with_name(MENTIONS, wanted):
                for caller, text in self._calls_by_name(path).get(wanted, ()):
                    edges += [
                        (caller, is_certain) for target, is_certain in self._targets(caller, text) if target == callee
                    ]
        return _merged(edges)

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

    def _with_name(self, role: str, name: str) -> Iterator[str]:
        return (path for key in self._store.with_name(role, name) for path in self._paths.get(key, ()))

    def _index_calls(self, path: str) -> dict[str, list[tuple[Thing, str]]]:
        """By the name that is called, and by the name that it was imported from."""
        facts, index = self._facts(path), defaultdict(list)
        renamed = {found.local: found.name.rpartition(".")[2] for found in facts.imports if found.name}
        for holder, definition in facts.definitions.items():
            for text in definition.calls:
                for name in {text.rpartition(" ")[2], renamed.get(text, "")}:
                    index[name].append((Thing(path, holder), text))
        return index

    def _find_targets(self, caller: Thing, text: str) -> list[tuple[Thing, bool]]:
        resolver, (receiver, _, name) = self._resolver, text.rpartition(" ")
        target = resolver.chain(caller.path, caller.name, text)
        if not target or not (definition := resolver.definition(target)):
            if (
                not receiver
                or resolver.chain(caller.path, caller.name, receiver)
                or self._is_imported(caller.path, receiver)
            ):
                return []
            methods = [found for found in self._methods(name) if language_of(found.path) is language_of(caller.path)]
            return [(found, False) for found in methods] if len(methods) <= MAX_NAMESAKES else []
        if definition.kind == "class":
            names = (*language_of(target.path).CONSTRUCTORS, target.name.rpartition(".")[2])
            return [(target, True), *((found, True) for own in names if (found := resolver.member(target, own)))]
        overrides = self._overrides(target) if "." in target.name and not receiver.startswith("super") else []
        return [(target, True), *((found, False) for found in overrides)]

    def _is_imported(self, path: str, receiver: str) -> bool:
        return (
            any(found.local == receiver.partition(" ")[0] for found in self._facts(path).imports)
            and "()" not in receiver
        )

    def _methods_named(self, name: str) -> list[Thing]:
        paths = self._with_name(DEFINES, name)
        return [
            Thing(path, found)
            for path in paths
            for found in self._facts(path).definitions
            if found.endswith("." + name)
        ]

    def _overrides(self, method: Thing) -> list[Thing]:
        owner, _, name = method.name.rpartition(".")
        if name in language_of(method.path).CONSTRUCTORS:
            return []
        others = (found for found in self._methods(name) if found != method)
        found = [
            m
            for m in others
            if Thing(method.path, owner) in self._resolver.lineage(Thing(m.path, m.name.rpartition(".")[0]))
        ]
        return found if len(found) <= MAX_OVERRIDES else []


def _thing(symbol: str) -> Thing:
    path, _, name = symbol.rpartition(SEPARATOR)
    return Thing(path, name)


def _merged(edges: Iterable[tuple[Thing, bool]]) -> Edges:
    merged: Edges = {}
    for thing, is_certain in edges:
        symbol = thing.path + SEPARATOR + thing.name
        merged[symbol] = merged.get(symbol, False) or is_certain
    return merged
