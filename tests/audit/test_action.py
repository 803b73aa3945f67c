"""The action's script, on checkouts as GitHub makes them."""

import shutil
import sys

import pytest
import yaml
from sandbox import PROJECT


def act(ci, **given):
    steps = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
    [step] = [step for step in steps if step.get("id") == "audit"]
    scratch = ci.repo.scratch
    files = {"RUNNER_TEMP": scratch, "GITHUB_OUTPUT": scratch / "output", "GITHUB_STEP_SUMMARY": scratch / "summary"}
    variables = dict.fromkeys(step["env"], "") | {"PYTHON": sys.executable, "FAIL_ON": "violation"} | files | given
    ci.variables = {name: str(value) for name, value in variables.items()}
    return ci.run("set -o pipefail\n" + step["run"])


@pytest.mark.parametrize("typed_range", ["", "origin/start..HEAD --since='30 years ago'"])
def test_on_a_shallow_checkout(history, tmp_path, typed_range):
    history.person("git init -q --bare ../hub; git push -q ../hub main main~4:refs/heads/start; scopehooks sync ../hub")
    history.person('git clone -q --depth 1 "file://$PWD/../hub" ../ci; echo "raise SystemExit" > ../ci/scopehooks.py')
    done = act(history.person.at("../ci"), RANGE=typed_range, BASE=history.ids["base"], HEAD=history.ids["unchecked"])
    assert done.returncode == 1 and "::error file=web/cart.js,line=22,title=scopehooks out-of-scope::" in done.stdout
    assert "    4 commits: 1 violation, 1 review, 1 unchecked, 1 clean" in (tmp_path / "summary").read_text()
    assert (tmp_path / "output").read_text() == f"report={tmp_path}/scopehooks-audit.html\n"


@pytest.mark.parametrize(
    ("setting", "status", "said"),
    [
        ("true", 0, "audited 1 commit"),
        ("git config protocol.version 0; git -C '../the shop' update-ref -d refs/pull/7/head", 3, "fetch-depth: 0"),
        ("git fetch -q origin refs/pull/7/head; git remote set-url origin ../gone", 0, "::warning::Manifests"),
        ("git remote set-url origin ../gone", 3, "::error::Commit"),
    ],
)
def test_where_the_head_is_on_no_branch(plain, setting, status, said):
    base, head = plain.person.rev(), plain.person.commit("api/users.py")
    plain.person(f"git update-ref refs/pull/7/head HEAD; git reset -q --hard {base}; git clone -q --no-local . ../ci")
    plain.person(f"cd ../ci; {setting}")
    done = act(plain.person.at("../ci"), BASE=base, HEAD=head, NUMBER=7)
    assert done.returncode == status and said in done.stdout, done.said


def test_a_pull_request_cannot_turn_the_teams_claims_off(hub):
    hub.settle(".scopehooks/config.yaml", "team: origin\n")
    hub.person("git push -q; scopehooks sync; git clone -q ../hub ../ci")
    ci = hub.person.at("../ci")
    ci("git rm -qr .scopehooks; echo x >> web/cart.js; git commit -qam x --author 'Claude <noreply@anthropic.com>'")
    done = act(ci, BASE=hub.person.rev(), HEAD=ci.rev())
    assert done.returncode == 1 and "web/cart.js belongs to task web@" in done.stdout


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_example_workflow(plain):
    workflow = (PROJECT / "examples/audit.yml").read_text()
    plain.write(".github/workflows/remote.yml", workflow)
    plain.write(".github/workflows/local.yml", workflow.replace("your-org/scopehooks@main", "./"))
    plain.write("action.yml", (PROJECT / "action.yml").read_text())
    assert plain.person.says("actionlint", 0) == ""
