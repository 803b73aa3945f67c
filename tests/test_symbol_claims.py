"""Claims on symbols, overlaps between tasks, and landing."""

import json

import pytest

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


def finish(person, task, path, edit):
    folder = json.loads(person.run(f"scopehooks claim {task} {path} --worktree --format json").stdout)["worktree"]
    person(f"cd '{folder}' && sed -i '{edit}' {path} && SCOPEHOOKS_TASK={task} git commit -qam {task}")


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


def test_overlap_gives_the_call_chain(person):
    person("scopehooks claim one m.py::first && scopehooks claim two user.py")
    (found,) = json.loads(person.run("scopehooks overlap --format json").stdout)["overlaps"]
    assert found["kind"] == "blast_radius" and sorted(found["tasks"]) == ["one", "two"]
    assert "user.py::use" in person.run("scopehooks overlap --format mermaid").stdout


def test_landing_twice_at_once_leaves_dirty_files_alone(person):
    finish(person, "one", "m.py", "s/return 1/return 11/")
    finish(person, "two", "user.py", "s/+ 1/+ 2/")
    person("echo unfinished >> m.go")
    person("scopehooks land one two -- true & other=$!; scopehooks land one two -- true && wait $other")
    person("grep -q 'return 11' m.py && grep -q '+ 2' user.py")
    assert person.run("git status --short").stdout == " M m.go\n"
    assert person.run("git rev-list --count --merges HEAD").stdout == "1\n"


def test_a_failed_check_keeps_the_branch_and_shows_the_cause(person):
    finish(person, "one", "m.py", "s/def first/def renamed/")
    before = person.run("git rev-parse HEAD").stdout
    done = person.run("scopehooks land one -- python3 -B -c 'import user'")
    assert done.returncode == 1 and "ImportError" in done.stdout + done.stderr
    assert person.run("git rev-parse HEAD").stdout == before


def test_an_interrupted_landing_moves_nothing_and_can_be_run_again(person):
    finish(person, "one", "m.py", "s/return 1/return 11/")
    assert person.run("scopehooks land one -- sh -c 'kill -9 $PPID'").returncode
    person("! grep -q 'return 11' m.py")
    person("scopehooks land one -- true && grep -q 'return 11' m.py")


def test_a_file_that_does_not_parse_is_judged_whole(person):
    person("scopehooks claim one m.py::first")
    refused = person.run("sed -i 's/return 1/return (1/' m.py && SCOPEHOOKS_TASK=one git commit -qam broken")
    assert refused.returncode and "judged whole" in refused.stderr


def test_an_edit_of_another_symbol_is_denied_before_it_runs(person):
    person("scopehooks claim one m.py::first")
    root = person.run("pwd").stdout.strip()

    def answer(old):
        edit = {"file_path": f"{root}/m.py", "old_string": old, "new_string": "return 3"}
        call = {"session_id": "s", "hook_event_name": "PreToolUse", "cwd": root, "tool_name": "Edit"}
        payload = json.dumps(call | {"tool_input": edit})
        return person.run(f"echo '{payload}' | SCOPEHOOKS_TASK=one scopehooks agent-hook claude").stdout

    assert "deny" not in answer("return 1")
    assert "m.py::second" in answer("return 2")
