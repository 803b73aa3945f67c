"""Claims on symbols."""

import json
import re

import pytest
from sandbox import NO_HOOKS

SOURCES = {
    "m.py": "def first():\n    return 1\n\n\ndef second():\n    return 2\n",
    "m.ts": "export const first = () => {\n  return 1;\n};\n\nexport function second() {\n  return 2;\n}\n",
    "m.js": "function first() {\n  return 1;\n}\n\nfunction second() {\n  return 2;\n}\n",
    "m.go": "package m\n\nfunc first() int {\n\treturn 1\n}\n\nfunc second() int {\n\treturn 2\n}\n",
    "m.rs": "fn first() -> i32 {\n    return 1;\n}\n\nfn second() -> i32 {\n    return 2;\n}\n",
    "M.java": "class M {\n  int first() {\n    return 1;\n  }\n\n  int second() {\n    return 2;\n  }\n}\n",
}


def write(shell, name, text):
    shell(f"cat > {name} <<'END'\n{text}END")


@pytest.fixture
def person(guarded):
    shell = guarded.person
    for name, text in SOURCES.items():
        write(shell, name, text)
    write(shell, "user.py", "from m import first\n\n\ndef use():\n    return first() + 1\n")
    shell("git add . && git commit -qm code")
    return shell


def in_worktree(person, task, scope):
    return person.at(person.json(f"claim {task} {scope} --worktree")["worktree"])


@pytest.mark.parametrize("name", SOURCES)
def test_a_commit_is_held_to_its_symbol(person, name):
    symbol = "M.first" if name == "M.java" else "first"
    person(f"scopehooks claim one {name}::{symbol}")
    person(f"sed -i 's/return 1/return 11/' {name} && SCOPEHOOKS_TASK=one git commit -qam mine")
    assert person.manifest("HEAD")["files"][0]["symbols"] == [symbol]
    refused = person.run(f"sed -i 's/return 2/return 22/' {name} && SCOPEHOOKS_TASK=one git commit -qam stray")
    assert refused.returncode and "second" in refused.stderr


def test_a_mistyped_symbol_gets_the_nearest_name(person):
    done = person.run("scopehooks claim one m.py::frist")
    assert "first" in done.stdout + done.stderr


def test_one_colon_is_no_path(person):
    person.says("scopehooks claim one m.py:first", 2, "m.py::first")


def test_doctor_finds_a_mistyped_symbol(person):
    person.repo.settle(".scopehooks/config.yaml", "invariants: {x: {covers: ['m.py::frist', user.py]}}\n")
    person.repo.settle(".scopehooks/tasks/one.yaml", "writeSet: ['m.py::secnod']\n")
    person.says("scopehooks doctor", 1, "no symbol frist", "no symbol secnod")


def test_a_file_that_does_not_parse_is_judged_whole(person):
    one = in_worktree(person, "one", "m.py::first")
    one("sed -i 's/return 1/return (1/' m.py")
    assert "[sweep]" not in one.refused("git commit -qam broken", "judged whole", "near line", "claim one <file>")
    one("scopehooks claim one m.py; git commit -qam broken")


def test_a_symbol_that_a_task_added_stays_its_own(person):
    one = in_worktree(person, "one", "m.py::first")
    one("echo 'def helper(): return 5' >> m.py; git commit -qam add; sed -i s/5/6/ m.py; git commit -qam edit")
    one("sed -i s/6/7/ m.py; git commit -qa --amend --no-edit")
    assert one.audit("-2") == [("clean", set())] * 2


@pytest.mark.parametrize(
    "script",
    [
        "git merge one || git checkout --ours m.py; git add m.py; git commit --no-edit",
        "git merge one || git checkout --ours m.py; git add m.py; scopehooks commit",
        "git merge -s ours --no-edit one",
        "git rebase one || git checkout --theirs m.py; git add m.py; git rebase --continue",
    ],
)
def test_resolving_a_conflict_cannot_drop_another_tasks_symbol(person, script):
    for task, symbol, n in (("one", "first", 1), ("two", "second", 2)):
        there = in_worktree(person, task, f"m.py::{symbol}")
        there(f"sed -i -e '1i import {task}' -e 's/return {n}/return {n}{n}/' m.py; git commit -qam {task}")
    tip = there.rev()
    assert "return 11" in there.obey(there.says(f"{{ {script}; }} || exit 1", 1, "m.py::first", "[undoes-work]"))
    assert there.rev("two") == tip


