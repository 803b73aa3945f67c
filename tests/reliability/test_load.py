"""Many agents commit at once, half in one checkout and half in worktrees, while a quarter of them misbehave."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from history_check import faults_in, git, landed_since, read_commits
from load_agent import LoadAgent
from run_settings import length, print_counts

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
