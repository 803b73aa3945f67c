"""With no live task, a person's git does exactly what it does with no hooks."""

from collections import Counter
from pathlib import Path

import pytest
from person_steps import BRANCHES, COMMIT, FILES, next_step, paused_operation
from run_settings import dice, length, print_counts
from sandbox import Repo

SEQUENCES = length(1, 10)
STEPS = length(40, 100)
LOOK = """
git for-each-ref | grep -v 'refs/notes/scopehooks$' || true
git stash list --format='%H %gs'
git symbolic-ref -q HEAD || git rev-parse HEAD
git ls-files --stage
"""


@pytest.mark.parametrize("sequence", range(SEQUENCES))
def test_a_person_sees_no_difference(tmp_path, sequence, capsys):
    plain, guarded = twin(tmp_path / "plain"), twin(tmp_path / "guarded")
    guarded.person("scopehooks install")
    choices, counts = dice(f"sequence {sequence}"), Counter()
    for number in range(1, STEPS + 1):
        place = choices.choice([plain.root.name] * 3 + checkouts(plain))
        git_dir = Path(plain.person.at(f"../{place}")("git rev-parse --absolute-git-dir").strip())
        operation = paused_operation(git_dir)
        script = next_step(choices, number, operation)
        print(f"{place}: {script}")  # pytest shows this on a failure
        expected, done = (repo.person.at(f"../{place}").run(dated(number, script)) for repo in (plain, guarded))
        assert done.returncode == expected.returncode, done.said
        assert state(guarded, place) == state(plain, place), done.said
        counts.update({"steps": 1, "failed alike": bool(done.returncode), "during a conflict": bool(operation)})
    assert checkouts(guarded) == checkouts(plain)
    for place in checkouts(plain):
        assert state(guarded, place) == state(plain, place)
    print_counts(capsys, f"Person's sequence {sequence}", dict(counts) | {"checkouts": len(checkouts(plain))})


def twin(scratch):
    """Its branches have diverged in one file, so that conflicts come early."""
    scratch.mkdir()
    repo = Repo(scratch)
    forks = [f"git switch -C {name} start; " + COMMIT.format(n=name, file=FILES[0]) for name in reversed(BRANCHES)]
    repo.person(dated(0, "; ".join(["git commit --amend --reset-author --no-edit; git tag start", *forks])))
    return repo


def dated(number, script):
    """Fixed dates give both repositories the same ids."""
    date = f"@{1_700_000_000 + number} +0000"
    return f"export GIT_AUTHOR_DATE='{date}' GIT_COMMITTER_DATE='{date}'; {script}"


def checkouts(repo):
    return sorted(marker.parent.name for marker in repo.scratch.glob("*/.git"))


def state(repo, place):
    root = repo.scratch / place
    files = [path for top in root.iterdir() if top.name != ".git" for path in (top, *top.rglob("*")) if path.is_file()]
    contents = {str(file.relative_to(root)): (file.stat().st_mode, file.read_bytes()) for file in files}
    return repo.person.at(root)(LOOK).splitlines(), contents
