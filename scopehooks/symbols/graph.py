"""Who calls whom. Only files' facts are stored. Edges are worked out on demand, so they are never out of date."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from scopehooks.git.checkout import Checkout
from scopehooks.git.objects import Objects
from scopehooks.model.change import Entry
from scopehooks.model.symbols import SEPARATOR, Unparsed
from scopehooks.symbols.cache import IMPORTS, MENTIONS, RENAMES, Cache, key_of, module_stem
from scopehooks.symbols.facts import Facts, facts_of
from scopehooks.symbols.languages import extension_of, language_of
from scopehooks.symbols.outline import DEFAULT
from scopehooks.symbols.resolve import Resolver, Thing
from scopehooks.symbols.targets import Targets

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
) -> Graph:
    """`contents` has the blobs that are not among git's objects."""
    store = store or Cache(checkout.common_dir)
    wanted = {key_of(path, blob): path for path, blob in files.items()}
    missing = sorted(wanted.keys() - store.keys.values())

    def parsed(key: str) -> tuple[str, Facts]:
        path, blob = wanted[key], key[:40]
        try:
            content = contents[blob] if contents and blob in contents else objects.content(Entry(0, blob))
            return key, facts_of(path, content)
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

    def _names_of_module(self, path: str) -> Iterator[str]:
        for stem in {module_stem(path), module_stem(posixpath.dirname(path))}:
            for importer in self._with_name(IMPORTS, stem):
                yield from (found.local for found in self._facts(importer).imports if module_stem(found.module) == stem)

    def _names_for(self, callee: Thing) -> set[str]:
        """Every name that a call to it can end in."""
        owner, _, name = callee.name.rpartition(".")
        names = {name}
        if owner and name in language_of(callee.path).CONSTRUCTORS:
            heirs = self._targets.heirs(Thing(callee.path, owner), name)
            names.update(heir.name.rpartition(".")[2] for heir in heirs)
        exported = [found.local for found in self._facts(callee.path).imports if found.name == name and not owner]
        if DEFAULT in (name, *exported):  # each importer chooses its own name
            names.update(self._names_of_module(callee.path))
        for path in () if owner else {callee.path, *self._with_name(RENAMES, name)}:
            names.update(found.local for found in self._facts(path).imports if found.name == name)
        return names


def _thing(symbol: str) -> Thing:
    path, _, name = symbol.rpartition(SEPARATOR)
    return Thing(path, name)


def _merged(edges: Iterable[tuple[Thing, bool]]) -> Edges:
    merged: Edges = {}
    for thing, is_certain in edges:
        symbol = thing.path + SEPARATOR + thing.name
        merged[symbol] = merged.get(symbol, False) or is_certain
    return merged
