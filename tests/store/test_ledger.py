"""The ledger reads and writes only what changed, and the store stays within its limits."""

import contextlib
import copy
import os
import random
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from agent import Agent

from scopehooks.model.declaration import Declaration
from scopehooks.model.layer import Layer, Work, Writer
from scopehooks.model.session import Call, SessionRecord
from scopehooks.model.stale import StaleFile
from scopehooks.model.task import Approval, Task
from scopehooks.store import database, dirty_files, limits, snapshot
from scopehooks.store.dirty_files import Fate
from scopehooks.store.ledger import Store

DAY = 86400


@pytest.fixture
def opened(tmp_path):
    """Opens the same store again each time, as each hook call does."""
    (tmp_path / "config").touch()
    database.create(tmp_path)
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(contextlib.closing(Store(tmp_path)))


@pytest.fixture
def decoded(monkeypatch):
    """The name of each row, as it is decoded."""
    names, decode = [], snapshot._row
    monkeypatch.setattr(snapshot, "_row", lambda kind, stored: names.append(stored[0]) or decode(kind, stored))
    return names


def session(name, age=0, ended="exit"):
    return SessionRecord(name, "claude", time.time() - age, seen_running=[], ended=ended)


def tidy(store):
    store.keep_scratch("tidied", 0)
    store.tidy()


def test_only_changed_rows_are_decoded(opened, decoded):
    with opened().editing() as ledger:
        ledger.tasks |= {f"t{n}": Task(name=f"t{n}") for n in range(50)}
    decoded.clear()
    with opened().editing() as ledger:
        ledger.tasks["t7"].checkouts.append(".")
    assert [task.name for task in opened().read().tasks.values() if task.checkouts] == decoded == ["t7"]


def test_an_ended_session_is_read_only_when_it_is_asked_for(opened, decoded):
    with opened().editing() as ledger:
        ledger.sessions.update({f"s{n}": session(f"claude-{n}") for n in range(50)})
    decoded.clear()
    store = opened()
    sessions = store.read().sessions
    assert (sessions.open, decoded) == ({}, [])
    store.close()
    assert (sessions.id_of("claude-7"), sessions["s9"].name, decoded) == ("s7", "claude-9", ["s7", "s9"])
    assert sessions.id_of("\udcff") is None and "\udcff" not in sessions
    assert len(sessions) == 50


def test_a_change_that_is_not_saved_reaches_nobody(opened):
    store = opened()
    with store.editing() as ledger:
        ledger.tasks["a"] = Task(name="a")
    ledger.tasks["a"].checkouts.append("late")
    store.read().tasks["a"].widened.append("unlocked")
    with pytest.raises(KeyboardInterrupt), store.editing() as ledger:
        ledger.tasks["a"].branches["."] = "failed"
        raise KeyboardInterrupt
    assert vars(store.read().tasks["a"]) == vars(opened().read().tasks["a"]) == vars(Task(name="a"))


def change(tasks, sessions, stale, chance):
    key, value = chance.choice("abcd"), str(chance.random())
    match chance.randrange(9):
        case 0:
            tasks[key] = Task(name=key, claimed=Declaration((value,)))
        case 1:
            tasks.pop(key, None)
        case 2 if key in tasks:
            tasks[key].approvals[value] = Approval("person", value)
        case 3:
            sessions[key] = SessionRecord(value, "claude", 0, seen_running=[], ended=chance.choice([None, "exit"]))
        case 4:
            sessions.pop(key, None)
        case 5 if key in sessions:
            sessions[key].ended = chance.choice([None, "exit"])
        case 6 if key in sessions:
            sessions[key].took_over.append(value)
        case 7:
            stale.setdefault(key, {})[value] = StaleFile(None, value, value)
        case 8:
            stale.pop(key, None)


@pytest.mark.parametrize("seed", range(3))
def test_several_connections_agree_with_plain_dicts(opened, seed):
    stores, chance, expected = [opened(), opened()], random.Random(seed), ({}, {}, {})
    for _ in range(150):
        with chance.choice(stores).editing() as ledger:
            for _ in range(chance.randrange(4)):
                change(*expected, copy.copy(chance))
                change(ledger.tasks, ledger.sessions, ledger.stale, chance)
        ledger = chance.choice(stores).read()
        assert ledger.sessions.open == {key: one for key, one in expected[1].items() if not one.ended}
        assert bool(ledger.sessions) == bool(expected[1])
        assert {key: vars(t) for key, t in ledger.tasks.items()} == {key: vars(t) for key, t in expected[0].items()}
        assert (dict(ledger.sessions), ledger.stale) == expected[1:]


def test_threads_lose_no_change(opened, tmp_path):
    def add(number):
        with contextlib.closing(Store(tmp_path)) as store:
            store.read()
            with store.editing() as ledger:
                ledger.tasks.setdefault("a", Task(name="a")).widened.append(number)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(40)))
    assert sorted(opened().read().tasks["a"].widened) == list(range(40))


