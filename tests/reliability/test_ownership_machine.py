"""Random work by tasks, sessions, a subagent and a person, through the commands that they use.

The model knows only who really wrote each line. It shares no code with scopehooks.
"""

import itertools
import json
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from run_settings import SEED, length
from sandbox import Repo

HELD = {"api": ["api/orders.py", "api/users.py", "web/client.js"], "web": ["web/cart.js"]}
SHARED, FREE = "web/theme.css", ["README.md", "docs/intro.md"]
TASKS, AGENTS = st.sampled_from(sorted(HELD)), st.sampled_from([*sorted(HELD), "a", "b"])
CONFIG = "generated: [{paths: [web/client.js], from: [api/orders.py]}]\n"


class Checkout(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        repo = self.repo = Repo(Path(self.scratch.name))
        repo.settle("web/client.js", "client\n")
        repo.settle(".scopehooks/config.yaml", CONFIG)
        repo.person("git switch -qc side; echo side > side.txt; git add .; git commit -qm side; git switch -q main")
        repo.person(f"scopehooks install; scopehooks claim web web/; scopehooks claim api api/ --shared {SHARED}")
        self.numbers, self.lapsed, self.names = itertools.count(), set(), {name: name for name in HELD}
        self.lines = []  # uncommitted, in order: (text, path, writer)
        self.in_doubt = set()  # paths that a person changed under a lapsed claim

    def teardown(self):
        self.repo.person("scopehooks uninstall")
        self.scratch.cleanup()

    def shell(self, agent):
        return self.repo.task(agent) if agent in HELD else self.repo.session(agent)

    def writers(self, path):
        return [writer for _, place, writer in self.lines if place == path]

    def append(self, writer, path):
        self.lines.append((line := f"{writer} {next(self.numbers)}", path, writer))
        self.repo.write(path, f"{self.repo.read(path)}{line}\n")

    def hook(self, event, session, subagent, tool, fields):
        call = {"hook_event_name": event, "session_id": session, "agent_id": subagent, "cwd": str(self.repo.root)}
        payload = json.dumps(call | {"tool_name": tool, "tool_input": fields})
        return self.repo.person.run("scopehooks agent-hook claude", payload).stdout

    @rule(task=TASKS, choice=st.integers(0, 2))
    def task_edits(self, task, choice):
        path = HELD[task][choice % len(HELD[task])]
        if not self.lapsed and "person" not in self.writers(path):
            self.append(task, path)

    @rule()
    def task_edits_a_shared_path_and_has_it_approved(self):
        if not self.lapsed:
            self.append("api", SHARED)
            self.repo.person(f"scopehooks approve api {SHARED}")

    @rule(session=st.sampled_from("ab"), subagent=st.sampled_from([None, "sub"]), path=st.sampled_from(FREE))
    def session_edits(self, session, subagent, path):
        last = self.repo.read(path).splitlines(keepends=True)[-1]
        new = f"{last}{session} {next(self.numbers) + 1}\n"
        call = session, subagent, "Edit", {"file_path": path, "old_string": last, "new_string": new}
        if '"deny"' not in self.hook("PreToolUse", *call):
            self.append(session, path)
            self.hook("PostToolUse", *call)
            self.names[session] = self.shell(session).json("status")["actor"]["tasks"][0]

    @rule(path=st.sampled_from(FREE))
    def person_edits(self, path):
        self.append("person", path)

    @rule(path=st.sampled_from(HELD["api"][:2]))
    def person_edits_under_a_lapsed_claim(self, path):
        if "api" in self.lapsed and not self.writers(path):
            self.append("person", path)
            self.in_doubt.add(path)

    @rule(task=TASKS)
    def lease_runs_out(self, task):
        self.repo.person(f"scopehooks claim {task} --ttl 0.05s; sleep 0.1; scopehooks status")
        self.lapsed.add(task)

    @rule(path=st.sampled_from(FREE))
    def someone_claims_in_another_worktree(self, path):
        name = f"far{next(self.numbers)}"
        self.repo.session(name).run(f"scopehooks claim {name} {path} --worktree")
        self.owners_are_as_written()
        self.repo.person.run(f"scopehooks release {name} --abandon")

    @rule(
        agent=AGENTS,
        paused=st.sampled_from([None, None, "merge --squash", "cherry-pick -n", "merge --no-ff --no-commit"]),
    )
    def commits(self, agent, paused):
        if agent not in self.names:
            return
        self.come_back(agent)
        if paused:
            self.repo.person(f"git {paused} side")
        disk, head = [self.repo.read(path) for _, path, _ in self.lines], self.repo.person.rev()
        done = self.shell(agent).run("scopehooks commit -m work")
        if "[unsure]" in done.said and "--unsure" in done.said:
            done = self.shell(agent).run("scopehooks commit -m work --unsure leave")
        own = [line for line, _, writer in self.lines if writer == agent]
        assert disk == [self.repo.read(path) for _, path, _ in self.lines]
        assert (done.returncode == 0) == (bool(own) and "--no-commit" not in (paused or "")), done.said
        if done.returncode:
            assert self.repo.person.rev() == head
        else:
            assert sorted(self.repo.person.added()) == sorted(own)
            assert self.repo.person.audit()[0][0] == "clean"
            self.lines = [row for row in self.lines if row[2] != agent]
        if paused:
            self.repo.person("git merge --quit; git restore --staged --worktree side.txt")

    @rule(task=TASKS)
    def tries_to_stash_and_to_discard(self, task):
        if any(writer != task for _, _, writer in self.lines):
            self.come_back(task)
            assert self.repo.task(task).run("git stash").returncode
            assert self.repo.person.run(f"scopehooks run {task} -- git reset --hard").returncode

    def come_back(self, agent):
        if agent in self.lapsed:
            self.shell(agent)(f"scopehooks claim {agent} --ttl 2h")
            self.lapsed.remove(agent)

    @invariant()
    def owners_are_as_written(self):
        shown = {file["path"]: file["owner"] for file in self.repo.person.json("status")["files"]}
        assert shown.keys() == {path for _, path, _ in self.lines}
        for path in shown.keys() - self.in_doubt:
            agents = [self.names[writer] for writer in self.writers(path) if writer != "person"]
            assert shown[path] == (agents[0] if agents else None), path


def test_every_command_agrees_on_whose_a_change_is():
    limits = {"max_examples": length(3, 30), "stateful_step_count": 25, "suppress_health_check": list(HealthCheck)}
    chosen = settings(database=None, deadline=None, phases=[Phase.generate], **limits)
    run_state_machine_as_test(seed(SEED)(Checkout), settings=chosen)
