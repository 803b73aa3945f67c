"""What GitHub asks of SARIF and of annotations."""

import json
import re

from sandbox import NO_HOOKS

from scopehooks.model.finding import Rule
from scopehooks.report.audit.rule_descriptions import DESCRIPTIONS


def places(shell, arguments):
    [run] = json.loads(shell.run(f"scopehooks audit --format sarif --fail-on unchecked {arguments}").stdout)["runs"]
    assert all({"shortDescription", "fullDescription", "help"} <= set(rule) for rule in run["tool"]["driver"]["rules"])
    found = [place["physicalLocation"] for result in run["results"] for [place] in [result["locations"]]]
    return [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in found]


def test_each_rule_is_described():
    """Add a new rule to scopehooks/report/audit/rule_descriptions.py."""
    assert [rule for rule in Rule if not all(DESCRIPTIONS.get(rule, [""]))] == []


def test_each_result_is_on_a_changed_line(plain):
    edits = {
        "sed -i.old '5s/$/ edited/' api/orders.py": ("api/orders.py", 5),
        "sed -i.old '2d; 9s/$/ edited/' web/cart.js": ("web/cart.js", 8),
        "sed -i.old '$d' api/orders.py": ("api/orders.py", 19),
        "git rm -q README.md; printf 'a\\0' > web/theme.css": ("web/theme.css", 1),
        "git rm -q docs/intro.md": ("docs/intro.md", 1),
        "chmod +x api/users.py": ("api/users.py", 1),
        "true": (".gitignore", 1),
    }
    for edit, place in edits.items():
        plain.person(f"{edit}; git commit -qa --allow-empty -m 'Edit, or remove'")
        assert places(plain.person, "-1") == [place], edit


def test_a_line_is_followed_to_where_later_commits_put_it(plain):
    plain.person("sed -i.old '5s/$/ edited/' api/orders.py; git commit -qam one")
    plain.person("sed -i.old 1,2d api/orders.py; git commit -qam two")
    assert places(plain.person, "-1 HEAD^") == [("api/orders.py", 3)]


def test_one_big_sweep_does_not_hide_the_other_commits(plain):
    plain.settle(".scopehooks/tasks/api.yaml", "writeSet: [api/]\n")
    commit = f"git add .; {NO_HOOKS} commit -qm edit -m 'Scope-Task: api'"
    plain.person(f"echo TOKEN=abcdef > api/.env; {commit}; echo x >> README.md; {commit}")
    plain.person(f"for n in $(seq 12); do echo $n > web/$n.js; done; {commit}")
    said = plain.person.says("scopehooks audit -3 --format github", 1)
    assert re.findall("::error file=(.*?),", said)[:3] == ["api/.env", "web/1.js", "README.md"]
