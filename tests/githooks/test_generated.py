"""Generated files, lockfiles, numbered files and the readSet."""

import pytest
from agent import Agent

CLEAN = [("clean", set())]
CONFIG = "generated:\n  - {paths: [web/client/], from: ['schema/*.json'], by: make client}\n"


def test_output_goes_with_its_source(repo):
    repo.settle(".scopehooks/config.yaml", CONFIG)
    repo.web("mkdir web/client; echo patched | tee web/client/index.js >> web/cart.js; git add web")
    repo.web.obey(repo.web.refused("git commit -m x", "[generated]", "make client"))
    repo.person("git rm -qf web/client/index.js; scopehooks claim schema schema/")
    repo.task("schema")(
        "mkdir web/client; echo 1 | tee web/client/index.js >> schema/order.json; scopehooks commit -m x"
    )
    assert repo.person.classes() == {"schema/order.json": "expected", "web/client/index.js": "expected"}
    assert repo.person.audit() == CLEAN


def test_a_session_may_regenerate_but_not_patch(guarded):
    guarded.settle(".scopehooks/config.yaml", CONFIG)
    agent = Agent(guarded, "a")
    assert "make client" in agent.write("web/client/index.js")
    agent.write("schema/order.json")
    agent.run("mkdir web/client && cp schema/order.json web/client/index.js && scopehooks commit -m x")
    assert len(guarded.person.changed()) == 2 and guarded.person.audit() == CLEAN


@pytest.mark.parametrize(
    ("manifest", "lockfile"),
    [("package.json", "pnpm-lock.yaml"), ("api/Cargo.toml", "Cargo.lock"), ("tools/go.mod", "tools/go.sum")],
)
def test_a_lockfile_travels_with_its_manifest(guarded, manifest, lockfile):
    guarded.person(
        f"scopehooks claim deps {manifest}; scopehooks claim web web/; mkdir tools; echo 1 | tee {manifest} {lockfile}"
    )
    guarded.web(f"git add {lockfile}")
    guarded.web.refused("git commit -m x", lockfile)
    guarded.task("deps")("scopehooks commit -m x")
    assert guarded.person.changed() == {manifest, lockfile} and guarded.person.audit() == CLEAN


def test_a_lockfile_that_is_someone_elses(repo):
    repo.person("echo theirs > uv.lock; scopehooks claim deps pyproject.toml package.json")
    repo.api("echo 1 | tee api/package.json package.json package-lock.json; scopehooks commit -m x")
    assert repo.api.changed() == {"api/package.json"}
    repo.api("git add package-lock.json")
    repo.api.refused("git commit -m x", "[generated]", "npm install", "task deps")
    repo.task("deps").says("scopehooks commit -m x", 0, "uv.lock [pre-existing]")


def test_one_number_taken_twice(guarded):
    guarded.settle("db/0001_start.up.sql", "x\n")
    for name in ("one", "two"):
        guarded.person(f"scopehooks claim {name} 'db/*_{name}.up.sql' 'db/*_{name}.down.sql' --worktree")
    add = "echo x | tee db/{0}.up.sql db/{0}.down.sql > /dev/null; git add .; git commit -qm x"
    one, two = (guarded.person.at(f"../the shop.worktrees/{name}") for name in ("one", "two"))
    assert one.says(add.format("0002_one"), 0) == ""
    two.says(add.format("0002_two"), 0, "same number", "0002_one.up.sql (on one)")
    assert two.says(add.format("0003_two"), 0) == ""


def test_dates_are_not_numbers(repo):
    repo.api.commit("api/2024-01-02-one.md")
    assert repo.api.says("echo x > api/2024-03-04-two.md; git add .; git commit -qm x", 0) == ""


@pytest.mark.parametrize("worktree", ["", "--worktree"])
def test_a_read_set_change_is_told_once(guarded, worktree):
    guarded.person("echo before >> docs/intro.md")
    place = guarded.person.json(f"claim api api/ --read schema/ --read docs/ {worktree}")["worktree"]
    api, commit = guarded.api.at(place or "."), "echo a >> api/users.py; git commit -qm x api"
    assert api.says(commit, 0) == ""
    guarded.person.commit("schema/order.json")
    assert api.says(commit, 0).endswith("read them again: schema/order.json\n")
    assert api.says(commit, 0) == ""


def test_companions_that_were_dirty_before_the_claim_stay_out(guarded):
    guarded.settle(".scopehooks/config.yaml", CONFIG)
    guarded.person("scopehooks claim web web/; mkdir web/client; echo earlier | tee uv.lock web/client/index.js")
    guarded.person("scopehooks claim api api/ schema/")
    guarded.api("echo 1 | tee api/pyproject.toml >> schema/order.json; git add .")
    guarded.api.refused("git commit -m x", "uv.lock", "web/client/index.js", "[pre-existing]")
    guarded.api("scopehooks commit -m x")
    assert guarded.api.changed() == {"api/pyproject.toml", "schema/order.json"}
    guarded.api("scopehooks claim api --adopt web/client/index.js; scopehooks commit -m y")
    assert guarded.api.changed() == {"web/client/index.js"}


def test_the_root_manifests_owner_leaves_a_members_lockfile_edit(repo):
    repo.person("scopehooks claim deps package.json; echo 1 | tee api/package.json package-lock.json")
    repo.task("deps").says("scopehooks commit -m x", 1, "package-lock.json [foreign]")
    repo.api("scopehooks commit -m x")
    assert repo.api.changed() == {"api/package.json", "package-lock.json"}


@pytest.mark.parametrize(
    ("first", "second", "clashes"),
    [
        ("0005_a/up.sql", "0005_b/up.sql", True),
        ("V1.1__a.sql", "V1.1__b.sql", True),
        ("V1.1__a.sql", "V1.2__b.sql", False),
        ("0004_2fa.py", "0004_b.py", True),
        ("0006.a.sql", "0006.b.sql", True),
        ("0006.up.sql", "0006.down.sql", False),
        ("404.test.js", "404.module.css", False),
    ],
)
def test_ways_of_numbering(repo, first, second, clashes):
    repo.api.commit(f"api/{first}")
    repo.write(f"api/{second}", "x\n")
    assert ("same number" in repo.api.says("scopehooks commit -m x", 0)) == clashes
