"""One entry in `.pre-commit-config.yaml`, under the real pre-commit and prek."""

import os
import shutil
import subprocess
import time

import pytest
from sandbox import PROJECT, TOOLS, finish, sealed_environment

# Waits while ../hold exists, so that a test can act during the run.
USER_HOOK = """#!/bin/sh
echo "$@" >> ../ran
while [ -e ../hold ]; do sleep 0.05; done
if grep -qs UNTIDY "$@"; then echo tidy > "$1"; git add "$1"; fi
! grep -qs FORBIDDEN "$@"
"""
USER_ENTRY = "- repo: local\n  hooks: [{id: lint, name: lint, language: system, entry: ./lint}]\n"


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """The project as it is on the disk, in a repository of its own."""
    scratch = tmp_path_factory.mktemp("source")
    copy = scratch / "scopehooks"
    for name in ("scopehooks", "hooks"):
        shutil.copytree(PROJECT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, copy)
    script = "git init -q; git add .; git commit -qm source; git tag v0.0"
    subprocess.run(["sh", "-ec", script], cwd=copy, env=sealed_environment(scratch / "home"), check=True)
    return copy


@pytest.fixture(params=["pre-commit", "prek"])
def managed(request, plain):
    plain.manager = request.param
    plain.write("lint", USER_HOOK, executable=True)
    plain.write(".pre-commit-config.yaml", "repos:\n" + USER_ENTRY)
    for task in ("api", "web"):
        plain.write(f".scopehooks/tasks/{task}.yaml", f"writeSet: [{task}/]\n")
    plain.person(f"git add .; git commit -qm setup; {plain.manager} install")
    return plain


@pytest.fixture
def native(managed):
    managed.person("scopehooks install")
    managed.web("echo one >> web/cart.js; git add web; echo two >> web/cart.js; echo one >> web/theme.css")
    return managed


def edits_survive(repo, command):
    """Task web edits its files while the framework runs for task api."""
    repo.person("touch ../hold; rm -f ../ran")
    before = repo.read("web/cart.js"), repo.read("web/theme.css")
    process = repo.api.start(command)
    while process.poll() is None and not (repo.scratch / "ran").exists():
        time.sleep(0.02)
    during = repo.read("web/cart.js"), repo.read("web/theme.css")
    repo.web("echo meanwhile >> web/theme.css; rm ../hold")
    done = finish(process)
    assert done.returncode == 0 and len(repo.read("../ran").splitlines()) == 1, done.said
    return during == before and repo.read("web/theme.css") == before[1] + "meanwhile\n"


@pytest.mark.parametrize("commit", ["git commit -m x api", "scopehooks commit -m x"])
def test_no_stash_beside_a_neighbour(native, commit):
    assert edits_survive(native, f"echo a >> api/users.py; {commit}")
    native.person(f"{native.manager} install")
    assert edits_survive(native, f"echo a >> api/users.py; {commit}")


def test_a_file_marked_to_be_added_does_not_upset_it(native):
    native.web("echo new > web/new.js; git add -N web/new.js; git reset -q web/cart.js")
    native.api("echo a >> api/users.py; git add api; echo precious >> api/users.py; git commit -m x")
    assert native.read("api/users.py").endswith("precious\n") and " A web/new.js" in native.web("git status -s")


def test_no_stash_behind_a_wrapper(managed):
    managed.person(f"{managed.manager} uninstall; echo '{managed.manager} run' > ../wrapper")
    managed.write(".git/hooks/pre-commit", "#!/bin/sh\nsh ../wrapper\n", executable=True)
    managed.person("scopehooks install; echo one >> web/cart.js")
    assert edits_survive(managed, "echo a >> api/users.py; git commit -m x api")


def test_no_stash_at_other_stages(native):
    native.write(".pre-commit-config.yaml", "repos:\n" + USER_ENTRY.replace("entry:", "stages: [commit-msg], entry:"))
    native.person(f"{native.manager} install -t commit-msg; git commit -nqm stage .pre-commit-config.yaml")
    assert edits_survive(native, "echo a >> api/users.py; git commit -m x api")
    assert "Scope-Task: api" in native.api("git log -1")


def test_installed_again_with_no_index_write_to_warn_us(native):
    native.person("git reset -q; echo a >> api/users.py; git add api; sleep 1.1; git write-tree; git status")
    native.person(f"{native.manager} install")
    assert edits_survive(native, "git commit -m x || git commit -m x")


def test_hooks_judge_what_is_staged_and_can_restage(native):
    native.web("git reset -q")
    native.api.says("echo FORBIDDEN > api/users.py; git add api; echo fine > api/users.py; git commit -m x", 1, "lint")
    assert native.read("api/users.py") == "fine\n"
    native.api("echo UNTIDY > api/users.py; git add api; git commit -qm x")
    assert (
        native.api("git show HEAD:api/users.py; git status --short api; git ls-files -v | grep -v ^H || :") == "tidy\n"
    )


def test_uninstall_gives_the_framework_back(native):
    native.person("scopehooks uninstall; git reset -q --hard")
    native.person.says("echo FORBIDDEN >> README.md; git commit -am x", 1, "lint")


def test_whole_life_from_the_entry_alone(managed, source, tmp_path):
    repo, manager = managed, managed.manager
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in (manager, "uv"):
        (tools / name).symlink_to(os.path.join(TOOLS, name))
    folders = [folder for folder in repo.env["PATH"].split(os.pathsep) if not os.path.exists(f"{folder}/scopehooks")]
    repo.env["PATH"] = os.pathsep.join([str(tools), *folders])
    repo.write(
        ".pre-commit-config.yaml", f"repos:\n- {{repo: {source}, rev: v0.0, hooks: [id: scopehooks]}}\n{USER_ENTRY}"
    )

    repo.person.says(f"{manager} run --all-files scopehooks", 0, "first time")
    assert not (repo.root / ".git/scopehooks-hooks").exists()
    repo.person.says("git commit -am 'Add scopehooks'", 0, "installed its own git hooks")
    assert repo.person.manifest()["actor"] == "person"

    repo.web("echo one >> web/theme.css; echo a >> api/users.py")
    repo.api.obey(repo.api.refused("git commit -nam x", "web/theme.css"))
    repo.api.refused("git commit --amend -m y", "[amend-wip]")

    repo.person(f"{manager} clean")
    assert edits_survive(repo, "echo a >> api/users.py; git commit -m x api")
    assert repo.api.manifest()["task"] == "api"

    repo.write(".pre-commit-config.yaml", "repos:\n" + USER_ENTRY)
    repo.api.refused("git commit -nm x web", "web/theme.css")
    repo.person.says("git commit -m 'Drop scopehooks' .pre-commit-config.yaml", 0, "removed themselves")
    assert not (repo.root / ".git/scopehooks-hooks").exists()
    repo.person.says("echo FORBIDDEN >> README.md; git commit -am x", 1, "lint")
