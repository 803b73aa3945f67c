"""What an earlier release really wrote opens whole, and the hooks that it installed go on working."""

import json
import subprocess
import sys
import sysconfig

import pytest
from sandbox import PROJECT, Repo

RELEASES = {"0.1.0": "db0672a", "0.2.0": "7d302d3"}


@pytest.fixture(params=RELEASES.values(), ids=RELEASES)
def upgrading(request, tmp_path):
    """`upgrade()` replaces the package in the environment that the hooks use, as `pip install` would."""
    archive = subprocess.run(["git", "archive", request.param, "scopehooks", "hooks"], cwd=PROJECT, capture_output=True)
    if archive.returncode:
        pytest.skip("this clone lacks that release")
    (old := tmp_path / "release").mkdir()
    subprocess.run(["tar", "-x"], cwd=old, input=archive.stdout, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tools := tmp_path / "tools"], check=True)
    paths = next(tools.glob("lib/*/site-packages")) / "scopehooks.pth"
    paths.write_text(f"{old}\n{sysconfig.get_path('purelib')}\n")
    repo = Repo(tmp_path)
    repo.write(
        tools / "bin/scopehooks", f'#!/bin/sh\nexec "{tools}/bin/python" -P -m scopehooks "$@"\n', executable=True
    )
    repo.env["PATH"] = f"{tools}/bin:{repo.env['PATH']}"
    repo.upgrade = lambda: paths.write_text(f"{PROJECT}\n{sysconfig.get_path('purelib')}\n")
    repo.person("scopehooks install")
    return repo


def write(repo, session, path, content):
    call = {"session_id": session, "cwd": str(repo.root), "tool_name": "Write", "tool_input": {"file_path": path}}
    repo.person.run("scopehooks agent-hook claude", json.dumps(call | {"hook_event_name": "PreToolUse"}))
    repo.write(path, content)
    repo.person.run("scopehooks agent-hook claude", json.dumps(call | {"hook_event_name": "PostToolUse"}))


def test_claims_edits_approvals_ports_and_copies_survive(upgrading):
    repo, person = upgrading, upgrading.person
    repo.env["SCOPEHOOKS_WORKER"] = "0"
    person("echo before >> api/users.py; scopehooks claim api api/ --shared schema/ --need web-port:partitioned")
    repo.api("echo mine | tee -a api/orders.py schema/order.json")
    person("scopehooks approve api schema/order.json")
    person("scopehooks claim web web/ --ttl 1s; echo kept >> web/cart.js; sleep 1.1")
    write(repo, "a", "README.md", "by a\n")
    write(repo, "a", "docs/lost.md", "lost\n")
    (repo.root / "docs/lost.md").unlink()
    before, version = person.json("status"), person("scopehooks --version")

    repo.upgrade()
    repo.api.refused("git commit -am everything", "README.md", "web/cart.js", "api/users.py")
    after = person.json("status")
    assert person("scopehooks --version") != version
    owners = {file["path"]: file["owner"] for file in before["files"]} | {"schema/order.json": "api"}
    assert {file["path"]: file["owner"] for file in after["files"]} == owners
    was, now = ({task["task"]: task | {"expiresAt": 0} for task in status["tasks"]} for status in (before, after))
    assert now == was
    repo.api("scopehooks commit -m api")
    assert person.classes() == {"api/orders.py": "expected", "schema/order.json": "shared-approved"}
    write(repo, "b", "README.md", "by a\nby b\n")
    repo.session("a")("scopehooks commit -m a")
    assert person.added() == ["by a"]
    person("scopehooks recover docs/lost.md; scopehooks doctor")
    assert repo.read("docs/lost.md") == "lost\n"


def test_a_worker_of_the_old_release_does_not_stand_in_the_way(upgrading):
    upgrading.person("scopehooks claim api api/; scopehooks claim web web/")
    upgrading.api.commit("api/orders.py")
    upgrading.upgrade()
    upgrading.person("scopehooks wait README.md")
    upgrading.api.commit("api/orders.py")
    upgrading.api.refused("echo x >> web/cart.js; git commit -am x || { git restore web; exit 1; }", "[foreign]")
