"""The shortcuts that keep many tasks and files cheap give the answers that trying every one would."""

import random

import pytest

from scopehooks.model import folding, patterns
from scopehooks.model.config import Config
from scopehooks.model.declaration import Declaration
from scopehooks.model.layer import Writer
from scopehooks.model.ledger import Ledger
from scopehooks.model.task import Task
from scopehooks.model.waiter import Waiter
from scopehooks.ownership.holders import Holders
from scopehooks.rules.waiting import are_rivals

NAMES = ("a", "A", "ab", "b", "package.json", "package-lock.json")


@pytest.mark.parametrize("ignores_case", [False, True])
def test_no_task_that_declares_a_path_is_passed_over(ignores_case):
    chance, held = random.Random(1), 0

    def path(names=NAMES):
        return "/".join(chance.choices(names, k=chance.randint(1, 3)))

    def texts():
        typed = (
            chance.choice(["", "", "!"]) + path((*NAMES, "*", "a*", "**")) + chance.choice(["", "/"]) for _ in "12"
        )
        return tuple(map(patterns.canonical, typed))

    with folding.in_force(folding.Folding(case=ignores_case)):
        for _ in range(30):
            tasks = {n: Task(name=n, claimed=Declaration(texts(), texts()), lapsed=n == "w") for n in "wxyz"}
            holders = Holders(Ledger(tasks), ".", Config())
            for file in (path() for _ in range(30)):
                sharers = [name for name, task in tasks.items() if holders.shares(task, file)]
                claimants = [name for name, task in tasks.items() if holders.would_hold(task, file)]
                assert holders.sharers(file) == sharers
                assert {*sharers, *claimants} <= set(holders.concerned(file))
                if not file.endswith("lock.json"):
                    assert holders.holder(file) is next((tasks[name] for name in claimants if name != "w"), None)
                held += bool(claimants)
    assert held > 100


@pytest.mark.parametrize(
    ("paths", "wanted", "expected"),
    [
        (["new", "new/a.py", "new/b/c.py"], "**/c.py", True),
        (["new", "new/a.py"], "newer/", False),
        (["new/a.py", "new/b.py"], "new/c.py", False),
        (["", "a.py"], "a.py", True),
    ],
)
def test_a_waiters_directory_stands_for_its_files(paths, wanted, expected):
    one, other = Waiter("a", Writer("a"), ".", 0, 0, paths), Waiter("b", Writer("b"), ".", 0, 0, write=[wanted])
    assert are_rivals(one, other, lambda _: False) == expected
