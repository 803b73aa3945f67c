"""`scopehooks pull` beside uncommitted work."""

import pytest
from agent import Agent


def push_from_afar(repo, edit):
    repo.person(f"git clone -q ../hub ../far; cd ../far; {edit}; git commit -qam far; git push -q")


def test_local_commits_are_replayed_and_nobodys_work_moves(hub):
    push_from_afar(hub, "echo far >> README.md; git rm -q docs/intro.md")
    hub.web.commit("web/theme.css")
    hub.api.commit("api/users.py")
    hub.web("echo b >> web/cart.js; git add web; echo b > web/new.js")
    hub.api("scopehooks pull; git push -q")
    assert hub.person("git status --porcelain") == "M  web/cart.js\n?? web/new.js\n" and "far" in hub.read("README.md")
    assert [hub.person.manifest(name)["task"] for name in ("HEAD", "HEAD~")] == ["api", "web"]
    hub.api.says("scopehooks pull", 0, "up to date")


def test_lines_keep_their_writers_in_a_file_that_the_upstream_changed(hub):
    hub.person("scopehooks release api")
    push_from_afar(hub, "sed -i 's/line 10$/far/' api/orders.py")
    agents = Agent(hub, "a"), Agent(hub, "b")
    for agent, line in zip(agents, ("line 2\n", "line 18\n"), strict=True):
        agent.replace("api/orders.py", line, f"by {agent.session}\n")
    agents[0].run("scopehooks pull")
    for agent in agents:
        agent.run("scopehooks commit -m mine")
        assert hub.person.added() == [f"by {agent.session}"]
    assert "far" in hub.read("api/orders.py") and hub.person("git status --porcelain") == ""


@pytest.mark.parametrize("then", ["true", "scopehooks commit -m mine"])
def test_a_conflict_changes_nothing(hub, then):
    push_from_afar(hub, "echo far > api/users.py")
    hub.api(f"echo near > api/users.py; {then}")
    hub.api.refused("scopehooks pull", "api/users.py", "Nothing was changed")


def test_without_an_upstream(repo):
    repo.api.refused("scopehooks pull", "no upstream")
