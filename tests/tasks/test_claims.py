"""Claims, leases, task files, and who is acting."""

import time

import pytest
from sandbox import NO_HOOKS, finish

PLAN = "task: api\nwriteSet: [api/]\n"


def test_racing_claims_have_one_winner(guarded):
    racers = [guarded.person.start(f"scopehooks claim t{n} 'api/**/*.py'") for n in range(6)]
    assert sorted(finish(racer).returncode for racer in racers) == [0, 1, 1, 1, 1, 1]


def test_overlap_is_refused_whole(repo):
    repo.person.says("scopehooks claim other docs/ '**/*.css'", 1, "web/ of task web")
    assert [task["task"] for task in repo.person.json("status")["tasks"]] == ["api", "web"]


def test_a_name_is_a_directory_only_if_one_exists(guarded):
    guarded.person("scopehooks claim python '**/*.py'; scopehooks claim readme README.md")
    guarded.person.says("scopehooks claim writer docs", 1, "python")


def test_patterns_are_relative_to_the_current_directory(guarded):
    guarded.person.at("api")(f"scopehooks claim t . '!users.py' ../README.md '{guarded.root}/docs/'")
    assert guarded.person.json("status")["tasks"][0]["writeSet"] == ["api/", "!api/users.py", "README.md", "docs/"]


@pytest.mark.parametrize(
    "arguments",
    ["t", "t .", "t /etc", "'a b' x", "t x --ttl 5", "t x --ttl 0s", "t x --adopt api", "t x --need db", "-f absent"],
)
def test_bad_usage(guarded, arguments):
    guarded.person.says(f"scopehooks claim {arguments}", 2, "scopehooks: ")


def test_outside_a_repository(plain):
    plain.person.at("..").says("GIT_CEILING_DIRECTORIES=$PWD/.. scopehooks status", 2, "not a git repository")


def test_claim_warns_when_nothing_guards_it(plain):
    plain.person.says("scopehooks claim api api/", 0, "not guarded", "scopehooks install")


@pytest.fixture
def inherited(guarded):
    """A person's edit was there before task api claimed its directory."""
    guarded.person.says("echo theirs >> api/users.py; scopehooks claim api api/", 0, "api/users.py")
    return guarded


def test_pre_existing_work_stays_out(inherited):
    inherited.api("echo a >> api/orders.py")
    inherited.api.obey(inherited.api.refused("git commit -am x", "[pre-existing]"))
    assert inherited.api.changed() == {"api/orders.py"}


@pytest.mark.parametrize(
    "clean", ["git commit -qam mine", "git restore api", "git reset -q --hard", "scopehooks commit -m x"]
)
def test_a_file_joins_the_task_once_it_is_clean(inherited, clean):
    inherited.person(clean)
    inherited.api.commit("api/users.py")
    assert inherited.api.classes() == {"api/users.py": "expected"}


def test_a_stash_does_not_make_a_file_clean(inherited):
    inherited.person(
        "git stash -q; echo x >> README.md; git stash -q; scopehooks status; git stash pop -q; git stash pop -q"
    )
    inherited.api.refused("git commit -am x", "[pre-existing]")


def test_adopting_is_on_the_record_once(inherited):
    inherited.api("echo a >> README.md; scopehooks claim api --adopt api/users.py --adopt README.md; git commit -qam x")
    assert [(f.get("adopted"), f.get("widened")) for f in inherited.api.manifest()["files"]] == [
        (True, True),
        (True, None),
    ]
    inherited.api.commit("api/users.py")
    assert "adopted" not in inherited.api.manifest()["files"][0]


def test_another_tasks_file_cannot_be_adopted(repo):
    repo.api.says("echo b >> web/cart.js; scopehooks claim api --adopt web/cart.js", 1, "web")


def test_only_a_tasks_own_widening_is_marked(repo):
    repo.person("scopehooks claim api docs/")
    repo.api("scopehooks claim api schema/ api/users.py")
    repo.api("echo a | tee -a docs/intro.md schema/order.json api/users.py; git commit -qam x")
    assert [f["path"] for f in repo.api.manifest()["files"] if f.get("widened")] == ["schema/order.json"]


