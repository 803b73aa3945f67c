"""`git subtree` and `git replay` carry anyone's work."""

import pytest
from sandbox import git_version

needs_replay = pytest.mark.skipif(git_version() < (2, 56), reason="needs git 2.56")


@pytest.fixture
def library(repo):
    """Another repository. One of its files has the path, and most of the lines, of one of ours."""
    if "subtree" not in repo.person("git --list-cmds=main").split():
        pytest.skip("this git has no subtree command")
    repo.person("""git init -q ../library; mkdir ../library/web; cp web/cart.js ../library/web; cd ../library
        seq 20 > numbers; echo old > old; git add .; git commit -qm library""")
    return repo.person.at("../library")


@pytest.mark.parametrize("squash", ["", "--squash"])
def test_subtrees_are_added_pulled_and_merged(repo, library, squash):
    for folder in ("vendor/one", "vendor/two", "web/three"):
        repo.api(f"git subtree add -q {squash} -P {folder} ../library main")
    library("sed -i.bak 1s/cart/new/ web/cart.js; git mv old renamed; git commit -qam second")
    repo.api(f"git subtree pull -q {squash} -P vendor/one ../library main")
    library.commit("numbers")
    repo.api(f"git fetch -q ../library main; git subtree merge -q {squash} -P vendor/one FETCH_HEAD")
    repo.api(f"git subtree add -q {squash} -P vendor/four ../library main")
    assert repo.read("vendor/one/numbers") == repo.read("vendor/four/numbers") != repo.read("vendor/two/numbers")
    assert repo.api.audit("--first-parent -6") == [("clean", set())] * 6


@pytest.mark.parametrize("squash", ["", "--squash"])
def test_a_subtrees_conflict_is_resolved_and_nothing_slips_in(repo, library, squash):
    repo.api(f"git subtree add -q {squash} -P vendor ../library main")
    repo.person.commit("vendor/numbers", "ours")
    library("echo more >> web/cart.js; echo theirs >> numbers; git commit -qam second")
    repo.api.says(f"git subtree pull {squash} -P vendor ../library main", 1, "CONFLICT")
    repo.api("seq 21 > vendor/numbers; echo b >> web/cart.js; git add .")
    repo.api.refused("git commit --no-edit", "web/cart.js", "[foreign]")
    repo.api("git restore --staged web; git commit -q --no-edit")
    assert repo.api.classes() == {"vendor/numbers": "carried", "vendor/web/cart.js": "carried"}


def test_a_split_branch_can_be_deleted(repo, library):
    assert "Deleted" in repo.api("git subtree split -q -P web -b split; git branch -D split")


@needs_replay
@pytest.mark.parametrize(
    "command",
    [
        "git replay --onto main main..topic",
        "git replay --ref-action=print --onto main main..topic | git update-ref --stdin",
        "git replay --advance side main..topic",
        "git replay --advance main main..topic",
        "git branch backup topic; git replay --onto main main..topic",
        "git replay --advance main main..topic~; git replay --advance main topic~..topic",
    ],
)
def test_replay_carries_their_commits(repo, command):
    repo.web("git switch -qc topic")
    originals = [repo.web.commit("web/cart.js"), repo.web.commit("web/theme.css")]
    repo.person("git switch -q main; echo x >> README.md; git commit -qam moved; git branch side")
    repo.api(command)
    copy = repo.api("git rev-list --branches --topo-order -1 --not " + originals[1] + " " + repo.api.rev(":/^moved"))
    assert repo.api.manifest(copy.strip())["task"] == "web"
    assert repo.api.audit(f"-2 {copy.strip()}") == [("clean", set())] * 2
