"""Definitions, changed symbols and callers, in each language."""

import random

import pytest

from scopehooks.git.checkout import locate
from scopehooks.git.objects import Objects
from scopehooks.symbols.changes import touched
from scopehooks.symbols.graph import graph_of, source_files
from scopehooks.symbols.parsing import matches_in

# In each, Store.save calls check, and run calls Store.save. The decoy's check is called by nothing else.
PROJECTS = {
    "py": {
        "src/app/rules.py": "LIMIT = 1\n\n\n@cached\ndef check(x):\n    return 1\n",
        "src/app/store.py": "from .rules import check as ok\n\n\nclass Store:\n    def save(self):\n        return ok(1)\n",
        "src/app/main.py": "from app import store\n\n\ndef run(check):\n    check()\n    store.Store().save()\n",
        "src/app/decoy.py": "def check(x):\n    return 0\n",
    },
    "ts": {
        "src/rules.ts": "export const LIMIT = 1;\n\n/** Doc. */\nexport const check = (x: number) => {\n  return 1;\n};\n",
        "src/store.ts": "import { check as ok } from './index.js';\nexport default class Store {\n  save() {\n    return ok(1);\n  }\n}\n",
        "src/index.ts": "export * from './rules';\n",
        "src/main.tsx": "import Shop from './store';\nexport function run(shop: Shop) {\n  return <b>{shop.save()}</b>;\n}\n",
        "src/decoy.ts": "export function check() {}\n",
    },
    "js": {
        "lib/rules.js": "function check(x) {\n  return 1;\n}\nmodule.exports = { check };\n",
        "lib/store.js": "const { check } = require('./rules');\nclass Store {\n  save() {\n    return check(1);\n  }\n}\n",
        "lib/main.js": "const store = require('./store');\nexports.run = function () {\n  const s = new store.Store();\n  s.save();\n};\n",
        "lib/decoy.js": "function check() {}\n",
    },
    "go": {
        "store/rules.go": "package store\n\n// check checks.\nfunc check(x int) int {\n\treturn 1\n}\n",
        "store/store.go": "package store\n\ntype Store struct{}\n\nfunc (s *Store) save() int {\n\treturn check(1)\n}\n",
        "cmd/main.go": 'package main\n\nimport "example.com/shop/store"\n\nfunc run(s *store.Store) {\n\ts.save()\n}\n',
        "cmd/decoy.go": "package main\n\nfunc check() {}\n",
    },
    "rs": {
        "src/rules.rs": "#[inline]\npub fn check(x: i32) -> i32 {\n    return 1;\n}\n",
        "src/store.rs": "use crate::rules::{check as ok};\npub struct Store;\nimpl Store {\n    pub fn save(&self) -> i32 {\n        ok(1)\n    }\n}\n",
        "src/main.rs": "mod store;\nfn run(s: &store::Store) {\n    s.save();\n}\n",
        "src/decoy.rs": "fn check() {}\n",
    },
    "java": {
        "src/shop/rules.java": "package shop;\nclass Rules {\n  static int check(int x) {\n    return 1;\n  }\n}\n",
        "src/shop/store.java": "package shop;\npublic class Store {\n  int save() {\n    return Rules.check(1);\n  }\n}\n",
        "src/cli/main.java": "package cli;\nimport shop.Store;\nclass Main {\n  void run() {\n    new Store().save();\n  }\n}\n",
        "src/cli/decoy.java": "package cli;\nclass Decoy {\n  void check() {}\n}\n",
    },
}


def graph_for(repo, files):
    for path, text in files.items():
        repo.write(path, text)
    repo.person("git add .; git commit -qm code")
    checkout = locate(repo.root, repo.env)
    return graph_of(checkout, Objects(checkout), source_files(checkout, "HEAD"))


def named(graph, stem, name):
    [symbol] = [s for path in graph.files if f"/{stem}." in path for s in graph.symbols_in(path) if s.endswith(name)]
    return symbol


@pytest.mark.parametrize("language", PROJECTS)
def test_certain_callers(plain, language):
    graph = graph_for(plain, PROJECTS[language])
    check, save, run = (
        named(graph, "rules", "check"),
        named(graph, "store", "::Store.save"),
        named(graph, "main", "run"),
    )
    assert (graph.callers(check), graph.callers(save)) == ({save: True}, {run: True})
    assert graph.callees(save) == {check: True} and graph.callers(named(graph, "decoy", "check")) == {}
    assert graph.within_two_calls([check], graph.callers)[run] == (check, save, run)


