"""What makes a commit quick never changes its outcome."""

import random
import sys

import pytest

from scopehooks.git import cached_tree, committing
from scopehooks.git.checkout import locate

COLD = "export SCOPEHOOKS_WORKER=0; echo a >> api/users.py; "


@pytest.fixture
def counted(repo):
    """Each start of Python adds a line to ../starts."""
    repo.write(
        "../python", f'#!/bin/sh\necho >> "{repo.scratch}/starts"\nexec "{sys.executable}" "$@"\n', executable=True
    )
    repo.write(".git/scopehooks-hooks/python", f"{repo.scratch}/python\n")
    return repo


@pytest.mark.parametrize("command", ["git commit -qam x", "echo x | git commit -qaF -"])
def test_with_no_worker_python_starts_once(counted, command):
    counted.api(COLD + command)
    assert counted.read("../starts") == "\n" and counted.api.manifest()["task"] == "api"
    assert counted.api("git log -1 --format=%B") == "x\n\nScope-Task: api\n\n"


def test_it_does_for_a_session_too_whatever_the_message_says(counted):
    counted.session("one")("export SCOPEHOOKS_WORKER=0; echo a >> README.md; git commit -qm 'add a reset' README.md")
    assert counted.read("../starts") == "\n"


def test_a_commit_outlives_the_python_that_it_started(counted):
    editor = 'kill -9 $(cut -d" " -f1 .git/scopehooks-escorts/$PPID); echo x >'
    counted.api(f"{COLD} GIT_EDITOR='{editor}' git commit -qa")
    assert counted.read("../starts") == "\n" * 3 and counted.api.manifest()["task"] == "api"


def test_a_trailer_suits_the_message_that_git_really_wrote(repo):
    for options, ending in {
        "-m 'a \\n %s' -m 'Fixes: 1'": "a \\n %s\n\nFixes: 1\nScope-Task: api",
        "-m x --trailer Fixes:2": "x\n\nFixes: 2\nScope-Task: api",
        "-m x --trailer Scope-Task:api": "x\n\nScope-Task: api",
    }.items():
        assert repo.api(f"git commit -q --allow-empty {options}; git log -1 --format=%B").strip() == ending


def test_the_noted_tree_is_the_indexes_or_none(repo):
    checkout, choose = locate(repo.root, repo.env), random.Random(1).choice
    steps = ("echo {0} > TREE; git add TREE", "touch n{0}; git add -N n{0}", "git add -A", "git reset -q")
    steps += (
        "git update-index --split-index",
        "git update-index --index-version 4 --untracked-cache",
        "git rm -qf --ignore-unmatch TREE",
    )
    known = 0
    for number in range(15):
        repo.person(
            "GIT_CONFIG_PARAMETERS=\"'core.hooksPath=/dev/null'\"; export GIT_CONFIG_PARAMETERS; "
            + choose(steps).format(number)
        )
        before, tree = cached_tree.of(checkout), checkout.git("write-tree").strip()
        after = cached_tree.of(checkout)
        assert {before, after} <= {None, tree}
        known += after == tree
    assert known


def test_a_message_is_tidied_as_git_does_it(repo):
    checkout = locate(repo.root, repo.env)
    for message in (b"x", b"x\n", b" x", b"x \t", b"x\r\n", b"# x", b"\n", b"x\n\n\ny", b"\xe9\xa0"):
        assert committing.cleaned(checkout, message) == checkout.attempt("stripspace", stdin=message).stdout


def test_the_same_python_refuses_what_a_hook_slips_in(counted):
    hook = "#!/bin/sh\necho b >> web/cart.js; git update-index --no-skip-worktree web/cart.js; git add web/cart.js\n"
    counted.write(".git/hooks.before-scopehooks/pre-commit", hook, executable=True)
    counted.api.says(COLD + "git commit -am x", 128, "[foreign]", "next:")
    assert counted.read("../starts") == "\n"
