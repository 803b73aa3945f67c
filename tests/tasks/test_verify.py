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


@pytest.mark.parametrize(
    "spoil",
    [
        "touch junk; git add junk",
        "git rm -q README.md",
        "git rm -q --cached README.md",
        "rm -r api; ln -s web api",
        "rm README.md; mkdir README.md; touch README.md/junk",
        "chmod +x README.md",
        "git update-index --assume-unchanged README.md; echo junk >> README.md",
    ],
)
def test_a_check_leaves_nothing_for_the_next(repo, spoil):
    look = "scopehooks verify -- sh -c 'git status --short --ignored; cat README.md api/users.py; ls -R'"
    repo.api(f"scopehooks verify -- sh -c '{spoil}'; echo a >> api/users.py")
    after_spoiling = repo.api.run(look).stderr
    repo.api("rm -rf $TMPDIR/scopehooks-*")
    assert after_spoiling == repo.api.run(look).stderr
    assert after_spoiling.startswith("M  api/users.py\n")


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
    apart.api("git merge -q --no-edit main; git init -q --bare ../hub; git push -q ../hub api")
    apart.api("scopehooks sync ../hub")
    apart.api("scopehooks verify -- true; scopehooks sync ../hub")
    assert results(apart.api) == [("true", True, True)]
    assert '"merged": true' in apart.api(f"git -C ../hub notes --ref scopehooks show {apart.api.rev()}")


@pytest.mark.parametrize(
    ("command", "recorded"),
    [
        (["/my repo/.venv/bin/pytest", "/my repo/tests", "-k", "a/b"], ".venv/bin/pytest tests -k a/b"),
        (["env", "TOKEN=s3cret", "/home/me/my tools/check", "--out=/tmp/x/y"], "env check --out=y"),
        (["sh", "-c", "TOKEN='s3 cret' make -C /srv/app test"], "sh -c 'make -C app test'"),
        ("cd /my repo && KEY=1 ./run --level=2 https://example.com/a", "cd . && ./run --level=2 https://..."),
        (["cc", "-I/home/me/inc", "--db=pg://u:s3cret@host/db", "--api-key=k"], "cc -Iinc --db=pg://... --api-key=..."),
    ],
)
def test_nothing_of_the_machine_is_recorded(command, recorded):
    assert shareable(command, "/my repo") == recorded


def test_a_pass_does_not_hide_another_checks_failure(repo):
    repo.write("api/t", 'test "$1" = SUITE=unit')
    repo.api(
        "! scopehooks verify -- sh api/t SUITE=all; scopehooks verify -- sh api/t SUITE=unit; scopehooks commit -m x"
    )
    assert [passed for _, passed, _ in results(repo.api)] == [False, True]


def test_linked_packages_lead_to_the_copy(repo):
    repo.settle(".scopehooks/config.yaml", "verify: {link: [node_modules, .venv]}\n")
    repo.web.commit("web/lib.py", "\"state = 'committed'\"")
    repo.person("printf 'node_modules\\n.venv\\n' >> .git/info/exclude; python -m venv --without-pip .venv")
    repo.person('cd .venv/lib/*/site-packages; echo "$OLDPWD/web" > shop.pth')
    repo.person(
        "mkdir -p node_modules/@shop node_modules/dep; ln -s ../../web node_modules/@shop/web; touch node_modules/dep/x"
    )
    repo.write("web/lib.py", "state = 'half made'\n")
    check = "test -e node_modules/dep/x && grep committed node_modules/@shop/web/lib.py"
    repo.api(f"scopehooks verify -- sh -c '{check}'")
    repo.api.says("scopehooks verify -- .venv/bin/python -c 'import lib; print(lib.state)'", 0, "committed")
    repo.person("scopehooks claim docs docs/ --worktree")
    repo.person(f"scopehooks run docs -- scopehooks verify -- sh -c '{check}'")


def test_the_copy_has_the_filters_and_refs_of_the_repository(repo):
    repo.person("git config filter.up.smudge 'tr a-z A-Z'; git config filter.up.clean 'tr A-Z a-z'; git tag -am one v1")
    repo.person("echo '/README.md filter=up' > .git/info/attributes")
    for _ in range(2):
        repo.api.says("scopehooks verify -- sh -c 'cat README.md; git describe main; git tag v2'", 0, "SHOP", "v1")
    assert repo.person("git tag") == "v1\n"


def test_a_task_is_checked_in_its_own_worktree(guarded):
    session = guarded.session("s")
    session("scopehooks claim api api/ --worktree; scopehooks run api -- touch api/new.py")
    for shell in (guarded.api, session):
        said = shell.refused("scopehooks verify -- test -e api/new.py", "verify refused")
        shell.obey(said, the_same_arguments="-- test -e api/new.py")
    session.obey(session.refused("scopehooks commit -m x", "own worktree"))
    assert guarded.person.changed("api") == {"api/new.py"}


def test_a_session_with_two_tasks_gets_the_resources_of_the_one_that_changed(guarded):
    guarded.settle(".scopehooks/config.yaml", "resources: {db: {env: DATABASE_URL}}\n")
    session = guarded.session("s")
    session("scopehooks claim web web/; scopehooks claim api api/ --need db:forbidden; echo x >> api/users.py")
    session("DATABASE_URL=prod scopehooks verify -- sh -c '! printenv DATABASE_URL'")
    session.says("scopehooks verify --without-mine -- true", 1, "--task")


def test_the_lease_lasts_as_long_as_the_check(guarded):
    guarded.person("scopehooks claim api api/ --ttl 0.3s")
    rival = f"sleep 0.5; cd '{guarded.root}' && ! SCOPEHOOKS_TASK= scopehooks claim rival api/"
    guarded.api(f'scopehooks verify -- sh -c "{rival}"')


def test_emptying_a_linked_node_modules_leaves_the_real_one(repo):
    repo.settle(".gitignore", "node_modules\n")
    repo.settle(".scopehooks/config.yaml", "verify: {link: [node_modules]}\n")
    repo.write("node_modules/left-pad/index.js", "real\n")
    repo.api("scopehooks verify -- sh -c 'cat node_modules/left-pad/index.js && rm -rf node_modules/*'")
    assert repo.read("node_modules/left-pad/index.js") == "real\n"
