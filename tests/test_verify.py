"""Checks on a private copy, and the evidence that they leave."""

import pytest

from scopehooks.model.evidence import shareable


def results(shell, name="HEAD"):
    return [(found["command"], found["passed"], found["merged"]) for found in shell.manifest(name)["evidence"]]


def test_sees_only_my_changes_and_leaves_the_checkout_alone(repo):
    repo.person("echo a | tee -a api/users.py api/new.py web/cart.js; rm api/orders.py; git add web")
    before = repo.snapshot()
    spoil = "git status --short; echo spoilt | tee README.md junk junk.log > /dev/null"
    for _ in range(2):
        assert (
            repo.api.run(f"scopehooks verify -- sh -c '! ls junk* 2>/dev/null && {spoil}'").stderr
            == "A  api/new.py\nD  api/orders.py\nM  api/users.py\n"
        )
    repo.api("scopehooks verify --without-mine -- sh -c 'test -e api/orders.py -a ! -e api/new.py'")
    repo.api.at("api")("scopehooks verify -- test -e new.py")
    assert repo.snapshot() == before


def test_configured_check_and_links(repo):
    repo.settle(".scopehooks/config.yaml", "verify: {run: cat tools.log/run, link: [tools.log/]}\n")
    repo.write("tools.log/run", "linked\n")
    repo.api.at("api").says("scopehooks verify; scopehooks verify", 0, "linked")
    repo.api("scopehooks release api")
    assert repo.read("tools.log/run") == "linked\n" and not list(repo.scratch.glob("home/scopehooks-*/*/api"))


def test_bad_usage(repo):
    repo.api.says("scopehooks verify", 2, "no check")
    repo.api.says("scopehooks verify -- no-such-program", 2, "no-such-program")


def test_evidence_is_bound_to_the_content(repo):
    repo.api("echo a >> api/users.py; scopehooks verify -- true; ! scopehooks verify -- false; scopehooks commit -m x")
    repo.api("git commit -q --amend -m reworded")
    assert results(repo.api) == [("true", True, False), ("false", False, False)]
    repo.api.says("scopehooks audit -1", 0, "passed as it stands, alone: true", "FAILED")
    repo.api("echo b >> api/users.py; scopehooks verify -- true")
    repo.web.commit("web/cart.js")
    repo.api("scopehooks commit -m y")
    assert results(repo.api) == []


def test_checked_after_merging_and_after_sync(apart):
    apart.api("git merge -q --no-edit main; git init -q --bare ../hub; scopehooks sync ../hub")
    apart.api("scopehooks verify -- true; scopehooks sync ../hub")
    assert results(apart.api) == [("true", True, True)]
    assert '"merged": true' in apart.api(f"git -C ../hub notes --ref scopehooks show {apart.api.rev()}")


@pytest.mark.parametrize(
    ("command", "recorded"),
    [
        (["/my repo/.venv/bin/pytest", "/my repo/tests", "-k", "a/b"], ".venv/bin/pytest tests -k a/b"),
        (["env", "TOKEN=s3cret", "/home/me/my tools/check", "--out=/tmp/x/y"], "env check --out=y"),
        (["sh", "-c", "TOKEN='s3 cret' make -C /srv/app test"], "sh -c 'make -C app test'"),
        ("cd /my repo && KEY=1 ./run --level=2 https://example.com/a", "cd . && ./run --level=2 https://example.com/a"),
    ],
)
def test_nothing_of_the_machine_is_recorded(command, recorded):
    assert shareable(command, "/my repo") == recorded
