"""Verdicts, with manifests and without."""

import json
import random

import pytest
from sandbox import NO_HOOKS

from scopehooks.model.errors import BadInput
from scopehooks.model.pasted_log import commits_in

CLEAN = [("clean", set())]
UNCHECKED = [("unchecked", set())]


def forge(repo, edit):
    record = repo.person.manifest()
    edit(record)
    repo.write("../note", json.dumps(record))
    repo.person("git notes --ref scopehooks add -f -F ../note")


def test_verdicts(history):
    assert history.person.audit("-4") == [
        ("unchecked", set()),
        ("violation", {("foreign", "web/cart.js")}),
        ("review", {("override", None), ("foreign", "web/cart.js")}),
        ("clean", set()),
    ]
    report = history.person.json("audit -4")
    assert report["summary"] == {"clean": 1, "unchecked": 1, "review": 1, "violation": 1, "withoutManifest": 2}
    declared = [{"pattern": "api/", "files": 1}]
    assert report["tasks"] == [{"task": "api", "commits": 2, "declared": declared, "outside": ["web/cart.js"]}]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("", 1),
        ("--fail-on never", 0),
        ("HEAD~2", 0),
        ("HEAD~2 --fail-on review", 1),
        ("-1 --fail-on review", 0),
        ("-1 --fail-on unchecked", 1),
    ],
)
def test_exit_status(history, arguments, status):
    history.person.says(f"scopehooks audit {arguments}", status)


def test_git_logs_filters_choose_commits_but_hide_no_file(history):
    chosen = {
        "HEAD~3..HEAD -- api": ["violation"],
        "-2 HEAD~ web": ["violation", "review"],
        "-n 1 --grep forced": ["review"],
        "--reverse -2 --stat -p": ["violation", "unchecked"],
        "--graph --all --pretty=fuller -1 --grep=swept": ["violation"],
        "--task api": ["violation", "clean"],
        "--flagged": ["violation", "review"],
        "HEAD..HEAD": [],
    }
    assert {words: [verdict for verdict, _ in history.person.audit(words)] for words in chosen} == chosen
    assert history.person.at("api").audit("-1 --follow orders.py") == [("violation", {("foreign", "web/cart.js")})]


def test_all_refs_leaves_out_the_notes_own_commits(history):
    assert len(history.person.audit("--all")) == 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere", "unknown revision"),
        ("a..b --", "a..b"),
        ("--bogus", "--bogus"),
        ("- -3", "git log"),
        ("-z", "-z"),
        ("--since", "value"),
    ],
)
def test_bad_arguments(guarded, arguments, cause):
    done = guarded.person.run(f"scopehooks audit {arguments}")
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_reads_git_log(history):
    history.api(f"""git switch -qc side HEAD~3; echo 'commit {history.ids["base"]}' > api/abcdef12; git add .
        git commit -qm side -m '* {history.ids["base"]} is older' -m 'commit {history.ids["base"]}'
        git switch -q main; git merge -q --no-edit side""")
    wanted = sorted(history.person(f"git rev-list {history.ids['base']}..").split())
    for flags in (
        "--stat",
        "-p -m --notes=scopehooks",
        "--oneline --name-only --decorate --color=always",
        "--graph --stat --color=always",
        "--graph --oneline --stat --abbrev=4",
        "--format=raw",
        "-z --stat",
        "--format=email",
        "--format=reference",
        "--format='%h %an %s' --numstat",
    ):
        said = history.person.run(f"git log {flags} {history.ids['base']}.. | scopehooks audit - --format json").stdout
        assert sorted(commit["commit"] for commit in json.loads(said)["commits"]) == wanted, flags
    history.person.says("git log --format=%s | scopehooks audit -", 2, "no commit ids")
    history.person.says(f"echo commit {'1' * 40} | scopehooks audit -", 2, "not in this repository")