def test_inheritance_and_likely_calls(plain):
    source = """
class Base:
    def work(self):
        self.step()
    def step(self): ...
class Child(Base):
    def step(self):
        super().step()
    def rarely_named(self): ...
def use(thing):
    thing.rarely_named()
"""
    graph = graph_for(plain, {"m.py": source})
    assert graph.callers("m.py::Base.step") == {"m.py::Base.work": True, "m.py::Child.step": True}
    assert graph.callers("m.py::Child.step") == {"m.py::Base.work": False}
    assert graph.callers("m.py::Child.rarely_named") == {"m.py::use": False}


@pytest.mark.parametrize("language", PROJECTS)
def test_an_edit_touches_only_its_symbol(language):
    [(path, text)] = [item for item in PROJECTS[language].items() if "/rules." in item[0]]
    found = touched(path, text.encode(), ("\n" + text.replace("return 1", "return 2")).replace("\n", "\r\n").encode())
    assert [name.rpartition(".")[2] for name in found.changed] == ["check"] and not found.added


def test_what_belongs_to_a_symbol():
    before = b"import os\n\n\nclass A:\n    x = 1\n\n    # Why.\n    @one\n    def f(self): ...\n"
    assert touched("m.py", before, before.replace(b"os", b"re") + b"\n    def g(self): ...\n") == ((), ("A.g",), None)
    for old, name in ((b"@one", "A.f"), (b"Why", "A.f"), (b"x = 1", "A.x")):
        assert touched("m.py", before, before.replace(old, old + b"2")).changed == (name,)


@pytest.mark.parametrize(
    ("path", "content", "why"),
    [
        ("m.py", b"def (", "parse"),
        ("m.py", b"\0", "binary"),
        ("m.py", b"#" * (2 << 20), "larger"),
        ("m.rb", b"", "language"),
    ],
)
def test_judged_whole(path, content, why):
    assert why in touched(path, b"", content).whole_because


def test_no_mangled_source_crashes(plain):
    rng, files = random.Random(10), {}
    for n in range(300):
        path, text = rng.choice([item for project in PROJECTS.values() for item in project.items()])
        at = rng.randrange(len(text))
        files[f"copy{n // 10}/{path}"] = text[:at] + rng.choice("(){}.,:*\"' x") + text[at + rng.randint(0, 9) :]
    graph = graph_for(plain, files)
    assert (
        sum(len(graph.callers(s)) + len(graph.callees(s)) + 1 for path in graph.files for s in graph.symbols_in(path))
        > 100
    )


# Callee's file and text, caller's file and text, and the edge from the caller to the callee.
CALLS = [
    ("a.ts", "export const api = { get() {} };", "b.ts", "import { api } from './a';\nfunction g() { api.get(); }", "g api.get"),
    ("a.tsx", "function B() {}\nexport default React.memo(B);", "b.tsx", "import C from './a';\nconst g = () => <C/>;", "g B"),
    ("a.js", "export default function () {}", "b.js", "import f from './a';\nexport default () => f();", "default default"),
    ("a.js", "function f() {}\nmodule.exports = f;", "b.js", "const h = require('./a');\nfunction g() { h(); }", "g f"),
    ("a.js", "module.exports = () => 1;", "b.js", "const h = require('./a');\nfunction g() { h(); }", "g default"),
    ("a.js", "module.exports = { m() {} };", "b.js", "const a = require('./a');\nfunction g() { a.m(); }", "g m"),
    ("a.js", "export function f() {}", "b.js", "import { f } from './a';\napp.get('/', () => f());", "(top-level) f"),
    ("a.ts", "export function on(run: (s: S) => void) {}\nexport class S { m() {} }", "b.ts", "import { on } from './a';\nfunction g() { on((s) => s.m()); }", "g S.m"),
    ("a.py", "class S:\n    def m(self): ...\ndef make():\n    return S()", "b.py", "from a import make\ndef g():\n    make().m()", "g S.m"),
    ("src/a.rs", "pub fn f() {}", "src/lib.rs", 'mod a;\nfn g() { println!("{}", a::f()); }', "g f"),
    ("src/a.rs", "pub fn f<T>() {}", "src/main.rs", "use shop::a::f;\nfn g() { f::<u8>(); }", "g f"),
    ("my-lib/src/lib.rs", "pub fn f() {}", "cli/src/b.rs", "use my_lib::f;\nfn g() { f(); }", "g f"),
    ("a.go", "package shop\nfunc F() {}", "cmd/b.go", 'package main\nimport "x.org/shop"\nfunc g() { shop.F() }', "g F"),
    ("a/a.go", "package a\nfunc G[T any](x T) {}", "b.go", 'package main\nimport "x.org/shop/a"\nfunc g() { a.G[int](1) }', "g G"),
    ("p/A.java", "package p; class A { static void s() {} }", "q/B.java", "import static p.A.*; class B { void g() { s(); } }", "B.g A.s"),
    ("p/A.java", "package p; class A { static void s() {} }", "p/B.java", "class B { void g() { run(A::s); } }", "B.g A.s"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "source", "user", "use", "edge"), CALLS)
