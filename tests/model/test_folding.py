"""Seeded properties of names that a file system takes for one."""

import random
import unicodedata

import pytest

from scopehooks.model import folding, patterns
from scopehooks.model.folding import EXACT, Folding
from scopehooks.model.intersection import first_overlap

BOTH = Folding(case=True, unicode=True)
LETTERS = "abéñ\u03c3ж한"


def some_path(chance):
    return "/".join("".join(chance.choices(LETTERS, k=chance.randint(1, 3))) for _ in range(chance.randint(1, 3)))


def some_pattern(chance, path):
    body = "".join(chance.choice([letter] * 8 + ["?", "*"]) if letter != "/" else letter for letter in path)
    return patterns.canonical(chance.choice(["", "", "**/"]) + body[:8] + chance.choice(["", "/", "*"]))


def respell(chance, text):
    forms = ((chance.choice(["NFC", "NFD"]), chance.choice([letter, letter.upper()])) for letter in text)
    return "".join(unicodedata.normalize(*form) for form in forms)


@pytest.mark.parametrize("seed", range(5))
def test_the_spelling_changes_no_answer(seed):
    chance, answers = random.Random(seed), set()
    for _ in range(60):
        path = some_path(chance)
        mine, theirs = some_pattern(chance, path), some_pattern(chance, chance.choice([path, some_path(chance)]))
        exact = patterns.covers([theirs], path), bool(first_overlap([mine], [theirs], lambda _: False))
        path, mine, theirs = (respell(chance, text) for text in (path, mine, theirs))
        with folding.in_force(BOTH):
            assert (patterns.covers([theirs], path), bool(first_overlap([mine], [theirs], lambda _: False))) == exact
        answers.add(exact)
    assert answers >= {(True, True), (False, False)}


@pytest.mark.parametrize("how", [BOTH, Folding(case=True), Folding(unicode=True)])
def test_a_key_is_its_own_key_and_keeps_what_patterns_mean(how):
    chance = random.Random(1)
    for _ in range(2000):
        text = "".join(chance.choices([*LETTERS, *"AÉΣςßẞİ\u0131ǅ/*?!\\\u0301\u030c\udce9"], k=6))
        assert how.key(how.key(text)) == how.key(text) and EXACT.key(text) == text
        assert [c for c in how.key(text) if c in "/*?!\\"] == [c for c in text if c in "/*?!\\"]


def test_each_setting_folds_only_its_own_kind():
    assert Folding(case=True).key("CAFÉ") == "café" != Folding(case=True).key("cafe\u0301")
    assert Folding(unicode=True).key("cafe\u0301") == "café" != Folding(unicode=True).key("CAFÉ")
    with folding.in_force(BOTH):
        assert patterns.covers(["stra?e"], "STRAßE") and not patterns.covers(["api/", "!API/x"], "api/X")
    assert not patterns.covers(["api/"], "API/x")
