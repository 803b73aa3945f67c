"""Commits that no hook saw, against the team's claims."""

import time
from pathlib import Path

import pytest

from scopehooks.model.declaration import Declaration
from scopehooks.model.team_claims import FILE, REF, TeamClaim, TeamClaims, encode

CLAUDE = "--author 'Claude <noreply@anthropic.com>'"
FAKE_AGENT = (Path(__file__).parents[2] / "examples/fake-agent").as_posix()
FOREIGN = {("foreign", "web/cart.js")}


@pytest.fixture
def team(served):
    """Task web holds web/ in the first clone, and `hosted` is a clone with no hooks."""
    served.settle(".scopehooks/config.yaml", "team: origin\n")
    served.person("git push -q; scopehooks install; scopehooks claim web web/; git clone -q '../the hub' ../hosted")
    served.hosted = served.person.at("../hosted")
    return served


def commit(team, options, path="web/cart.js"):
    team.hosted(f"echo $RANDOM >> {path}; git commit -qam edit {options}")


@pytest.mark.parametrize("part", ["", "-- web/cart.js"])
def test_an_agent_is_refused_until_the_claim_ends(team, part):
    commit(team, CLAUDE)
    team.hosted.says("git push", 1, "web/cart.js belongs to task web@", "[foreign]", "once that task is released")
    team.person("git fetch -q ../hosted main:hosted")
    assert team.person.audit("-1 hosted") == [("violation", FOREIGN)]
    team.person(f"scopehooks release web {part}")
    assert team.person.audit("-1 hosted") == [("review", FOREIGN)]
    team.hosted.says("git push", 0, "let through")


def test_who_and_when(team):
    cases = {
        "-m 'Co-Authored-By: Claude <noreply@anthropic.com>'": ("violation", FOREIGN),
        "--author 'Copilot <198982749+Copilot@users.noreply.github.com>'": ("violation", FOREIGN),
        "-m 'Scope-Task: other'": ("violation", FOREIGN),
        "": ("review", FOREIGN),
        "-m 'Co-authored-by: Copilot <copilot@github.com>'": ("review", FOREIGN),
        f"{CLAUDE} -m 'Scope-Task: web'": ("unchecked", set()),
        f"{CLAUDE} --date '5 minutes ago'": ("unchecked", set()),
    }
    for options in cases:
        commit(team, options)
    commit(team, CLAUDE, "README.md")
    team.hosted("scopehooks sync --fetch-only")
    assert team.hosted.audit(f"-{len(cases) + 1}")[::-1] == [*cases.values(), ("unchecked", set())]


def test_the_holders_commits_pass_without_manifests_and_so_does_a_merge_of_them(team):
    commit(team, CLAUDE, "README.md")
    team.person("scopehooks claim api docs/")
    team.web.commit("web/cart.js")
    team.api.commit("docs/intro.md")  # beyond its task file
    team.person("git -c core.hooksPath=/dev/null push -q")
    team.hosted("GIT_AUTHOR_EMAIL=noreply@anthropic.com git pull -q --no-rebase --no-edit; git push")


@pytest.mark.parametrize("has_moved_on", [False, True])
def test_a_squash_of_the_holders_branch_passes_without_manifests(team, has_moved_on):
    team.web("seq 20 > web/long.js; git add web; git commit -qm long")
    team.web("git push -q; git switch -qc topic")
    team.web("echo end >> web/long.js; git rm -q web/cart.js; git commit -qam work; git push -q origin topic")
    team.hosted("git pull -q" + "; sed -i.old 1d web/long.js; git commit -qam trim; git push -q" * has_moved_on)
    team.hosted(f"git merge -q --squash origin/topic; git commit -qm 'A pull request' {CLAUDE}; git branch squash")
    team.hosted.says("echo more >> web/long.js; git commit -qa --amend -m more; git push", 1, "web/long.js belongs")
    team.hosted.says("git push origin squash:main", 0, *["let through"] * has_moved_on)