def test_a_session_that_is_replaced_and_then_removed_stays_away(opened):
    with opened().editing() as ledger:
        ledger.sessions["a"] = session("first")
    with opened().editing() as ledger:
        ledger.sessions["a"] = session("second")
        del ledger.sessions["a"]
        assert not ledger.sessions
    assert not opened().read().sessions


def test_a_call_that_outlives_its_session_is_still_seen(opened):
    with opened().editing() as ledger:
        ledger.sessions["a"] = session("a")
        ledger.sessions["a"].calls.append(Call("call", ".", "a", started_at=1))
    assert [call.id for call in opened().read().calls_in(".", 2)] == ["call"]


def test_sessions_are_forgotten_by_age_and_number_unless_they_have_work(opened, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAST_SESSIONS", 2)
    store = opened()
    with store.editing() as ledger:
        ledger.sessions.update({f"day{n}": session("s", n * DAY) for n in (2, 13, 15)})
        ledger.sessions.update(live=session("s", ended=None), silent=session("s", 15 * DAY, None))
        ledger.sessions["busy"] = session("s", 99 * DAY)
        store.files.keep(".", "file", Work((Layer(Writer(None, "busy")),)), (), {})
    tidy(store)
    assert set(store.read().sessions) == {"day2", "day13", "live", "busy"}
    with store.editing() as ledger:
        ledger.sessions["now"] = session("s")
    store.tidy()
    assert "day13" in store.read().sessions  # it is not due yet
    tidy(store)
    assert set(store.read().sessions) == {"now", "day2", "live", "busy"}


def test_each_family_of_events_keeps_its_latest_and_a_live_task_its_declaration(opened, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EVENTS", dict.fromkeys(limits.MAX_EVENTS, 2))
    monkeypatch.setattr(limits, "MAX_OTHER_EVENTS", 1)
    store, kinds = opened(), ("claim", "drop", "stash", "evidence", "lapse")
    with store.editing() as ledger:
        ledger.tasks["live"] = Task(name="live")
        for kind in ("claim", "widen"):
            store.record(kind, "live")
        for kind in kinds:
            for n in range(4):
                store.record(kind, "abc", n=n)
    tidy(store)
    assert [[event.data["n"] for event in store.events_of(kind, "abc")] for kind in kinds] == [*[[2, 3]] * 4, [3]]
    assert [event.kind for event in store.scope_events() if event.subject == "live"] == ["widen"]


def test_scratch_keeps_what_was_written_last(opened, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SCRATCH", 3)
    store = opened()
    for name in "abca":
        store.keep_scratch(name, 1)
    tidy(store)
    assert [name for name in "abc" if store.scratch(name)] == ["a", "c"]


def test_shelved_contents_go_stashes_last_and_the_file_shrinks(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(dirty_files, "MAX_CONTENT_BYTES", 3 << 20)
    store, names, file = opened(), ["dirty", "stashed", *"abcdefghij"], database.file_in(tmp_path)
    with store.editing():
        for name in names:
            store.files.keep(".", name, Work((Layer(),)), [name], {name: os.urandom(1_000_000)})
        store.files.shelve(".", dict.fromkeys(names[1:], Fate.LOST) | {"stashed": Fate.STASHED})
    assert file.stat().st_size > 12_000_000
    tidy(store)
    store.record("lapse", "a")
    assert [name for name in names if store.files.content(name)] == ["dirty", "stashed", "j"]
    assert file.stat().st_size < 4_000_000
    assert file.with_name("store.db-wal").stat().st_size <= database.MAX_LOG_BYTES


def test_the_shelf_is_bounded_by_number(opened, monkeypatch):
    monkeypatch.setattr(dirty_files, "MAX_SHELVED", 2)
    store = opened()
    with store.editing():
        for name, fate in zip("abcd", (Fate.STASHED, Fate.LOST, Fate.LOST, Fate.COMMITTED), strict=True):
            store.files.keep(".", name, Work((Layer(),)), (), {})
            store.files.shelve(".", {name: fate})
    assert [one.path for one in store.files.shelved()] == ["d", "a"]


def test_last_weeks_session_can_be_resumed_or_taken_over(guarded):
    old, new = Agent(guarded, "old"), Agent(guarded, "new")
    old.write("api/new.py")
    old.run("scopehooks commit -m old")
    name = guarded.person.json("status --session old")["actor"]["tasks"][0]
    old.send("SessionEnd")
    with contextlib.closing(sqlite3.connect(database.file_in(guarded.root / ".git"), autocommit=True)) as connection:
        connection.execute("UPDATE sessions SET data = json_set(data, '$.active_at', ?)", [time.time() - 7 * DAY])
        connection.execute("DELETE FROM scratch")
    new.send("SessionStart")
    denial = new.ask("git commit --amend -m mine")
    assert f"session {name}, which left 7 d ago" in denial
    new.run(f"scopehooks claim {name} --resume")
    new.run("git commit --amend -m mine")
    old.send("SessionStart", source="resume")
    assert name in [one["name"] for one in guarded.person.json("status")["sessions"] if one["present"]]