@pytest.mark.parametrize(("start", "end"), [("merge", "commit --no-edit"), ("rebase", "rebase --continue")])
def test_a_conflict_in_the_imports_can_be_resolved(person, start, end):
    for task, symbol, n in (("one", "first", 1), ("two", "second", 2)):
        there = in_worktree(person, task, f"m.py::{symbol}")
        there(f"sed -i -e '1i import {task}' -e 's/return {n}/return {n}{n}/' m.py; git commit -qam {task}")
    there(f"git {start} one || sed -i '/^[<=>]/d' m.py; git add m.py; git {end}")
    assert there("grep -c 'return 11\\|return 22' m.py") == "2\n" and there.audit()[0][0] == "clean"


def test_only_its_holder_approves_a_shared_symbol(person):
    person.repo.settle("m.py", SOURCES["m.py"] + "\n\ndef third():\n    return 3\n")
    bystander, holder = in_worktree(person, "three", "m.py::third"), in_worktree(person, "two", "m.py::second")
    asker = in_worktree(person, "one", "user.py --shared m.py::second")
    asker("sed -i 's/return 2/return 22/' m.py")
    asker.refused("git commit -qam x", "m.py::second", "approval from task two")
    bystander.says("scopehooks approve one m.py", 1, "only task two")
    holder("scopehooks approve one m.py")
    asker("scopehooks commit -m x; scopehooks release one")
    assert asker.classes() == {"m.py": "shared-approved"}


def test_a_protected_symbol_is_named(person):
    one = in_worktree(person, "one", "m.py --protect m.py::second")
    one("sed -i 's/return 1/return 11/' m.py; scopehooks commit -m fine; sed -i 's/return /return -/' m.py")
    for commit in ("git commit -qam x", "scopehooks commit -m x"):
        one.refused(commit, "m.py::second", "[protected]", "Undo your edit")


def test_a_symbol_in_the_read_set_is_told_only_when_it_changes(person):
    person("scopehooks claim api api/ --read m.py::first")
    commit = "echo x >> api/users.py; scopehooks commit -m x --task api"
    person("sed -i 's/return 2/return 22/' m.py; git commit -qam other")
    assert "m.py" not in person.says(commit, 0)
    person("sed -i 's/return 1/return 11/' m.py; git commit -qam it")
    person.says(commit, 0, "read them again: m.py")


def test_audit_holds_a_commit_to_its_symbols(person):
    one = in_worktree(person, "one", "m.py::first m.py::second m.ts::first")
    one("sed -i 's/return 1/return 11/' m.py; git commit -qam mine")
    assert re.search(r"m.py::first +1 file\n +m.py::second +untouched", one("scopehooks audit -1"))
    one(f"sed -i 's/return 2/return 22/' m.ts; {NO_HOOKS} commit -qam stray -m 'Scope-Task: one'")
    one.says("scopehooks audit -1", 1, "m.ts::second")


def test_a_path_claim_loads_no_parser(person):
    person(
        "scopehooks claim one m.py; echo '# x' >> m.py; mkdir ../traps; echo 'raise SystemExit(9)' > ../traps/tree_sitter.py"
    )
    person("PYTHONPATH=../traps SCOPEHOOKS_WORKER=0 scopehooks commit -m x --task one")
    person.says("PYTHONPATH=../traps SCOPEHOOKS_WORKER=0 scopehooks claim two m.go::first", 9)


def test_edits_are_held_to_symbols_before_they_run(person):
    one = in_worktree(person, "one", "m.py::first")

    def denial(old, new, **more):
        edit = {"file_path": f"{one.directory}/m.py", "old_string": old, "new_string": new, **more}
        call = {"session_id": "s", "hook_event_name": "PreToolUse", "cwd": str(one.directory), "tool_name": "Edit"}
        said = one.run("scopehooks agent-hook claude", json.dumps(call | {"tool_input": edit})).stdout
        return said if '"deny"' in said else ""

    assert not denial("return 1", "return 3")
    assert "m.py::second" in denial("return 2", "return 3")
    assert "m.py::second" in denial("return ", "return -", replace_all=True)
    one("sed -i 's/$/\\r/' m.py")
    assert "m.py::second" in denial("second():\n    return 2", "second():\n    return 3")
    one("sed -i 's/return 2/return 22/' m.py; echo 'def helper(): return 5' >> m.py")
    assert not (denial("return 22", "return 2") or denial("return 5", "return 6") or denial("return 1", "return 3"))