def test_one_task_cannot_widen_another(repo):
    repo.web.says("scopehooks claim api docs/", 1, "another agent")


def test_task_file_is_claimed_by_its_first_use(guarded):
    guarded.settle(".scopehooks/tasks/api.yaml", PLAN)
    guarded.api.says("echo a >> api/orders.py; git commit -qam x", 0, "now live")
    guarded.write(".scopehooks/tasks/api.yaml", "task: api\nwriteSet: [api/, docs/]\n")
    guarded.api.says("scopehooks claim api docs/", 1, "reviewed plan")
    guarded.api.says("scopehooks claim -f .scopehooks/tasks/api.yaml", 1, "reviewed plan")
    guarded.api("echo a >> docs/intro.md")
    guarded.api.refused("git commit -m x docs", "[out-of-scope]", "ask a person")


def test_committed_plans_can_trade_paths(guarded):
    guarded.settle(".scopehooks/tasks/api.yaml", PLAN)
    guarded.settle(".scopehooks/tasks/web.yaml", "writeSet: [web/, docs/]\n")
    guarded.person("scopehooks claim api; scopehooks claim web")
    guarded.write(".scopehooks/tasks/api.yaml", "writeSet: [api/, docs/]\n")
    guarded.write(".scopehooks/tasks/web.yaml", "writeSet: [web/]\n")
    guarded.person("git commit -qam trade")
    guarded.api.commit("docs/intro.md")
    assert "widened" not in guarded.api.manifest()["files"][0]


def test_broken_settings_can_always_be_mended(repo):
    repo.write(".scopehooks/config.yaml", "sweeps: always\n")
    repo.person("git add .scopehooks")
    repo.person.refused("git commit -m x", "config.yaml:1", "Did you mean sweep?")
    repo.api(f"{NO_HOOKS} commit -qm broken; echo a >> api/orders.py")
    repo.api.refused("git commit -nam x", "config.yaml:1")
    repo.person.says("scopehooks doctor", 1, "config.yaml:1")
    repo.settle(".scopehooks/config.yaml", "sweep: foreign\n")
    repo.api("git commit -qam x")


@pytest.fixture
def lapsed(guarded):
    guarded.person("scopehooks claim api api/; echo left >> api/users.py; scopehooks claim api --ttl 0.2s")
    time.sleep(0.3)
    return guarded


def test_a_lapsed_lease_frees_only_clean_paths(lapsed):
    lapsed.person("echo 'by whom?' >> api/orders.py")
    lapsed.person.refused("git commit -am x", "api/orders.py", "api/users.py")
    lapsed.person.commit("api/orders.py")
    lapsed.person.refused("git commit -am x", "lease ran out", "--abandon")
    lapsed.person("scopehooks claim next api/")
    lapsed.task("next").refused("git commit -am x", "[foreign]")
    lapsed.task("next").says("scopehooks claim next --adopt api/users.py", 1, "task api")
    lapsed.api.says("git commit -qam 'what I left'", 0, "task next took api/")
    lapsed.task("next").commit("api/users.py")
    lapsed.api("echo a >> api/orders.py")
    lapsed.api.refused("git commit -am x", "[foreign]", "task next")


def test_kept_work_does_not_bind_another_checkout(lapsed):
    lapsed.person("git worktree add -q ../next; cd ../next; scopehooks claim next api/; echo n >> api/users.py")
    lapsed.person.at("../next")("git commit -qam x")
    lapsed.person.refused("git commit -am x", "task api")