def test_a_commit_is_not_excused_by_the_holders_work_on_top_of_it(team):
    commit(team, CLAUDE)
    team.person("git pull -q ../hosted main")
    team.web("echo end >> web/cart.js; git commit -qam work")
    assert team.person.audit("-1 HEAD^") == [("violation", FOREIGN)]


def test_a_person_who_credits_an_agent_is_told_to_send_the_manifest(team):
    team.hosted("scopehooks install; scopehooks sync")
    commit(team, "-m 'Co-authored-by: Claude <noreply@anthropic.com>'")
    team.hosted.says("git push", 1, "scopehooks sync --ahead")
    team.hosted("scopehooks sync --ahead HEAD; git push")


def test_a_sessions_commit_under_hooks_that_had_not_heard_of_the_claim_is_for_review(team):
    team.hosted("scopehooks install --agent claude; git remote set-url origin ../down")
    team.hosted(f"'{FAKE_AGENT}' one 'echo x >> web/cart.js; git commit -qam edit'")
    team.hosted("git remote set-url origin '../the hub'; scopehooks sync --ahead HEAD; git push")
    assert team.hosted.audit("-1") == [("review", FOREIGN)]


def test_a_path_that_the_claim_took_later_was_free(team):
    commit(team, f"{CLAUDE}", "README.md")
    team.person("sleep 1; scopehooks claim web README.md")
    team.hosted("git push")


def test_a_claim_on_a_symbol_leaves_the_rest_of_its_file(team):
    team.settle("lib.py", "def one():\n    return 1\n\n\ndef two():\n    return 2\n")
    team.person("git push -q; scopehooks claim lib lib.py::one")
    team.hosted(f"git pull -q; sed -i.old s/2/22/ lib.py; git commit -qam two {CLAUDE}; git push")
    team.hosted.says(f"sed -i.old s/1/11/ lib.py; git commit -qam one {CLAUDE}; git push", 1, "lib.py::one belongs")


def test_damaged_claims_are_told_and_stop_nobody(team):
    team.hosted("git push -qf origin HEAD:refs/scopehooks/claims")
    commit(team, CLAUDE)
    team.hosted.says("git push", 0, "not checked against the team's claims")
    team.hub.says("scopehooks doctor", 1, "damaged")


def test_protected_paths_hold_without_a_team(served):
    served.write("api/billing/rates.py", "1\n")
    served.person("git add .; git commit -qm rates -m 'Co-authored-by: Claude <noreply@anthropic.com>'")
    served.person.says("git push", 0, "let through", "api/billing/rates.py")
    served.person(f"echo 2 >> api/billing/rates.py; git commit -qam more {CLAUDE}")
    served.person.says("git push", 1, "[protected]")
    served.person(
        f"git reset -q --hard HEAD^; echo 'sweep: always' > .scopehooks/config.yaml; git commit -qam loosen {CLAUDE}"
    )
    served.person.says(
        f"echo 2 >> api/billing/rates.py; git commit -qam more {CLAUDE}; git push", 1, "settings from before"
    )


@pytest.mark.parametrize(
    ("claimed", "written", "expires", "verdict"),
    [
        (-300, -200, 600, "violation"),
        (-300, -50, 600, "review"),  # it may have been widened since
        (-300, -200, -50, "review"),
        (-300, -200, -150, "unchecked"),
        (-50, -50, 600, "unchecked"),
    ],
)
def test_a_commit_from_before_the_refs_history(plain, claimed, written, expires, verdict):
    now = int(time.time())
    claim = TeamClaim("web", "a" * 12, Declaration(("web/",)), now + claimed, now + expires, stamp="b" * 12)
    plain.write(f"../claims/{FILE}", encode(TeamClaims((claim._replace(written_at=now + written),), 1)))
    plain.person(f"cd ../claims; git init -q; git add .; git commit -qm claims; git push -q '../the shop' HEAD:{REF}")
    plain.person(f"echo x >> web/cart.js; git commit -qam edit {CLAUDE} --date @{now - 100}")
    assert plain.person.audit()[0][0] == verdict
