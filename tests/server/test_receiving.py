"""What a server refuses, and what it lets through."""

import re

import pytest
from sandbox import NO_HOOKS

AS_API = "-m 'Scope-Task: api'"
SWEEP = f"echo x | tee -a api/users.py web/cart.js; {NO_HOOKS} commit -qam sweep {AS_API}"


def refused(repo, *words, push="git push"):
    """What the server said, which has left its refs and objects as they were."""
    look = "git for-each-ref; find objects -type f | sort"
    before = repo.hub(look)
    said = re.sub(r"(?m)^remote: (.*?) *$", r"\1", repo.person.says(push, 1, "next: ", *words))
    assert repo.hub(look) == before
    return said


def test_the_advice_lands_the_rest_of_a_commit(served):
    served.person(SWEEP)
    said = refused(served, "push to main refused [out-of-scope]", "web/cart.js is outside what the task declared")
    served.person.obey(said)
    served.person("git push")
    assert served.hub.changed() == {"api/users.py"} and served.person("git status -s") == " M web/cart.js\n"


def test_the_advice_works_under_the_hooks(served):
    served.person(f"scopehooks install; {SWEEP}")
    served.person.obey(refused(served))
    served.person("git push origin main refs/notes/scopehooks")
    assert served.hub.changed() == {"api/users.py"}


def test_the_advice_does_nothing_on_another_branch(served):
    served.person(f"{SWEEP}; git switch -qc other HEAD~2")
    command = re.search("next: (.*)", refused(served, push="git push origin main"))[1]
    before = served.snapshot()
    assert served.person.run(command).returncode and served.snapshot() == before


def test_the_advice_for_a_commit_behind_a_merge_keeps_what_the_merge_brought(served):
    served.person("git clone -q '../the hub' ../other; cd ../other; echo y >> README.md; git commit -qam y; git push")
    served.person(f"{SWEEP}; git pull -q --no-rebase --no-edit")
    served.person.obey(refused(served))
    assert served.person("git status -s") == "M  api/users.py\n M web/cart.js\n"
    served.person(f"git commit -qm mine {AS_API}; git push")


def test_a_tag_passes_and_does_not_carry_a_commit_onto_a_branch(served):
    served.person(f"{SWEEP}; git tag -am v1 v1; git push origin v1 HEAD:refs/scopehooks/x HEAD:refs/notes/other")
    refused(served, "web/cart.js")


def test_commits_that_a_branch_has_are_not_judged_again(served):
    served.person(SWEEP)
    served.hub(f"git config --add scopehooks.allow {served.person.rev()[:9]}")
    served.person("git push")
    served.hub("git config --unset scopehooks.allow")
    served.person("echo y >> README.md; git commit -qam y; git push origin main main:topic; git push origin :topic")


def test_notes_in_the_same_push_are_read(served):
    served.person("scopehooks install; scopehooks claim api docs/")
    served.api.commit("docs/intro.md")
    refused(served, "No manifest came with it")
    served.person("git push origin main refs/notes/scopehooks")


def test_an_override_passes_once_its_manifest_is_sent_as_advised(served):
    served.person(
        f"scopehooks install; scopehooks claim api; {SWEEP.replace(NO_HOOKS, 'SCOPEHOOKS_OVERRIDE=agreed git')}"
    )
    served.person(re.search("`(scopehooks sync .*)`", refused(served))[1] + "; git push")


def test_a_manifest_in_the_same_push_must_fit_its_commit(served):
    served.person("scopehooks install")
    served.person.commit("README.md")
    served.person(f"echo x >> web/cart.js; {NO_HOOKS} commit -qam x; git notes --ref scopehooks copy HEAD^ HEAD")
    refused(served, "[manifest-mismatch]", push="git push origin main refs/notes/scopehooks")


@pytest.mark.parametrize(
    ("weakening", "path", "branch"),
    [
        ("git rm -q .scopehooks/config.yaml", "api/billing/rates.py", "main"),
        ("echo 'protected: [' > .scopehooks/config.yaml", "api/billing/rates.py", "topic"),
        ("echo 'writeSet: [api/, web/]' > .scopehooks/tasks/api.yaml", "web/cart.js", "topic"),
        ("git rm -qr .scopehooks", "web/cart.js", "main"),
    ],
)
def test_a_push_cannot_weaken_its_settings(served, weakening, path, branch):
    served.person(f"{weakening}; git commit -qam loosen")
    served.person(f"mkdir -p api/billing; echo x >> {path}; git add .; git commit -qm x {AS_API}")
    said = refused(served, path, "settings from before", push=f"git push origin main:{branch}")
    served.person(re.search("`(git push .*)`", said)[1].replace("<remote>", "origin"))
    served.person(f"git push origin main:{branch}")


def test_a_new_task_file_can_come_with_its_work(served):
    served.person("echo 'writeSet: [web/]' > .scopehooks/tasks/web.yaml; git add .; git commit -qm plan")
    served.person("echo x >> web/cart.js; git commit -qam x -m 'Scope-Task: web'; git push")


def test_history_from_before_the_hook_is_taken_as_it_is(served):
    secret = "echo TOKEN=abcdef > {0}/.env; git add .; git commit -qm oops"
    served.person("export GIT_AUTHOR_DATE='2020-01-01 00:00Z'; " + secret.format("api"))
    served.person.says("git push", 0, "let through", "api/.env")
    served.person(secret.format("web"))
    refused(served, "web/.env", "[protected]")


def test_the_first_push_of_a_long_history(plain):
    commit = "commit refs/heads/main\ncommitter T <t@x> 1600000000 +0000\ndata 0\n{}M 644 inline {}\ndata <<E\n{}\nE\n"
    stream = commit.format("from refs/heads/main^0\n", ".env", "TOKEN=abcdef")
    stream += "".join(commit.format("", "log.txt", number) for number in range(600))
    assert not plain.person.run("git fast-import --quiet", stream).returncode
    plain.person("git init -q --bare ../hub; cd ../hub; scopehooks install --server; scopehooks doctor")
    plain.person.says("git push ../hub main", 0, ".env")
    assert plain.person.at("../hub").rev() == plain.person.rev()


def test_a_fault_refuses_branches_in_words_and_lets_tags_through(served):
    served.hub("sed -i.old 's|^python=.*|python=/gone/python|' hooks/pre-receive")
    served.person("echo y >> README.md; git commit -qam y; git push origin HEAD~1:refs/tags/v1")
    refused(served, "could not check this push", "still in your clone", "doctor")
    served.hub.obey(served.hub.says("scopehooks doctor", 1, "FAIL", "/gone/python"))
    served.person("git push")


def test_a_subject_stays_text(served):
    served.write("web/[a] $(x)\x1b[2J", "x\n")
    served.person(f"echo x >> api/users.py; git add .; git commit -qm $'\\e[2J\\rnext: rm' {AS_API}")
    said = refused(served)
    assert "\x1b" not in said
    served.person.obey(said)
    assert served.person.changed() == {"api/users.py"}
