"""Where a commit went, and manifests between clones."""

import pytest
from sandbox import NO_HOOKS, finish


def test_show_follows_a_commit_even_after_gc(apart):
    reported = apart.api.rev()
    apart.api("git commit -q --amend -m reworded")
    amended = apart.api.rev()
    apart.person(
        "SCOPEHOOKS_TASK=web git -C ../api rebase -q main; git reflog expire --expire=now --all; git gc -q --prune=now"
    )
    assert apart.person(f"scopehooks show {reported[:8]}").splitlines() == [
        f"{reported[:10]} is on no branch.",
        f"{reported[:10]} was amended by task api into {amended[:10]}.",
        f"{amended[:10]} was rebased by task web into {apart.api.rev()[:10]}, which is on api.",
    ]
    assert apart.person.json(f"show {reported[:8]}")["files"][0]["path"] == "api/orders.py"


def test_show_a_commit_that_was_reset(repo):
    gone = repo.api.commit("api/orders.py")
    repo.person.says("SCOPEHOOKS_OVERRIDE=no git reset -q --hard HEAD~", 0, "on the record")
    repo.person.says(f"scopehooks show {gone}", 0, f"taken off main by a person, in a reset to {repo.api.rev()[:10]}")


def test_show_when_little_is_known(repo):
    repo.person.says("scopehooks show", 1, "no-manifest", "is on main")
    repo.person.says("scopehooks show 1234567", 2, "unknown revision")
    gone = repo.api.commit("api/orders.py")
    repo.person.says(f"{NO_HOOKS} reset -q --hard HEAD~; scopehooks show {gone}", 0, "Nothing was recorded")


def test_show_in_a_clone_that_never_had_the_commit(hub):
    reported = hub.api.commit("api/orders.py")
    hub.api("git commit -q --amend -m reworded; git push -q; scopehooks sync; git clone -q --no-local ../hub ../review")
    review = hub.person.at("../review")
    review.says(f"scopehooks sync; scopehooks show {reported[:9]}", 0, f"amended by task api into {hub.api.rev()[:10]}")


def test_clones_that_sync_at_once_lose_nothing(hub):
    clones = [hub.person.at(f"../clone{n}") for n in range(4)]
    for n, clone in enumerate(clones):
        hub.person(f"git clone -q ../hub ../clone{n}")
        clone(f"scopehooks install; git commit -q --allow-empty -m {n}a; git commit -q --allow-empty -m {n}b")
    assert [finish(process).returncode for process in [clone.start("scopehooks sync") for clone in clones]] == [0] * 4
    assert hub.person.json("sync") == {"version": 1, "received": 8, "sent": 0}
    assert hub.person.json("sync")["received"] == 0
    assert len(hub.person("git -C ../hub notes --ref scopehooks list").splitlines()) == 8
    assert hub.person("git for-each-ref --format='%(refname)' refs/scopehooks refs/notes") == "refs/notes/scopehooks\n"


def test_a_published_manifest_survives_local_damage_and_removal(hub):
    commits = [hub.api.commit("api/orders.py") for _ in range(2)]
    records = [hub.api.manifest(commit) for commit in commits]
    hub.person("scopehooks sync; git notes --ref scopehooks add -f -m junk; git notes --ref scopehooks remove HEAD~")
    hub.person("scopehooks sync")
    assert [hub.api.manifest(commit) for commit in commits] == records


def test_sync_failures(guarded):
    guarded.person.commit("README.md")
    guarded.person.says("scopehooks sync", 2, "no remote")
    guarded.person.says("scopehooks sync ../absent", 3, "could not fetch")
    guarded.person("git init -q --bare ../hub")
    guarded.write("../hub/hooks/pre-receive", "#!/bin/sh\necho read-only; exit 1\n", executable=True)
    guarded.person.says("scopehooks sync ../hub", 3, "read-only", "--fetch-only")
    guarded.person("scopehooks sync ../hub --fetch-only")


def test_sync_on_push(hub):
    hub.write(".git/hooks/pre-push", "#!/bin/sh\ncut -d' ' -f3 >> ../pushed\n", executable=True)
    count = "git -C ../hub notes --ref scopehooks list | wc -l"
    hub.api.commit("api/orders.py")
    assert int(hub.api(f"git push -q; {count}")) == 0
    hub.settle(".scopehooks/config.yaml", "sync: on-push\n")
    assert int(hub.api(f"git push -q --dry-run; {count}")) == 0
    assert int(hub.api(f"git push -q; {count}")) == 2
    assert hub.read("../pushed") == "refs/heads/main\n" * 3
    hub.write("../hub/hooks/update", "#!/bin/sh\ncase $1 in refs/notes/*) exit 1;; esac\n", executable=True)
    hub.api.commit("api/orders.py")
    hub.api.says("git push -q", 0, "manifests were not sent")


def test_show_passes_over_an_aborted_rebase(apart):
    reported = apart.api.rev()
    apart.api("git rebase -q -x false main || git rebase --abort")
    apart.person("git merge -q --squash api; git commit -q --no-edit; git worktree remove ../api; git branch -qD api")
    said = apart.person.says(f"scopehooks show {reported}", 0, f"squashed by a person into {apart.person.rev()[:10]}")
    assert "rebased" not in said


def test_sync_with_a_separate_push_url(hub):
    hub.person("git init -q --bare ../fork; git remote set-url --push origin ../fork")
    hub.api.commit("api/orders.py")
    assert [hub.person.json("sync")["sent"] for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("is_synced", [False, True])
def test_a_fetch_of_all_notes_loses_no_manifest(hub, is_synced):
    hub.web.commit("web/cart.js")
    hub.person("scopehooks sync" if is_synced else "true")
    hub.api.commit("api/users.py")
    hub.person("git config --add remote.origin.fetch '+refs/notes/*:refs/notes/*'; git fetch -q --prune")
    assert [commit["judgedBy"] for commit in hub.person.json("audit -2")["commits"]] == ["manifest"] * 2
