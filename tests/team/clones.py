"""Clones of one team, and ways to watch and disturb their remote."""

import json
import time
from pathlib import Path

from sandbox import Repo, Shell

from scopehooks.store.ledger import Store

REF = "refs/scopehooks/claims"


class Clone(Repo):
    def __init__(self, first, name):
        self.scratch, self.env, self.root = first.scratch, first.env, first.scratch / name
        self.person, self.api, self.web = Shell(self, self.root, {}), self.task("api"), self.task("web")


class Hub:
    """A bare remote, which logs each push of the claims that it takes."""

    def __init__(self, first):
        self.first, self.root = first, first.scratch / "hub"
        first.settle(".scopehooks/config.yaml", "team: origin\n")
        first.person("git init -q --bare ../hub; git remote add origin ../hub; git push -qu origin main")
        self.shell = first.person.at("../hub")
        self.hook("post-receive", f"grep {REF} >> pushes || true")

    def clone(self, name, hooks=True):
        self.first.person(f"git clone -q ../hub ../{name}" + f"; cd ../{name}; scopehooks install" * hooks)
        return Clone(self.first, name)

    def hook(self, name, script):
        program(self.root / "hooks" / name, script)

    @property
    def pushes(self):
        log = self.root / "pushes"
        return len(log.read_text().splitlines()) if log.exists() else 0

    def content(self):
        done = self.shell.run(f"git show {REF}:claims.json")
        return {"claims": []} if done.returncode else json.loads(done.stdout)

    def held(self):
        return sorted((c["task"], *c["writeSet"]) for c in self.content()["claims"] if c["state"] == "held")

    def put(self, content, file="claims.json"):
        """As someone with push rights might."""
        (self.root / "draft").write_text(content if isinstance(content, str) else json.dumps(content))
        tree = f"$(printf '100644 blob %s\\t{file}\\n' $(git hash-object -w draft) | git mktree)"
        self.shell(f"git update-ref {REF} $(git commit-tree -m by-hand {tree})")

    def shift_clocks(self, seconds):
        """As if each claim had been written by a clock that is this far ahead."""
        content = self.content()
        for claim in content["claims"]:
            claim |= {key: claim[key] + seconds for key in ("claimedAt", "writtenAt", "expiresAt")}
        self.put(content)


def program(file, script):
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
    return file


def known(clone):
    store = Store(Path(clone.root) / ".git")
    try:
        return store.read().team
    finally:
        store.close()


def age(clone, seconds):
    """As if this much time had passed since its last contact, and since its claims were published."""
    store = Store(clone.root / ".git")
    with store.editing() as ledger:
        team = ledger.team
        seen = tuple(
            one._replace(claim=one.claim._replace(expires_at=one.claim.expires_at - seconds)) for one in team.seen
        )
        ledger.team = team._replace(seen=seen, tried_at=team.tried_at - seconds, started_at=team.started_at - seconds)
    store.close()


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def settled(clone):
    """Waits for its contact in the background to end."""
    until(lambda: (team := known(clone)).tried_at >= team.started_at)
