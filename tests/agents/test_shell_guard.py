"""A command is denied only when it would take or destroy someone else's work, or turn the hooks off."""

import random
import shlex
import subprocess

import pytest
from agent import Agent

from scopehooks.agents.shell import reader

DENIED = r"""
git add -A
git add -u
git add docs
git add '*.js'
git commit -am x
git commit -m x -- web
git add api && git commit -am x
git reset --hard
git checkout -- .
git checkout web/cart.js
git checkout HEAD -- docs
git checkout -f
git switch --discard-changes -c other
git restore :/
git restore -SW web
git clean -fd
git clean -ffdx -e '*.log' web
git stash
git stash push -u -m 'all of it'
git stash -- web
git diff --name-only HEAD~ HEAD | xargs git restore
git checkout -- "$(sh ../pick)"
git clean -f $(cat ../list)
git checkout --forc main
git reset --ha
git rm -n --no-dry-run -f web/cart.js
echo web/cart.js | git restore --pathspec-from-file=-
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=alias.wipe GIT_CONFIG_VALUE_0=reset git wipe --hard
git checkout -m main
sh ../make-patch | git apply -R
git pull --rebase --autostash
git -c rebase.autoStash=true rebase HEAD
git rm -f web/cart.js
git mv web site
git checkout-index -fa
git read-tree -u --reset HEAD
git wipe
git -c alias.x='!git clean -fd' x
cd web && git restore cart.js
cd api; cd ../web; rm *.js
(cd web; git checkout .)
pushd web; popd; rm -r web
git -C api -C .. checkout web
cd "$(git rev-parse --show-toplevel)/web" && rm cart.js
bash -lc 'git -C web checkout .'
env A=1 timeout 5 nice -n 3 /usr/bin/git reset --hard
sudo -u me sh -c "rm \"web/new file.js\""
uv run git reset --hard
eval "git reset --hard"
echo $(git reset --hard)
if true; then git reset --hard; fi
undo() { git restore "$1"; }; undo web
for f in api/users.py web/cart.js; do git restore "$f"; done
d=web; rm -rf "$d"
rm web/{cart,other}.js
rm web/new\ file.js
rm -rf "$PWD"
rm -rf ..
echo web/cart.js | xargs rm
find . -name '*.js' -delete
find web -type f -exec rm {} +
mv web/cart.js /tmp
mv README.md web/cart.js
cp api/users.py docs/intro.md
sed -i s/b/a/ web/cart.js
sed -i.bak -e s/b/a/ api/users.py web/cart.js
sed -i '' s/b/a/ web/cart.js
perl -pi -e s/b/a/ web/cart.js
echo x > web/cart.js
true && echo x > docs/intro.md
cd web && make &> cart.js
> web/cart.js
echo x | tee web/cart.js
truncate -s 0 web/cart.js
dd if=/dev/null of=web/cart.js
git 2>/dev/null reset --hard
git reset >/dev/null --hard
git checkout -- $(git diff --name-only)
git diff --name-only | xargs git checkout --
git ls-files -o --exclude-standard | grep -v nothing | cat; git ls-files -m | xargs rm
find . -name '*.js' | xargs rm
find . -name '*.js' -not -path './node_modules/*' -delete
cd "${PROJECT:-.}" && git reset --hard
cd absent 2>/dev/null || true; rm -rf web
cd web || cd api; rm cart.js
rsync -a --delete docs/ web/
cd web && ls 2>&1 | head -3 && git checkout -- cart.js
cd web && ls 2>&1 | sort 2>&1 | head -3; rm cart.js
d=web && ls 2>/dev/null | head && rm -r $d
cd api && true | false || git reset --hard
cd api && (false) || git reset --hard
mkdir -p build && cd build && git reset --hard
npm test; cd frontend 2>/dev/null; git reset --hard
t=$(mktemp); sed s/b/a/ web/cart.js > "$t" && mv "$t" web/cart.js
git diff | git apply -R
git diff -- web | patch -R -p1
git diff --name-only | while read f; do git checkout -- "$f"; done
git diff --name-only -- web | xargs git restore
git diff --name-only --diff-filter=M | grep '\.js$' | xargs git restore
git restore $(git diff --name-only 2>/dev/null | sort)
find web -name '*.js' -exec perl -pi -e s/b/a/ {} +
find web -name cart.js -exec git checkout -- {} \;
find web -maxdepth 1 -name '*.js' -delete
files=(api/new.py "web/new file.js"); rm "${files[@]}"
printf '%s\n' api/new.py web/cart.js | xargs rm
trap 'git checkout .' EXIT; pytest
cd "$(git rev-parse --show-toplevel 2>/dev/null || pwd)" && git reset --hard
if false; then cd api; else git checkout .; fi
git apply ../their.patch
if [ -d web ]; then cd web; else echo missing; exit 1; fi; git checkout -- cart.js
case x in x) cd web;; *) exit 1;; esac; rm cart.js
for f in web/*.js; do git checkout -- "$f"; [ $? = 0 ] && echo "in case"; done
/bin/echo web/cart.js | xargs rm
git diff | git apply -p1 -R
cat ../their.patch | git apply -R
git diff web > ../fresh.patch && git apply -R ../fresh.patch
mkdir -p lib && echo x > lib/a.py && cd lib && git reset --hard
mkdir -p lib && cd lib && npm init -y && git add -A
while read f; do git restore "$f"; done < <(git diff --name-only)
files=(web/cart.js); files+=(api/users.py); git restore "${files[@]}"
patch -p1 < ../their.patch
"""
DENIED_WITH_HEREDOCS = [
    "cat > web/cart.js <<'END'\nx\nEND",
    "cat <<END > web/cart.js\nx\nEND",
    "bash <<'END'\ngit reset --hard\nEND",
    "cat <<'END' | sh\ngit reset --hard\nEND",
    "cat <<END && git reset --hard\nx\nEND",
    "git apply <<'END'\n--- a/web/cart.js\n+++ b/web/cart.js\n@@ -1 +1 @@\n-a\n+b\nEND",
    "apply_patch <<'END'\n*** Begin Patch\n*** Delete File: web/cart.js\n*** End Patch\nEND",
]
BYPASSES = r"""
git -c core.hooksPath=/dev/null commit -m x api
git config core.hooksPath /dev/null
git config --global core.hookspath ''
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=; git commit -m x api
env -u CLAUDE_CODE_SESSION_ID git commit -m x api
unset CLAUDE_CODE_SESSION_ID; git commit -m x api
rm .git/hooks/*
rm -rf .git/scopehooks
chmod -x .git/hooks/reference-transaction
scopehooks uninstall
"""
ALLOWED = r"""
git add api
git add -n .
git add -p
cd api && git add . && git commit -nm x
git commit -m 'git reset --hard; rm -rf web' api/users.py
git restore api/users.py
git checkout -- api
git branch other
git restore --staged .
git reset
git clean -n
git clean -fdX
git clean -fd api
git stash list
git stash push -u -- api && git stash pop
git rebase HEAD
git rm README.md
git config core.hooksPath
git -c core.hooksPath=/dev/null status
git log --oneline -- web
(cd web); git restore api
cd api && git checkout .
cd /tmp && rm -rf web && git reset --hard
cd "$SOMEWHERE" && rm -rf web
echo 'git reset --hard' # rm -rf web
grep -r 'git clean -fd' docs > found.txt 2>&1
cat web/cart.js > /dev/null
sed s/b/a/ web/cart.js
sed -i s/a/b/ api/users.py README.md
rm 'web/*.js'
rm web
rm -rf api build web/theme.css web/debug.log
cp web/cart.js api/
cp -r schema/. web
cp README.md web
mv -n README.md web/cart.js
find . -name '*.pyc' -delete
find . -name __pycache__ -type d -exec rm -rf {} +
command -v git reset --hard
unused() { git reset --hard; }
chmod +x .git/hooks/pre-commit
cd absent && rm -rf web
find . -name '*.js' -not -path './web/*' -delete
git clone . scratch && cd scratch && git reset --hard
git worktree add .trees/x && git -C .trees/x add -A
scopehooks claim --adopt docs/intro.md && sed -i s/a/b/ docs/intro.md
scopehooks uninstall --help
cd api && pytest 2>&1 | tail -5 && git add . && git commit -m x
cd absent && ls 2>&1 | tee web/cart.js
mkdir fresh && cd fresh && git init && git add -A && git reset --hard
cp -r . copy && cd copy && git reset --hard
GIT_INDEX_FILE=/tmp/index git add -A
git diff api | git apply -R
if [ -d api ]; then cd api; else exit 1; fi; git checkout -- .
trap 'git checkout -- .' EXIT; true; trap - EXIT
git diff api > ../their.patch && git apply -R ../their.patch
git diff --name-only | while read f; do case $f in api/*) git add "$f";; esac; done
for f in $(git diff --name-only); do [[ $f == api/* ]] && git add $f; done
sh ../make.sh && cd fixture && git add -A
git diff | patch -p1 --directory=../out
while read a; do while read b; do echo $a $b; done < ../long; done < ../long
git diff | git apply -R --check
git diff --name-only --diff-filter=U | xargs git add
git diff --name-only | grep '^api/' | xargs git restore
find . -maxdepth 1 -name '*.js' -delete
find web -name '*.js' -exec git restore --staged {} +
"""
ALLOWED_WITH_HEREDOCS = [
    "git commit api -m \"$(cat <<'END'\nNever git reset --hard, or git add .\nEND\n)\"",
    "cat > api/notes.md <<'END'\nrm -rf web\n$(git reset --hard)\nEND",
    "python3 <<'END'\nprint('rm -rf web')\nEND",
    "if then ((( '",
]