def test_no_message_passes_for_a_heading():
    rng, real, decoy = random.Random(7), "a" * 40, "b" * 40
    for _ in range(500):
        graph = rng.choice(["", "| ", "| | ", "  "])
        heading = ("* " if graph else "") + f"commit {real}"
        words = rng.choices(["*", "|", "commit", decoy, "o", "From", "-"], k=rng.randint(1, 4))
        lines = [heading.encode(), f"{graph}    {' '.join(words)}".encode()]
        assert list(commits_in(lines, lambda found: found)) == [real], lines
    with pytest.raises(BadInput):
        list(commits_in([b"\xff\0"], lambda found: found))


def test_judged_by_the_scope_of_that_time(repo):
    repo.api.commit("api/orders.py")
    repo.api(f"echo a >> api/users.py; {NO_HOOKS} commit -qam x -m 'Scope-Task: api'; sleep 1.1")
    repo.person("scopehooks release api; scopehooks claim api docs/")
    assert repo.person.audit("-2") == CLEAN * 2


def test_adopted_and_widened_need_review(repo):
    repo.api(
        "scopehooks claim api docs/; echo x | tee -a docs/intro.md README.md; scopehooks claim api --adopt README.md"
    )
    repo.api("scopehooks commit -m x")
    assert repo.api.audit() == [("review", {("adopted", "README.md"), ("widened", "docs/intro.md")})]


def test_honest_work_of_every_kind_is_clean(apart):
    apart.person("scopehooks claim api --shared schema/")
    apart.api("echo 1 >> schema/order.json")
    apart.person("scopehooks approve api schema/order.json")
    apart.api("""git commit -qam shared; git commit -q --amend -m reworded; git rebase -q main""")
    apart.web.commit("web/cart.js")
    apart.api("git cherry-pick main")
    apart.web.commit("web/theme.css")
    apart.api("git merge -q --no-edit main")
    apart.web("git merge -q --squash api; git commit -q --no-edit; git commit -q --amend -m squashed")
    apart.session("s")("echo x >> README.md; scopehooks commit -m x README.md")
    apart.person.commit("docs/intro.md")
    results = apart.person.audit("--min-parents=1 main api --")
    assert results == CLEAN * len(results) and len(results) == 10


def test_a_copied_manifest(repo):
    first = repo.api.commit("api/orders.py")
    repo.api(f"echo b | tee -a api/orders.py web/cart.js; {NO_HOOKS} commit -qa --amend --no-edit")
    repo.api(f"git notes --ref scopehooks copy {first} HEAD")
    mismatches = {("manifest-mismatch", path) for path in (None, "api/orders.py", "web/cart.js")}
    assert repo.api.audit() == [("violation", mismatches | {("out-of-scope", "web/cart.js")})]


@pytest.mark.parametrize("lie", [{"class": "expected"}, {"class": "shared-approved"}, {"class": "carried"}])
def test_a_manifests_classes_are_not_believed(repo, lie):
    first = repo.api.commit("api/orders.py")
    repo.api(f"echo b >> web/cart.js; {NO_HOOKS} commit -qam x; git notes --ref scopehooks copy {first} HEAD")
    file = {"path": "web/cart.js", "status": "M", "mode": "100644", "blob": repo.api.rev("HEAD:web/cart.js")} | lie
    forge(repo, lambda record: record.update(commit=repo.api.rev(), files=[file], sources=[first]))
    assert repo.api.audit() == [("violation", {("out-of-scope", "web/cart.js")})]


def test_a_rebase_does_not_launder_an_unhooked_sweep(history):
    history.api("GIT_COMMITTER_DATE='2040-01-01 00:00Z' git rebase -q --force-rebase HEAD~4")
    assert [verdict for verdict, _ in history.api.audit("-4")] == ["unchecked", "violation", "review", "clean"]


