"""The queue for paths and resources, and giving up part of a claim."""

import pytest
from agent import Agent
from sandbox import finish

SOON = "--timeout 0.1s"


def test_each_side_is_told_once(two):
    two.a.shell.says(f"scopehooks wait web/cart.js {SOON}", 1, "next: scopehooks wait web/cart.js")
    two.person.says("scopehooks status", 0, "Waiting", "web/cart.js", "behind claude-")
    two.b.run("ls")
    two.b.run("scopehooks commit -m b")
    two.a.run("ls")
    two.a.run("ls")
    assert (two.b.told.count("is waiting for web/cart.js"), two.a.told.count("free now: web/cart.js")) == (1, 1)


def test_waiters_for_a_file_are_served_in_order(two):
    late = Agent(two, "c")
    late.send("SessionStart")
    for agent in (two.a, late):
        agent.shell.says(f"scopehooks wait web/cart.js {SOON}", 1)
    two.b.run("scopehooks commit -m b")
    late.shell.says(f"scopehooks wait web/cart.js {SOON}", 1)
    two.a.shell(f"scopehooks wait web/cart.js {SOON}")


def test_a_commit_waits_only_for_what_it_builds_on(guarded):
    a, b, c = (Agent(guarded, name) for name in "abc")
    a.replace("api/orders.py", "line 2\n", "line 2\nif x:\n  one\n")
    b.replace("api/orders.py", "  one\n", "  one\n  two\n")
    c.replace("api/orders.py", "line 15\n", "line 15\nfar away\n")
    advice = b.shell.refused("scopehooks commit -m b", "[builds-on]").rpartition("next: ")[2].strip()
    b.shell.says(f"{advice} {SOON}", 1)
    waiting = b.shell.start(advice)
    a.run("scopehooks commit -m a")
    assert finish(waiting).returncode == 0
    b.run("scopehooks commit -m b")
    assert guarded.person.added() == ["  two"]


def test_a_claim_does_not_jump_the_queue(repo):
    repo.person.says("scopehooks claim early api/users.py --wait 0.1s", 1, "place in the queue")
    repo.person("scopehooks release api")
    repo.person.says("scopehooks claim late api/", 1, "early is first in the queue")
    repo.person("scopehooks claim early api/users.py; scopehooks release early; scopehooks claim late api/")


def test_the_way_out_of_a_deadlock_works(repo):
    repo.api.says("scopehooks claim api web/cart.js --wait 0.1s", 1)
    repo.web.obey(repo.web.says("scopehooks claim web api/users.py --wait 1m", 1, "[deadlock]"))
    repo.api("scopehooks claim api web/cart.js --wait 1s")


def test_a_wait_that_is_over_closes_no_cycle(two):
    two.a.shell.says(f"scopehooks wait web/cart.js {SOON}", 1)
    two.b.shell.says("scopehooks wait api/users.py", 1, "[deadlock]")
    two.b.run("scopehooks commit -m b")
    assert "deadlock" not in two.b.shell.says(f"scopehooks wait api/users.py {SOON}", 1)


def test_part_of_a_claim_is_given_up_only_when_it_is_settled(repo):
    repo.api.says("echo x >> api/users.py; scopehooks release api -- api/users.py", 1, "uncommitted work")
    repo.web.says("scopehooks release api -- api/orders.py", 1, "only task api")
    repo.api.says("scopehooks release api -- web/", 2, "does not hold")
    repo.api("scopehooks release api -- api/orders.py; scopehooks commit -m x")
    repo.web("scopehooks claim web api/orders.py; scopehooks release web -- api/orders.py")
    repo.api("scopehooks claim api api/orders.py")
    repo.api.commit("api/orders.py")


@pytest.mark.parametrize("arguments", [".", "../outside", "README.md --timeout soon"])
def test_bad_arguments(repo, arguments):
    repo.api.says(f"scopehooks wait {arguments}", 2)