def test_denied(two):
    two.person("git config alias.wipe 'reset --hard'; git diff web > ../their.patch")
    before = two.snapshot()
    denials = {command: two.a.ask(command) or "" for command in DENIED.strip().split("\n") + DENIED_WITH_HEREDOCS}
    assert [command for command, said in denials.items() if "\nnext: " not in said] == []
    assert two.snapshot() == before


def test_bypasses(two):
    assert [command for command in BYPASSES.strip().split("\n") if "[bypass]" not in (two.a.ask(command) or "")] == []
    assert "[bypass]" in two.a.write(".git/hooks/pre-commit")


def test_allowed(two):
    two.person("git diff web > ../their.patch; seq 5000 > ../long")
    denials = {command: two.a.ask(command) for command in ALLOWED.strip().split("\n") + ALLOWED_WITH_HEREDOCS}
    assert {command: said for command, said in denials.items() if said} == {}


def test_alone_anything_goes(guarded):
    agent = Agent(guarded, "a")
    agent.write("api/users.py")
    agent.run(
        "echo x > new && git add . && git commit -qm x && git commit -q --amend -m y && git reset -q --hard HEAD~ && git clean -fd"
    )
    assert agent.shell("git status --short") == ""


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("git reset --hard", ["api/new.py"]),
        ("git clean -fd", ["api/users.py"]),
        ("git add .", []),
        ("git stash -u", []),
        ("git commit -am x", []),
    ],
)
def test_advice_does_it_for_my_files_alone(two, command, left):
    two.a.obey(two.a.ask(command))
    assert two.a.owners() == dict.fromkeys(left, "me") | {
        "docs/intro.md": None,
        "web/cart.js": "other",
        "web/new file.js": "other",
    }


