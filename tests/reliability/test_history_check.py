"""A check that cannot fail would show nothing."""

import pytest
from history_check import faults_in, landed_since
from sandbox import NO_HOOKS

GOOD = "echo 1 >> api/users.py; git commit -qam 'api: good'"
DAMAGE = {
    "foreign file": f"echo 1 >> web/cart.js; {NO_HOOKS} commit -qam 'api: swept'",
    "no manifest": "git notes --ref=scopehooks remove HEAD",
    "wrong manifest": "git notes --ref=scopehooks copy -f HEAD~1 HEAD",
    "another's message": "git commit -q --amend -m 'web: swapped'",
}


@pytest.mark.parametrize("fault", DAMAGE)
def test_the_check_finds(repo, fault):
    base = repo.person.rev()
    repo.api(f"{GOOD}; {GOOD}")
    assert faults_in(repo, landed_since(repo, base)) == []
    repo.api(DAMAGE[fault])
    assert fault in "\n".join(faults_in(repo, landed_since(repo, base)))
