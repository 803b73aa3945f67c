"""Every adapter is held to the same behaviour."""

import json
import re
from pathlib import Path

import pytest
from agent import Agent
from recorded import Client, event_of, payloads

import scopehooks
from scopehooks.harnesses.event import Moment
from scopehooks.harnesses.known import HARNESSES
from scopehooks.install.agent_settings import hooks_for

pytestmark = pytest.mark.parametrize("name", HARNESSES)
OWN_SETTINGS = {
    ".json": b'{\r\n\t"theme": "dark"\r\n}',
    ".toml": b'# mine\r\nmodel = "k"\r\n\r\n[[hooks]]\r\nevent = "Stop"\r\ncommand = "x"\r\n',
}


def test_each_recorded_payload_is_understood(name):
    events = list(filter(None, (event_of(name, payload) for payload in payloads(name))))
    assert all(any(event.variables.values()) for event in events)
    assert all(event.tool.may_write is None for event in events)
    assert {Moment.BEFORE_TOOL, Moment.AFTER_TOOL} <= {event.moment for event in events}


def test_it_is_kept_from_anothers_work_and_commits_its_own(guarded, name):
    Agent(guarded, "b").write("web/cart.js", "by b\n")
    client = Client(guarded, name)
    client.send(client.like(Moment.SESSION_START) or client.like(Moment.PROMPT))
    assert not client.write("api/new.py")
    assert "has uncommitted work in: web/cart.js" in client.said
    assert client.write("web/cart.js") and client.run("git reset --hard") and "next: " in client.said
    assert not client.run("scopehooks commit -m mine")
    assert client.shell.changed() == {"api/new.py"} and client.shell.manifest()["task"].startswith(name)

    unreadable = client.like(Moment.BEFORE_TOOL, lambda tool: tool.command, command=["ls"])
    for payload in (unreadable, {}, []):
        reply = client.send(payload)
        assert "was not checked" in reply["systemMessage"] and "deny" not in json.dumps(reply)
    reply = client.send(client.ended(unreadable))
    assert reply.pop("systemMessage") and "was not checked" in json.dumps(reply)  # which the model reads


def test_a_tool_that_it_does_not_know_gets_its_changes_and_hears_of_others(guarded, name):
    client = Client(guarded, name)
    before = client.like(Moment.BEFORE_TOOL, lambda tool: tool.command, tool="rewrite", command="api/users.py")
    client.send(before)
    guarded.person("echo x | tee -a api/users.py README.md")
    assert "nothing shows by whom: README.md" in json.dumps(client.send(client.ended(before)))
    client.run("scopehooks commit -m mine api/users.py")
    assert client.shell.changed() == {"api/users.py"} and client.shell.manifest()["task"].startswith(name)


def test_its_settings_take_our_hooks_once_and_give_them_up(name):
    setup = HARNESSES[name].setup
    own = OWN_SETTINGS.get(Path(setup.file).suffix, b"")
    added = setup.format.with_ours(own, hooks_for(name))
    assert f"agent-hook {name}".encode() in added and setup.format.with_ours(added, hooks_for(name)) == added
    left = setup.format.without_ours(added)
    assert json.loads(left)["theme"] == "dark" if own.startswith(b"{") else left == own
    assert not setup.format.without_ours(setup.format.with_ours(b"", hooks_for(name)))
    with pytest.raises(ValueError):
        setup.format.with_ours(b"{ // not ours\n", hooks_for(name))


def test_no_other_package_names_it(name):
    package = Path(scopehooks.__file__).parent
    others = (file for file in package.rglob("*.py") if file.parent.name != "harnesses")
    named = re.compile(rf'"{name}"|\b{name.upper()}_|\b{HARNESSES[name].title}\b')
    assert [file.name for file in others if named.search(file.read_text("utf-8"))] == []
