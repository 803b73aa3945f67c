"""The audit as text, SARIF and annotations, and the files that describe our formats."""

import contextlib
import json
import os
import pty
import subprocess

import jsonschema
import pytest
import yaml
from sandbox import NO_HOOKS, PROJECT, blocks

from scopehooks.model import config, declaration

NASTY_PATH = "web/<img src=x onerror=alert(1)>,%0A\n::error::[a](b){0}.js"
NASTY_SUBJECT = "</script><script>alert(1)</script> \x1b[2J \u202e @DATA@"


@pytest.fixture
def nasty(history):
    history.write(NASTY_PATH, "x\n")
    history.write("../message", f"{NASTY_SUBJECT}\n\nScope-Task: api\n")
    history.person(f"git add .; {NO_HOOKS} commit -qF ../message")
    return history


def in_terminal(shell, script):
    ours, theirs = pty.openpty()
    env = shell.repo.env | {"TERM": "xterm"}
    process = subprocess.Popen(["bash", "-c", script], cwd=shell.directory, env=env, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            shown += chunk
    process.wait()
    return shown.decode()


def test_text(history):
    said = history.person.says("scopehooks audit -4", 1)
    listing, _, summary = said.partition("4 commits: 1 violation, 1 review, 1 unchecked, 1 clean.")
    assert f"commit {history.ids['violation']} [violation] task api, by its trailer" in listing
    assert " api/orders.py | expected   | 1 +\n web/cart.js   | unexpected | 1 +\n 2 files changed" in listing
    assert summary.index(history.ids["violation"][:10]) < summary.index(history.ids["review"][:10])
    assert "OUTSIDE  web/cart.js" in summary


def test_colour_and_pager_as_git_has_them(history):
    pager = "git config core.pager 'sed s/^/paged:/'; "
    assert "paged:\x1b[33mcommit" in in_terminal(history.person, pager + "scopehooks audit -1")
    assert "\x1b" not in in_terminal(history.person, "NO_COLOR=1 scopehooks audit -1")
    assert in_terminal(history.person, "git config color.ui false; scopehooks audit -1 --no-pager").startswith(
        "commit "
    )
    assert in_terminal(history.person, "GIT_PAGER=true scopehooks audit") == ""
    assert history.person("scopehooks audit --color -1 HEAD").startswith("\x1b[33mcommit")


def test_text_stays_text(nasty):
    for command in ("audit", "audit --oneline", "show", "audit --format github"):
        said = nasty.person.run(f"scopehooks {command}").stdout
        assert "<img src=x" in said and not any(bad in said for bad in ("\x1b", "\u202e", "\n::error::[a]")), command
    annotation = nasty.person.run("scopehooks audit -1 --format github").stdout.splitlines()[0]
    assert annotation.startswith("::error file=web/<img src=x onerror=alert(1)>%2C%250A\\n%3A%3Aerror%3A%3A[a]")
    assert nasty.person.json("audit -1")["commits"][0]["subject"] == NASTY_SUBJECT


def test_sarif(nasty):
    [run] = json.loads(nasty.person.run("scopehooks audit --format sarif").stdout)["runs"]
    assert [(r["ruleId"], r["level"]) for r in run["results"]] == [("foreign", "error")] * 2 + [
        ("override", "warning"),
        ("foreign", "warning"),
    ]
    first = run["results"][0]
    assert first["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].startswith("web/%3Cimg%20src")
    assert "\\[a\\](b){{0}}" in first["message"]["text"]


def validator(name):
    schema = json.loads((PROJECT / f"schemas/{name}.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def test_schemas_of_what_users_write():
    task, settings = map(yaml.safe_load, blocks("docs/declarations.md", "yaml"))
    for name, example, keys in (("task", task, ("task", *declaration.KEYS)), ("config", settings, config.KEYS)):
        validator(name).validate(example)
        assert tuple(validator(name).schema["properties"]) == keys
        assert not validator(name).is_valid(example | {"writeset": []})


def test_schema_of_real_manifests(history):
    history.api(
        "git rm -q api/users.py; git commit -qm x; git commit -q --amend -m y; GIT_COMMITTER_DATE='2040-01-01 00:00Z' git rebase -q -f HEAD~5"
    )
    for back in range(5):
        validator("manifest").validate(history.api.manifest(f"HEAD~{back}"))
    validator("manifest").validate(history.api.json("show"))
