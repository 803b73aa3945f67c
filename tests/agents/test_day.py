"""A working day in each way of installing, and a crowd of agents that know only plain git."""

import json
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from agent import Agent
from sandbox import blocks

# As a formatter does under a hook manager: it mends the files that it is given, and stages them.
TIDY = """#!/bin/sh
for file in "$@"; do
    if grep -qs ' $' "$file"; then sed -i.bak 's/ *$//' "$file"; rm "$file.bak"; git add "$file"; fi
done
"""
TIDY_STAGED = "./tidy $(git diff --cached --name-only)\n"
# The entry runs the scopehooks under test. test_framework.py has the framework build an environment.
FRAMEWORK_CONFIG = """repos:
- repo: local
  hooks:
  - {id: tidy, name: tidy, language: system, entry: ./tidy, require_serial: true}
  - {id: scopehooks, name: scopehooks, language: system, entry: scopehooks framework-entry,
     always_run: true, pass_filenames: false, verbose: true}
"""
NPM = '#!/bin/sh\necho "$2" >> package-lock.json; mkdir -p node_modules; echo > "node_modules/$2"\n'
HUSKY = """#!/bin/sh
mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; git config core.hooksPath .husky/_
printf '#!/bin/sh\\nsh -e .husky/pre-commit\\n' > .husky/_/pre-commit; chmod +x .husky/_/pre-commit
"""
PACKAGE, CLAUDE_SETTINGS = blocks("docs/installing.md", "json")
PREPARE = json.loads(PACKAGE)["scripts"]["prepare"]
WAYS = {
    "harness": "scopehooks install",
    "git-hooks": "scopehooks install --agent none",
    "pre-commit": "pre-commit install; git commit || true",
    "prek": "prek install; git commit || true",
    "husky": PREPARE,
}


class Unwatched(Agent):
    """Its harness runs none of our hooks."""

    def send(self, event, tool=None, fields=None, **more):
        return None


def attempt(agent, command):
    """What the agent reads, if the command is denied or fails."""
    done = []
    denial = agent.use("shell", {"command": command}, lambda: done.append(agent.shell.run(command)))
    return denial or (done[0].said if done[0].returncode else None)


def quietly(agent, command):
    done = []
    assert not agent.use("shell", {"command": command}, lambda: done.append(agent.shell.says(command, 0)))
    assert "scopehooks:" not in done[0], done[0]


def team(repo, way):
    """A project with its settings committed and pushed, and no hooks in this clone yet."""
    repo.write("../tools/npm", NPM + (f"{PREPARE}\n" if way == "husky" else ""), executable=True)
    if not shutil.which("husky"):
        repo.write("../tools/husky", HUSKY, executable=True)
    repo.env["PATH"] = f"{repo.scratch / 'tools'}:{repo.env['PATH']}"
    repo.write("tidy", TIDY, executable=True)
    repo.write(".gitignore", "node_modules\n")
    repo.write("package-lock.json", "")
    repo.write(".claude/settings.json", CLAUDE_SETTINGS)
    repo.write(".scopehooks/config.yaml", "protected: ['docs/intro.md']\n")
    if way == "husky":
        repo.write("package.json", PACKAGE)
        repo.write(".husky/pre-commit", TIDY_STAGED)
    elif way in ("pre-commit", "prek"):
        repo.write(".pre-commit-config.yaml", FRAMEWORK_CONFIG)
    repo.person("git add .; git commit -qm tools; git clone -q --bare . ../hub; git clone -q ../hub ../mate")
    repo.person("git remote add origin ../hub; git push -qu origin main")
    if way in ("harness", "git-hooks"):
        repo.write(".git/hooks/pre-commit", f"#!/bin/sh\n{TIDY_STAGED}", executable=True)
    return repo.person.at("../mate")


