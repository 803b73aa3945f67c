import contextlib
import json
import random

import pytest

from scopehooks.model import manifest
from scopehooks.model.config import Config, parse_config
from scopehooks.model.declaration import Declaration, parse_task_file
from scopehooks.model.errors import BadInput
from scopehooks.model.manifest import FileRecord, Manifest, Rewrite, UnreadableManifest

CLEAN = 'task: api\nwriteSet:\n  - api/\n  - "**/*.sql"\nsharedSet: [schema/order.json]\n'
DECLARED = ("api", Declaration(write=("api/", "**/*.sql"), shared=("schema/order.json",)))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"---\n# plan\n{CLEAN}readSet:\n---\n".encode(),
        CLEAN.replace("- api/", "- ./api/   # mine\n  -").encode(),
        CLEAN.replace("[schema/order.json]", "schema\\order.json").encode(),
        json.dumps({"task": "api", "writeSet": ["api/", "**/*.sql"], "sharedSet": ["schema/order.json"]}).encode(),
    ],
)
def test_a_file_as_people_save_it(content):
    assert parse_task_file("t.yaml", content) == DECLARED


def test_scalars_stay_text():
    assert parse_task_file("t", b"task: 1.10\nwriteSet: [no, 010]") == ("1.10", Declaration(write=("no", "010")))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("task: t\nwrite_set: [a]", 2, "writeSet"),
        ("task: t\nwriteSet:\n  - **/*.py", 3, "quotes"),
        ("task: t\nwriteSet:\n  - a/\n  - !a/gen", 4, "quotes"),
        ("task: t\nwriteSet:\n\t- a", 3, "tabs"),
        ("task: t\nwriteSet: [a]\nwriteSet: [b]", 3, "twice"),
        ("task: t\nwriteSet: a/, b/", 2, "one pattern"),
        ("task: t\nwriteSet:\n  a/\n  b/", 3, "one pattern"),
        ("task: t\nwriteSet:\n  -a/\n  -b/", 3, "one pattern"),
        ("task: t\nwriteSet:\n  - a\n  - ../b", 4, "outside"),
        ("task: t\nwriteSet: ['**']", 2, "whole repository"),
        ("task: t\nwriteSet: ['!a/b', a/]", 2, "carve"),
        ("task: t\nwriteSet: [[a]]", 2, "expected text"),
        ("task: two words\nwriteSet: [a]", 1, "cannot name"),
        ("task: t\nwriteSet: [a]\nresourceNeeds:\n  - db: mine", 4, "exclusive"),
        ("task: t\nwriteSet: [a]\n---\ntask: u", 4, "second"),
        ("task: t", 1, "no writeSet"),
        ("", 1, "no name"),
        ("[" * 5000, 1, "deeply"),
    ],
)
def test_a_bad_file_names_its_line_and_cause(text, line, cause):
    with pytest.raises(BadInput) as raised:
        parse_task_file("t.yaml", text.encode())
    assert raised.value.cause.startswith(f"t.yaml:{line}: ")
    assert cause in " ".join([raised.value.cause, *raised.value.hints])


@pytest.mark.parametrize(("content", "cause"), [(b"#" * 300_000, "larger"), ("task: é".encode("latin-1"), "text")])
def test_a_file_that_cannot_be_read(content, cause):
    with pytest.raises(BadInput, match=cause):
        parse_task_file("t.yaml", content)


def test_config():
    assert parse_config("c", b"# nothing yet\n") == Config()
    assert parse_config("c", b"protected: deploy/\nsweep: Always\namend:\n")[:3] == (
        ("deploy/",),
        "always",
        "when-alone",
    )
    with pytest.raises(BadInput, match="c:1: expected when-alone or never"):
        parse_config("c", b"amend: false")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("resources: {web: {ports: 3199-3100}}", "range of ports"),
        ("resources: {web: {env: my port}}", "variable"),
        ("resources: {web: {port: 1}}", "Did you mean ports"),
        ("generated: [{paths: [a]}]", "both"),
        ("verify: {link: ['*.log']}", "one file"),
    ],
)
def test_bad_config(text, cause):
    with pytest.raises(BadInput, match="c:1: ") as raised:
        parse_config("c", text.encode())
    assert cause in " ".join([raised.value.cause, *raised.value.hints])


def mutations(content, seed):
    rng = random.Random(seed)
    for _ in range(1500):
        start = rng.randrange(len(content))
        junk = bytes(rng.choices(b"[]{}:,-*&!|>'\"#\n\t 1ax\xff", k=rng.randint(0, 3)))
        yield content[:start] + junk + content[start + rng.randint(0, 4) :]


def test_no_mangled_declaration_crashes():
    parsed = 0
    for content in mutations((CLEAN + "resourceNeeds:\n  - db: exclusive\n").encode(), 5):
        with contextlib.suppress(BadInput):
            parsed += bool(parse_task_file("t", content)[1])
    assert 0 < parsed < 1500


RECORD = Manifest(
    "c" * 40,
    "task",
    "api",
    declaration=DECLARED[1],
    rewrites=(Rewrite("amend", ("d" * 40,), "task", "api"),),
    files=tuple(FileRecord(path, "A", "b" * 40, "100644", "expected", {}) for path in ("页面", "a\nb", "\udcff")),
)


def test_a_manifest_reads_back_and_has_one_file_a_line():
    assert manifest.decode(RECORD.encode()) == RECORD
    assert sum(b'"path"' in line for line in RECORD.encode().splitlines()) == 3


def test_no_mangled_manifest_crashes():
    read = 0
    for content in mutations(RECORD.encode(), 6):
        with contextlib.suppress(UnreadableManifest):
            read += bool(manifest.decode(content).encode())
    assert 0 < read < 1500
