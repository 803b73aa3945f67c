import itertools
import random
import subprocess

import pytest
from sandbox import sealed_environment

from scopehooks.model import patterns
from scopehooks.model.errors import BadInput
from scopehooks.model.intersection import first_overlap
from scopehooks.model.secrets import is_secret

NAMES = ["a", "b", "ab", "ba", "aa", "bb"]
PATHS = ["/".join(parts) for depth in (1, 2, 3) for parts in itertools.product(NAMES, repeat=depth)]


def random_pattern(rng, depth=3):
    parts = rng.choices(["a", "b", "ab", "*", "a*", "*b", "?", "**"], k=rng.randint(1, depth))
    return patterns.canonical("/".join(parts) + rng.choice(["", "", "/"]))


def random_list(rng):
    return [random_pattern(rng), *(rng.choice(["", "!"]) + random_pattern(rng) for _ in range(rng.randint(0, 2)))]


@pytest.mark.parametrize(
    ("typed", "directory", "stored"),
    [
        ("./api//v1/", "", "api/v1/"),
        ("/api", "", "api"),
        ("api\\v1\\*.py", "", "api/v1/*.py"),
        ("app/\\[id\\]/", "", "app/[id]/"),
        ("app\\[id]\\page.tsx", "", "app/[id]/page.tsx"),
        (".", "api", "api/"),
        ("../web/*.js", "api", "web/*.js"),
        ("!gen/", "api", "!api/gen/"),
        ("x", "odd*", "odd\\*/x"),
        (" api/auth.py::Session.refresh ", "", "api/auth.py::Session.refresh"),
    ],
)
def test_typed_forms(typed, directory, stored):
    assert patterns.canonical(typed, directory) == stored


@pytest.mark.parametrize("typed", ["", "!", "../x", "a/../../x", "~/x", "C:\\x", "*.{js,ts}", "a" * 2000, "*a" * 20])
def test_bad_patterns(typed):
    with pytest.raises(BadInput):
        patterns.canonical(typed)


@pytest.mark.parametrize("typed", ["**", "*", ".", "/", "**/*", "./**", "**/**"])
def test_patterns_that_cover_everything(typed):
    assert patterns.covers_everything(patterns.canonical(typed))


def test_a_literal_matches_only_its_own_path():
    rng = random.Random(1)
    names = {"".join(rng.choices("a*?[]!#\\ é\n", k=rng.randint(1, 4))) for _ in range(300)}
    for name in names:
        assert {other for other in names if patterns.covers([patterns.literal(name)], other)} == {name}


def test_matching_agrees_with_gitignore(tmp_path):
    rng, env = random.Random(2), sealed_environment(tmp_path / "home")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, env=env, check=True)
    for pattern in {random_pattern(rng) for _ in range(150)}:
        if pattern.endswith("**/"):
            continue  # ours also covers the files directly inside
        (tmp_path / ".gitignore").write_text(f"/{pattern}\n")
        ask = ["git", "check-ignore", "--stdin"]
        ignored = subprocess.run(ask, cwd=tmp_path, env=env, input="\n".join(PATHS), text=True, capture_output=True)
        assert [path for path in PATHS if patterns.covers([pattern], path)] == ignored.stdout.split(), pattern


def test_no_shared_path_is_missed():
    rng = random.Random(3)
    for _ in range(400):
        mine, theirs = random_list(rng), random_list(rng)
        if any(patterns.covers(mine, path) and patterns.covers(theirs, path) for path in PATHS):
            assert first_overlap(mine, theirs, lambda _: True), (mine, theirs)


def test_no_overlap_is_invented():
    rng = random.Random(4)
    paths = PATHS + [f"{path}/{name}" for path in PATHS if path.count("/") == 2 for name in NAMES]
    for _ in range(200):
        mine, theirs = [random_pattern(rng, 2)], [random_pattern(rng, 2)]
        if first_overlap(mine, theirs, lambda _: True):
            assert any(patterns.covers(mine, path) and patterns.covers(theirs, path) for path in paths), (mine, theirs)


@pytest.mark.parametrize(
    ("mine", "theirs", "meet"),
    [
        (["**/*.py"], ["**/*.md"], False),
        (["README.md"], ["**/*.py"], False),
        (["src/", "!src/gen/"], ["src/gen/**"], False),
        (["src/", "!**/*.md"], ["**/*.md"], False),
        (["src/*.py"], ["src/*.js"], False),
        (["src/", "!src/gen/"], ["src/**/*.py"], True),
        (["src/a*"], ["src/*z"], True),
        (["later"], ["later/x.py"], True),
        (["src/*"], ["src/new/"], True),
        (["src/", "!src/gen/", "src/gen/x"], ["src/gen/"], True),
    ],
)
def test_overlap_of_files_that_do_not_exist(mine, theirs, meet):
    for one, other in ((mine, theirs), (theirs, mine)):
        assert bool(first_overlap(one, other, lambda _: False)) == meet


@pytest.mark.parametrize(
    ("path", "content", "secret"),
    [
        ("api/.env", b"", True),
        (".env.production", b"", True),
        ("deploy/id_ed25519", b"", True),
        ("tls.pem", b"-----BEGIN RSA PRIVATE KEY-----\n", True),
        ("deploy_key", b"-----BEGIN OPENSSH PRIVATE KEY-----\n", True),
        ("config/master.key", b"0123abcd", True),
        (".env.example", b"", False),
        (".env.local.sample", b"", False),
        (".env.d.ts", b"", False),
        (".envrc", b"", False),
        ("id_rsa.pub", b"", False),
        ("ca.pem", b"-----BEGIN CERTIFICATE-----\n", False),
        ("talk.key", b"PK\3\4\0", False),
        ("monkey", b"banana", False),
    ],
)
def test_secrets(path, content, secret):
    assert is_secret(path, lambda: content) == secret