@pytest.mark.parametrize("way", WAYS)
def test_a_day_of_one_person_and_one_agent(plain, way):
    repo, mate = plain, team(plain, way)
    repo.person(WAYS[way])
    start, is_watched = repo.person.rev(), (repo.root / ".claude/settings.local.json").exists()
    assert is_watched == (way != "git-hooks")
    agent = (Agent if is_watched else Unwatched)(repo, "a")
    agent.send("SessionStart")
    agent.told = ""

    def person(command):
        agent.send("Stop")
        assert "scopehooks:" not in (said := repo.person.says(command, 0)), said
        agent.send("UserPromptSubmit")

    def add(paths):
        """With only the git hooks, an agent has to name its files."""
        return f"git add {'-A' if is_watched else paths}"

    quietly(agent, "git switch -qc feature")
    assert not agent.write("api/search.py", "search \n") and not agent.write("api/users.py", "find \n")
    quietly(agent, f"{add('api/search.py api/users.py')}; git commit -qm Search || git commit -qm Search")
    assert repo.person.added() == ["search", "find"]
    quietly(agent, "npm install left-pad")
    quietly(agent, f"{add('package-lock.json')}; git commit -q --amend --no-edit; git push -qu origin feature")

    assert not agent.write("web/cart.js", "cart \n")
    quietly(agent, f"./tidy web/cart.js; {add('web/cart.js')}")
    quietly(agent, "git stash -q; git switch -q main; git switch -q feature; git stash pop -q")
    person("git stash -q; git stash pop -q; echo reviewed >> web/cart.js; npm install is-odd")
    person("git commit -qam Crat; git commit -q --amend -m Cart")

    person("echo draft >> README.md")
    assert not agent.write("api/orders.py", "orders\n")
    refusal = attempt(agent, "git commit -qam Orders")
    assert "README.md" in refusal and "next: " in refusal
    quietly(agent, "git add api/orders.py; git commit -qm Odrers; git commit -q --amend -m Orders")
    assert repo.person.changed() == {"api/orders.py"}

    mate("git pull -q; git switch -q feature")
    mate.commit("web/theme.css")
    mate("git push -q")
    assert "rejected" in attempt(agent, "git push")
    quietly(agent, "scopehooks pull; git push -q")
    person("git commit -qam Draft; git switch -q main; git merge -q feature; git branch -qD feature")
    mate("git switch -q main")
    mate.commit("schema/order.json")
    mate("git push -q")
    person("git pull -q --no-rebase; git push -q")
    quietly(agent, "git pull -q --rebase")

    assert repo.person("git status --porcelain; git stash list") == ""
    assert {verdict for verdict, _ in repo.person.audit(f"{start}..")} <= {"clean", "unchecked"}
    assert [line for line in agent.told.splitlines() if "changed since you read it" not in line] == []


@pytest.mark.parametrize("kind", [Agent, Unwatched])
def test_eight_agents_with_plain_git_all_land(guarded, kind):
    start, files = guarded.person.rev(), [f"part{n}.txt" for n in range(8)]

    def work(path):
        agent, heard = kind(guarded, path), []
        assert not agent.write(path, f"{path}\n")
        command = plain = f"git add {path} && git commit -qm {path}"
        while said := attempt(agent, command):
            heard.append(said)
            assert len(heard) < 40, heard[-3:]
            if advice := re.findall(r"^next: (.+)$", said, re.M):
                command = advice[-1].replace("<message>", path)
                assert sum("next: " in one for one in heard) < 3, heard
            else:  # git's own locks, after which an agent tries again
                assert command == plain and re.search(r"index\.lock|cannot lock ref", said), said
                time.sleep(0.05 * len(heard))

    with ThreadPoolExecutor(len(files)) as pool:
        list(pool.map(work, files))
    commits = guarded.person(f"git log --format='%s' --name-only {start}..").split()
    assert sorted(commits) == sorted(files * 2) and commits[::2] == commits[1::2]
    assert guarded.person("git status --porcelain") == ""
    assert guarded.person.audit(f"{start}..") == [("clean", set())] * len(files)


@pytest.mark.parametrize("way", ["pre-commit", "prek", "husky"])
def test_a_teammate_gets_the_same_guard(plain, way):
    mate = team(plain, way)
    greeting = json.loads(CLAUDE_SETTINGS)["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    assert "does not guard this clone" in json.loads(mate(greeting))["systemMessage"]
    mate.says("scopehooks status", 0, "not guarded")

    mate.says(WAYS[way], 0, ".claude/settings.local.json", "Restart")
    assert mate(f"{greeting}; git status --porcelain") == ""
    assert "Restart" not in mate.says(WAYS[way], 0)
    agent = Agent(plain, "a", directory="../mate")
    assert "[protected]" in agent.write("docs/intro.md")
    mate("echo draft >> README.md")
    agent.shell.refused("git commit -nam x", "README.md")


def test_an_older_lint_staged_finds_its_config(guarded):
    """It takes its configs from the files that git lists as checked out."""
    guarded.settle(".gitignore", "node_modules\n")
    guarded.settle("package.json", '{"lint-staged": {"*.py": "true"}}')
    guarded.write("node_modules/lint-staged/package.json", '{"version": "15.5.2"}')
    guarded.write(".git/hooks.before-scopehooks/pre-commit", "git ls-files -t | grep -x 'H package.json'\n", True)
    assert not Agent(guarded, "a").write("api/users.py")
    guarded.person.says("echo x >> README.md; git add README.md; git commit -m x", 0, "H package.json")


def test_with_only_the_git_hooks_an_agent_rewords_only_its_own_commit(guarded):
    a, b = guarded.session("a"), guarded.session("b")
    a.commit("api/users.py")
    b.refused("git commit --amend -m mine", "[foreign-commit]")
    b.refused("scopehooks commit --amend -m mine", "[foreign-commit]")
    a("echo draft >> README.md; git commit -q --amend -m better; scopehooks commit --amend -m best")
    assert a.changed() == {"api/users.py"}
    assert a.audit() == [("clean", set())]
    guarded.person.commit("README.md")
    a.refused("git commit --amend -m mine", "[foreign-commit]")


def test_prepare_goes_on_where_there_is_no_scopehooks(plain):
    mate = team(plain, "husky")
    plain.write("../tools/scopehooks", "#!/bin/sh\nexit 127\n", executable=True)
    mate.says(PREPARE, 0, "does not guard this clone")
