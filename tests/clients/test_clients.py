"""Two live sessions of a real client share one checkout, and nobody declares anything."""

import re
import shutil

import pytest
from harnesses import CLIENTS, EVERY, Claude

pytestmark = pytest.mark.skipif(not CLIENTS, reason="SCOPEHOOKS_TEST_CLIENTS is not set")

USERS, THEME = "api/users.py", "web/theme.css"


@pytest.fixture(params=EVERY, ids=lambda harness: harness.name)
def harness(request):
    return request.param


@pytest.fixture
def sessions(plain, harness, request):
    """The first session has edited USERS, and the second THEME."""
    first, second = harness(plain), harness(plain)
    request.addfinalizer(first.stop)
    request.addfinalizer(second.stop)
    first.install()
    second.install()
    first.start()
    first.edit(USERS, "users", "by first")
    second.start()
    second.edit(THEME, "theme", "by second")
    assert_both_edits_stand(plain)
    return first, second


def assert_both_edits_stand(repo):
    assert (repo.read(USERS), repo.read(THEME)) == ("by first\n", "by second\n")


def assert_denied(told, path):
    assert (
        re.search(rf"{path}  (belongs to|your change is to, or among, uncommitted lines of) session", told)
        and "next: " in told
    ), told


def committed_task(repo, path):
    """HEAD holds this one file, and its manifest agrees. Returns the task that the manifest names."""
    assert repo.person.changed() == {path}
    assert repo.person.classes() == {path: "expected"}
    return repo.person.manifest()["task"]


def test_sessions_collide_and_each_commits_its_own(plain, sessions):
    first, second = sessions
    assert USERS in second.greeting

    assert_denied(second.edit(USERS, "by first", "overwritten"), USERS)
    assert_denied(second.shell("git reset --hard"), USERS)
    assert_denied(second.shell("git checkout -- ."), USERS)
    refusal = second.shell("git commit -am everything")
    assert_denied(refusal, USERS)
    assert_both_edits_stand(plain)

    # In Gemini CLI, whose shell has no session id, the advice carries --session.
    advice = re.search(r"next: (scopehooks commit .*)", refusal)[1]
    second.shell(advice.replace("<message>", "Restyle"))
    second_task = committed_task(plain, THEME)
    first.shell("scopehooks commit -m Rename")
    first_task = committed_task(plain, USERS)
    assert first_task and second_task and first_task != second_task

    second.edit(USERS, "by first", "free again")
    assert plain.read(USERS) == "free again\n"
    first.finish()
    second.finish()


def test_plain_git_commit_gets_a_manifest(plain, sessions):
    """Gemini CLI turns git's hooks off, so there the manifest is the adapter's work."""
    first, second = sessions
    assert_denied(second.shell(f"git commit -m theirs {USERS}"), USERS)

    second.git_commit(THEME)
    second_task = committed_task(plain, THEME)
    first.git_commit(USERS)
    first_task = committed_task(plain, USERS)
    assert first_task and second_task and first_task != second_task
    assert plain.person.audit("-2") == [("clean", set())] * 2


def test_two_sessions_commit_their_own_lines_from_one_file(plain, sessions):
    orders = "api/orders.py"
    for session, line in zip(sessions, ("line 3", "line 17"), strict=True):
        session.edit(orders, line, f"{line} changed")
    on_disk = plain.read(orders)
    assert on_disk.count("changed") == 2

    for session, lines in zip(
        sessions[::-1], (["line 17 changed", "by second"], ["line 3 changed", "by first"]), strict=True
    ):
        session.shell("scopehooks commit -m mine")
        assert (plain.person.added(), plain.read(orders)) == (lines, on_disk)
    assert plain.person.audit("-2") == [("clean", set())] * 2


@pytest.mark.skipif(not (shutil.which("bwrap") and shutil.which("socat")), reason="the sandbox needs bwrap and socat")
def test_commit_and_verify_inside_claude_codes_sandbox(plain, request):
    session = Claude(plain)
    request.addfinalizer(session.stop)
    session.write_setting(".claude/settings.json", '{"sandbox": {"enabled": true, "failIfUnavailable": true}}')
    session.install()
    session.start()
    session.edit(USERS, "users", "sandboxed")
    assert "character special" in session.shell("stat -c %F .bashrc")

    told = session.shell(f"scopehooks verify -- grep sandboxed {USERS} && scopehooks commit -m mine")
    assert "next: " not in told, told
    assert committed_task(plain, USERS)
    assert [check["passed"] for check in plain.person.manifest()["evidence"]] == [True]
