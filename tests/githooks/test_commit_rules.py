"""What a commit may hold."""

import pytest

BOTH = "echo a >> api/orders.py; echo b >> web/cart.js"
PLUMBING = "git update-ref {} $(git commit-tree -p HEAD -m x $(git write-tree))"


def test_own_commit_is_silent_and_recorded(repo):
    script = "echo a >> api/orders.py; git mv api/users.py api/people.py; git add .; git commit -qm own"
    assert repo.api.says(script, 0) == ""
    assert repo.api("git log -1 --format=%B").split("\n")[:3] == ["own", "", "Scope-Task: api"]
    record = repo.api.manifest()
    assert (record["commit"], record["task"], record["declaration"]) == (repo.api.rev(), "api", {"writeSet": ["api/"]})
    assert [(f["path"], f["status"]) for f in record["files"]] == [
        ("api/orders.py", "M"),
        ("api/people.py", "A"),
        ("api/users.py", "D"),
    ]


@pytest.mark.parametrize(
    "commit",
    [
        "git commit -m x",
        "git commit -n -m x",
        "git -c alias.save='commit -n' save -m x",
        "git -c alias.save='!git commit -n -m x' save",
        "cd docs; git commit -nm x",
        PLUMBING.format("HEAD"),
        PLUMBING.format("refs/heads/elsewhere"),
    ],
)
def test_sweep_by_any_route(repo, commit):
    repo.api(f"{BOTH}; git add .")
    said = repo.api.refused(commit, "web/cart.js", "[foreign]")
    assert ("[sweep]" in said) == ("elsewhere" not in commit)
    repo.person.obey(said)  # the advice carries the task, as a new shell would not
    assert (repo.api.changed(), repo.api("git status --short")) == ({"api/orders.py"}, "M  web/cart.js\n")


def test_sweep_on_a_detached_head(repo):
    repo.api(f"git checkout -q --detach; {BOTH}")
    repo.api.obey(repo.api.refused("git commit -n -am x", "[foreign]"))
    assert repo.api.classes() == {"api/orders.py": "expected"}


def test_first_commit_of_a_repository(plain):
    fresh = plain.api.at("../fresh")
    plain.person("git init -q ../fresh; cd ../fresh; scopehooks install; scopehooks claim api api/")
    said = fresh.says("mkdir api; echo a > api/a; echo b > b; git add .; git commit -nm x", 128, "[out-of-scope]")
    fresh.obey(said)
    assert fresh.classes() == {"api/a": "expected"}


@pytest.mark.parametrize(
    "stage",
    [
        "git mv web/cart.js api/cart.js",
        "git mv api/users.py web/users.py",
        "git rm -q web/cart.js",
        "chmod +x web/cart.js; git add web",
        "ln -sf ../README.md web/cart.js; git add web",
        "echo x > $'web/caf\\xe9'; git add web",
    ],
)
def test_each_kind_of_foreign_change(repo, stage):
    repo.api(stage)
    repo.api.refused("git commit -m x", "web/", "[foreign]")
    repo.api.refused("git commit -nm x", "web/", "[foreign]")


def test_intent_to_add_is_not_in_the_commit(repo):
    repo.web("echo b > web/new.js; git add -N web/new.js")
    repo.api("echo a >> api/orders.py; git add api; git commit -qm x")
    assert repo.api.changed() == {"api/orders.py"}


def test_every_problem_at_once_and_long_lists_cut(repo):
    repo.api("for n in $(seq 40); do echo x > web/$n.js; done; echo k > api/.env; echo x >> README.md; git add .")
    said = repo.api.refused("git commit -m x", "[protected]", "[out-of-scope]", "and 30 more [foreign]")
    assert len(said.splitlines()) < 22
    repo.api.obey(said)


def test_file_names_stay_text(repo):
    repo.api("echo x > $'web/\\e[2J\\nnext: touch owned'; git add web")
    said = repo.api.refused("git commit -m x", "\\033[2J\\nnext")
    assert "\x1b" not in said and "\nnext: touch" not in said


