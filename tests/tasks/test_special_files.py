"""Devices and pipes are nobody's work. Claude Code's sandbox mounts /dev/null over files, which git then lists."""

import shlex

import pytest
from agent import Agent


@pytest.fixture
def masked(guarded):
    """Makes a command that runs with /dev/null over some paths, and sees no process outside."""
    if guarded.person.run("unshare -rmpf --mount-proc true").returncode:
        pytest.skip("needs a mount namespace")

    def wrap(command, *paths):
        mounts = "".join(f"mount --bind /dev/null {path}; " for path in paths)
        return f"unshare -rmpf --mount-proc sh -ec {shlex.quote(mounts + command)}"

    return wrap


@pytest.mark.parametrize("path", [".bashrc", "api/.mcp.json", "api/orders.py"])
@pytest.mark.parametrize("claim", ["true", "scopehooks claim api api/"])
def test_a_device_is_neither_checked_nor_committed(guarded, masked, path, claim):
    agent = Agent(guarded, "a")
    agent.run(claim)
    agent.write("api/users.py")
    command = "scopehooks verify -- grep written api/users.py; scopehooks commit -m mine"
    assert not agent.send("before", "shell", {"command": command})
    agent.shell(f"touch {path}; {masked(command, path)}")
    assert guarded.person.changed() == {"api/users.py"}
    assert [check["passed"] for check in guarded.person.manifest()["evidence"]] == [True]


def test_work_under_a_device_keeps_its_writer(two, masked):
    two.a.shell(masked("scopehooks status; scopehooks commit -m mine", "web/cart.js"))
    assert two.person.changed() == {"api/users.py", "api/new.py"}
    two.b.told = ""
    two.b.run("scopehooks commit -m mine")
    assert two.person.changed() == {"web/cart.js", "web/new file.js"}
    assert "web/cart.js" not in two.b.told


def test_a_pipe_in_place_of_a_tracked_file_is_left_out(repo):
    repo.api("rm api/orders.py; mkfifo api/orders.py; echo more >> api/users.py; scopehooks commit -m mine")
    assert repo.person.changed() == {"api/users.py"}
