"""The server's hook, beside those that were there."""

import pytest

THEIRS = '#!/bin/sh\n. "$(dirname "$0")/words"\necho "$(basename "$0") $word $(cat)"\n[ ! -e closed ]\n'
RUNNER = '#!/bin/sh\ndata=$(cat)\nfor hook in "$0".d/*; do echo "$data" | "$hook" || exit; done\n'


@pytest.fixture
def bare(plain):
    plain.person("git init -q --bare --template= ../hub; mkdir ../hub/hooks")
    return plain.person.at("../hub")


def test_an_earlier_hook_still_runs_and_is_put_back(plain, bare):
    plain.write("../hub/hooks/pre-receive", THEIRS, executable=True)
    plain.write("../hub/hooks/words", "word=saw\n")
    files = "find . -path ./objects -prune -o -path ./refs -prune -o -print | sort; cat hooks/pre-receive"
    before = bare(files)
    bare("scopehooks install --server; scopehooks install --server; scopehooks doctor; touch closed")
    plain.person.says("git push ../hub main", 1, f"pre-receive saw {'0' * 40} {plain.person.rev()} refs/heads/main")
    bare("rm closed")
    plain.person.says("git push ../hub main:refs/tags/v1", 0, "pre-receive saw")
    bare("scopehooks uninstall")
    assert bare(files) == before


@pytest.mark.parametrize("folder", ["hooks", "custom_hooks"])
def test_a_forge_gets_one_more_file(plain, bare, folder):
    plain.write(f"../hub/{folder}/pre-receive", RUNNER, executable=True)
    bare(f"mkdir -p hooks/pre-receive.d; scopehooks install --server; test -x {folder}/pre-receive.d/scopehooks")
    assert plain.read(f"../hub/{folder}/pre-receive") == RUNNER
    bare.says("scopehooks doctor", 0, "the server's hook fires")
    bare(f"scopehooks uninstall; test ! -e {folder}/pre-receive.d/scopehooks")


def test_doctor_finds_a_replaced_hook_and_repairs_it(plain, bare):
    bare.says("scopehooks doctor", 1, "next: scopehooks install --server")
    bare("scopehooks install --server")
    plain.write("../hub/hooks/pre-receive", "#!/bin/sh\necho newcomer\n", executable=True)
    bare.says("scopehooks doctor", 1, "replaced")
    bare("scopehooks doctor --repair")
    plain.person.says("git push ../hub main", 0, "newcomer")


def test_places_that_it_does_not_go(plain, bare):
    plain.person.says("scopehooks install --server", 2, "bare repository")
    bare.says("git config core.hooksPath ../everyones; scopehooks install --server", 1, "may share")
    assert not (plain.scratch / "everyones").exists()