def test_release(repo):
    repo.api.says("echo a > api/new.py; scopehooks release api", 1, "api/new.py")
    repo.api.says("scopehooks release api --abandon", 1, "only a person")
    repo.api.says("scopehooks release web", 1, "only task web")
    repo.api.obey(repo.api.refused("scopehooks release api"))
    repo.api("scopehooks release api")
    repo.person.says("echo b >> web/cart.js; scopehooks release web --abandon", 0, "web/cart.js")
    assert repo.person.json("status")["tasks"] == [] and repo.read("web/cart.js").endswith("b\n")


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "COPILOT_AGENT_SESSION_ID"])
def test_session_is_bound_by_its_claim(guarded, variable):
    first, second = guarded.session("one", variable), guarded.session("two", variable)
    first("scopehooks claim api api/")
    first.commit("api/orders.py")
    second.says("scopehooks claim api api/", 1, "--resume")
    second("scopehooks claim api --resume; echo a >> api/orders.py")
    first.refused("git commit -am x", "[no-task]")
    second("git commit -qam x")
    assert second.manifest()["task"] == "api" and "two" not in str(second.manifest())


def test_session_with_no_task_names_its_files(repo):
    session = repo.session("s")
    session("echo x | tee -a docs/intro.md web/cart.js README.md")
    said = session.refused("git commit -m x docs", "[no-task]", "claim")
    for inexact in ("docs", "'docs/*.md'", "."):
        session.says(f"scopehooks commit -m x -- {inexact}", 2, "names each file")
    session.refused("scopehooks commit -m x -- web/cart.js", "[foreign]")
    session.obey(said, each_file="docs/intro.md")
    assert session.manifest()["declaration"] == {"writeSet": ["docs/intro.md"]}
    repo.session("other").refused("git reset --soft HEAD~", "[foreign-commit]")
    session("git reset -q --soft HEAD~")


def test_who_is_an_agent(guarded):
    assert guarded.session("1", "CLAUDECODE").json("status")["actor"]["kind"] == "person"
    assert guarded.session("1", "GEMINI_CLI").json("status")["actor"]["kind"] == "session"
    guarded.session("root", "CODEX_THREAD_ID")("CODEX_SESSION_ID=root scopehooks claim api api/")
    assert "task api" in guarded.session("child", "CODEX_THREAD_ID")("CODEX_SESSION_ID=root scopehooks status")
    assert "no task" in guarded.session("inner")("CODEX_THREAD_ID=root CODEX_SESSION_ID=root scopehooks status")


def test_subagents_that_share_a_session(guarded):
    session = guarded.session("s")
    session("scopehooks claim api api/; scopehooks claim web web/; echo a | tee -a api/orders.py web/cart.js")
    session.refused("scopehooks commit -m x", "several tasks")
    session.refused("git stash push web", "SCOPEHOOKS_TASK")
    session.obey(session.refused("git commit -am x", "several tasks"), your_task="api")
    session("git commit -qam x")
    assert (session.manifest("HEAD~")["task"], session.manifest()["task"]) == ("api", "web")
    assert "Scope-Task: web" in session("git log -1")
    session.obey(session.refused("git commit --amend -m y"), your_task="web", the_same_arguments="commit --amend -m y")


def test_a_mistyped_task_is_not_a_person(repo):
    repo.person("echo x >> README.md")
    repo.task("apii").refused("git commit -am x", "[no-task]", "Did you mean task api?")


def test_a_new_worktree_of_the_same_name_is_not_bound(apart):
    assert apart.api.json("status")["actor"]["tasks"] == ["api"]
    apart.person("git worktree remove ../api; git worktree add -q ../api api")
    assert apart.api.json("status")["actor"]["kind"] == "person"


def test_a_task_outlives_its_worktree(guarded):
    session = guarded.session("s")
    session("git worktree add -q ../api; cd ../api; scopehooks claim api api/; cd -; git worktree remove ../api")
    assert session.json("status")["actor"]["tasks"] == ["api"]
    session("scopehooks release api")


def test_status(repo):
    repo.person("echo x | tee -a api/orders.py README.md")
    assert {f["path"]: f["owner"] for f in repo.person.json("status")["files"]} == {
        "api/orders.py": "api",
        "README.md": None,
    }
    repo.api.says("scopehooks status", 0, "You are task api", "api/orders.py  api")


def test_a_claim_says_that_a_broken_config_was_passed_over(plain):
    plain.settle(".scopehooks/config.yaml", "team:\u00a0origin\nsync: manual\n")
    plain.person.says("scopehooks install; scopehooks claim api api/", 0, "no other clone", "config.yaml")
