"""Several writers edit and commit one file at random, with no repository."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from scopehooks.git import diff
from scopehooks.model.change import Entry
from scopehooks.model.layer import PERSON, Layer, Work, Writer
from scopehooks.ownership import text, weave, work
from scopehooks.ownership.work import Step

QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=150, stateful_step_count=25)
WRITERS = st.sampled_from("abc")


class File:
    """Stands for the repository and the disk. A version's id is its content."""

    is_ordered = False
    diff = staticmethod(diff.hunks)

    def __init__(self, content):
        self.head = self.disk = content
        self.work = Work((), self.entry(content), self.entry(content))

    def entry(self, content):
        return Entry(0o100644, content.hex())

    def committed(self, entry):
        return text.lines_of(entry.mode, entry.blob, bytes.fromhex(entry.blob)) if entry else []

    seen = committed

    def write(self, writer, content, by_hand=True):
        self.disk, step = content, Step(Layer(Writer(session=writer)), self.entry(content), by_hand)
        self.work = work.after(self.work, step, self)

    def own(self, writer):
        return {n for n, layer in enumerate(self.work.layers) if layer.writer.session == writer}

    def version(self, writer):
        return self.content(self.own(writer))

    def content(self, layers):
        return text.version_of(weave.version(work.weave_of(self.work, self), layers)).content

    def builds_on(self, writer):
        found = weave.foundations(work.weave_of(self.work, self), self.own(writer))
        return {self.work.layers[n].writer.session for n in found}

    def commit(self, writer):
        self.head = self.version(writer)
        self.work = work.on_new_base(self.work, self.entry(self.head), Layer(PERSON), self)


class DistinctLines(RuleBasedStateMachine):
    """With no two lines alike there is one right answer. The model keeps it in a list of [text, adder, remover]."""

    def __init__(self):
        super().__init__()
        self.numbers = itertools.count()
        self.model = [[b"line %d\n" % next(self.numbers), None, None] for _ in range(6)]
        self.file = File(self.expected())

    def expected(self, only=None):
        if only is None:
            return b"".join(line for line, _, remover in self.model if not remover)
        return b"".join(line for line, adder, remover in self.model if adder in (None, only) and remover != only)

    @rule(writer=WRITERS, place=st.integers(0, 99))
    def add(self, writer, place):
        places = [0, *(n + 1 for n, row in enumerate(self.model) if not row[2])]
        self.model.insert(places[place % len(places)], [b"line %d\n" % next(self.numbers), writer, None])
        self.file.write(writer, self.expected())

    @rule(writer=WRITERS, place=st.integers(0, 99), replaces=st.booleans())
    def change(self, writer, place, replaces):
        if rows := [row for row in self.model if row[1] in (None, writer) and not row[2]]:
            row = rows[place % len(rows)]
            at, row[2] = self.model.index(row), writer
            new = [[b"line %d\n" % next(self.numbers), writer, None]] * replaces
            self.model[at : at + 1] = ([] if row[1] else [row]) + new
            self.file.write(writer, self.expected())

    @precondition(lambda self: self.file.work.layers)
    @rule(writer=WRITERS)
    def commit(self, writer):
        if self.file.own(writer):
            self.file.commit(writer)
            self.model = [[line, None if a == writer else a, r] for line, a, r in self.model if r != writer]

    @invariant()
    def each_version_holds_its_writers_lines_alone(self):
        """Nothing says on which side of a removed line a new one lies."""
        on_disk = self.expected().splitlines()
        for writer in "abc":
            found, expected = self.file.version(writer).splitlines(), self.expected(writer).splitlines()
            assert sorted(found) == sorted(expected)
            assert [line for line in found if line in on_disk] == [line for line in expected if line in on_disk]


TestDistinctLines = DistinctLines.TestCase
TestDistinctLines.settings = QUICK

PIECES = st.lists(st.sampled_from([b"a\n", b"b\n", b"\n", b"}\n", b"  c\r\n", b"d", b"\xff\n"]), max_size=6)


@QUICK
@given(PIECES, st.lists(st.tuples(WRITERS, st.integers(0, 9), st.integers(0, 2), PIECES, st.booleans()), max_size=8))
def test_any_edits_keep_head_and_the_disk_and_can_all_be_committed(start, edits):
    file = File(b"".join(start))
    for writer, place, removed, new, by_hand in edits:
        lines = file.disk.splitlines(keepends=True)
        lines[place : place + removed] = new
        file.write(writer, b"".join(lines), by_hand)
        assert (file.content(()), file.content(None)) == (file.head, file.disk)
    for writer in "abc":
        if file.own(writer):
            file.commit(writer)
            assert file.content(None) == file.disk
    assert file.head == file.disk


@pytest.mark.parametrize(
    ("first", "second", "builds_on"),
    [
        (b"x\ndef f():\n  a\n", b"x\ndef f():\n  a\ndef g():\n  b\n", set()),
        (b"x\ndef f():\n  a\n", b"x\ndef f():\n  a\n  b\n", {"a"}),
        (b"x\ndef f():\n  a\n", b"x\ndef f():\n  b\n", {"a"}),
        (b"x\none\ntwo\n", b"x\none\nmine\ntwo\n", {"a"}),
        (b"x\none", b"x\none\ntwo", set()),
    ],
)
def test_what_builds_on_what(first, second, builds_on):
    file = File(b"x\n")
    file.write("a", first)
    file.write("b", second)
    assert (file.builds_on("b"), file.builds_on("a")) == (builds_on, set())
    assert file.version("a").rstrip() == first.rstrip()


@pytest.mark.parametrize("formatted", [b'f("a", b)\n', b'f(\n    "a",\n    b,\n)\n', b"f( 'a' , b );\n"])
def test_a_formatter_leaves_a_line_its_writers(formatted):
    file = File(b"x\n")
    file.write("a", b"x\nf('a',b)\n")
    file.write("b", b"x\n" + formatted, by_hand=False)
    assert (file.version("a"), file.own("b")) == (b"x\n" + formatted, set())


@pytest.mark.parametrize("seen", [b"", b"x\n", b"x\nby"])
def test_a_file_that_is_seen_half_saved_keeps_its_writers(seen):
    file = File(b"x\ny\n")
    file.write("a", b"x\nby a\ny\n")
    file.write("b", seen)
    file.write("b", b"x\nby a\ny\nby b\n")
    assert (file.version("a"), file.version("b"), file.builds_on("b")) == (b"x\nby a\ny\n", b"x\ny\nby b\n", set())
