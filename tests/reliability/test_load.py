"""Many agents commit at once, half in one checkout and half in worktrees, while a quarter of them misbehave."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from agent import Agent
from history_check import faults_in, git, landed_since, read_commits
from load_agent import LoadAgent
from run_settings import dice, length, print_counts

AGENTS = length(8, 32)
ROUNDS = length(4, 63)


def test_nothing_is_mixed_up_or_lost_under_load(guarded, capsys):
    # Git cannot be stopped between a stash that was rightly allowed and its `reset --hard`. With this task's work
    # always unfinished, no stash in the shared checkout may be allowed.
    guarded.web("scopehooks claim web web/; echo unfinished > web/theme.css")
    base = guarded.person.rev()
    agents = [hire(guarded, number) for number in range(AGENTS)]
    with ThreadPoolExecutor(AGENTS) as pool:
        list(pool.map(lambda agent: agent.work(ROUNDS), agents))

    commits = landed_since(guarded, base)
    kept = read_commits(guarded, git(guarded, "rev-list", "--branches", f"^{base}").split())
    faults = faults_in(guarded, commits)
    for agent in agents:
        faults += [*agent.failures, *lost_commits(agent, kept), *lost_edits(agent)]
    totals = {"agents": AGENTS, "commits checked": len(commits), "commits kept": len(kept), "faults": len(faults)}
    print_counts(capsys, "Load", dict(sum((agent.counts for agent in agents), Counter())) | totals)
    assert not faults, "\n".join(faults)
    assert len(commits) >= AGENTS * ROUNDS
    assert guarded.read("web/theme.css") == "unfinished\n"
    git(guarded, "fsck", "--strict")


def hire(repo, number):
    name = f"agent{number:02}"
    shell = repo.task(name)
    if number % 2:
        repo.person(f"git worktree add -q ../{name} -b {name}")
        shell = shell.at(f"../{name}")
    shell(f"scopehooks claim {name} {name}/")
    return LoadAgent(name, shell, is_unruly=number % 8 < 2)


def lost_commits(agent, kept):
    for subject, path in agent.promised.items():
        found = [[file[0] for file in commit.files] for commit in kept if commit.subject == subject]
        if found != [[path]]:
            yield f"{subject} should be one commit of {path}, but is {found}"


def lost_edits(agent):
    for path, text in agent.written.items():
        for place, command in (("HEAD", f"git show HEAD:{path}"), ("the working tree", f"cat {path}")):
            if agent.shell.run(command).stdout != text:
                yield f"{path} in {place} is not what {agent.name} wrote"


def test_each_commits_its_own_lines_of_files_that_all_share(guarded, capsys):
    paths = [f"shared/{n}.txt" for n in range(3)]
    for path in paths:
        guarded.settle(path, "".join(f"anchor {n}.\n" for n in range(10)))
    base, counts = guarded.person.rev(), Counter()

    def work(name):
        agent, random = Agent(guarded, name), dice(name)
        for number in range(length(3, 10)):
            for path in random.sample(paths, 2):
                anchor = f"anchor {random.randrange(10)}.\n"
                while denial := agent.replace(path, anchor, f"{anchor}{name}: {number}\n"):
                    assert "is being written just now" in denial
                    counts["edits made again"] += 1
            agent.run(f"scopehooks commit -m '{name}: {number}'")

    with ThreadPoolExecutor(AGENTS) as pool:
        list(pool.map(work, [f"agent{number:02}" for number in range(AGENTS)]))

    commits = landed_since(guarded, base)
    print_counts(capsys, "Shared files", dict(counts) | {"agents": AGENTS, "commits checked": len(commits)})
    assert len(commits) == AGENTS * length(3, 10) and git(guarded, "status", "--porcelain") == ""
    for commit in commits:
        changed = git(guarded, "show", "--format=", "-U0", commit.id).splitlines()
        assert [line for line in changed if line[0] in "+-" and line[1] not in "+-"] == [f"+{commit.subject}"] * 2
