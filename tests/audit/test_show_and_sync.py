"""Where a commit went, and manifests between clones."""

import pytest
from sandbox import NO_HOOKS, finish

from scopehooks.git import notes
from scopehooks.git.checkout import locate
from scopehooks.git.objects import Objects
from scopehooks.model.manifest import FileRecord, Manifest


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
        clone(f"git push -q origin main:topic{n}")
    assert [finish(process).returncode for process in [clone.start("scopehooks sync") for clone in clones]] == [0] * 4
    assert hub.person.json("sync") == {"version": 1, "received": 8, "sent": 0}
    assert hub.person.json("sync")["received"] == 0
    assert len(hub.person("git -C ../hub notes --ref scopehooks list").splitlines()) == 8
    assert hub.person("git for-each-ref --format='%(refname)' refs/scopehooks refs/notes") == "refs/notes/scopehooks\n"


def test_a_published_manifest_survives_local_damage_and_removal(hub):
    commits = [hub.api.commit("api/orders.py") for _ in range(2)]
    records = [hub.api.manifest(commit) for commit in commits]
    hub.person(
        "git push -q; scopehooks sync; git notes --ref scopehooks add -f -m junk; git notes --ref scopehooks remove HEAD~"
    )
    hub.person("scopehooks sync")
    assert [hub.api.manifest(commit) for commit in commits] == records


def test_sync_failures(guarded):
    guarded.person.commit("README.md")
    guarded.person.says("scopehooks sync", 2, "no remote")
    guarded.person.says("scopehooks sync ../absent", 3, "could not fetch")
    guarded.person("git clone -q --bare . ../hub")
    guarded.write("../hub/hooks/pre-receive", "#!/bin/sh\necho read-only; exit 1\n", executable=True)
    guarded.person.says("scopehooks sync ../hub", 3, "read-only", "--fetch-only")
    guarded.person("scopehooks sync ../hub --fetch-only")


def test_sync_on_push(hub):
    hub.person("rm .git/hooks/pre-push")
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
    assert [hub.person(first) or hub.person.json("sync")["sent"] for first in (":", "git push -q", ":")] == [0, 1, 0]


@pytest.mark.parametrize("is_synced", [False, True])
def test_a_fetch_of_all_notes_loses_no_manifest(hub, is_synced):
    hub.web.commit("web/cart.js")
    hub.person("git push -q; scopehooks sync" if is_synced else "true")
    hub.api.commit("api/users.py")
    hub.person("git config --add remote.origin.fetch '+refs/notes/*:refs/notes/*'; git fetch -q --prune")
    assert [commit["judgedBy"] for commit in hub.person.json("audit -2")["commits"]] == ["manifest"] * 2


PURGE = "git reflog expire --expire=now --all; git gc -q --prune=now"


def notes_history(shell, repository):
    return shell(f"git -C {repository} log -p -m refs/notes/scopehooks")


def records_in_log(shell):
    return shell("git log --all --format=%s").count("Record manifests")


def test_a_manifest_leaves_only_with_its_commit(hub):
    private = hub.person.commit("plans/private.md")
    hub.person("git branch private; git reset -q --hard HEAD~")
    public = hub.api.commit("api/users.py")
    hub.person("git push -q; git clone -q ../hub ../far; cd ../far; git commit -q --allow-empty -m on; git push -q")
    assert hub.person.json("sync")["sent"] == 1
    assert public in (sent := notes_history(hub.person, "../hub")) and "private" not in sent
    assert hub.person.manifest(private)["commit"] == private
    hub.person("git init -q --bare ../other; git push -q ../other private; scopehooks sync ../other")
    assert private in (sent := notes_history(hub.person, "../other")) and public not in sent
    hub.person.says("scopehooks sync --ahead absent", 2, "unknown revision")
    assert hub.person.json("sync --ahead private")["sent"] == 1


def test_a_push_that_does_not_happen_sends_no_manifest(hub):
    hub.settle(".scopehooks/config.yaml", "sync: on-push\n")
    hub.person("git push -q; git clone -q ../hub ../far; cd ../far; git commit -q --allow-empty -m on; git push -q")
    hub.api.commit("api/private.py")
    hub.api.says("git push", 1, "fetch first")
    hub.api.refused("git push -f")
    hub.api.says("git push", 1, "rejected")
    assert "private" not in notes_history(hub.person, "../hub")


def test_the_notes_gain_one_commit_between_exchanges(hub):
    commits = [hub.api.commit("api/users.py") for _ in range(3)]
    assert records_in_log(hub.person) == 1
    hub.person("git push -q; scopehooks sync; scopehooks sync")
    assert records_in_log(hub.person) == 1
    commits += [hub.api.commit("api/users.py") for _ in range(2)]
    assert records_in_log(hub.person) == 2
    assert [hub.api.manifest(commit)["commit"] for commit in commits] == commits


def test_notes_that_are_pushed_and_fetched_by_hand_need_no_force(hub):
    push = "git push -q origin main refs/notes/scopehooks"
    for _ in range(2):
        hub.api.commit("api/users.py")
        hub.api(push)
    hub.person("git clone -q ../hub ../far; cd ../far; git fetch -q origin 'refs/notes/*:refs/notes/*'")
    hub.person(f"cd ../far; scopehooks install; for n in 1 2; do git commit -q --allow-empty -m $n; done; {push}")
    assert len(hub.person("git -C ../hub notes --ref scopehooks list").splitlines()) == 4


def test_a_purged_commit_leaves_the_notes_and_returns_with_its_commit(hub):
    hub.person("git clone -q ../hub ../far; cd ../far; scopehooks install; git commit -q --allow-empty -m far")
    hub.person("cd ../far; git push -q origin main:far; scopehooks sync")
    gone = hub.person.commit("plans/private.md")
    hub.person(f"scopehooks sync; git bundle create -q ../saved main; git reset -q --hard HEAD~; {PURGE}")
    hub.api.commit("api/users.py")
    hub.person("git init -q --bare ../mirror; git push -q --mirror ../mirror")
    assert "private" not in (sent := notes_history(hub.person, "../mirror")) and hub.person.at("../far").rev() in sent
    assert hub.person.json(f"show {gone[:8]}")["files"][0]["path"] == "plans/private.md"
    hub.person("git fetch -q ../saved main:back; git push -q origin back; scopehooks sync")
    assert gone in notes_history(hub.person, "../hub")


def test_notes_with_a_commit_for_each_manifest_stay_whole(hub):
    """As earlier releases wrote them, and sent them."""
    checkout = locate(hub.root, hub.env)

    def commit_as_before(path):
        hub.person(f"echo x > {path}; git add {path}; {NO_HOOKS} commit -qm {path}")
        commit = hub.person.rev()
        file = FileRecord(path, "A", hub.person.rev(f"HEAD:{path}"), "100644", "expected", {})
        notes.write(checkout, Objects(checkout), {commit: Manifest(commit, "person", files=(file,)).encode()})
        hub.write(".git/scopehooks/last-notes", hub.person.rev(notes.REF))
        return commit

    commits = [commit_as_before("one"), commit_as_before("two")]
    hub.person(f"{NO_HOOKS} push -q origin main {notes.REF}")
    sent = hub.person.rev(notes.REF)
    commits += [commit_as_before("three"), commit_as_before("private")]
    assert hub.person("git push -q origin HEAD~:main") or hub.person.json("sync")["sent"] == 1
    assert [hub.person.manifest(commit)["commit"] for commit in commits] == commits
    assert "private" not in notes_history(hub.person, "../hub")
    hub.person(f"git -C ../hub merge-base --is-ancestor {sent} {notes.REF}")