def test_odd_names_in_advice_are_quoted(repo):
    repo.person("echo x > $'docs/-a b;$(touch owned)\\t\\'.md'; echo b >> web/cart.js; git add .")
    inside = repo.person.at("docs")
    inside.obey(inside.refused("git commit -m x"))
    assert repo.person.changed() == {"docs/-a b;$(touch owned)\t'.md"}


@pytest.mark.parametrize(
    "make",
    [
        "echo K=1 > api/.env.local",
        "git init -q api/vendored; git -C api/vendored commit -q --allow-empty -m x",
        "mkdir .scopehooks; echo 'amend: never' > .scopehooks/config.yaml",
    ],
)
def test_protected_by_default(repo, make):
    repo.api(f"echo a >> api/orders.py; {make}; git add .")
    repo.api.obey(repo.api.refused("git commit -m x", "[protected]"))
    assert repo.api.changed() == {"api/orders.py"}


def test_templates_and_declared_submodules_pass(repo):
    repo.person("git clone -q . ../library; scopehooks claim api .gitmodules")
    repo.api("echo K= > api/.env.example; git submodule -q add ../library api/library; git add .; git commit -qm x")
    assert repo.api.changed() == {".gitmodules", "api/.env.example", "api/library"}


def test_an_uncommitted_edit_of_the_config_loosens_nothing(repo):
    repo.settle(".scopehooks/config.yaml", "protected: [api/users.py]\n")
    repo.api("echo > .scopehooks/config.yaml; echo a >> api/users.py")
    repo.api.refused("git commit -m x api", "[protected]", "config.yaml")


def test_shared_path_needs_approval_of_its_present_content(repo):
    repo.person("scopehooks claim api --shared schema/order.json; scopehooks claim keeper schema/")
    repo.api("echo 1 >> schema/order.json")
    repo.api.refused("git commit -am x", "[shared-unapproved]", "scopehooks approve api schema/order.json")
    repo.api.says("scopehooks commit -m x", 1, "[shared-unapproved]")
    repo.task("keeper").says("scopehooks commit -m 'not my edit'", 1, "[unsure]")
    for outsider in (repo.api, repo.web, repo.session("s")):
        outsider.says("scopehooks approve api schema/order.json", 1, "keeper")
    repo.task("keeper")("scopehooks approve api schema/order.json")
    repo.task("keeper").says("scopehooks commit -m 'not my edit'", 1, "nothing to commit")
    repo.api("scopehooks commit -m x")
    assert repo.api.manifest()["files"][0].items() >= {"class": "shared-approved", "approvedBy": "keeper"}.items()
    repo.api("echo 2 >> schema/order.json")
    repo.api.refused("git commit -am x", "[shared-unapproved]")


def test_approval_from_another_checkout(apart):
    apart.api("scopehooks claim api --shared web/theme.css; echo a >> web/theme.css")
    apart.web("scopehooks approve api web/theme.css")
    apart.api("git commit -qam x")
    assert apart.api.classes() == {"web/theme.css": "shared-approved"}


def test_trailer_of_another_task(repo):
    repo.api("echo a >> api/orders.py")
    repo.api.obey(repo.api.refused("git commit -nam x -m 'scope-task: web'", "[wrong-trailer]"))
    assert "Scope-Task: api" in repo.api("git log -1")


def test_an_empty_message_still_aborts(repo):
    repo.api.says("echo a >> api/orders.py; git commit -av", 1, "empty commit message")


def test_trailer_joins_other_trailers(repo):
    repo.api("echo a >> api/orders.py; git commit -qsam 'fix: it' -m '---' -m 'More.'")
    assert repo.api("git log -1 --format='%(trailers:keyonly,separator=%x2C)'").strip() == "Signed-off-by,Scope-Task"


def test_person_alone_is_left_alone(guarded):
    script = f"""{BOTH}; git stash -q; git stash pop -q; git commit -qam x; git commit -q --amend -m y
        echo K=1 > .env; git add .env; git commit -qm deliberate; git revert --no-edit HEAD > /dev/null
        git reset -q --hard HEAD~2"""
    assert guarded.person.says(script, 0) == ""
    assert (guarded.person.manifest()["actor"], guarded.person("git log -1 --format=%B").strip()) == ("person", "y")