@pytest.mark.parametrize(
    ("edit", "verdict"),
    [
        (lambda record: record.update(version=2), "review"),
        (lambda record: record.update(files=[1]), "violation"),
        (lambda record: record["files"][0].update(blob=[]) or record.update(task={}), "violation"),
        (lambda record: record.update(declaration={"writeSet": ["*a" * 40, "x\\"]}), "violation"),
        (lambda record: record.clear(), "violation"),
    ],
)
def test_an_unreadable_manifest_is_a_finding(repo, edit, verdict):
    repo.api.commit("api/orders.py")
    forge(repo, edit)
    assert repo.api.audit() == [(verdict, {("bad-manifest", None)})]
    repo.api.says("scopehooks show", 1, "bad-manifest")


def test_a_binary_note_does_not_upset_its_neighbours(repo):
    repo.api.commit("api/orders.py")
    repo.api.commit("api/users.py")
    repo.api("git notes --ref scopehooks add -f -C $(printf '\\0\\1\\377:\\0' | git hash-object -w --stdin)")
    assert repo.api.audit("-2") == [("violation", {("bad-manifest", None)}), *CLEAN]


def test_a_forges_squash_is_judged_against_every_task_that_it_names(plain):
    for task in ("api", "web", "docs"):
        plain.settle(f".scopehooks/tasks/{task}.yaml", f"writeSet: [{task}/]\n")
    squash = "git commit -qam 'Profiles (#7)' -m '* one' -m 'Scope-Task: api' -m '* two' -m '    Scope-Task: web'"
    plain.person(
        f"echo a | tee -a api/users.py web/cart.js; {squash}; echo a | tee -a api/users.py docs/intro.md; {squash}"
    )
    plain.person("echo a >> README.md; git commit -qam x -m 'Scope-Task: stranger'")
    assert plain.person.audit("-3") == [*UNCHECKED, ("violation", {("foreign", "docs/intro.md")}), *CLEAN]
    assert not (plain.root / ".git/scopehooks").exists()


def test_a_merge_with_no_manifest(plain):
    plain.person("git switch -qc side; echo a >> api/users.py; git commit -qam a; git switch -q main")
    plain.person("git merge -q --no-ff --no-edit side")
    assert plain.person.audit() == CLEAN
    plain.person("echo K=1 > .env; git add .; git commit -q --amend --no-edit")
    assert plain.person.audit() == [("violation", {("protected", ".env")})]


def test_merges_of_every_shape_are_told_apart_in_one_batch(plain):
    plain.person(
        """
        add() { git switch -qC $1 $2; echo $1 >> $1.txt; git add .; git commit -qm $1; }
        merge() { git merge -q --no-ff --no-edit "$@"; }
        for name in one two left right; do add $name main; done
        git switch -q --orphan apart; add apart
        git switch -qc crossed left; merge right
        git switch -q right; merge left; add right; merge crossed
        git switch -q main; merge one two; merge --allow-unrelated-histories apart
        merge --no-commit right; printf '1\\n2\\n' > slipped.txt; git add .; git commit -qm slipped
        """
    )
    merges = plain.person.json("audit --merges")["commits"]
    own = [[file["path"] for file in merge["files"] if file["class"] != "carried"] for merge in merges]
    assert own == [["slipped.txt"], [], [], [], [], []]
    assert [merge["judgedBy"] for merge in merges[1:]] == ["parents"] * 5
    plain.person.says("scopehooks audit -1", 0, "2 files carried", "slipped.txt | 2 ++")