def test_ways_of_calling(plain, path, source, user, use, edge):
    graph = graph_for(plain, {path: source + "\n", user: use + "\n"})
    caller, callee = (f"{file}::{name}" for file, name in zip((user, path), edge.split(), strict=True))
    assert graph.callers(callee).get(caller) and graph.callees(caller).get(callee)


@pytest.mark.parametrize(
    ("path", "source", "old", "new", "changed", "added"),
    [
        ("m.js", "export default async function (r) { one; }", "one", "two", "default", ""),
        ("m.js", "A.prototype.f = function () { one; };", "one", "two", "A.f", ""),
        ("m.js", "module.exports = { f, m() { one; } };", "f, m() { one", "f, g, m() { two", "m", ""),
        ("m.js", "serve({ m() { one; } });", "one", "two", "", ""),
        ("m.ts", "class A {\n  f(x) {}\n}", "  f(", "  f(x: B);\n  h = () => 2;\n  n = 1;\n  f(", "A.f", "A.h A.n"),
        ("m.py", "class A:\n    # one\n    def f(self): ...", "one", "two", "A.f", ""),
        ("m.go", "package m\nvar A int\n//go:embed one\nvar V string", "one", "two", "V", ""),
        ("m.rs", "struct S;\nunsafe impl Send for S {}", "unsafe impl Send for S {}", "", "S.Send", ""),
        ("A.java", "class A {\n  int one;\n  void f() {}\n}", "int one;", "long one;\n  int two;", "A.one", "A.two"),
        ("m.tsx", 'const B = () => <a href="?a=1&b=2">one & all</a>;', "one", "two", "B", ""),
        ("m.ts", "const B = styled.div<{ a: () => B }>`one`;", "one", "two", "B", ""),
        ("m.ts", "export type * from './x';\nconst f = one<typeof import('./x')>();", "one", "two", "f", ""),
        ("m.ts", "interface I<in out T> { one: T }", "one", "two", "I", ""),
        ("m.py", "def f[T = int, U=str](): one", "one", "two", "f", ""),
        ("m.go", "package m\ntype T struct{ one int }", "one", "two", "T", ""),
    ],
)
def test_code_as_people_write_it(path, source, old, new, changed, added):
    found = touched(path, source.encode(), source.replace(old, new).encode())
    assert found == (tuple(changed.split()), tuple(added.split()), None)


def test_calls_between_a_workspaces_packages(plain):
    files = {
        "packages/core/src/index.ts": "export const api = { total() {} } as const;\n",
        "packages/web/src/a.ts": "import { api } from '@acme/core';\nexport function show() { api.total(); }\n",
        "crates/core/src/lib.rs": "pub fn total() {}\n",
        "crates/cli/src/run.rs": "use acme_core::total;\nfn show() { total(); }\n",
    }
    graph = graph_for(plain, files)
    assert graph.callers("packages/core/src/index.ts::api.total") == {"packages/web/src/a.ts::show": True}
    assert graph.callers("crates/core/src/lib.rs::total") == {"crates/cli/src/run.rs::show": True}


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", b"class A:\n    f = 1  # old\n    g = 2\n"),
        ("a.ts", b"class A {\n  f = 1; // old\n  g = 2;\n}\n"),
        ("A.java", b"class A {\n  int f = 1; // old\n  int g = 2;\n}\n"),
    ],
)
def test_a_trailing_comment_goes_with_its_field(path, code):
    assert touched(path, code, code.replace(b"old", b"new")).changed == ("A.f",)


@pytest.mark.parametrize(
    ("path", "source", "comment"),
    [
        ("m.py", "class A:\n    def f(self): ...\n\n{}    def g(self): ...\n", "    # Reading\n\n"),
        ("m.ts", "class A {{\n  f() {{}}\n\n{}  g() {{}}\n}}\n", "  /* Reading\n  */\n\n  // More\n\n"),
    ],
)
def test_a_comment_between_members_changes_no_symbol(path, source, comment):
    assert touched(path, source.format("").encode(), source.format(comment).encode()) == ((), (), None)


def test_a_rebound_cls_is_not_the_class(plain):
    methods = (
        "    def make(cls):\n        cls()\n    def other(self, kinds):\n        for cls in kinds:\n            cls()\n"
    )
    graph = graph_for(plain, {"m.py": f"class A:\n    def __init__(self): ...\n{methods}"})
    assert graph.callees("m.py::A.make") and not graph.callees("m.py::A.other")


@pytest.mark.parametrize(
    "code",
    ["lazy import json", "lazy from a import b", "x = t'{a}'", "x = {**a for a in b}", "match x:\n  case +1: pass"],
)
def test_the_newest_python_is_read(code):
    assert any("function" in found for found in matches_in("a.py", f"{code}\ndef f(): pass\n".encode()))