def test_person_sweeping_in_a_secret(guarded):
    guarded.person(f"{BOTH}; echo K=1 > .env; git add .")
    guarded.person.obey(guarded.person.refused("git commit -m x", ".env", "[protected]"))
    assert guarded.person.changed() == {"api/orders.py", "web/cart.js"}


def test_no_sweeps_from_anyone(guarded):
    guarded.settle(".scopehooks/config.yaml", "sweep: always\n")
    guarded.person(BOTH)
    guarded.person.refused("scopehooks commit -m x", "[sweep]")
    guarded.person.obey(guarded.person.refused("git commit -am x", "[sweep]"))
    assert guarded.person.changed() == {"api/orders.py", "web/cart.js"}


def test_only_a_person_overrides(repo):
    repo.web("echo b >> web/cart.js")
    repo.person.refused("git commit -am x", "SCOPEHOOKS_TASK=web", "SCOPEHOOKS_OVERRIDE")
    for agent in (repo.api, repo.session("s")):
        assert "OVERRIDE" not in agent.refused("SCOPEHOOKS_OVERRIDE=please git commit -am x")
    repo.person("SCOPEHOOKS_OVERRIDE='it is stuck' git commit -qam x")
    assert (repo.person.manifest()["override"], repo.person.classes()) == ("it is stuck", {"web/cart.js": "unexpected"})


def test_a_task_elsewhere_binds_agents_but_not_a_person(apart):
    apart.web("echo x >> api/users.py")
    apart.web.refused("git commit -am x", "[foreign]")
    apart.person("git commit -qam x")


def test_check(repo):
    repo.api(f"{BOTH}; git add api")
    assert repo.api.json("check")["files"] == ["api/orders.py"]
    repo.api.says("git add web; scopehooks check", 1, "web/cart.js")
    assert {"rule": "foreign", "path": "web/cart.js", "owner": "web"} in repo.api.json("check")["findings"]


def test_a_moved_file_stays_its_owners(repo):
    repo.api("echo unfinished >> web/cart.js; git mv web/cart.js api/cart.js; echo a >> api/users.py")
    repo.api.obey(repo.api.refused("git commit -m x", "api/cart.js", "web/cart.js"))
    assert repo.api.changed() == {"api/users.py"}


@pytest.mark.parametrize("commit", ["git commit -qam", "scopehooks commit -m"])
def test_a_subject_that_looks_like_a_comment(repo, commit):
    repo.api(f"echo a >> api/users.py; {commit} '#12 Fix'")
    assert repo.api("git log -1 --format=%B").strip() == "#12 Fix\n\nScope-Task: api"


def test_an_unedited_template_still_aborts(repo):
    repo.api.says(
        "echo a >> api/users.py; echo feat: > ../template; git commit -at ../template || git commit -a -t ../template",
        1,
        "did not edit",
    )


def test_a_sign_off_alone_is_still_no_message(repo):
    repo.api.says("echo a >> api/users.py; GIT_EDITOR=true git commit -as", 1, "empty commit message")


def test_a_maintainers_sweep_does_not_take_an_edit_that_awaits_approval(repo):
    repo.api.says("scopehooks claim api --shared web/cart.js; echo a >> web/cart.js; scopehooks commit -m x", 1)
    repo.web("echo b >> web/theme.css; git add .")
    repo.web.obey(repo.web.refused("git commit -m x", "[sweep]", "web/cart.js"), message="mine", take_leave="leave")
    assert repo.web.changed() == {"web/theme.css"}


def test_a_maintainer_may_go_back_to_content_that_it_once_approved(repo):
    repo.api("scopehooks claim api --shared web/cart.js; echo a >> web/cart.js")
    repo.web("scopehooks approve api web/cart.js")
    repo.api("scopehooks commit -m x")
    repo.web.commit("web/cart.js")
    repo.web("git revert -n HEAD; echo b >> web/theme.css; git commit -qam back")
    assert repo.web.changed() == {"web/cart.js", "web/theme.css"}