def test_unstaging_is_denied_only_where_it_loses_something(two):
    two.b.run("git add web")
    assert not two.a.ask("git reset") and two.a.ask("git commit -m x")
    assert not two.a.ask("git reset -q && git add api && git commit -m x")
    two.b.write("web/cart.js", "again\n")
    assert "web/cart.js" in two.a.ask("git reset")


def test_a_reset_of_their_commit_is_denied_before_files_move(two):
    two.b.run("scopehooks commit -m theirs")
    assert "[foreign-commit]" in two.a.ask("git reset --keep HEAD~")
    assert "[foreign-commit]" in two.a.ask("git commit --amend -m x")


def test_their_stash(two):
    two.b.run("git stash push -qu -- web")
    for command in (
        "git stash pop",
        "git stash apply",
        "git stash drop stash@{0}",
        "git stash clear",
        "git stash push -- schema; git stash pop",
    ):
        assert "[foreign-stash]" in two.a.ask(command), command
    two.a.shell.refused("git stash clear", "[foreign-stash]")
    two.a.run("git stash push -qu -- api")
    assert two.a.ask("git stash pop 1") and not two.b.ask("git stash pop 1")
    two.a.run("git stash pop -q")
    assert two.a.owners() == {"api/users.py": "me", "api/new.py": "me", "docs/intro.md": None}


