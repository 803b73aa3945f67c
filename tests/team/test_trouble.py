"""A remote that is down, slow, refusing, asking for a password, or holding nonsense."""

import http.server
import socket
import threading

import pytest
from clones import REF, age, known, program, settled, until


def test_the_remote_wins_and_the_loser_keeps_its_work(team):
    here = team.here
    here.person("git remote set-url origin ../gone")
    here.person.says("scopehooks claim api api/ docs/", 0, "only in this clone", "could not reach origin")
    here.person("echo first >> api/users.py; git remote set-url origin ../hub")
    team.there.person("scopehooks claim people api/")
    here.person.says("scopehooks sync", 0, "task api has lost paths", "people@")
    assert team.held() == [("api", "docs/"), ("people", "api/")]
    here.person("echo second >> api/users.py; echo new >> api/orders.py")
    here.api.refused("git commit -qm x api/orders.py", "people@", "has lost paths")
    here.api("scopehooks commit -m x")
    assert here.person.added() == ["first", "second"]
    team.there.person("scopehooks release people")
    here.person("scopehooks sync")
    assert team.held() == [("api", "api/", "docs/")]


def test_without_the_remote_the_last_known_claims_are_respected(team):
    team.there.person("scopehooks claim api api/")
    team.here.person("scopehooks claim web web/; git remote set-url origin ../gone")
    team.here.person.says("scopehooks claim orders api/", 1, "api@", "last fetched")
    team.here.person.says("scopehooks release web", 0, "still see these paths as held")
    team.here.person.says("scopehooks status", 0, "Not shared, or only in part: web", "could not reach")
    team.here.person.says("scopehooks sync", 3, "could not reach origin")


def test_a_name_that_is_no_remote_is_never_taken_for_a_path(team):
    team.here.person("git remote rename origin upstream; git init -q --bare origin")
    team.here.person.says("scopehooks claim api api/", 0, "no such remote")


def test_a_remote_that_refuses_the_ref_is_not_pestered(team):
    team.hook("pre-receive", "echo x >> tries; echo 'only branches here' >&2; exit 1")
    team.here.person.says("scopehooks claim api api/", 0, "only in this clone", "only branches here")
    age(team.here, 61)
    for _ in range(2):
        team.here.api.commit("api/users.py")
        settled(team.here)
    assert (team.root / "tries").read_text() == "x\n" * 3 and "only branches" in known(team.here).trouble


def test_a_remote_that_hangs_holds_up_a_claim_briefly_and_a_commit_not_at_all(team):
    here, gate = team.here, team.root / "gate"
    hangs = program(team.root / "hangs", f"until [ -e '{gate}' ]; do sleep 0.05; done; exit 1")
    here.person(f"git config remote.origin.uploadpack {hangs}; git config scopehooks.timeout 0.3")
    here.person.says("scopehooks claim api api/", 0, "no answer in 0.3 s")
    here.person("git config scopehooks.timeout 600")
    age(here, 61)
    try:
        here.api.commit("api/users.py")
        here.api.commit("api/users.py")
        assert known(here).started_at > known(here).tried_at
    finally:
        gate.touch()
    until(lambda: known(here).warned)
    here.api.says("git commit -q --allow-empty -m x", 0, "other clones may claim the paths of task api")


def test_a_password_is_never_asked_for_but_a_helper_is_used(team):
    sent = []

    class Locked(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            sent.append(self.headers["Authorization"])
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="x"')
            self.end_headers()

    asker = program(team.root / "asker", f"touch '{team.root}/asked'; echo x")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        team.here.person(f"git remote set-url origin http://127.0.0.1:{server.server_port}/hub")
        claim = f"no_proxy=127.0.0.1 GIT_ASKPASS={asker} SSH_ASKPASS={asker} scopehooks claim api api/"
        team.here.person.says(claim, 0, "only in this clone")
        team.here.person("git config credential.helper '!f() { echo username=u; echo password=$TOKEN; }; f'")
        team.here.person(f"TOKEN=p {claim}")
        server.shutdown()
    assert "Basic dTpw" in sent and not (team.root / "asked").exists()


@pytest.fixture
def unused_port():
    """It is the test's own, should the real ssh ever be run."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_ssh_gets_the_callers_agent_and_no_terminal_even_from_the_background(team, unused_port):
    here, tools = team.here, team.root / "tools"
    tools.mkdir()
    checks = '[ "$SSH_AUTH_SOCK $2" = "mine BatchMode=yes" ] && ! (: </dev/tty) 2>/dev/null || exit 255'
    program(tools / "ssh", f'{checks}\nfor last; do :; done; exec sh -c "$last"')
    here.person(f"git remote set-url origin 'ssh://127.0.0.1:{unused_port}{team.root}'")
    here.env = here.env | {"PATH": f"{tools}:{here.env['PATH']}"}
    here.person.says("scopehooks claim web web/", 0, "only in this clone")  # any worker has no agent either
    here.person("SSH_AUTH_SOCK=mine scopehooks claim api api/")
    team.shift_clocks(-3601)
    age(here, 3601)
    here.api("export SSH_AUTH_SOCK=mine; echo x >> api/users.py; git commit -qam x")
    settled(here)
    assert team.pushes == 2 and team.held() == [("api", "api/"), ("web", "web/")]


def test_the_users_pre_push_hook_is_not_run(team):
    team.here.person("mkdir ../own; git config core.hooksPath ../own")
    program(team.here.scratch / "own/pre-push", "exit 1")
    team.here.person("scopehooks claim api api/")
    assert team.held() == [("api", "api/")]


@pytest.mark.parametrize(
    "damage",
    [
        lambda team: team.put("{"),
        lambda team: team.put("{}", file="other"),
        lambda team: team.shell(f"git update-ref {REF} $(echo x | git hash-object -w --stdin)"),
    ],
)
def test_a_damaged_ref_is_an_error_with_its_repair(team, damage):
    here = team.here
    here.person("scopehooks claim api api/")
    damage(team)
    before = team.shell(f"git rev-parse {REF}")
    here.person.says("scopehooks sync", 3, "damaged")
    said = here.person.says("scopehooks claim web web/", 3, "damaged")
    here.api.commit("api/users.py")
    assert team.shell(f"git rev-parse {REF}") == before
    here.person.obey(said)
    here.person("scopehooks sync")
    assert team.held() == [("api", "api/")]


def test_a_newer_ref_is_never_overwritten(team):
    team.here.person("scopehooks claim api api/")
    team.put({"version": 2})
    team.here.person.says("scopehooks claim web web/", 3, "Upgrade")
    team.here.person.says("scopehooks release api", 0, "newer scopehooks")
    assert team.content() == {"version": 2}