@pytest.mark.parametrize("middle", [b"plain", b"caf\xe9", b"x" * 9000 + b"\0"], ids=["text", "latin-1", "late-nul"])
def test_an_edit_to_a_cleanly_merged_file_shows_whatever_its_bytes(plain, middle):
    (plain.root / "both").write_bytes(b"first\n\n" + middle + b"\n\nlast\n")
    plain.person("git add .; git commit -qm both; git switch -qc side; echo theirs >> both; git commit -qam theirs")
    plain.person("git switch -q main; tail -n +2 both > ../cut; cp ../cut both; git commit -qam ours")
    plain.person("git merge -q --no-edit side")
    before = plain.person("git count-objects")
    assert plain.person.audit() == CLEAN
    assert middle != b"plain" or plain.person("git count-objects") == before
    plain.person("echo more >> both; git commit -qa --amend --no-edit")
    assert plain.person.audit() == UNCHECKED


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("echo K=1 > api/.env", ("protected", "api/.env")),
        ("echo STRIPE_KEY=sk_1 > .env.production", ("protected", ".env.production")),
        ("git init -q lib; git -C lib commit -q --allow-empty -m x", ("protected", "lib")),
        ("git checkout HEAD~2 -- web", ("undoes-work", "web/cart.js")),
        ("rm docs/new.md", ("undoes-work", "docs/new.md")),
        ("echo PGPASSWORD=hunter2 > .env.production", ("protected", ".env.production")),
        ("echo 'URL=redis://:s3cr-et!@db' > .env.production", ("protected", ".env.production")),
        ("git checkout HEAD~2 -- web; subject='Document undocumented flags'", ("undoes-work", "web/cart.js")),
        ("rm docs/new.md; subject='Add a movie dropdown'", ("undoes-work", "docs/new.md")),
        ("echo SECRET_KEY=c2VjcmV0cw== > .env", ("protected", ".env")),
        ("echo SKIP_CHECK=true > .env", None),
        ("echo VITE_PUBLIC_KEY=pk_12345 > .env.production; echo CACHE_KEY=v1 >> .env.production", None),
        ("echo API_TOKEN=op://vault/shop/token > keys.env", None),
        ("echo TITLE=shop > .env.production", None),
        ("mkdir tests; echo '-----BEGIN PRIVATE KEY-----' > tests/server.key", None),
        ("git checkout HEAD~2 -- web; subject='Roll back the cart'", None),
        ("git checkout HEAD~2 -- web; git checkout api", None),
        ("git mv docs/new.md docs/moved.md", None),
    ],
)
def test_traces_of_a_sweep_in_older_history(plain, script, found):
    plain.person.commit("web/cart.js")
    plain.person.commit("docs/new.md")
    plain.person(f'echo a >> api/users.py; subject="Add users"; {script}; git add -A; git commit -qm "$subject"')
    verdict = "violation" if found and found[0] == "protected" else "review"
    assert plain.person.audit() == ([(verdict, {found})] if found else UNCHECKED)


def test_a_shallow_clone_says_so_and_raises_no_false_alarm(hub):
    for path in ("api/orders.py", "api/new.py"):
        hub.api.commit(path)
    hub.person('git push -q; scopehooks sync; git clone -q --depth 2 "file://$PWD/../hub" ../ci')
    ci = hub.person.at("../ci")
    ci.says("scopehooks audit", 0, "shallow", "scopehooks sync")
    assert "scopehooks sync" not in ci.says("scopehooks sync --fetch-only; scopehooks audit", 0, "shallow")
    assert ci.audit("") == [*CLEAN, ("unchecked", {("shallow", None)})]


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone(hub, left_out):
    hub.settle(".scopehooks/tasks/docs.yaml", "writeSet: [docs/]\n")
    hub.person(f"echo x >> README.md; {NO_HOOKS} commit -qam x -m 'Scope-Task: docs'; git push -q; scopehooks sync")
    hub.person(
        f'git -C ../hub config uploadpack.allowFilter true; git clone -qn --filter={left_out} "file://$PWD/../hub" ../ci'
    )
    ci = hub.person.at("../ci")
    ci("scopehooks sync")
    assert ci.audit("-2") == [("violation", {("out-of-scope", "README.md")}), *CLEAN]


def test_long_history_keeps_its_order_and_can_be_cut_short(plain):
    commit = (
        "commit refs/heads/long\ncommitter T <t@example.com> {0} +0000\ndata 1\nx\nM 100644 inline f\ndata 5\n{0:05}\n"
    )
    plain.person.run("git fast-import --quiet", "".join(map(commit.format, range(1700))))
    assert [c["commit"] for c in plain.person.json("audit long")["commits"]] == plain.person(
        "git rev-list long"
    ).split()
    assert plain.person.says("scopehooks audit long | head -1", 0).count("\n") == 1
    plain.person.says("scopehooks audit long --progress > /dev/null", 0, "1,700, done")