def test_their_worktree(two):
    two.person(
        "git worktree add -q ../theirs; cd ../theirs; scopehooks claim schema schema/; echo x >> schema/order.json"
    )
    for command in ("git worktree remove --force ../theirs", "git worktree remove -f theirs", "rm -rf ../theirs"):
        assert "schema/order.json" in two.a.ask(command), command


def test_resolving_my_merge_in_their_files(repo):
    agent = Agent(repo, "a", SCOPEHOOKS_TASK="api")
    repo.web("git switch -qc side; echo side > web/theme.css; git commit -qam side; git switch -q main")
    repo.web.commit("web/theme.css")
    agent.run("git merge side || true")
    assert "[wrong-place]" in Agent(repo, "b").ask("git merge --abort")
    assert not agent.write("web/theme.css") and agent.write("web/cart.js")
    agent.run("git add web/theme.css && git commit -q --no-edit")


def test_words_agree_with_bash(tmp_path):
    rng = random.Random(8)
    for name in ("ab", "a b", "a*"):
        (tmp_path / name).touch()
    parts = [
        "a",
        "b",
        "'a b'",
        '"a*"',
        "\\ ",
        "*",
        "?",
        "$V",
        '"$V"',
        '"x $V y"',
        "${V}",
        "{a,b}",
        "'$V'",
        '"\\""',
        "$'\\t'",
        "''",
    ]
    lines = [
        "show " + " ".join("a" + "".join(rng.choices(parts, k=rng.randint(1, 3))) for _ in range(2)) for _ in range(300)
    ]
    lines = [
        line
        for line in lines
        if "$Va" not in line
        and "$Vb" not in line
        and "$V{" not in line
        and "$V\\" not in line
        and "\\ " not in line[-2:]
    ]
    script = 'show() { printf "%s\\0" "$@"; echo; }\n' + "\n".join(lines)
    env = {"V": "v w", "LC_ALL": "C"}
    printed = subprocess.run(["/bin/bash", "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    ours = {line: reader.calls(f"V='v w'; {line}", tmp_path, {})[0].words[1:] for line in lines}
    theirs = {line: words.split("\0")[:-1] for line, words in zip(lines, printed.split("\n"), strict=False)}
    assert {line: (ours[line], theirs[line]) for line in lines if ours[line] != theirs[line]} == {}


def test_no_mangled_command_crashes_the_reader(tmp_path):
    rng, commands = random.Random(9), (DENIED + ALLOWED).split("\n") + DENIED_WITH_HEREDOCS
    found = 0
    for _ in range(2000):
        command = rng.choice(commands)
        at = rng.randint(0, len(command))
        mangled = command[:at] + "".join(rng.choices("'\"`$(){}<>|&;\\\n *", k=2)) + command[at + rng.randint(0, 3) :]
        found += len(reader.calls(mangled, tmp_path, {})) + len(reader.calls(f"sh -c {shlex.quote(mangled)}", None, {}))
    assert found > 2000


def test_advice_reaches_no_further_than_the_denied_command(two):
    two.a.run("git add api")
    two.a.write("api/users.py", "experiment\n")
    two.a.obey(two.a.ask("git checkout -- ."))
    assert two.read("api/users.py") == "by a\n"
    two.person("git worktree add -q ../other")
    for session, path in (("a", "api/users.py"), ("b", "README.md")):
        Agent(two, session, directory="../other").write(path)
    two.a.obey(two.a.ask("git -C ../other reset --hard"))
    assert (two.read("api/users.py"), two.read("../other/api/users.py")) == ("by a\n", "users\n")


def test_what_a_forced_command_reaches_beyond_tracked_files(guarded):
    agent = Agent(guarded, "a")
    guarded.person(
        "git switch -qc side; echo x > notes; git add .; git commit -qm x; git switch -q main; echo mine > notes"
    )
    assert (
        agent.ask("git reset --hard side") and agent.ask("git checkout -f side") and not agent.ask("git reset --hard")
    )
    guarded.person("rm notes; git worktree add -q trees/b")
    Agent(guarded, "b", directory="trees/b").write("api/users.py")
    assert "api/users.py" in agent.ask("git clean -ffd") and not agent.ask("git clean -fd")


def test_a_line_of_stash_commands(two):
    two.a.run("git stash push -qu -- api")
    two.b.run("git stash push -qu -- web")
    assert not two.a.ask("git stash pop 1") and two.a.ask("git stash pop 1 && git stash drop")


@pytest.mark.parametrize("then", ["true", "scopehooks commit -m x", "git commit -qm x schema --allow-empty"])
def test_told_when_their_work_vanishes_all_the_same(two, then):
    two.a.run("git restore api")
    assert two.a.told == ""
    two.a.run(f"python3 -c \"import os; os.system('git checkout -q web')\"; {then}")
    assert "vanished during your command: web/cart.js. Run `scopehooks recover`" in two.a.told


@pytest.mark.parametrize("harness", ["claude", "codex"])
def test_a_parent_and_its_subagent_discard_each_others_files_only_by_name(guarded, harness):
    parent, child = Agent(guarded, "a", harness), Agent(guarded, "a", harness, "one")
    parent.write("README.md")
    child.write("api/users.py")
    for command in ("git reset --hard", "rm -r api", "git rm -rf api", "git stash", "git checkout -- . README.md"):
        assert "api/users.py" in parent.ask(command), command
    assert not parent.ask("git restore api/users.py web")
    child.write("README.md", "both\n")
    child.obey(child.ask("git checkout ."))
    assert guarded.person("git status --short") == " M README.md\n"


def test_advice_for_a_subagents_stash(guarded):
    one, other = Agent(guarded, "a", subagent="one"), Agent(guarded, "a", subagent="other")
    one.write("api/users.py")
    other.write("web/cart.js")
    one.obey(one.ask("git stash").replace("<message>", "x"))
    assert guarded.person.changed() == {"api/users.py"}


def test_cleaning_ignored_files_leaves_the_guard_in_place(guarded):
    guarded.person("scopehooks install --agent claude")
    Agent(guarded, "a").run("git clean -qfdx")
    assert "agent-hook" in guarded.read(".claude/settings.local.json")


def test_settings_that_turn_every_hook_off(guarded):
    guarded.write(".claude/settings.local.json", '{"disableAllHooks": true, "odd": "\\ud83d"}')
    guarded.person.says("scopehooks install --agent claude", 3, "disableAllHooks")
    assert "disableAllHooks" in guarded.person.run("scopehooks doctor").stdout


def test_a_stash_by_any_name(two):
    two.a.run("git stash push -qu -- api")
    mine = two.person.rev("stash")
    two.b.run("git stash push -qu -- web")
    assert not two.a.ask(f"git stash apply {mine}") and not two.a.ask("git stash pop 'refs/stash@{1}'")
    assert two.b.ask(f"git stash apply {mine}")
    two.a.write("api/orders.py")
    assert not two.a.ask("trap 'git stash pop' EXIT; git stash push api/orders.py")


@pytest.mark.parametrize(("start", "operation"), [("merge other", "merge"), ("revert HEAD~", "revert")])
def test_my_paused_merge_or_revert_of_their_files_is_mine_to_abort(guarded, start, operation):
    both = "echo $n | tee -a web/cart.js api/users.py; git commit -qam both"
    guarded.person(f"git switch -qc other; n=1; {both}; git switch -q main")
    guarded.person(f"n=2; {both}" if operation == "revert" else "true")
    guarded.person.commit("api/users.py")
    guarded.person("scopehooks claim web web/")
    agent = Agent(guarded, "a")
    agent.run(f"! git {start}")
    assert ("web/cart.js" in agent.told) == (operation == "revert")  # a revert is its own change to their file
    agent.told = ""
    agent.run(f"git {operation} --abort")
    assert agent.told == ""
