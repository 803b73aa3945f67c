"""Which task each file of a merge or a squash is put down to."""

import re

from sandbox import NO_HOOKS

BOTH = "-m Squash -m 'Scope-Task: api' -m 'Scope-Task: web'"


def credits(shell):
    [commit] = shell.json("audit -1")["commits"]
    return {file["path"]: (file["actor"], file["task"]) for file in commit["files"]}


def touched(shell):
    tasks = shell.json("audit -1")["tasks"]
    return {t["task"]: (sum(d["files"] for d in t["declared"]), t["outside"]) for t in tasks}


def test_a_merge_is_credited_only_with_what_it_adds(apart):
    apart.api("git merge -q --no-commit main; echo more >> api/users.py; git commit -qam Merge")
    assert credits(apart.api) == {"api/users.py": ("task", "api"), "web/cart.js": (None, None)}
    assert touched(apart.api) == {"api": (1, [])}


def test_a_squash_with_no_manifests_goes_by_declarations(plain):
    for task in ("api", "web"):
        plain.settle(f".scopehooks/tasks/{task}.yaml", f"writeSet: [{task}/]\nsharedSet: [schema/]\n")
    plain.person(f"echo x | tee -a api/users.py web/cart.js schema/order.json README.md; git commit -qa {BOTH}")
    assert credits(plain.person) == {
        "api/users.py": ("task", "api"),
        "web/cart.js": ("task", "web"),
        "schema/order.json": ("unknown", None),
        "README.md": ("unknown", None),
    }
    assert touched(plain.person) == {"api": (1, []), "web": (1, [])}
    assert "OUTSIDE" not in plain.person.says("scopehooks audit -1", 1, "README.md is outside")


def test_a_forges_squash_goes_by_the_manifests_that_it_replaced(repo):
    repo.api.commit("api/orders.py")
    repo.web.commit("web/cart.js")
    repo.person.commit("docs/intro.md")
    repo.api("echo x >> README.md; scopehooks claim api --adopt README.md; scopehooks commit -qm Adopt")
    repo.person(f"{NO_HOOKS} reset -q --soft HEAD~4; {NO_HOOKS} commit -q {BOTH}")
    assert credits(repo.person) == {
        "api/orders.py": ("task", "api"),
        "README.md": ("task", "api"),
        "web/cart.js": ("task", "web"),
        "docs/intro.md": ("person", None),
    }
    assert touched(repo.person) == {"api": (2, []), "web": (1, [])}


def test_a_squash_under_the_hooks_is_not_blamed_for_a_crossing_that_it_carries(apart):
    apart.api(f"echo x >> README.md; {NO_HOOKS} commit -qam swept -m 'Scope-Task: api'")
    apart.web("git merge -q --squash api; echo more >> web/theme.css; git commit -qam Squash")
    assert credits(apart.web) == {
        "api/orders.py": ("task", "api"),
        "README.md": ("unknown", None),
        "web/theme.css": ("task", "web"),
    }
    assert touched(apart.web) == {"api": (1, []), "web": (1, [])}
    assert apart.web.audit()[0] == ("violation", {("out-of-scope", "README.md")})
    assert len(apart.web.audit("-1 --task api")) == 1


def test_a_busy_task_does_not_read_as_untouched(plain):
    plain.settle(".scopehooks/tasks/web.yaml", "writeSet: [a/, b/, c/, d/, e/, f/, g/, web/]\n")
    plain.person("echo x >> web/cart.js; git commit -qam Edit -m 'Scope-Task: web'")
    assert re.search(r"web/ +1 file", plain.person("scopehooks audit -1"))