@pytest.mark.parametrize(
    "replace",
    [
        "git switch -q main; git merge -q --squash side; git commit -q --no-edit",
        "git rebase -qi --autosquash main",
        "unset SCOPEHOOKS_TASK; echo x >> README.md; git commit -qa --amend --no-edit",
    ],
)
def test_replacing_a_commit_does_not_clear_it(repo, replace):
    repo.api("git switch -qc side")
    repo.api.commit("api/orders.py")
    repo.api(
        f"echo b >> web/cart.js; {NO_HOOKS} commit -qam 'fixup! Edit api/orders.py' -m 'Scope-Task: api'; {replace}"
    )
    repo.person(
        "git switch -q --detach; git branch -qD side; git reflog expire --expire=now --all; git gc -q --prune=now"
    )
    assert repo.person.audit() == [("violation", {("foreign", "web/cart.js")})]


@pytest.mark.parametrize(
    ("merge", "rule"),
    [("--no-commit side; echo x >> web/cart.js; git add .", "foreign"), ("--no-commit -s ours side", "undoes-work")],
)
def test_an_unhooked_merge_that_changes_their_side(repo, merge, rule):
    repo.web("git switch -qc side; sed -i.bak 1d web/cart.js; rm web/*.bak; git commit -qam side; git switch -q main")
    repo.web.commit("web/cart.js" if rule == "foreign" else "web/theme.css")
    repo.api(f"git merge -q {merge}; {NO_HOOKS} commit -qm merge -m 'Scope-Task: api'")
    assert repo.person.audit() == [("violation", {(rule, "web/cart.js")})]


def test_an_unknown_task_still_may_not_touch_what_is_protected(plain):
    plain.settle(".scopehooks/config.yaml", "protected: [docs/]\n")
    plain.person("echo x | tee -a docs/intro.md README.md; git commit -qam x -m 'Scope-Task: stranger'")
    assert plain.person.audit() == [("violation", {("protected", "docs/intro.md")})]


def test_a_forges_rebase_is_judged_by_the_originals_manifest(hub):
    hub.api("git switch -qc topic")
    hub.api.commit("api/orders.py")
    hub.person("git push -q origin topic; scopehooks sync; git clone -q ../hub ../forge")
    forge = hub.person.at("../forge")
    forge("git commit -q --allow-empty -m moved; git cherry-pick origin/topic; scopehooks sync")
    assert forge.audit() == CLEAN and forge.run("scopehooks audit").stderr == ""


def test_a_merge_whose_base_is_cut_off(apart):
    apart.web("git rm -q web/theme.css; git commit -qm remove")
    apart.api.commit("api/users.py")
    apart.api('git merge -q --no-edit main; git clone -q --depth 2 "file://$PWD" ../ci; cd ../ci; scopehooks sync')
    assert apart.person.at("../ci").audit() == [("unchecked", {("shallow", None)})]


def test_a_stale_tree_that_takes_back_several_commits(plain):
    for line in ("one", "two"):
        plain.person.commit("web/cart.js", line)
    plain.person("git checkout HEAD~2 -- web; echo a >> api/users.py; git commit -qam 'Add users'")
    assert plain.person.audit() == [("review", {("undoes-work", "web/cart.js")})]


def test_cleaning_up_a_secret_is_no_trace(plain):
    plain.settle(".env", "K=1\n")
    plain.person(
        "git mv .env api/.env; git commit -qm tidy; git rm -q api/.env; echo TOKEN_TTL=9 > .env.test; git add .; git commit -qm tidy"
    )
    assert plain.person.audit("-2") == UNCHECKED * 2


