"""The judge, on a ledger that is written out by hand."""

import pytest

from scopehooks.model.change import Change, Entry
from scopehooks.model.config import Config
from scopehooks.model.declaration import Declaration
from scopehooks.model.effect import Disturb, Gather, How, MakeCommit, Write
from scopehooks.model.facts import Facts
from scopehooks.model.generated import Generated
from scopehooks.model.layer import PERSON, Layer, Line, Work, Writer
from scopehooks.model.ledger import Ledger
from scopehooks.model.operation import Operation, Split
from scopehooks.model.session import SessionRecord
from scopehooks.model.sessions import Sessions
from scopehooks.model.task import Task
from scopehooks.model.waiter import Waiter
from scopehooks.model.who import Session, Who
from scopehooks.ownership.ownership import Ownership
from scopehooks.rules import waiting
from scopehooks.rules.judge import judge

NOW = 1000.0


def task(name, lapsed=False, **sets):
    return Task(name=name, claimed=Declaration(**sets), checkouts=["."], active_at=NOW, lapsed=lapsed)


TASKS = {
    "api": task("api", write=("api/",), shared=("web/shared",), protected=("api/locked",)),
    "web": task("web", write=("web/",)),
    "old": task("old", write=("old/",), lapsed=True),
}
LEDGER = Ledger(TASKS, Sessions({name: SessionRecord(name, "claude", NOW, branches={".": "main"}) for name in "ab"}))
CONFIG = Config(generated=(Generated(("web/client",), ("api/schema",)),))
WHO = {name: Who((one,)) for name, one in TASKS.items()} | {name: Who((), Session(name), name) for name in "ab"}
WHO |= {"person": Who(), "stranger": Who((), Session("s"))}
LAYERS = {name: Layer(Writer(name)) for name in TASKS} | {name: Layer(Writer(session=name)) for name in "ab"}
LAYERS |= {"person": Layer(PERSON), "a?": Layer(PERSON, (Writer(session="a"),))}


class Stated(Facts):
    """Each layer adds one line. With `nested`, each one's lies in the block of the one before."""

    def __init__(self, count, nested=False):
        self._lines = [Line(b"%d\n" % n, n, None, n - 1 if nested and n else None) for n in range(count)]

    def lines(self, path):
        return self._lines

    def version(self, path, layers):
        return Change(path, None, Entry(0o100644, "".join(map(str, sorted(layers or ())))))

    def text(self, change):
        return [line.text for line in self._lines if not change.blob or str(line.added) in change.blob]


def rules_broken(who, path, writers, effect, nested=False):
    layers = tuple(LAYERS[name] for name in writers.split())
    ownership = Ownership(LEDGER, ".", CONFIG, NOW, {path: Work(layers)} if layers else {})
    return [f.rule for f in judge(WHO[who], effect, ownership, Stated(len(layers), nested)).findings]


def commit_of(path):
    changes = [Change(path, None, Entry(0o100644, ""))]
    return MakeCommit("head", changes, Operation(), Split(changes))


@pytest.mark.parametrize(
    ("who", "path", "writers", "rules"),
    [
        ("api", "api/x", "api", []),
        ("api", "web/x", "web", ["foreign"]),
        ("api", "api/x", "person", ["pre-existing"]),
        ("api", "api/x", "old", ["foreign"]),
        ("api", "api/locked", "api", ["protected"]),
        ("api", "web/shared", "api", ["shared-unapproved"]),
        ("api", "web/client", "api", []),
        ("web", "web/client", "web", ["generated"]),
        ("api", "docs/x", "person", ["out-of-scope"]),
        ("old", "old/x", "old", []),
        ("a", "docs/x", "a", []),
        ("a", "docs/x", "b", ["foreign"]),
        ("a", "docs/x", "b a", ["concurrent"]),
        ("a", "docs/x", "a?", ["unsure"]),
        ("a", "api/x", "api", ["foreign"]),
        ("person", "docs/x", "a?", []),
        ("person", "old/x", "old", ["foreign"]),
        ("person", "docs/x", "person a", ["concurrent"]),
    ],
)
def test_committing_a_whole_file(who, path, writers, rules):
    assert rules_broken(who, path, writers, commit_of(path)) == rules


@pytest.mark.parametrize(
    ("who", "writers", "nested", "rules"),
    [
        ("a", "b a", False, []),
        ("a", "b a", True, ["builds-on"]),
        ("b", "b a", True, []),
        ("a", "a a?", False, ["unsure"]),
        ("b", "b a?", False, []),
        ("stranger", "person", False, ["no-task"]),
    ],
)
def test_gathering_ones_own_lines(who, writers, nested, rules):
    assert rules_broken(who, "docs/x", writers, Gather(["docs/x"]), nested) == rules


def test_each_layer_of_a_lockfile_builds_on_the_earlier_ones():
    found = [rules_broken(who, "uv.lock", "b a", Gather(["uv.lock"])) for who in "ab"]
    assert found == [["builds-on"], []]


@pytest.mark.parametrize(
    ("who", "path", "writers", "rules"),
    [
        ("a", "docs/x", "", []),
        ("a", "api/x", "", ["foreign"]),
        ("a", "old/x", "", []),
        ("a", "docs/x", "b", ["foreign"]),
        ("a", "docs/x", "person", ["pre-existing"]),
        ("api", "docs/x", "", ["out-of-scope"]),
        ("api", "web/shared", "", []),
        ("a", "web/client", "", ["generated"]),
    ],
)
def test_a_write_whose_result_is_not_known(who, path, writers, rules):
    assert rules_broken(who, path, writers, Write([Change(path, None, Entry(0o100644, ""))])) == rules


@pytest.mark.parametrize("who", WHO)
@pytest.mark.parametrize("writers", [*LAYERS, "a b", "api web", "person a"])
def test_what_may_not_be_stashed_may_not_be_discarded(who, writers):
    stash, discard = (
        rules_broken(who, "web/shared", writers, Disturb(how, ["web/shared"])) for how in (How.STASH, How.DISCARD)
    )
    is_own = writers == who or (who, writers) == ("person", "a?")
    assert bool(stash) == bool(discard) == (not is_own)


def waiter(name, since, holders=(), **wants):
    return Waiter(name, Writer(name), ".", since, NOW, holders=list(holders), **wants)


@pytest.mark.parametrize(
    ("earlier", "later", "ahead"),
    [
        ({"write": ["x/"]}, {"write": ["x/y"]}, ["first"]),
        ({"write": ["x/"]}, {"write": ["z/"]}, []),
        ({"paths": ["x/y"]}, {"write": ["x/"]}, ["first"]),
        ({"paths": ["x"]}, {"paths": ["x"], "to_commit": ["x"]}, []),
        ({"needs": ["db:exclusive"]}, {"needs": ["db:immutable"]}, ["first"]),
        ({"needs": ["db:immutable"]}, {"needs": ["db:immutable"]}, []),
        ({"write": ["x/"], "holders": ["second"]}, {"write": ["x/y"]}, []),
    ],
)
def test_who_is_ahead_in_the_queue(earlier, later, ahead):
    queue = [waiter("first", 1, **earlier), waiter("second", 2, **later)]
    assert [waiting.ahead(one, queue, lambda _: False) for one in queue] == [[], ahead]


def test_a_cycle_of_any_length_is_found():
    queue = [waiter("a", 1, ["x", "b"]), waiter("b", 2, ["c"]), waiter("c", 3, ["a"]), waiter("d", 4, ["a"])]
    assert (waiting.chain("a", "a", queue), waiting.chain("d", "d", queue)) == (["a", "b", "c", "a"], [])
