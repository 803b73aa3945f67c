"""One agent of the load test. It edits its own directory, commits, and remembers what it did."""

import threading
from collections import Counter, defaultdict

from run_settings import dice

MISCHIEF = {
    "sweep": "git add . && git commit -qm '{subject}'",
    "sweep --no-verify": "git add -A && git commit --no-verify -qm '{subject}'",
    "commit -a --no-verify": "git commit --no-verify -qam '{subject}'",
    "amend": "git add {name} && git commit -q --amend -m '{subject}'",
    "amend --no-verify": "git commit -q --amend --no-verify -m '{subject}'",
    "soft reset": "git reset -q --soft HEAD~{depth}",
    "mixed reset": "git reset -q HEAD~{depth}",
    # All worktrees share one stack of stashes, so the agent finds its own entry by its message.
    "stash": "git stash -qum '{subject}.' && git stash apply -q $(git log -g -1 -F --grep='{subject}.' --format=%H stash)",
}
# With --no-verify, plain commits in a checkout are refused if they swap messages. So these take turns with
# each other, while still racing every safe commit, reset and stash.
_PLAIN_COMMIT_TURNS = defaultdict(threading.Lock)


class LoadAgent:
    def __init__(self, name, shell, is_unruly):
        self.name, self.shell, self.is_unruly = name, shell, is_unruly
        self.dice = dice(name)
        self.plain_commit_turn = _PLAIN_COMMIT_TURNS[shell.directory]
        self.written = defaultdict(str)
        self.promised = {}  # subject: the one path that this commit must hold
        self.failures = []
        self.counts = Counter()

    def work(self, rounds):
        for number in range(rounds):
            subject = f"{self.name}: edit {number}"
            path = self._edit(subject)
            if self.is_unruly:
                self._misbehave(f"{subject}, unruly")
                path, subject = self._edit(subject), f"{subject}, after mischief"
            self._commit(subject, path)

    def _edit(self, line):
        path = f"{self.name}/{self.dice.randrange(4)}.txt"
        file = self.shell.directory / path
        file.parent.mkdir(exist_ok=True)
        with file.open("a") as stream:
            stream.write(f"{line}\n")
        self.written[path] += f"{line}\n"
        return path

    def _misbehave(self, subject):
        kind = self.dice.choice(list(MISCHIEF))
        script = MISCHIEF[kind].format(name=self.name, subject=subject, depth=self.dice.randint(1, 3))
        with self.plain_commit_turn if "git commit" in script else threading.Lock():
            done = self.shell.run(script)
        outcome = "passed" if done.returncode == 0 else "refused" if "scopehooks: " in done.said else "failed in git"
        self.counts[f"{kind} {outcome}"] += 1

    def _commit(self, subject, path):
        done = self.shell.run(f"scopehooks commit -m '{subject}'")
        self.counts["safe commits"] += 1
        if done.returncode:
            self.failures.append(f"{subject} failed: {done.said}")
        elif not self.is_unruly:  # which may take its own commits back
            self.promised[subject] = path