@pytest.mark.parametrize(("override", "verdict"), [("", "clean"), ("SCOPEHOOKS_OVERRIDE=hotfix", "review")])
def test_a_forges_squash_keeps_what_its_commits_recorded(hub, override, verdict):
    hub.settle(".scopehooks/tasks/api.yaml", "writeSet: [api/]\n")
    hub.api("git push -q; git switch -qc topic")
    hub.api.commit("api/orders.py")
    hub.person(f"echo a >> {'web/cart.js' if override else 'README.md'}; {override} git commit -qam person")
    hub.person("git push -q origin topic; scopehooks sync; git clone -q ../hub ../forge")
    forge = hub.person.at("../forge")
    forge("git merge -q --squash origin/topic; git commit -qm squashed -m 'Scope-Task: api'; scopehooks sync")
    assert forge.audit()[0][0] == verdict
    forge("git update-ref -d refs/remotes/origin/topic")
    forge.says(f"scopehooks show {hub.person.rev()}", 0, "squashed by a forge", forge.rev()[:10])


def test_an_older_manifest_excuses_no_return_to_its_content(repo):
    repo.settle("README.md", "one\n")
    repo.settle("README.md", "two\n")
    repo.person(f"echo one > README.md; {NO_HOOKS} commit -qam x -m 'Scope-Task: api'")
    assert repo.person.audit() == [("violation", {("out-of-scope", "README.md")})]


def test_a_reword_does_not_clear_a_violation(repo):
    repo.person(
        f"echo b >> web/cart.js; {NO_HOOKS} commit -qam x -m 'Scope-Task: api'; git commit -q --amend -m better"
    )
    assert repo.person.audit() == [("violation", {("foreign", "web/cart.js")})]


def test_a_squash_does_not_make_an_unchecked_commit_clean(repo):
    repo.person(f"git switch -qc side; echo b >> web/cart.js; {NO_HOOKS} commit -qam x; git switch -q main")
    repo.api("git merge -q --squash side; git commit -qm squashed")
    repo.person.says("scopehooks audit -1 --fail-on unchecked", 1, "which no hook checked")


def test_an_unreadable_config_leaves_a_commit_unchecked(plain):
    plain.settle(".scopehooks/tasks/api.yaml", "writeSet: [api/]\n")
    plain.settle(".scopehooks/config.yaml", "protected: [api/]\nfuture: 1\n")
    plain.person("echo a >> api/users.py; git commit -qam x -m 'Scope-Task: api'")
    plain.person.says("scopehooks audit -1 --fail-on unchecked", 1, "future")


def test_an_unknown_second_task_does_not_hide_a_crossing(plain):
    for task in ("api", "web"):
        plain.settle(f".scopehooks/tasks/{task}.yaml", f"writeSet: [{task}/]\n")
    plain.person("echo a >> web/cart.js; git commit -qam x -m 'Scope-Task: api' -m 'Scope-Task: gone'")
    assert plain.person.audit() == [("review", {("foreign", "web/cart.js")})]


def test_display_options_and_a_mistyped_task(history):
    assert len(history.person.audit("-4 --name-only")) == len(history.person.audit("--graph --boundary HEAD~3..")) == 4
    history.person.says("git log -4 --format='%h|%an' | scopehooks audit - --task apii", 0, "belongs to task apii")


def test_a_later_commit_of_the_same_content_excuses_no_sweep(repo):
    repo.person(f"echo a >> README.md; {NO_HOOKS} commit -qam x -m 'Scope-Task: api'; git revert --no-edit HEAD")
    repo.person.commit("README.md", "a")
    assert repo.person.audit("-1 HEAD~2") == [("violation", {("out-of-scope", "README.md")})]


def test_a_forges_squash_of_a_workspace_member_and_its_lockfile(repo):
    repo.settle("package-lock.json", "{}")
    repo.web("git switch -qc topic; echo 1 | tee web/package.json package-lock.json; scopehooks commit -m x")
    repo.web.commit("web/cart.js")
    repo.person(f"git switch -q main; git merge -q --squash topic; {NO_HOOKS} commit -qm x -m 'Scope-Task: web'")
    assert repo.person.audit() == CLEAN
