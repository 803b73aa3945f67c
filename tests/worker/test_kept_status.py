"""The status that is kept between calls is always what a scan would give."""

import contextlib
import mmap
import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from scopehooks.git import folder_watch, kept_status, worktree
from scopehooks.git.checkout import locate

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere git scans every time")


class Watched:
    def __init__(self, repo):
        self.checkout, self.asked = locate(repo.root, repo.env), []
        self._kept = kept_status.KeptStatus(kept_status.Questions(self._ask, worktree.ignored))

    def _ask(self, checkout, within):
        self.asked.append(set(within))
        return worktree.scanned(checkout, within)

    def check(self, story="", place=""):
        """Returns what git was asked about, where the empty string is everything."""
        self.asked.clear()
        assert sorted(self._kept.of(self.checkout, {place})) == sorted(worktree.scanned(self.checkout, {place})), story
        return set().union(*self.asked)


@pytest.fixture
def watched(plain, monkeypatch):
    monkeypatch.setattr(kept_status, "MIN_INDEX_BYTES", 0)
    monkeypatch.setattr(kept_status, "SCANS_FIRST", 0)
    found = Watched(plain)
    assert found.check() == {""}
    return found


def test_git_is_asked_only_about_what_changed(plain, watched):
    plain.settle(".gitignore", "cache/\n")
    plain.write("cache/old", "")
    assert watched.check() == {""}
    plain.write("cache/deep/new", "")
    assert watched.check() == set()
    plain.person("echo more >> web/cart.js; mkdir -p new/empty")
    assert watched.check() == {"web/cart.js", "new"}
    plain.write("new/empty/file", "")
    assert watched.check() == {"new/empty/file"}
    assert watched.check() == set()


def test_a_question_about_one_path_is_shared_and_causes_no_scan(plain, watched):
    plain.person("echo more >> web/cart.js")
    assert watched.check(place="api") == {"web/cart.js"}
    assert watched.check() == set()
    for change in ("git add web", "echo cart.js > .gitignore"):
        plain.person(change)
        assert watched.check(place="web") == {"web"}
        assert watched.check() == {""}


@pytest.mark.parametrize(
    ("setup", "change"),
    [
        ("touch x", "echo x > .git/info/exclude"),
        ("touch x", "mkdir -p ~/.config/git; echo x > ~/.config/git/ignore"),
        ("git config --global core.excludesFile '~/mine'; echo x > ~/mine; mkdir x; touch x/y", ": > ~/mine"),
        ("git config include.path ~/absent; chmod +x web/cart.js", "git config -f ~/absent core.fileMode false"),
        ("echo x > web/.gitignore; mkdir -p web/x/y", "rm web/.gitignore"),
        ("echo x > .gitignore; mkdir -p web/x/y; touch web/x/y/z", "git add -f web/x"),
        (
            "git commit -qam more --allow-empty; echo 1 >> web/cart.js; git commit -qam again",
            "git update-ref HEAD HEAD~",
        ),
        ("ln web/cart.js api/twin", "echo more >> api/twin"),
        ("mkdir -p web/x/y; touch web/x/y/z", "git init -q web/x"),
        ("git init -q web/x; mkdir web/x/y; touch web/x/y/z", "rm -rf web/x/.git"),
        ("git clone -q . sub; git add sub; git commit -qm sub", "git -C sub commit -qm on --allow-empty"),
        ("true", 'cp -a "$PWD" ../copy; mv "$PWD" ../old; mv ../copy "$PWD"'),
    ],
)
def test_a_change_that_no_folder_reports(plain, watched, setup, change):
    for script in (setup, change, "mkdir -p web/x/y; echo later >> web/x/y/z"):
        plain.person(script)
        watched.check(script)


def test_a_write_through_a_hard_link_from_outside(plain, watched):
    plain.person("ln web/cart.js ../outside")
    later = Watched(plain)
    later.check()
    plain.person("echo more >> ../outside")
    assert later.check() == {"web/cart.js"}


def test_a_write_through_memory(plain, watched):
    with (plain.root / "web/cart.js").open("r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
        memory[0] = ord("!")
    assert watched.check() == {"web/cart.js"}


def test_more_events_than_the_queue_holds(plain, watched):
    files = [plain.root / "web/cart.js", plain.root / "api/orders.py"]  # equal events in a row would be merged
    for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1):
        os.utime(files[number % 2])
    plain.write("late/file", "")
    assert watched.check() == {""}
    plain.write("late/other", "")
    assert watched.check() == {"late/other"}


@pytest.mark.parametrize(
    "obstacle",
    [(folder_watch, "MAX_WATCHES", 1), (kept_status, "LOCAL_FILE_SYSTEMS", ()), (kept_status, "TRUSTED_FOR", 0)],
)
def test_it_scans_when_in_doubt(plain, watched, monkeypatch, obstacle):
    monkeypatch.setattr(*obstacle)
    for path in ("new/one", "new/two"):
        plain.write(path, "")
        assert watched.check() == {""}


def test_a_failure_of_git_loses_no_change(plain, watched, monkeypatch):
    plain.write("new", "")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(worktree, "scanned", lambda *_: 1 / 0)
        watched.check()
    watched.check()


def _remove(path):
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


@pytest.mark.parametrize("seed", range(3))
def test_random_histories(plain, watched, seed):
    pick, story = random.Random(seed), []
    names = ("web", "api", "a", "b c", "cart.js", os.fsdecode(b"\xff*"))

    def new():
        path = plain.root.joinpath(*pick.choices(names, k=pick.randint(1, 3)))
        path.parent.mkdir(parents=True, exist_ok=True)
        story.append(path)
        return path

    def old():
        story.append(pick.choice(sorted(path for path in plain.root.rglob("*") if ".git" not in path.parts) or [new()]))
        return story[-1]

    def git(*commands):
        story.append(pick.choice(commands))
        watched.checkout.attempt(*story[-1].split(), *([str(old())] if story[-1].endswith("--") else []))

    steps = {
        "write": lambda: new().write_text(str(pick.random())),
        "edit": lambda: old().write_text(str(pick.random())),
        "mode": lambda: old().chmod(pick.choice((0o755, 0o744))),
        "folder": lambda: (new() / "a").mkdir(parents=True),
        "rename": lambda: old().rename(new()),
        "remove": lambda: _remove(old()),
        "leave": lambda: old().rename(plain.scratch / "away"),
        "return": lambda: (plain.scratch / "away").rename(new()),
        "link": lambda: new().symlink_to(pick.choice(names)),
        "ignore": lambda: (old().parent / ".gitignore").write_text(
            pick.choice(("a", "a/", "*\n!web", "!a", "api/*", ""))
        ),
        "stage": lambda: git("add --", "add -f --", "add -N --", "add -A", "rm -rq --cached --", "commit -qam x"),
        "checkout": lambda: git("checkout -f HEAD~", "checkout -", "reset --soft HEAD~", "stash -u", "stash pop"),
    }
    quick = 0
    for _ in range(100):
        for name in pick.choices(list(steps), (6, 6, 1, 2, 4, 2, 1, 1, 1, 2, 3, 1), k=pick.randint(1, 3)):
            story.append(name)
            with contextlib.suppress(OSError):  # such as a file where a folder would have to be
                steps[name]()
        if pick.random() < 0.3:
            watched.check(story[-12:], pick.choice(names))
        quick += "" not in watched.check(story[-12:])
    assert quick > 50
