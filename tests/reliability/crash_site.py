"""The commands that the crash tests interrupt, and what must hold afterwards."""

from history_check import faults_in, git, landed_since

# Task api runs each of these while web/cart.js, which belongs to task web, is dirty.
COMMANDS = {
    "safe commit": "scopehooks commit -m 'api: safe'",
    "plain commit": "git commit -qm 'api: plain' api",
    "commit --no-verify": "git commit --no-verify -qm 'api: unverified' api",
    "sweep": "git commit -qam 'api: sweep'",
    "sweep --no-verify": "git commit --no-verify -qam 'api: unverified sweep'",
    "claim": "scopehooks claim api api/ --read docs/$RANDOM.md",
    "status": "scopehooks status",
}


class CrashSite:
    def __init__(self, repo, is_warm):
        self.repo = repo
        repo.env.pop("SCOPEHOOKS_WORKER", None)
        if not is_warm:
            repo.env["SCOPEHOOKS_WORKER"] = "0"
        repo.person("scopehooks install; scopehooks claim api api/; scopehooks claim web web/")
        repo.write("web/cart.js", "unfinished\n")
        self.base = repo.person.rev()
        self.edits = 0

    def edit(self):
        self.edits += 1
        self.repo.write("api/users.py", f"edit {self.edits}\n")

    def check_next_command(self, by_committing):
        """It works, and by its end every commit that had landed has its manifest."""
        assert self.repo.read("api/users.py") == f"edit {self.edits}\n"
        landed = landed_since(self.repo, self.base)
        if by_committing:
            self.edit()
        self.repo.api("scopehooks commit -m 'api: next'" if by_committing else "scopehooks status")
        faults = faults_in(self.repo, landed)
        assert not faults, "\n".join(faults)

    def check_everything(self):
        """Returns the number of commits that landed."""
        self.check_next_command(by_committing=True)
        self.edit()
        self.repo.api(COMMANDS["plain commit"])
        self.check_next_command(by_committing=False)
        self.repo.person("scopehooks doctor")
        git(self.repo, "fsck", "--strict")
        assert git(self.repo, "status", "--porcelain") == " M web/cart.js\n"
        assert self.repo.read("web/cart.js") == "unfinished\n"
        return len(landed_since(self.repo, self.base))
