"""The file in the claims ref, and what a clone publishes in it."""

import contextlib
import json
import random

import pytest
from sandbox import blocks

from scopehooks.model import patterns, team_claims
from scopehooks.model.config import parse_config
from scopehooks.model.declaration import Declaration
from scopehooks.model.errors import BadInput
from scopehooks.model.task import Task
from scopehooks.model.team_claims import DamagedClaims, UnreadableClaims, decode, encode
from scopehooks.rules.team import granted

EXAMPLE = blocks("docs/team.md", "json")[0].encode()


def having(**fields):
    content = json.loads(EXAMPLE)
    return json.dumps(content | {"claims": [content["claims"][0] | fields]}).encode()


def test_the_documented_example_is_read_and_written_back():
    content = decode(EXAMPLE)
    assert [claim.name for claim in content.held_at(1_800_000_000)] == ["api@3f9a1c2b"]
    assert json.loads(encode(content)) == json.loads(EXAMPLE) and decode(having(later="field")) == content


@pytest.mark.parametrize(
    "fields",
    [
        *({"task": name} for name in ("", "a b", "a\x1b[2J", "a@b", 3)),
        *({"writeSet": [text]} for text in ("", "a\nb", "/etc", "../x", "*a" * 9, "x" * 9999, "a\\", "::f", None)),
        *({"expiresAt": time} for time in (-1, 1e300, float("nan"), "soon", True)),
        {"writeSet": "api/"},
        {"writeSet": ["a"] * 5001},
        {"clone": "../../x"},
        {"state": "stolen"},
    ],
    ids=lambda fields: ascii(fields)[:40],
)
def test_a_bad_field_is_damage(fields):
    with pytest.raises(DamagedClaims) as raised:
        decode(having(**fields))
    assert raised.value.cause.isprintable()


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff", b"[" * 100_000, EXAMPLE + b" " * team_claims.MAX_BYTES], ids=len
)
def test_a_bad_file_is_damage(content):
    with pytest.raises(DamagedClaims):
        decode(content)


def test_whatever_is_read_can_be_matched():
    rng, read = random.Random(1), 0
    for _ in range(1500):
        text = "".join(
            rng.choices(["a", "/", "*", "**", "?", "!", "\\", "[", "]", "::", " ", ".", "#"], k=rng.randint(1, 6))
        )
        with contextlib.suppress(UnreadableClaims):
            (claim,) = decode(having(writeSet=["a/", text])).claims
            patterns.covers(claim.declaration.write, "a/b")
            granted(Task(name="t", claimed=Declaration(("a/*.py",))), [claim.as_task()], lambda _: False)
            read += 1
    assert read > 100


def test_what_a_clone_is_granted_shares_no_path_with_a_claim_elsewhere():
    rng = random.Random(2)
    texts = ["a/", "a/b/", "a/b/c.py", "a/*.py", "**/*.md", "d/", "d/e.md", "!a/b/", "!d/e.md"]
    paths = ["a/x.py", "a/x.md", "a/b/c.py", "a/b/y.md", "d/e.md", "d/f.py", "g.md"]
    for _ in range(200):
        mine, theirs = (Task(name=name, claimed=Declaration(tuple(rng.sample(texts, 3)))) for name in "mt")
        kept = granted(mine, [theirs], lambda _: False).write
        for path in paths:
            is_mine, is_theirs = (patterns.covers(task.declaration.write, path) for task in (mine, theirs))
            is_near = patterns.covers([text for text in theirs.declaration.write if text[0] != "!"], path)
            assert patterns.covers(kept, path) in {is_mine and not is_theirs, is_mine and not is_near}


@pytest.mark.parametrize(
    ("typed", "remote"), [("origin", "origin"), ("'my-hub' ", "my-hub"), ("off", None), ("", None)]
)
def test_the_setting_names_a_remote(typed, remote):
    assert parse_config("c", f"team: {typed}\n".encode()).team == remote


@pytest.mark.parametrize("typed", ["true", "--upload-pack=x", "https://example.com/x", "../x", "[origin]"])
def test_the_setting_is_no_address_or_option(typed):
    with pytest.raises(BadInput):
        parse_config("c", f"team: {typed}\n".encode())
