"""Overlaps between tasks, and landing them."""

import pytest

CODE = {
    "lib.py": "import os\n\n\ndef first():\n    return 1\n\n\ndef second():\n    return 2\n",
    "user.py": "from lib import first\n\n\ndef use():\n    return first() + 1\n",
}


@pytest.fixture
def person(guarded):
    for path, text in CODE.items():
        guarded.settle(path, text)
    return guarded.person


def finish(person, task, scope, script):
    there = person.at(person.json(f"claim {task} {scope} --worktree")["worktree"])
    there(f"{script}; scopehooks commit -m {task}")
    return there


def overlaps(shell):
    return [(found["kind"], *found["chain"]) for found in shell.json("overlap")["overlaps"]]


def outcomes(shell, arguments):
    return {step["task"]: step["outcome"] for step in shell.json(f"land {arguments}")["order"]}


def test_overlap_gives_the_call_chain_and_draws_it(person):
    person("scopehooks claim one lib.py::first && scopehooks claim two user.py")
    assert overlaps(person) == [("blast_radius", "user.py::use", "lib.py::first")]
    assert "user.py::use" in person("scopehooks overlap --format mermaid")
    assert '"user.py::use" -> "lib.py::first" [label="calls"]' in person("scopehooks overlap --format dot")


def test_overlap_goes_by_what_was_changed(person):
    person("scopehooks claim one lib.py; scopehooks claim two user.py; sed -i 's/return 2/return 3/' lib.py")
    assert overlaps(person) == []
    person("echo 'import lib; lib.second()' >> user.py")
    assert overlaps(person) == [("blast_radius", "user.py::(top-level)", "lib.py::second")]


def test_overlap_outlasts_the_commit_of_a_rename(person):
    person("scopehooks claim one lib.py; scopehooks claim two user.py")
    person("sed -i 's/+ 1/+ 2/' user.py; sed -i 's/def first/def other/' lib.py; scopehooks commit -m x --task one")
    assert overlaps(person) == [("blast_radius", "user.py::use", "lib.py::first")]


def test_what_a_task_merged_in_is_not_its_change(person):
    finish(person, "one", "lib.py::first", "sed -i 's/return 1/return 11/' lib.py")
    two = finish(person, "two", "lib.py::second", "sed -i 's/return 2/return 22/' lib.py")
    two("git merge -q --no-edit one; sed -i 's/return 22/return 23/' lib.py; git commit -qam again")
    assert overlaps(person) == []


def test_landing_twice_at_once_leaves_dirty_files_alone(person):
    finish(person, "one", "lib.py", "sed -i 's/return 1/return 11/' lib.py")
    finish(person, "two", "user.py", "sed -i 's/+ 1/+ 2/' user.py")
    person("echo unfinished >> README.md")
    person("scopehooks land one two -- true & other=$!; scopehooks land one two -- true && wait $other")
    person("grep -q 'return 11' lib.py && grep -q '+ 2' user.py")
    assert person("git status --short; git rev-list --count --merges HEAD") == " M README.md\n1\n"


def test_a_failed_check_keeps_the_branch_and_shows_the_cause(person):
    finish(person, "one", "lib.py", "sed -i 's/def first/def renamed/' lib.py")
    person.refused("scopehooks land one -- python3 -B -c 'import user'", "ImportError")


def test_an_interrupted_landing_moves_nothing_and_can_be_run_again(person):
    finish(person, "one", "lib.py", "sed -i 's/return 1/return 11/' lib.py")
    assert person.run("scopehooks land one -- sh -c 'kill -9 $PPID'").returncode
    person("! grep -q 'return 11' lib.py")
    person("scopehooks land one -- true && grep -q 'return 11' lib.py")


def test_a_dirty_file_in_the_way_is_foreseen_and_what_landed_is_told(person):
    finish(person, "small", "docs/", "echo x >> docs/intro.md")
    finish(person, "big", "lib.py", "sed -i 's/return 1/return 11/' lib.py")
    person("echo '# mine' >> lib.py")
    person.says("scopehooks land big small --dry-run", 0, "uncommitted where main is checked out: lib.py")
    assert outcomes(person, "big small") == {"small": "landed", "big": "blocked"}
    assert "stash" not in person.says("scopehooks land big", 1, "lib.py") and "# mine" in person("cat lib.py")


@pytest.mark.parametrize("is_released", [False, True])
def test_the_advice_after_a_conflict_starts_the_merge(person, is_released):
    finish(person, "one", "lib.py::first", "sed -i 's/import os/import re/' lib.py")
    two = finish(person, "two", "lib.py::second", "sed -i 's/import os/import io/' lib.py")
    person.says("scopehooks land one two --dry-run", 0, "conflicts in: lib.py")
    person("scopehooks release two" if is_released else "true")
    advice = person.says("scopehooks land one two", 1).rpartition("next: ")[2].splitlines()[0]
    person.says(advice.replace("<its paths>", "lib.py::second"), 1, "CONFLICT")
    two("sed -i '/^[<=>]/d' lib.py; git commit -qa --no-edit")
    assert outcomes(person, "two") == {"two": "landed"}


def test_the_same_new_symbol_in_two_tasks_is_told(person):
    finish(person, "one", "lib.py::first", "sed -i '1a def helper(): ...' lib.py")
    finish(person, "two", "lib.py::second", "echo 'def helper(): pass' >> lib.py")
    person.says("scopehooks land one two -n", 0, "also changed by a task above: lib.py::helper")


def test_merges_are_as_git_makes_them(person):
    person.repo.settle(".gitattributes", "README.md merge=union\n")
    finish(person, "notes", "README.md", "echo one >> README.md")
    finish(person, "page", "docs/new.md", "echo x > docs/new.md")
    person("echo two >> README.md; git mv docs manual; git commit -qam move")
    assert outcomes(person, "notes page") == {"notes": "landed", "page": "conflicts"}


def test_a_branch_that_is_being_rebased_is_not_moved(person):
    there = finish(person, "one", "lib.py", "echo >> lib.py")
    person("GIT_SEQUENCE_EDITOR='sed -i.bak s/^pick/edit/' git rebase -qi HEAD~")
    assert outcomes(there, "one") == {"one": "blocked"}
    person("git rebase --continue")


@pytest.mark.parametrize(
    ("before", "after"), [("git switch -qc own", "scopehooks release one"), ("true", "git switch -q --detach main")]
)
def test_a_task_lands_from_wherever_its_commits_are(person, before, after):
    finish(person, "one", "lib.py", f"{before}; echo >> lib.py")(after)
    assert outcomes(person, "one") == {"one": "landed"} and person.changed() == {"lib.py"}


def test_the_check_gets_the_tasks_resources(person):
    finish(person, "one", "lib.py --need db:partitioned", "echo >> lib.py")
    person("scopehooks land one -- sh -c 'env | grep -q ^SCOPEHOOKS_RESOURCE_DB='")


def test_overlap_sees_an_uncommitted_edit_to_a_shared_file(person):
    finish(person, "one", "lib.py::first", "sed -i 's/return 1/return 3/' lib.py")
    person.at(person.json("claim two user.py --shared lib.py --worktree")["worktree"])(
        "sed -i 's/return 1/return 4/' lib.py"
    )
    assert overlaps(person)[0][0] == "direct"


def test_what_a_released_tasks_worktree_went_on_to_is_not_landed(person):
    there = finish(person, "one", "lib.py", "echo >> lib.py")
    there("scopehooks release one; git switch -qc experiment main")
    there.commit("user.py")
    assert outcomes(person, "one") == {"one": "landed"} and person.changed() == {"lib.py"}
